"""Durable jobs. Each is recorded in the transaction of its cause."""

import time
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    case,
    delete,
    exists,
    func,
    select,
    update,
)

from acird.storage.catalog.bulk import among, batches, insert_rows
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.job_kinds import JobState, Kind, Payload, Priority, QueueName
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.locks import unless_locked
from acird.storage.catalog.state import read_state
from acird.storage.catalog.tables import filings, pages
from acird.urls import queue_host


def enqueue(
    db: Connection,
    kind: Kind,
    subjects: Iterable[int],
    priority: Priority = Priority.BULK,
    *,
    delay: float = 0,
    payload: Payload | None = None,
    sizes: Mapping[int, int] | None = None,
) -> None:
    """Ask for work. One kind of job exists once for a subject; if it is running, it runs again."""
    now = time.time()
    shared = {"queue": kind.queue, "kind": kind, "priority": priority, "payload": payload or {}}
    shared |= {"created_at": now, "not_before": now + delay}
    for some in batches(dict.fromkeys(subjects)):
        rows = [{**shared, "subject": each, "size": (sizes or {}).get(each, 0)} for each in some]
        if kind is Kind.FETCH:
            query = select(pages.c.id, pages.c.url).where(among(pages.c.id, some))
            urls = dict(db.execute(query).all())
            for subject, row in zip(some, rows, strict=True):
                row["host"] = queue_host(urls.get(subject, ""))
        insert_rows(db, jobs, rows, _asking_again)


def _asking_again(statement: Any, _: tuple[str, ...]) -> Any:
    new, has_failed = statement.excluded, jobs.c.state == JobState.FAILED
    is_spent = has_failed | ((jobs.c.state == JobState.RUNNING) & ~jobs.c.again)
    # An edit must not put off the learning that a person has just asked for.
    is_awaited = (jobs.c.kind == Kind.LEARN) & (jobs.c.priority == Priority.URGENT) & ~is_spent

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
            "host": new.host,
            "not_before": case((is_awaited, jobs.c.not_before), else_=new.not_before),
            "published_at": 0,
        },
    )


_IS_OPEN = jobs.c.state.in_([JobState.WAITING, JobState.RUNNING])
_DUE = (
    select(jobs.c.id)
    .where(jobs.c.state == JobState.WAITING, jobs.c.queue == bindparam("queue"))
    .where(jobs.c.priority.in_(list(Priority)), jobs.c.not_before <= bindparam("now"))
    .order_by(jobs.c.priority, jobs.c.not_before, jobs.c.id)
    .limit(bindparam("limit"))
)


def due_jobs(db: Connection, queue: QueueName, limit: int) -> list[int]:
    """The ids of the jobs to do next, most urgent first."""
    return _due(db, queue, limit)


def due_jobs_of(
    db: Connection,
    queue: QueueName,
    kinds: Collection[Kind],
    priority: Priority,
    limit: int,
    subjects: Collection[int] | None = None,
) -> list[int]:
    """The due jobs of these kinds, and of any `subjects`, that are at least as urgent as `priority`."""
    only = [jobs.c.kind.in_(kinds), jobs.c.priority <= priority]
    if subjects is not None:
        only.append(among(jobs.c.subject, subjects))
    return _due(db, queue, limit, *only)


def unpublished_jobs(
    db: Connection, queue: QueueName, priorities: Collection[Priority], since: float, limit: int
) -> list[int]:
    """The due jobs for which no message has been sent after the time `since`."""
    return _due(db, queue, limit, jobs.c.priority.in_(priorities), jobs.c.published_at <= since)


def take_unpublished(
    db: Connection, queue: QueueName, priorities: Collection[Priority], since: float, limit: int
) -> list[int]:
    """Mark the `unpublished_jobs` as published, and return them for the caller to send."""
    job_ids = unpublished_jobs(db, queue, priorities, since, limit)
    db.execute(update(jobs).where(among(jobs.c.id, job_ids)).values(published_at=time.time()))
    return job_ids


def _due(db: Connection, queue: QueueName, limit: int, *only: ColumnElement[bool]) -> list[int]:
    # Idle workers ask many times a second, and building a statement costs more than running it.
    query = _DUE.where(*only) if only else _DUE
    given = {"queue": queue, "now": time.time(), "limit": limit}
    due = list(db.scalars(unless_locked(db, query), given))
    return [] if due and queue in read_state(db).paused else due


def has_open_jobs(db: Connection, kinds: Collection[Kind]) -> bool:
    """Whether a job of one of these kinds is waiting or running."""
    return db.scalar(_first_open(frozenset(kinds))) is not None


def is_learning_pressing(db: Connection, asked_before: float) -> bool:
    """Whether a run has been asked for urgently, or has been waiting since before that time."""
    is_pressing = (jobs.c.created_at < asked_before) | (jobs.c.priority == Priority.URGENT)
    return _has_open(db, [Kind.LEARN], jobs.c.subject == 0, is_pressing)


def has_unparsed_filed_pages(db: Connection) -> bool:
    by_people = (filings.c.page_id == jobs.c.subject, filings.c.source != FiledBy.MODEL)
    return _has_open(db, [Kind.PARSE, Kind.EMBED], exists().where(*by_people))


def has_jobs(db: Connection, kinds: Collection[Kind]) -> bool:
    """Whether there is a job of one of these kinds, even a failed one."""
    return db.scalar(select(jobs.c.id).where(_is_of(kinds)).limit(1)) is not None


def count_awaited_jobs(db: Connection, kinds: Collection[Kind]) -> int:
    """Count the open jobs of these kinds, but not a learning run that is merely scheduled."""
    is_asked_for = (jobs.c.priority == Priority.URGENT) | (jobs.c.state == JobState.RUNNING)
    is_awaited = (jobs.c.kind != Kind.LEARN) | is_asked_for
    query = select(func.count()).where(_IS_OPEN, _is_of(kinds), is_awaited)
    return db.scalar(query) or 0


def workload(db: Connection, queue: QueueName, due_ids: Collection[int]) -> list[str]:
    """The kind of each of these due jobs, and of the queue's running ones."""
    running = (jobs.c.state == JobState.RUNNING) & (jobs.c.queue == queue)
    chosen = (among(jobs.c.id, due_ids), running)
    return [kind for which in chosen for kind in db.scalars(select(jobs.c.kind).where(which))]


def pending_rescan_terms(db: Connection) -> set[str]:
    payloads = db.scalars(select(jobs.c.payload).filter_by(kind=Kind.RESCAN))
    return {term for payload in payloads for term in payload["terms"]}


def _has_open(db: Connection, kinds: Collection[Kind], *only: ColumnElement[bool]) -> bool:
    return db.scalar(_first_open(frozenset(kinds)).where(*only)) is not None


@cache
def _first_open(kinds: frozenset[Kind]) -> Select[int]:
    """Built once, since every search from Python or a command asks it."""
    return select(jobs.c.id).where(_IS_OPEN, _is_of(kinds)).limit(1)


def _is_of(kinds: Collection[Kind]) -> ColumnElement[bool]:
    # Naming the queues lets the index be used.
    return jobs.c.queue.in_({kind.queue for kind in kinds}) & jobs.c.kind.in_(kinds)


def open_subjects(db: Connection, kind: Kind, subjects: Collection[int]) -> set[int]:
    """Those of `subjects` with a waiting or running job of this kind."""
    query = select(jobs.c.subject, jobs.c.state).where(
        among(jobs.c.subject, subjects), jobs.c.kind == kind
    )
    return {subject for subject, state in db.execute(query) if state != JobState.FAILED}


def urgent_subjects(
    db: Connection, kinds: Collection[Kind], subjects: Collection[int] | None = None
) -> list[int]:
    """Whose urgent jobs of these kinds are due or running, among any `subjects`.

    Unlike the due jobs, it takes in those that a worker is claiming at this moment.
    """
    is_urgent = (jobs.c.priority == Priority.URGENT) & (jobs.c.not_before <= time.time())
    query = select(jobs.c.subject, jobs.c.queue).where(_IS_OPEN, _is_of(kinds), is_urgent)
    if subjects is not None:
        query = query.where(among(jobs.c.subject, subjects))
    found = db.execute(query).all()
    paused = read_state(db).paused if found else ()
    return [subject for subject, queue in found if queue not in paused]


def remove_jobs(db: Connection, kinds: Collection[Kind], subjects: Iterable[int]) -> None:
    db.execute(delete(jobs).where(among(jobs.c.subject, subjects), jobs.c.kind.in_(kinds)))


def remove_all_jobs(db: Connection, kinds: Collection[Kind]) -> None:
    db.execute(delete(jobs).where(jobs.c.kind.in_(kinds)))
