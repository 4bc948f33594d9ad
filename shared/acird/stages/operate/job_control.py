"""What an operator can do: list, retry and discard failed jobs, and pause a queue."""

import time
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, delete, select, true, update

from acird.results import Result, moment
from acird.runtime.system import System
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind, QueueName
from acird.storage.catalog.state import read_state, set_state
from acird.storage.catalog.tables import jobs, pages
from acird.urls import shown


class FailedJob(Result):
    id: int
    queue: QueueName
    kind: Kind
    url: str | None
    code: str
    cause: str
    attempts: int
    at: datetime


def failed_jobs(
    system: System,
    queue: QueueName | None = None,
    cause: str | None = None,
    limit: int = 100,
    offset: int = 0,
) -> list[FailedJob]:
    of_page = (pages.c.id == jobs.c.subject) & jobs.c.kind.in_(PAGE_KINDS)
    query = (
        select(jobs, pages.c.url)
        .outerjoin_from(jobs, pages, of_page)
        .where(_failed(None, queue, cause))
    )
    with system.catalog.read() as db:
        rows = db.execute(query.order_by(jobs.c.id).limit(limit).offset(offset)).all()
    return [
        FailedJob(
            id=row.id,
            queue=row.queue,
            kind=row.kind,
            url=row.url and shown(row.url),
            code=row.cause_code,
            cause=row.cause,
            attempts=row.attempts + row.crashes,
            at=moment(row.not_before),
        )
        for row in rows
    ]


def retry_jobs(
    system: System,
    ids: Collection[int] | None = None,
    queue: QueueName | None = None,
    cause: str | None = None,
) -> int:
    """Without `ids`, every failed job that fits. Returns how many there were."""
    afresh = {"state": JobState.WAITING, "attempts": 0, "crashes": 0, "cause": "", "cause_code": ""}
    with system.catalog.write() as db:
        statement = update(jobs).where(_failed(ids, queue, cause))
        count = db.execute(statement.values(**afresh, not_before=time.time())).rowcount
    system.announce(*QueueName)
    return count


def discard_jobs(
    system: System,
    ids: Collection[int] | None = None,
    queue: QueueName | None = None,
    cause: str | None = None,
) -> int:
    """Forget failed jobs. Their pages and filings stay."""
    with system.catalog.write() as db:
        which = _failed(ids, queue, cause)
        discarded = db.scalars(delete(jobs).where(which).returning(jobs.c.kind)).all()
        # A model that lacks one of its parts must never be published.
        if {Kind.TRAIN, Kind.MINE}.intersection(discarded):
            db.execute(delete(jobs).where(jobs.c.kind.in_([Kind.TRAIN, Kind.MINE])))
    return len(discarded)


def set_paused(system: System, queue: QueueName, *, paused: bool) -> None:
    """Running jobs finish; no more start."""
    with system.catalog.write() as db:
        others = set(read_state(db).paused) - {queue}
        set_state(db, paused=sorted(others | {queue} if paused else others))
    system.announce(queue)


def _failed(
    ids: Collection[int] | None, queue: QueueName | None, cause: str | None
) -> ColumnElement[bool]:
    which = jobs.c.state == JobState.FAILED
    which &= true() if ids is None else jobs.c.id.in_([each for each in ids if 0 < each < 2**63])
    which &= jobs.c.queue == queue if queue else true()
    return which & (jobs.c.cause_code == cause.replace("\x00", "") if cause else true())
