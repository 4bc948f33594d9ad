"""Which workers are alive. A job's lease lasts as long as its worker's heartbeat."""

import os
import socket
import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, func, select

from acird.messages import Message
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.job_kinds import Cause, JobState, QueueName
from acird.storage.catalog.job_tables import jobs, workers
from acird.storage.catalog.leases import record_crash, release_all
from acird.storage.catalog.locks import lock_names, unless_locked
from acird.storage.catalog.suspects import excuse_suspects, holders_of_suspects

HEARTBEAT_SECONDS = 4
SILENCE_SECONDS = 20
_DIED = Cause("worker-died", Message("the worker died or stopped answering while it held this job"))


def beat(db: Connection, worker: str, queue: QueueName) -> None:
    row = {"id": worker, "queue": queue, "host": socket.gethostname(), "pid": os.getpid()}
    upsert(db, workers, [{**row, "seen_at": time.time()}])


def sign_off(db: Connection, worker: str) -> None:
    release_all(db, worker)
    db.execute(delete(workers).where(workers.c.id == worker))


def live_workers(db: Connection, *, only_here: bool = False) -> dict[str, int]:
    query = select(workers.c.queue, func.count()).group_by(workers.c.queue)
    recent = workers.c.seen_at > time.time() - SILENCE_SECONDS
    if only_here:
        recent &= workers.c.host == socket.gethostname()
    return dict(db.execute(query.where(recent)).all())


def local_workers(db: Connection) -> dict[str, int]:
    """The process id of each worker on this machine."""
    query = select(workers.c.id, workers.c.pid).where(workers.c.host == socket.gethostname())
    return dict(db.execute(query).all())


def recover_jobs(db: Connection, known_dead: Collection[str] = ()) -> None:
    """Give the jobs of dead and silent workers back to the queue."""
    silent = workers.c.seen_at < time.time() - SILENCE_SECONDS
    # Else one sweeper could take for an orphan what another has just seen passed to a new worker.
    lock_names(db, ["recovery"])
    dead = unless_locked(db, select(workers.c.id).where(silent | workers.c.id.in_(known_dead)))
    dead_ids = set(db.scalars(dead))
    if dead_ids:
        db.execute(delete(workers).where(workers.c.id.in_(dead_ids)))
        if dead_ids - holders_of_suspects(db):
            excuse_suspects(db, _DIED.code)
    orphaned = (jobs.c.state == JobState.RUNNING) & jobs.c.worker.not_in(select(workers.c.id))
    record_crash(db, orphaned, _DIED)
