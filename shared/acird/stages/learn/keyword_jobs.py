"""Mine the classes' keywords, from the tables of terms that were made of each shard."""

import math
from collections.abc import Sequence

import numpy as np

from acird.method.filing.training.plan import PLAN, taxonomy_in
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.mining import SETTINGS, ClassMiner, pages_under_classes, read_terms
from acird.method.knowledge.term_table import TermTable
from acird.method.knowledge.thesaurus import term_network
from acird.runtime.keyword_advice import advised_keys, with_advice
from acird.runtime.system import System
from acird.stages.learn.run_store import WISHES, finish_job, open_workspace
from acird.storage.catalog.job_kinds import Job
from acird.storage.catalog.model_keywords import (
    THESAURUS,
    PackedKeywords,
    pack_keywords,
    store_keywords,
)

# Each group reads all the tables, which costs as much as mining thousands of classes with pages.
_CLASSES_PER_GROUP = 20_000
# A chosen bound on memory: the terms kept of all pages together, each page having an equal share.
_MOST_TERMS = 16_000_000

# By method and shard.
_TABLE = Slot[TermTable]("terms")
# By shard.
_LANGUAGES = Slot[list[str]]("languages")


def note_terms(work: Workspace, shard: int, corpus: Corpus) -> None:
    """Take from a shard's words all that mining needs."""
    plan = work.get(PLAN)
    work.put(_LANGUAGES.at(shard), sorted(set(corpus.word_languages)))
    for method in Method if len(corpus) else ():
        table = read_terms(corpus, SETTINGS[method])
        if len(plan.shards) > 1:
            table = table.trimmed(max(1, _MOST_TERMS // len(plan.page_ids)))
        work.put(_TABLE.at(method, shard), table)


def count_groups(work: Workspace) -> int:
    in_use = len(np.unique(work.get(PLAN).labels.indices))
    return max(1, math.ceil(in_use / _CLASSES_PER_GROUP))


def mine_keywords(system: System, batch: Sequence[Job]) -> None:
    """Mine one group of classes by one method."""
    job = batch[0]
    version = job.payload["model"]
    work = open_workspace(system.catalog, version)
    group, method = divmod(job.subject, len(Method))
    packed = mine(work, version, list(Method)[method], slice(group, None, job.payload["groups"]))
    finish_job(system.catalog, batch, lambda db: store_keywords(db, packed))


def mine(work: Workspace, version: int, method: Method, group: slice) -> list[PackedKeywords]:
    """The keywords and networks of a `group` of the classes, ready to store."""
    plan, taxonomy = work.get(PLAN), taxonomy_in(work)
    advice = dict(work.get(WISHES).advice) if method is Method.DEFAULT else {}
    languages = {code for shard in plan.shards for code in work.get(_LANGUAGES.at(shard))}
    members = pages_under_classes(plan.class_ids(), taxonomy)
    miner = None
    if members:
        table = TermTable.joined(work.get(_TABLE.at(method, shard)) for shard in plan.shards)
        miner = ClassMiner(table, method, members, taxonomy)
    keywords, networks = {}, {}
    for class_id in filter(taxonomy.is_learned, sorted(each.id for each in taxonomy)[group]):
        given = advice.get(class_id, [])
        mined = []
        if miner and class_id in members:
            banned = advised_keys((each for each in given if not each.pinned), languages)
            network = miner.network(class_id, banned)
            mined = network.keywords()
            if method is Method.DEFAULT:
                networks[class_id] = term_network(network)
        keywords[class_id] = with_advice(mined, given, languages)
    return pack_keywords(version, method, keywords) + pack_keywords(version, THESAURUS, networks)
