"""Start a learning run: freeze what there is to learn, and fan the work out."""

import hashlib
import math
import time
from collections.abc import Sequence

from acird.method.filing.examples import Examples
from acird.method.knowledge.compounds import discover_compounds
from acird.method.knowledge.mining import pages_under_classes
from acird.method.text.chinese import simplify
from acird.runtime.lexicon import refresh_lexicon
from acird.runtime.schedule import learn_now, request_rescan
from acird.runtime.system import System
from acird.stages.learn.sample import FiledPage, pages_to_learn
from acird.stages.learn.snapshot import fingerprint, load_examples, take_snapshot
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Catalog, Connection, Current
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.models import Part, start_model, store_part
from acird.storage.catalog.state import set_state
from acird.storage.catalog.terms import Term, TermSource, get_terms, store_terms

RUN_KINDS = (Kind.TRAIN, Kind.MINE, Kind.PUBLISH)
# Each group reads the whole snapshot, which costs as much as mining many hundred classes.
_CLASSES_PER_GROUP = 1_000
_MOST_GROUPS = 16
_PATIENCE_SECONDS = 1_800


def start_learning(system: System, batch: Sequence[Job]) -> None:
    with system.catalog.read() as db:
        must_wait = _must_wait(db, batch[0])
    if must_wait:
        with system.catalog.write() as db:
            leases.release(db, batch, delay=0.5)
        return
    refresh_lexicon(system.catalog)

    with system.catalog.read(snapshot=True) as db:
        current = system.catalog.current(db)
        filed = pages_to_learn(db, current.taxonomy)
        learned_from = fingerprint(system.embedder, db, current, filed)
        is_empty = not (len(current.taxonomy) or current.state.model)
        snapshot = None
        if learned_from != current.state.learned_from and not is_empty:
            snapshot = take_snapshot(
                system.embedder, db, current, load_examples(system.embedder, db, current, filed)
            )
    if snapshot and _add_compounds(system.catalog, batch, current, filed, snapshot.examples):
        return

    packed = snapshot.pack() if snapshot else b""
    with system.catalog.write() as db:
        if leases.still_held(db, batch):
            # Whatever is left of an earlier run has failed.
            jobs.remove_all_jobs(db, RUN_KINDS)
            if packed:
                _fan_out(db, start_model(db, learned_from), packed, len(current.taxonomy))
        leases.finish(db, batch)


def _must_wait(db: Connection, job: Job) -> bool:
    """Whether another run is under way, or filed pages are still on their way in."""
    if jobs.has_open_jobs(db, RUN_KINDS):
        return True
    unparsed = jobs.has_open_jobs(db, [Kind.RESCAN]) or jobs.has_unparsed_filed_pages(db)
    return unparsed and time.time() - job.created_at < _PATIENCE_SECONDS


def _add_compounds(
    catalog: Catalog,
    batch: Sequence[Job],
    current: Current,
    filed: Sequence[FiledPage],
    examples: Examples,
) -> bool:
    """Discover Chinese terms, and return whether any are new. Their pages are then parsed first."""
    # This leaves out how pages were cut into words, so new terms do not set off another search.
    texts = "".join(f"{page.id}{page.text_digest}{page.labels}" for page in filed)
    searched = hashlib.sha256(texts.encode()).hexdigest()
    if searched == current.state.compounds_from:
        return False
    members = pages_under_classes(examples.labels, current.taxonomy)
    found = discover_compounds(examples.corpus, members.values())
    with catalog.write() as db:
        known = get_terms(db)
        new = [Term(each, TermSource.DISCOVERED) for each in found if simplify(each) not in known]
        set_state(db, compounds_from=searched)
        if new:
            store_terms(db, new)
            request_rescan(db, (simplify(each.term) for each in new))
            learn_now(db)
            leases.finish(db, batch)
    return bool(new)


def _fan_out(db: Connection, version: int, snapshot: bytes, class_count: int) -> None:
    store_part(db, version, Part.SNAPSHOT, snapshot)
    jobs.enqueue(db, Kind.TRAIN, [0], payload={"model": version})
    groups = min(_MOST_GROUPS, max(1, math.ceil(class_count / _CLASSES_PER_GROUP)))
    sizes = dict.fromkeys(range(groups), len(snapshot))
    jobs.enqueue(db, Kind.MINE, sizes, payload={"model": version, "groups": groups}, sizes=sizes)
