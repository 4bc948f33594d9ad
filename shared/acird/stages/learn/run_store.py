"""A run's workspace, kept in the catalog so that any miner can do any of its jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import zstandard

from acird.method.filing.svm import Svms
from acird.method.filing.training.held_out import Scored
from acird.method.filing.training.plan import Plan
from acird.method.filing.training.svms import Group, Targets
from acird.method.filing.training.vectors import Folds
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.knowledge.classes import Class
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.term_table import TermTable
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.keyword_advice import KeywordAdvice
from acird.storage.catalog.models import get_part, lock_learning, store_part, working_part
from acird.storage.classifier_format import CLASSIFIER_FORMAT
from acird.storage.packing import Layout, pack, unpack


@dataclass(frozen=True)
class Wishes:
    """What people asked of a run, besides their filings."""

    advice: list[tuple[int, list[KeywordAdvice]]]
    target_precision: float


WISHES = Slot[Wishes]("wishes")

# Another release begins a run again and reads none of these, so their names are free to change.
_PASSING = (
    Class,
    Corpus,
    Folds,
    Group,
    KeywordAdvice,
    Plan,
    Scored,
    Svms,
    Targets,
    TermTable,
    Wishes,
)
_FORMAT = (
    *CLASSIFIER_FORMAT,
    *(Layout(kind.__name__, kind, [each.name for each in fields(kind)]) for kind in _PASSING),
)


def open_workspace(catalog: Catalog, version: int) -> Workspace:
    """What the run's earlier jobs have made."""

    def fetch(name: str) -> Any:
        with catalog.read() as db:
            stored = get_part(db, version, working_part(name))
        return unpack(zstandard.decompress(stored), _FORMAT)

    return Workspace(fetch)


def pack_results(work: Workspace) -> dict[str, bytes]:
    """Take what was made out of the workspace, ready to store."""
    results = {}
    for name in list(work.made):
        results[working_part(name)] = zstandard.compress(pack(work.made.pop(name), _FORMAT), 1)
    return results


def store_parts(db: Connection, version: int, parts: dict[str, bytes]) -> None:
    for name, content in parts.items():
        store_part(db, version, name, content)


def finish_job(
    catalog: Catalog, batch: Sequence[Job], store: Callable[[Connection], object]
) -> None:
    """End a run's job and `store` its results, unless another worker has the job.

    The last job to end asks for publication.
    """

    def finish(db: Connection) -> None:
        # Else the last two jobs of a step could each see the other still running.
        lock_learning(db)
        if leases.still_held(db, batch):
            leases.finish(db, batch)
            store(db)
            if not jobs.has_jobs(db, [Kind.TRAIN, Kind.MINE]):
                jobs.enqueue(db, Kind.PUBLISH, [0], payload={"model": batch[0].payload["model"]})

    catalog.write_shared(finish)
