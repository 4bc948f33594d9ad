"""Durable jobs. Each is recorded in the transaction of its cause."""

import time
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, select

from acird.storage.catalog.bulk import among, batches, insert_rows
from acird.storage.catalog.job_kinds import JobState, Kind, Priority, QueueName
from acird.storage.catalog.state import read_state
from acird.storage.catalog.tables import jobs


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
        insert_rows(db, jobs, rows, _asking_again)


def _asking_again(statement: Any, _: tuple[str, ...]) -> Any:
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


def has_open_jobs(db: Connection, kinds: Collection[Kind], *only: ColumnElement[bool]) -> bool:
    is_open = jobs.c.state.in_([JobState.WAITING, JobState.RUNNING])
    queues = jobs.c.queue.in_({kind.queue for kind in kinds})
    query = select(jobs.c.id).where(is_open, queues, jobs.c.kind.in_(kinds), *only)
    return db.scalar(query.limit(1)) is not None


def open_subjects(db: Connection, kind: Kind, subjects: Collection[int]) -> set[int]:
    """Those of `subjects` with a waiting or running job of this kind."""
    query = select(jobs.c.subject, jobs.c.state).where(
        among(jobs.c.subject, subjects), jobs.c.kind == kind
    )
    return {subject for subject, state in db.execute(query) if state != JobState.FAILED}


def remove_jobs(db: Connection, kinds: Collection[Kind], subjects: Iterable[int]) -> None:
    db.execute(delete(jobs).where(among(jobs.c.subject, subjects), jobs.c.kind.in_(kinds)))
