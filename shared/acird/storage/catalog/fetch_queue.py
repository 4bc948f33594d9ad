"""The waiting fetches, as one queue for each host. No question here reads a long queue through."""

import time
from collections.abc import Mapping

from sqlalchemy import Connection, Select, Text, bindparam, cast, select, update

from acird.storage.catalog.bulk import among, update_rows
from acird.storage.catalog.job_kinds import HOST_PAUSED, JobState, Priority
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.locks import unless_locked

# Writing a long queue at once would keep every other writer of SQLite waiting.
_HELD_AT_ONCE = 2_000
_IN_LANE = (jobs.c.state == JobState.WAITING) & (jobs.c.priority == bindparam("priority"))
_FIRST_JOBS = (
    select(jobs.c.id)
    .where(_IN_LANE, jobs.c.host == bindparam("host"), jobs.c.not_before <= bindparam("now"))
    .order_by(jobs.c.not_before, jobs.c.id)
    .limit(bindparam("limit"))
)
_URGENT_ELSEWHERE = select(jobs.c.host).where(
    jobs.c.state == JobState.RUNNING,
    jobs.c.priority == Priority.URGENT,
    jobs.c.host.is_not(None),
    jobs.c.worker != bindparam("worker"),
)


def _due_hosts_query() -> Select[str]:
    """Leap through the index from each host to the next, and keep those whose first job is due."""
    hosts = select(cast(bindparam("after"), Text).label("host")).cte("hosts", recursive=True)
    later = select(jobs.c.host).where(_IN_LANE, jobs.c.host > hosts.c.host).correlate(hosts)
    following = later.order_by(jobs.c.host).limit(1).scalar_subquery()
    hosts = hosts.union_all(select(following).where(hosts.c.host.is_not(None)))
    own = select(jobs.c.not_before).where(_IN_LANE, jobs.c.host == hosts.c.host)
    first_due = own.order_by(jobs.c.not_before).limit(1).scalar_subquery()
    due = (hosts.c.host != bindparam("after"), first_due <= bindparam("now"))
    return select(hosts.c.host).where(*due).limit(bindparam("limit"))


_DUE_HOSTS = _due_hosts_query()


def due_hosts(db: Connection, priority: Priority, after: str, limit: int) -> list[str]:
    """The hosts with a due job of this priority, in order, from the one that follows `after`."""
    given = {"priority": priority, "after": after, "now": time.time(), "limit": limit}
    return list(db.scalars(_DUE_HOSTS, given))


def first_jobs(db: Connection, priority: Priority, host: str, limit: int) -> list[int]:
    """The ids of a host's due jobs of this priority, oldest first."""
    given = {"priority": priority, "host": host, "now": time.time(), "limit": limit}
    return list(db.scalars(_FIRST_JOBS, given))


def hosts_urgent_elsewhere(db: Connection, worker: str) -> set[str]:
    """The hosts at which another crawler has an urgent job in hand."""
    return set(db.scalars(_URGENT_ELSEWHERE, {"worker": worker}))


def hold_jobs(db: Connection, pauses: Mapping[str, float]) -> None:
    """Have some of each host's jobs wait until its pause ends, and say so. Call again for more."""
    left = _HELD_AT_ONCE
    for host, until in pauses.items():
        waiting = (jobs.c.state == JobState.WAITING, jobs.c.priority.in_(list(Priority)))
        # Those held already are within a moment of `until`.
        early = select(jobs.c.id).where(
            *waiting, jobs.c.host == host, jobs.c.not_before < until - 1
        )
        job_ids = db.scalars(unless_locked(db, early.limit(left))).all()
        held = {"not_before": until, "cause_code": HOST_PAUSED.code, "cause": HOST_PAUSED.message}
        db.execute(update(jobs).where(among(jobs.c.id, job_ids)).values(held))
        left -= len(job_ids)
        if not left:
            return


def requeue_at(db: Connection, hosts: Mapping[int, str]) -> None:
    """Move jobs to the queues of the hosts that they wait for, which a redirect may have led to."""
    update_rows(db, jobs, [{"id": job_id, "host": host} for job_id, host in hosts.items()])
