"""Start a learning run: settle what there is to learn, and ask for the first jobs."""

import hashlib
import re
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from acird.method.filing.trainer import begin
from acird.method.filing.training.plan import PLAN, Plan
from acird.method.filing.training.workspace import Workspace
from acird.method.knowledge.compounds import discover_compounds, may_have_compounds
from acird.method.knowledge.mining import pages_under_classes
from acird.method.text.chinese import HAN, simplify
from acird.runtime.lexicon import refresh_lexicon
from acird.runtime.schedule import learn_now, request_rescan
from acird.runtime.system import System
from acird.stages.learn.class_pages import class_pages
from acird.stages.learn.filed_pages import FiledPage, pages_to_learn, read_corpus, shard_starts
from acird.stages.learn.fingerprint import LEARNING_VERSION, calls_for_learning, fingerprint
from acird.stages.learn.run_store import WISHES, Wishes, pack_results, store_parts
from acird.stages.learn.training_jobs import ask_for_training
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import get_runs, sized_batches
from acird.storage.catalog.database import Catalog, Connection, Current
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.keyword_advice import get_keyword_advice
from acird.storage.catalog.models import lock_learning, start_model
from acird.storage.catalog.state import set_state
from acird.storage.catalog.terms import Term, TermSource, get_terms, store_terms

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

_RUN_KINDS = (Kind.TRAIN, Kind.MINE, Kind.PUBLISH)
_PATIENCE_SECONDS = 1_800
# This many pages show which language the directory is mostly in.
_PAGES_FOR_LANGUAGE = 300
_has_han = re.compile(f"[{HAN}]").search

Handler = Callable[[System, Sequence[Job]], None]


def start_learning(system: System, batch: Sequence[Job]) -> None:
    with system.catalog.read() as db:
        must_wait = _must_wait(db, batch[0])
    if must_wait:
        system.catalog.write_shared(leases.release, batch, delay=0.5)
        return
    refresh_lexicon(system.catalog)

    # Advice from now on is not learned, and so goes on counting as a correction.
    started_at = time.time()
    with system.catalog.read(snapshot=True) as db:
        current = system.catalog.current(db)
        filed = pages_to_learn(db, current.taxonomy)
        learned_from = fingerprint(system.embedder, db, current, filed)
        is_empty = not (len(current.taxonomy) or current.state.model)
        work = None
        if calls_for_learning(db, current.state, learned_from) and not is_empty:
            work = _plan_run(system.embedder, db, current, filed)
    if work and _add_compounds(system.catalog, batch, current, filed):
        return

    shard_count = len(work.get(PLAN).shards) if work else 0
    parts = pack_results(work) if work else {}

    def start(db: Connection) -> None:
        lock_learning(db)
        if leases.still_held(db, batch):
            # Whatever is left of an earlier run has failed.
            jobs.remove_all_jobs(db, _RUN_KINDS)
            if work:
                version = start_model(db, learned_from, started_at)
                store_parts(db, version, parts)
                ask_for_training(db, version, shard_count)
        leases.finish(db, batch)

    system.catalog.write_shared(start)


def of_this_release(handler: Handler) -> Handler:
    """Wrap a handler, so that a run that another release began is begun again."""

    def handle(system: System, batch: Sequence[Job]) -> None:
        if batch[0].payload.get("learning") == LEARNING_VERSION:
            handler(system, batch)
        else:
            system.catalog.write_shared(_begin_again, batch)

    return handle


def _begin_again(db: Connection, batch: Sequence[Job]) -> None:
    lock_learning(db)
    if leases.still_held(db, batch):
        jobs.remove_all_jobs(db, _RUN_KINDS)
        learn_now(db)


def _must_wait(db: Connection, job: Job) -> bool:
    """Whether another run is under way, or filed pages are still on their way in."""
    if jobs.has_open_jobs(db, _RUN_KINDS):
        return True
    unparsed = jobs.has_open_jobs(db, [Kind.RESCAN]) or jobs.has_unparsed_filed_pages(db)
    return unparsed and time.time() - job.created_at < _PATIENCE_SECONDS


def _plan_run(
    embedder: "Embedder | None", db: Connection, current: Current, filed: Sequence[FiledPage]
) -> Workspace:
    """Freeze the filings and the classes. The pages' words are read later, a shard a job."""
    ids = [page.id for page in filed]
    labels, rejections = [page.labels for page in filed], [page.rejections for page in filed]
    advice = get_keyword_advice(db)
    language = read_corpus(None, db, current, ids[:_PAGES_FOR_LANGUAGE]).main_language()
    names = class_pages(embedder, current, labels, language, advice)
    starts = shard_starts(db, filed)
    plan = Plan.of(np.array(ids, np.int64), labels, rejections, current.taxonomy, names, starts)
    work = Workspace()
    begin(work, plan, names, current.taxonomy)
    work.put(WISHES, Wishes(list(advice.items()), current.state.target_precision))
    return work


def _add_compounds(
    catalog: Catalog, batch: Sequence[Job], current: Current, filed: Sequence[FiledPage]
) -> bool:
    """Discover Chinese terms, and return whether any are new. Their pages are then parsed first."""
    # This leaves out how pages were cut into words, so new terms do not set off another search.
    texts = "".join(f"{page.id}{page.text_digest}{page.labels}" for page in filed)
    searched = hashlib.sha256(texts.encode()).hexdigest()
    if searched == current.state.compounds_from:
        return False
    with catalog.read() as db:
        found = _find_compounds(db, current, filed)

    def store(db: Connection) -> bool:
        known = get_terms(db)
        new = [Term(each, TermSource.DISCOVERED) for each in found if simplify(each) not in known]
        set_state(db, compounds_from=searched)
        if new:
            store_terms(db, new)
            request_rescan(db, (simplify(each.term) for each in new))
            learn_now(db)
            leases.finish(db, batch)
        return bool(new)

    return catalog.write_shared(store)


def _find_compounds(db: Connection, current: Current, filed: Sequence[FiledPage]) -> list[str]:
    """Search one shard at a time. They are cut in the tree's order, to keep most classes whole."""
    in_order = sorted(filed, key=lambda page: current.taxonomy.paths(page.labels))
    found: dict[str, str] = {}
    for start, end in pairwise([*shard_starts(db, in_order), len(in_order)]):
        ids = np.array([page.id for page in in_order[start:end]], int)
        is_chinese = np.isin(ids, _chinese_pages(db, ids.tolist()))
        members = pages_under_classes(
            [page.labels for page in in_order[start:end]], current.taxonomy
        )
        classes = [rows for rows in members.values() if may_have_compounds(is_chinese[rows])]
        if classes:
            read = np.unique(np.concatenate(classes))
            corpus = read_corpus(None, db, current, ids[read].tolist())
            terms = discover_compounds(corpus, map(read.searchsorted, classes))
            found |= {simplify(term): term for term in terms}
    return sorted(found.values())


def _chinese_pages(db: Connection, page_ids: Sequence[int]) -> list[int]:
    """Those with any Chinese. This takes a small part of the time that reading their words does."""
    stored = (each for ids in sized_batches(db, page_ids) for each in get_runs(db, ids).items())
    return [page_id for page_id, runs in stored if _has_han(runs)]
