"""Jobs as an operator sees them: counted, and the failed and held ones listed, retried or discarded."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, func, select, update

from acird.storage.catalog import job_kinds
from acird.storage.catalog.bulk import among
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind, QueueName
from acird.storage.catalog.job_tables import jobs, submission_pages
from acird.storage.catalog.locks import lock_pages, locking
from acird.storage.catalog.submissions import jobs_of
from acird.storage.catalog.tables import is_id, pages

HAS_FAILED = jobs.c.state == JobState.FAILED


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
    # When the first of them was asked for.
    first_asked: float


class CauseCount(NamedTuple):
    queue: str
    code: str
    failed: int
    held: int
    total: int
    example: str
    next_try_at: float | None


@dataclass(frozen=True)
class FailedJobs:
    """The failed and held jobs that fit all that is given."""

    ids: Collection[int] | None = None
    queue: QueueName | None = None
    cause_code: str | None = None
    submission_id: str | None = None
    page_ids: Collection[int] | None = None
    only_held: bool = False


def is_held() -> ColumnElement[bool]:
    """A job is held when trouble has put its next try further off than anyone would wait."""
    is_far_off = jobs.c.not_before > time.time() + job_kinds.POSTPONED_SECONDS
    return (jobs.c.state == JobState.WAITING) & is_far_off & (jobs.c.cause != "")


def count_by_state(db: Connection) -> dict[tuple[str, str], StateCount]:
    """By queue and state."""
    firsts = func.min(jobs.c.not_before), func.min(jobs.c.id)
    query = select(jobs.c.queue, jobs.c.state, func.count(), *firsts)
    rows = db.execute(query.group_by(jobs.c.state, jobs.c.queue)).all()
    # By id, since the index holds that and not the time.
    first_jobs = select(jobs.c.id, jobs.c.created_at).where(jobs.c.id.in_([r[-1] for r in rows]))
    asked = dict(db.execute(first_jobs).all())
    return {
        (queue, state): StateCount(count, due, asked.get(first_id, due))
        for queue, state, count, due, first_id in rows
    }


def count_by_cause(db: Connection) -> list[CauseCount]:
    """Count the jobs whose last attempt failed, for good or not."""
    query = select(
        jobs.c.queue,
        jobs.c.cause_code,
        func.count().filter(HAS_FAILED),
        func.count().filter(is_held()),
        func.count(),
        func.min(jobs.c.cause),
        func.min(jobs.c.not_before).filter(is_held()),
    )
    query = query.where(jobs.c.cause_code > "").group_by(jobs.c.cause_code, jobs.c.queue)
    return list(map(CauseCount._make, db.execute(query)))


def jobs_of_page(db: Connection, page_id: int) -> list[JobReport]:
    is_own = (jobs.c.subject == page_id) & jobs.c.kind.in_(PAGE_KINDS)
    return _reports(db, is_own, len(PAGE_KINDS))


def job_of_run(db: Connection, run_id: int) -> JobReport | None:
    is_own = (jobs.c.subject == run_id) & (jobs.c.kind == Kind.RUN)
    return next(iter(_reports(db, is_own, 1)), None)


def failed_job_of_run(db: Connection, run_id: int) -> JobReport | None:
    job = job_of_run(db, run_id)
    return job if job and job.state == JobState.FAILED else None


def list_failed(db: Connection, which: FailedJobs, limit: int, offset: int) -> list[JobReport]:
    return _reports(db, _matching(which), limit, offset)


def count_failed(db: Connection, which: FailedJobs) -> int:
    return db.scalar(select(func.count()).where(_matching(which), HAS_FAILED)) or 0


def hosts_of(db: Connection, which: FailedJobs) -> list[str]:
    """The hosts that the fetch jobs among these wait for."""
    query = select(jobs.c.host).where(_matching(which), jobs.c.kind == Kind.FETCH).distinct()
    return list(db.scalars(query))


def retry_failed(db: Connection, which: FailedJobs) -> int:
    """Queue these jobs afresh, and return how many there were."""
    afresh = {"state": JobState.WAITING, "attempts": 0, "crashes": 0, "cause": "", "cause_code": ""}
    chosen = update(jobs).where(_locked(db, _matching(which)))
    return db.execute(chosen.values(**afresh, not_before=time.time(), published_at=0)).rowcount


def discard_failed(db: Connection, which: FailedJobs) -> list[Kind]:
    """Delete failed jobs, and return the kind of each. Their submissions still count them."""
    failed = _locked(db, _matching(which) & HAS_FAILED)
    own = failed & jobs.c.kind.in_(PAGE_KINDS) & (jobs.c.subject == submission_pages.c.page_id)
    cause = select(func.max(jobs.c.cause)).where(own).scalar_subquery()
    db.execute(update(submission_pages).where(exists().where(own)).values(failure=cause))
    return list(map(Kind, db.scalars(delete(jobs).where(failed).returning(jobs.c.kind))))


def _reports(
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


def _locked(db: Connection, which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Lock these jobs and their pages. The result picks the same jobs, whatever fails meanwhile."""
    page_ids = select(jobs.c.subject).where(which, jobs.c.kind.in_(PAGE_KINDS))
    lock_pages(db, db.scalars(page_ids).all())
    job_ids = db.scalars(locking(db, select(jobs.c.id).where(which), jobs))
    return and_(which, among(jobs.c.id, job_ids))


def _matching(which: FailedJobs) -> ColumnElement[bool]:
    matching = is_held() if which.only_held else HAS_FAILED | is_held()
    if which.submission_id:
        matching &= jobs_of(which.submission_id, PAGE_KINDS)
    if which.ids is not None:
        matching &= jobs.c.id.in_([each for each in which.ids if is_id(each)])
    if which.page_ids is not None:
        matching &= jobs.c.kind.in_(PAGE_KINDS) & among(jobs.c.subject, which.page_ids)
    if which.queue:
        matching &= jobs.c.queue == which.queue
    if which.cause_code:
        matching &= jobs.c.cause_code == which.cause_code.replace("\x00", "")
    return matching
