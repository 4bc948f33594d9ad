"""A job is leased to one worker, which finishes it, fails it or gives it back."""

import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, case, delete, select, update

from acird.storage.catalog.bulk import among, update_rows
from acird.storage.catalog.job_counts import DONE, count_outcomes
from acird.storage.catalog.job_kinds import (
    BATCH_BYTES,
    PAGE_KINDS,
    Cause,
    Job,
    JobState,
    Kind,
    Payload,
    Priority,
    QueueName,
)
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.locks import lock_pages, locking, unless_locked
from acird.storage.catalog.state import read_state
from acird.storage.catalog.suspects import IS_ON_LAST_TRY, IS_SUSPECT, holders_of_suspects

# Most crashes are kills, with no job to blame, and a commit for each page would take minutes.
_AFTER_A_CRASH = 20
_RELEASED: dict[str, object] = {
    "state": JobState.WAITING,
    "worker": None,
    "lease": None,
    "again": False,
    "published_at": 0,
}


class FailedAttempt(NamedTuple):
    """Without `retry_in`, it is the job's last."""

    job: Job
    cause: Cause
    retry_in: float | None = None


class _Waiting(NamedTuple):
    priority: int
    id: int
    kind: str
    subject: int
    payload: Payload
    size: int
    attempts: int
    crashes: int
    created_at: float
    is_suspect: bool


def claim(db: Connection, worker: str, queue: QueueName, job_ids: Collection[int]) -> list[Job]:
    """Lease one batch from among `job_ids`: jobs of one kind that are still due."""
    if queue in read_state(db).paused:
        return []
    # Asked by id alone, or SQLite would walk all the waiting jobs to find them.
    columns = *jobs.c[_Waiting._fields[:-1]], IS_SUSPECT
    query = unless_locked(db, select(jobs.c.state, jobs.c.not_before, *columns))
    now = time.time()
    due = [
        _Waiting._make(job)
        for state, not_before, *job in db.execute(query.where(among(jobs.c.id, job_ids))).all()
        if state == JobState.WAITING and not_before <= now
    ]
    due.sort()
    batch = _fetches(db, worker, due) if queue is QueueName.FETCH else _one_batch(due)
    lease = uuid4().hex
    running = {"state": JobState.RUNNING, "worker": worker, "lease": lease, "again": False}
    _change(db, [job.id for job in batch], **running)
    return [
        Job(
            job.id,
            Kind(job.kind),
            job.subject,
            job.payload,
            Priority(job.priority),
            job.attempts,
            job.created_at,
            lease,
        )
        for job in batch
    ]


def still_held(db: Connection, batch: Sequence[Job], *, unchanged: bool = False) -> list[Job]:
    """Drop the jobs that were cancelled, or given to another worker, since they were leased.

    With `unchanged`, also drop those asked for again meanwhile: what they read is out of date.
    In a write, the rest stay this worker's until the commit.
    """
    lock_pages(db, (job.subject for job in batch if job.kind in PAGE_KINDS))
    query = select(jobs.c.id, jobs.c.lease).where(among(jobs.c.id, [job.id for job in batch]))
    if unchanged:
        query = query.where(~jobs.c.again)
    leases = dict(db.execute(locking(db, query, jobs)).all())
    return [job for job in batch if leases.get(job.id) == job.lease]


def finish(db: Connection, batch: Sequence[Job]) -> None:
    held = still_held(db, batch)
    ids = [job.id for job in held]
    db.execute(delete(jobs).where(among(jobs.c.id, ids), ~jobs.c.again))
    afresh = {"attempts": 0, "crashes": 0, "cause": "", "cause_code": "", "created_at": time.time()}
    _change(db, ids, **_RELEASED, **afresh)
    count_outcomes(db, Counter((job.kind.queue, DONE) for job in held))


def release(db: Connection, batch: Sequence[Job], delay: float = 0) -> None:
    """Put jobs back untried, and as urgent as they were, whatever was asked for meanwhile."""
    held = still_held(db, batch)
    put_off(db, {job.id: delay for job in held}, {})
    urgent = [job.id for job in held if job.priority is Priority.URGENT]
    _change(db, urgent, priority=Priority.URGENT)


def put_off(db: Connection, delays: Mapping[int, float], causes: Mapping[int, Cause]) -> None:
    """Put held jobs back untried, each for its own number of seconds."""
    rows = [
        {
            "id": job_id,
            **_RELEASED,
            "not_before": time.time() + delay,
            "cause_code": causes[job_id].code if job_id in causes else "",
            "cause": causes[job_id].message if job_id in causes else "",
        }
        for job_id, delay in delays.items()
    ]
    update_rows(db, jobs, rows)


def release_all(db: Connection, worker: str, except_ids: Collection[int] = ()) -> None:
    """Put back, untried, the jobs that a worker holds. Any that is locked is left to the sweeper."""
    running = (jobs.c.state == JobState.RUNNING, jobs.c.worker == worker)
    query = select(jobs.c.id).where(*running, jobs.c.id.not_in(except_ids))
    _change(db, list(db.scalars(unless_locked(db, query))), **_RELEASED)


def fail(db: Connection, job: Job, cause: Cause) -> None:
    """Record a failed attempt that is the last."""
    fail_all(db, [FailedAttempt(job, cause)])


def fail_all(db: Connection, attempts: Sequence[FailedAttempt]) -> None:
    if not (batch := [each.job for each in attempts]):
        return
    held = {job.id for job in still_held(db, batch)}
    not_asked_again = {job.id for job in still_held(db, batch, unchanged=True)}
    rows, counts = [], Counter[tuple[str, str]]()
    for job, cause, retry_in in attempts:
        if job.id in held:
            is_last = retry_in is None and job.id in not_asked_again
            rows.append(
                {
                    "id": job.id,
                    **_RELEASED,
                    "state": JobState.FAILED if is_last else JobState.WAITING,
                    "cause_code": cause.code,
                    "cause": cause.message,
                    "attempts": job.attempts + 1,
                    "not_before": time.time() + (retry_in or 0),
                }
            )
            counts[job.kind.queue, cause.code] += 1
    update_rows(db, jobs, rows)
    count_outcomes(db, counts)


def record_batch_crash(db: Connection, batch: Sequence[Job], cause: Cause) -> None:
    record_crash(db, among(jobs.c.id, [job.id for job in still_held(db, batch)]), cause)


def record_crash(db: Connection, which: ColumnElement[bool], cause: Cause) -> None:
    """Count a crash against running jobs, and fail those that `suspects.py` blames for it."""
    running = select(jobs.c.id, jobs.c.queue).where(jobs.c.state == JobState.RUNNING, which)
    # A worker that is committing its jobs is not dead, whatever its heartbeat says.
    queues = dict(db.execute(unless_locked(db, running)).all())
    state = case((IS_ON_LAST_TRY, JobState.FAILED), else_=JobState.WAITING)
    values: dict[str, object] = {"state": state, "crashes": jobs.c.crashes + 1}
    values |= {"cause_code": cause.code, "cause": cause.message}
    _change(db, list(queues), **(_RELEASED | values))
    count_outcomes(db, Counter((queue, cause.code) for queue in queues.values()))


def _change(db: Connection, job_ids: list[int], **values: object) -> None:
    if job_ids:
        db.execute(update(jobs).where(among(jobs.c.id, job_ids)).values(values))


def _fetches(db: Connection, worker: str, due: list[_Waiting]) -> list[_Waiting]:
    """A crawler runs its fetches side by side, but only one suspect at a time."""
    suspects = [job for job in due if job.is_suspect]
    others = [job for job in due if not job.is_suspect]
    return others + suspects[:1] if suspects and worker not in holders_of_suspects(db) else others


def _one_batch(due: list[_Waiting]) -> list[_Waiting]:
    if not due:
        return []
    first = due[0]
    if first.is_suspect or first.kind not in PAGE_KINDS:
        return [first]
    batch, size = [], 0
    for job in due:
        if (job.kind, job.priority, job.crashes) == (first.kind, first.priority, first.crashes):
            batch.append(job)
            if (size := size + job.size) >= BATCH_BYTES:
                break
    return batch[:_AFTER_A_CRASH] if first.crashes else batch
