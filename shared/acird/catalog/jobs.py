"""Durable jobs. Each is recorded in the transaction of its cause, and leased to one worker."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cache
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, delete, select, update

from acird.catalog.database import batches, insert
from acird.catalog.job_counts import DONE, count_outcomes
from acird.catalog.state import read_state
from acird.catalog.tables import jobs

# A worker takes at most this many bytes of pages at once.
BATCH_BYTES = 2_000_000


class QueueName(StrEnum):
    FETCH = "fetch"
    PARSE = "parse"
    LEARN = "learn"


# A job that has to wait longer than this does not keep its submission open.
POSTPONED_SECONDS = 120


class Kind(StrEnum):
    FETCH = "fetch"
    PARSE = "parse"
    INDEX = "index"
    KEYWORDS = "keywords"
    REFILE = "refile"
    RESCAN = "rescan"
    LEARN = "learn"
    TRAIN = "train"
    MINE = "mine"
    PUBLISH = "publish"

    @property
    def queue(self) -> QueueName:
        if self is Kind.FETCH:
            return QueueName.FETCH
        return QueueName.LEARN if self in LEARNING_KINDS else QueueName.PARSE


# The subject of these is a page id, and they are handled in batches. The others run alone.
PAGE_KINDS = (Kind.FETCH, Kind.PARSE, Kind.INDEX)
LEARNING_KINDS = (Kind.LEARN, Kind.TRAIN, Kind.MINE, Kind.PUBLISH)


class Priority(IntEnum):
    URGENT = 0
    BULK = 1
    BACKGROUND = 2


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    FAILED = "failed"


@dataclass(frozen=True)
class Job:
    id: int
    kind: Kind
    subject: int
    payload: dict[str, Any]
    priority: Priority
    attempts: int
    created_at: float
    lease: str


@dataclass(frozen=True)
class Cause:
    """`code` groups failures in reports; `message` is the sentence for this one."""

    code: str
    message: str


def enqueue(
    db: Connection,
    kind: Kind,
    subjects: Iterable[int],
    priority: Priority = Priority.BULK,
    *,
    delay: float = 0,
    payload: dict[str, Any] | None = None,
    sizes: Mapping[int, int] | None = None,
) -> None:
    """Ask for work. One kind of job exists once for a subject; if it is running, it runs again."""
    now = time.time()
    shared = {"queue": kind.queue, "kind": kind, "priority": priority, "payload": payload or {}}
    shared |= {"created_at": now, "not_before": now + delay}
    for some in batches(dict.fromkeys(subjects)):
        rows = [{**shared, "subject": each, "size": (sizes or {}).get(each, 0)} for each in some]
        db.execute(_enqueuing(db.dialect.name), rows)


@cache
def _enqueuing(dialect: str) -> Any:
    statement = insert(dialect, jobs)
    new, has_failed = statement.excluded, jobs.c.state == JobState.FAILED
    is_spent = has_failed | ((jobs.c.state == JobState.RUNNING) & ~jobs.c.again)

    def restart(column: str, value: object) -> ColumnElement[Any]:
        return case((has_failed, value), else_=jobs.c[column])

    return statement.on_conflict_do_update(
        index_elements=["subject", "kind"],
        set_={
            "again": jobs.c.state == JobState.RUNNING,
            "state": restart("state", JobState.WAITING),
            "attempts": restart("attempts", 0),
            "crashes": restart("crashes", 0),
            "created_at": restart("created_at", new.created_at),
            # The priority of a run in progress is spent; one still to come keeps the higher.
            "priority": case(
                (is_spent | (new.priority < jobs.c.priority), new.priority), else_=jobs.c.priority
            ),
            "size": case((new.size > 0, new.size), else_=jobs.c.size),
            "payload": new.payload,
            "not_before": new.not_before,
            "published_at": 0,
        },
    )


def about(subject: int | ColumnElement[int]) -> ColumnElement[bool]:
    return jobs.c.subject == subject


_DUE = (
    select(jobs.c.id)
    .where(jobs.c.state == JobState.WAITING, jobs.c.queue == bindparam("queue"))
    .where(jobs.c.priority.in_(list(Priority)), jobs.c.not_before <= bindparam("now"))
    .order_by(jobs.c.priority, jobs.c.not_before, jobs.c.id)
    .limit(bindparam("limit"))
)


def due_jobs(db: Connection, queue: QueueName, limit: int, *only: ColumnElement[bool]) -> list[int]:
    """The ids of the jobs to do next, most urgent first."""
    # Idle workers ask this many times a second, and building a statement costs more than running it.
    query = _DUE.where(*only) if only else _DUE
    due = list(db.scalars(query, {"queue": queue, "now": time.time(), "limit": limit}))
    return [] if due and queue in read_state(db).paused else due


def claim(db: Connection, worker: str, queue: QueueName, job_ids: Collection[int]) -> list[Job]:
    """Lease one batch from among `job_ids`: jobs of one kind that are still due."""
    if queue in read_state(db).paused:
        return []
    # Asked by id alone, or SQLite would walk all the waiting jobs to find them.
    rows = db.execute(select(jobs).where(jobs.c.id.in_(job_ids))).all()
    now = time.time()
    rows = [row for row in rows if row.state == JobState.WAITING and row.not_before <= now]
    batch, lease = _one_batch(sorted(rows, key=lambda row: (row.priority, row.id))), uuid4().hex
    running = {"state": JobState.RUNNING, "worker": worker, "lease": lease, "again": False}
    _change(db, [row.id for row in batch], **running)
    return [
        Job(
            row.id,
            Kind(row.kind),
            row.subject,
            row.payload,
            Priority(row.priority),
            row.attempts,
            row.created_at,
            lease,
        )
        for row in batch
    ]


def still_held(db: Connection, batch: Sequence[Job], *, unchanged: bool = False) -> list[Job]:
    """Drop the jobs that were cancelled, or given to another worker, since they were leased.

    With `unchanged`, also drop those asked for again meanwhile: what they read is out of date.
    """
    query = select(jobs.c.id, jobs.c.lease).where(jobs.c.id.in_([job.id for job in batch]))
    if unchanged:
        query = query.where(~jobs.c.again)
    leases = dict(db.execute(query).all())
    return [job for job in batch if leases.get(job.id) == job.lease]


def finish(db: Connection, batch: Sequence[Job]) -> None:
    held = still_held(db, batch)
    ids = [job.id for job in held]
    db.execute(delete(jobs).where(jobs.c.id.in_(ids), ~jobs.c.again))
    afresh = {"attempts": 0, "crashes": 0, "cause": "", "cause_code": "", "created_at": time.time()}
    _change(db, ids, **_RELEASED, **afresh)
    count_outcomes(db, Counter((job.kind.queue, DONE) for job in held))


def release(db: Connection, batch: Sequence[Job], delay: float = 0) -> None:
    """Put jobs back untried."""
    put_off(db, {job.id: delay for job in still_held(db, batch)}, {})


def put_off(db: Connection, delays: Mapping[int, float], causes: Mapping[int, str]) -> None:
    """Put held jobs back untried, each for its own number of seconds."""
    rows = [
        {"job": job_id, "not_before": time.time() + delay, "cause": causes.get(job_id, "")}
        for job_id, delay in delays.items()
    ]
    if rows:
        db.execute(update(jobs).where(jobs.c.id == bindparam("job")).values(_RELEASED), rows)


def release_all(db: Connection, worker: str, *only: ColumnElement[bool]) -> None:
    running = (jobs.c.state == JobState.RUNNING, jobs.c.worker == worker)
    db.execute(update(jobs).where(*running, *only).values(_RELEASED))


def fail(db: Connection, job: Job, cause: Cause, retry_in: float | None = None) -> None:
    """Record a failed attempt. Without `retry_in` it is the last."""
    if not still_held(db, [job]):
        return
    values = {**_RELEASED, "cause_code": cause.code, "cause": cause.message.replace("\x00", "")}
    if retry_in is None:
        values["state"] = case((jobs.c.again, JobState.WAITING), else_=JobState.FAILED)
    _change(
        db, [job.id], **values, attempts=job.attempts + 1, not_before=time.time() + (retry_in or 0)
    )
    count_outcomes(db, Counter([(job.kind.queue, cause.code)]))


def record_crash(db: Connection, which: ColumnElement[bool], cause: Cause) -> None:
    """Any job in a batch may have brought it down. Each now runs alone, a few more times."""
    running = and_(jobs.c.state == JobState.RUNNING, which)
    queues = db.scalars(select(jobs.c.queue).where(running)).all()
    # Fetches run side by side and never alone, so a bystander needs more lives.
    most_crashes = case((jobs.c.kind == Kind.FETCH, 20), else_=5)
    state = case((jobs.c.crashes + 1 >= most_crashes, JobState.FAILED), else_=JobState.WAITING)
    values: dict[str, Any] = {"state": state, "crashes": jobs.c.crashes + 1}
    values |= {"cause_code": cause.code, "cause": cause.message.replace("\x00", "")}
    db.execute(update(jobs).where(running).values({**_RELEASED, **values}))
    count_outcomes(db, Counter((queue, cause.code) for queue in queues))


def has_open_jobs(db: Connection, kinds: Collection[Kind], *only: ColumnElement[bool]) -> bool:
    is_open = jobs.c.state.in_([JobState.WAITING, JobState.RUNNING])
    queues = jobs.c.queue.in_({kind.queue for kind in kinds})
    query = select(jobs.c.id).where(is_open, queues, jobs.c.kind.in_(kinds), *only)
    return db.scalar(query.limit(1)) is not None


def open_subjects(db: Connection, kind: Kind, subjects: Collection[int]) -> set[int]:
    """Those of `subjects` with a waiting or running job of this kind."""
    query = select(jobs.c.subject, jobs.c.state).where(
        jobs.c.subject.in_(subjects), jobs.c.kind == kind
    )
    return {subject for subject, state in db.execute(query) if state != JobState.FAILED}


def remove_jobs(db: Connection, kinds: Collection[Kind], subjects: Iterable[int]) -> None:
    for some in batches(subjects):
        db.execute(delete(jobs).where(jobs.c.subject.in_(some), jobs.c.kind.in_(kinds)))


_RELEASED: dict[str, Any] = {
    "state": JobState.WAITING,
    "worker": None,
    "lease": None,
    "again": False,
    "published_at": 0,
}


def _change(db: Connection, job_ids: list[int], **values: Any) -> None:
    if job_ids:
        db.execute(update(jobs).where(jobs.c.id.in_(job_ids)).values(values))


def _one_batch(rows: list[Any]) -> list[Any]:
    if not rows or rows[0].kind == Kind.FETCH:
        return rows
    first = rows[0]
    if first.crashes or first.kind not in PAGE_KINDS:
        return [first]
    batch, size = [], 0
    for row in rows:
        if (row.kind, row.priority, row.crashes) == (first.kind, first.priority, 0):
            batch.append(row)
            if (size := size + row.size) >= BATCH_BYTES:
                break
    return batch
