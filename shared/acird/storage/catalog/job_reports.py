"""Jobs as an operator sees them: counted, and the failed ones listed, retried or discarded."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind, QueueName
from acird.storage.catalog.tables import jobs, pages


class JobReport(NamedTuple):
    """`url` is the page's, for a job on a page."""

    id: int
    kind: str
    state: str
    url: str | None
    cause_code: str
    cause: str
    attempts: int
    not_before: float


class StateCount(NamedTuple):
    jobs: int
    first_due: float


class CauseCount(NamedTuple):
    queue: str
    code: str
    failed: int
    total: int
    example: str


@dataclass(frozen=True)
class FailedJobs:
    """The failed jobs that fit all that is given."""

    ids: Collection[int] | None = None
    queue: QueueName | None = None
    cause_code: str | None = None


def count_by_state(db: Connection) -> dict[tuple[str, str], StateCount]:
    """By queue and state."""
    query = select(jobs.c.queue, jobs.c.state, func.count(), func.min(jobs.c.not_before))
    rows = db.execute(query.group_by(jobs.c.state, jobs.c.queue))
    return {(queue, state): StateCount(count, due) for queue, state, count, due in rows}


def count_by_cause(db: Connection) -> list[CauseCount]:
    """Count the jobs whose last attempt failed, for good or not."""
    failed = func.count().filter(jobs.c.state == JobState.FAILED)
    query = select(jobs.c.queue, jobs.c.cause_code, failed, func.count(), func.min(jobs.c.cause))
    query = query.where(jobs.c.cause_code > "").group_by(jobs.c.cause_code, jobs.c.queue)
    return list(map(CauseCount._make, db.execute(query)))


def jobs_of_page(db: Connection, page_id: int) -> list[JobReport]:
    is_own = (jobs.c.subject == page_id) & jobs.c.kind.in_(PAGE_KINDS)
    return report_jobs(db, is_own, len(PAGE_KINDS))


def list_failed(db: Connection, which: FailedJobs, limit: int, offset: int) -> list[JobReport]:
    return report_jobs(db, _matching(which), limit, offset)


def retry_failed(db: Connection, which: FailedJobs) -> int:
    """Queue failed jobs afresh, and return how many there were."""
    afresh = {"state": JobState.WAITING, "attempts": 0, "crashes": 0, "cause": "", "cause_code": ""}
    statement = update(jobs).where(_matching(which)).values(**afresh, not_before=time.time())
    return db.execute(statement).rowcount


def discard_failed(db: Connection, which: FailedJobs) -> list[Kind]:
    """Delete failed jobs, and return the kind of each."""
    return list(map(Kind, db.scalars(delete(jobs).where(_matching(which)).returning(jobs.c.kind))))


def report_jobs(
    db: Connection, which: ColumnElement[bool], limit: int, offset: int = 0
) -> list[JobReport]:
    of_page = (pages.c.id == jobs.c.subject) & jobs.c.kind.in_(PAGE_KINDS)
    query = select(
        *jobs.c["id", "kind", "state"],
        pages.c.url,
        *jobs.c["cause_code", "cause"],
        jobs.c.attempts + jobs.c.crashes,
        jobs.c.not_before,
    ).outerjoin_from(jobs, pages, of_page)
    rows = db.execute(query.where(which).order_by(jobs.c.id).limit(limit).offset(offset))
    return list(map(JobReport._make, rows))


def _matching(which: FailedJobs) -> ColumnElement[bool]:
    matching = jobs.c.state == JobState.FAILED
    if which.ids is not None:
        matching &= jobs.c.id.in_([each for each in which.ids if 0 < each < 2**63])
    if which.queue:
        matching &= jobs.c.queue == which.queue
    if which.cause_code:
        matching &= jobs.c.cause_code == which.cause_code.replace("\x00", "")
    return matching
