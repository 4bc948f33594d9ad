"""A run is one pass over a source. It crawls as a submission, and ends with a report."""

import time
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among, insert_new_rows
from acird.storage.catalog.job_reports import job_of_run
from acird.storage.catalog.job_tables import submissions
from acird.storage.catalog.source_tables import run_pages, runs
from acird.storage.catalog.submission_counts import has_pending
from acird.storage.catalog.tables import is_id

KEPT_RUNS = 10
# A count beside those of the outcomes: the gone pages that have left search.
REMOVED = "removed"


class Phase(StrEnum):
    FINDING = "finding"
    # The pages that were not come upon are asked for by their addresses.
    CHECKING = "checking"
    REPORTING = "reporting"
    ENDED = "ended"


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    GONE = "gone"
    REFUSED = "refused"
    FAILED = "failed"


class Trouble(StrEnum):
    """Why a run is not believed about the pages that it missed, and so removes none."""

    DOWN = "down"
    EMPTY = "empty"
    MOSTLY_MISSING = "mostly-missing"
    PAGE_LIMIT = "page-limit"
    STOPPED = "stopped"


class StoredRun(NamedTuple):
    id: int
    source_id: int
    # The submission is deleted when the source's next run begins.
    submission_id: str
    # A person has said that what this run misses is really gone.
    prunes: bool
    # Every page and sitemap that leads to others was read.
    saw_all_links: bool
    phase: str
    started_at: float
    ended_at: float | None
    trouble: str
    cause: str
    counts: dict[str, int]
    left_out: dict[str, int]


class ReportRow(NamedTuple):
    key: str
    url: str
    outcome: str
    cause: str = ""
    is_removed: bool = False


def create_run(db: Connection, source_id: int, submission_id: str, *, prunes: bool) -> StoredRun:
    """Begin a run, and forget what is no longer wanted of the earlier ones."""
    forget_submissions(db, source_id)
    old = runs_of(db, source_id)[KEPT_RUNS - 1 :]
    db.execute(delete(runs).where(among(runs.c.id, (run.id for run in old))))
    row = {"source_id": source_id, "submission_id": submission_id, "prunes": prunes}
    db.execute(runs.insert(), {**row, "phase": Phase.FINDING, "started_at": time.time()})
    return runs_of(db, source_id)[0]


def forget_submissions(db: Connection, source_id: int) -> None:
    own = select(runs.c.submission_id).filter_by(source_id=source_id)
    db.execute(delete(submissions).where(submissions.c.id.in_(own)))


def runs_of(db: Connection, source_id: int) -> list[StoredRun]:
    """The latest first."""
    return _runs_where(db, runs.c.source_id == source_id)


def open_runs(db: Connection) -> list[StoredRun]:
    return _runs_where(db, runs.c.ended_at.is_(None))


def get_run(db: Connection, run_id: int) -> StoredRun:
    if is_id(run_id) and (found := _runs_where(db, runs.c.id == run_id)):
        return found[0]
    raise NotFoundError("there is no run with id {0}", run_id)


def run_of_submission(db: Connection, submission_id: str) -> StoredRun | None:
    return next(iter(_runs_where(db, runs.c.submission_id == submission_id)), None)


def idle_run_ids(db: Connection) -> list[int]:
    """The open runs that wait for nothing: their pages are done, and their next step is not queued."""
    return [
        run.id
        for run in open_runs(db)
        if not (job_of_run(db, run.id) or has_pending(db, run.submission_id))
    ]


def set_phase(db: Connection, run_id: int, phase: Phase) -> None:
    _update(db, run_id, phase=phase)


def set_trouble(db: Connection, run_id: int, trouble: Trouble, cause: str) -> None:
    _update(db, run_id, trouble=trouble, cause=cause)


def begin_report(db: Connection, run_id: int, *, saw_all_links: bool) -> None:
    _update(db, run_id, phase=Phase.REPORTING, saw_all_links=saw_all_links)


def end_run(db: Connection, run: StoredRun, left_out: Mapping[str, int]) -> None:
    """Count the report. Only the latest one lists its unchanged pages, which are most of it."""
    own = select(run_pages.c.outcome, func.count()).filter_by(run_id=run.id)
    counts = dict(db.execute(own.group_by(run_pages.c.outcome)).all())
    removed = select(func.count()).where(run_pages.c.run_id == run.id, run_pages.c.is_removed)
    counts[REMOVED] = db.scalar(removed) or 0
    _update(db, run.id, phase=Phase.ENDED, ended_at=time.time(), counts=counts, left_out=left_out)
    earlier = [each.id for each in runs_of(db, run.source_id) if each.id < run.id]
    unchanged = delete(run_pages).filter_by(outcome=Outcome.UNCHANGED)
    db.execute(unchanged.where(among(run_pages.c.run_id, earlier)))


def add_to_report(db: Connection, run_id: int, rows: Iterable[ReportRow]) -> None:
    insert_new_rows(db, run_pages, [{"run_id": run_id, **row._asdict()} for row in rows])


def drop_from_reports(db: Connection, keys: Iterable[str]) -> None:
    db.execute(delete(run_pages).where(among(run_pages.c.key, keys)))


def reported_keys(db: Connection, run_id: int, keys: Collection[str]) -> set[str]:
    query = select(run_pages.c.key).filter_by(run_id=run_id)
    return set(db.scalars(query.where(among(run_pages.c.key, keys))))


def list_report(
    db: Connection, run_id: int, outcomes: Collection[Outcome], limit: int, offset: int
) -> list[ReportRow]:
    query = select(*run_pages.c[ReportRow._fields]).filter_by(run_id=run_id)
    query = query.where(run_pages.c.outcome.in_(outcomes))
    ordered = query.order_by(run_pages.c.outcome, run_pages.c.url).limit(limit).offset(offset)
    return list(map(ReportRow._make, db.execute(ordered)))


def _update(db: Connection, run_id: int, **values: object) -> None:
    db.execute(update(runs).where(runs.c.id == run_id).values(values))


def _runs_where(db: Connection, only: ColumnElement[bool]) -> list[StoredRun]:
    rows = db.execute(select(runs).where(only).order_by(runs.c.id.desc()))
    return list(map(StoredRun._make, rows))
