"""The parts of a learning run, which run side by side: the classifier, and groups of classes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from acird.method.evaluation.summary import summarise
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.mining import ClassMiner, pages_under_classes
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.knowledge.thesaurus import term_network
from acird.runtime.keyword_advice import advised_keys, with_advice
from acird.runtime.system import System
from acird.stages.learn.snapshot import Snapshot
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.models import (
    THESAURUS,
    Part,
    get_part,
    pack_keywords,
    store_keywords,
    store_part,
    store_summary,
)
from acird.storage.packing import pack


def train_classifier(system: System, batch: Sequence[Job]) -> None:
    from acird.method.filing.trainer import Trainer
    from acird.storage.classifier_format import CLASSIFIER_FORMAT

    version, snapshot = _load(system.catalog, batch)
    taxonomy, trained = Taxonomy(snapshot.classes), None
    if len(snapshot.names):
        trainer = Trainer(snapshot.examples, snapshot.names, taxonomy)
        trained = trainer.train(snapshot.target_precision)
        del trainer
    summary, report = summarise(trained, snapshot.examples, taxonomy, snapshot.target_precision)
    parts = {
        Part.CLASSIFIER: pack(trained.classifier, CLASSIFIER_FORMAT) if trained else b"",
        Part.DOUBTS: json.dumps(trained.doubts if trained else [], default=vars).encode(),
        Part.REPORT: report.model_dump_json().encode() if report else b"",
    }
    with _finishing(system.catalog, batch) as db:
        if db is not None:
            store_summary(db, version, summary)
            for name, content in parts.items():
                store_part(db, version, name, content)


def mine_keywords(system: System, batch: Sequence[Job]) -> None:
    version, snapshot = _load(system.catalog, batch)
    taxonomy, advice = Taxonomy(snapshot.classes), dict(snapshot.advice)
    group = sorted(each.id for each in taxonomy)[batch[0].subject :: batch[0].payload["groups"]]
    members = pages_under_classes(snapshot.examples.labels, taxonomy)
    languages = set(snapshot.examples.corpus.word_languages)
    packed = []
    for method in Method:
        miner = ClassMiner(snapshot.examples.corpus, method, members, taxonomy) if members else None
        keywords, networks = {}, {}
        for class_id in filter(taxonomy.is_learned, group):
            given = advice.get(class_id, []) if method is Method.DEFAULT else []
            mined = []
            if miner and class_id in members:
                banned = advised_keys((each for each in given if not each.pinned), languages)
                network = miner.network(class_id, banned)
                mined = network.keywords()
                if method is Method.DEFAULT:
                    networks[class_id] = term_network(network)
            keywords[class_id] = with_advice(mined, given, languages)
        packed += pack_keywords(version, method, keywords) + pack_keywords(
            version, THESAURUS, networks
        )
    with _finishing(system.catalog, batch) as db:
        if db is not None:
            store_keywords(db, packed)


def _load(catalog: Catalog, batch: Sequence[Job]) -> tuple[int, Snapshot]:
    version = batch[0].payload["model"]
    with catalog.read() as db:
        return version, Snapshot.unpack(get_part(db, version, Part.SNAPSHOT))


@contextmanager
def _finishing(catalog: Catalog, batch: Sequence[Job]) -> Iterator[Connection | None]:
    """Open the transaction that ends a part, or give None if another worker has the job.

    The last part to end asks for publication.
    """
    with catalog.write() as db:
        if not leases.still_held(db, batch):
            yield None
            return
        yield db
        leases.finish(db, batch)
        if not jobs.has_jobs(db, [Kind.TRAIN, Kind.MINE]):
            jobs.enqueue(db, Kind.PUBLISH, [0], payload={"model": batch[0].payload["model"]})
