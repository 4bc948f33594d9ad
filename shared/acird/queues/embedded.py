"""The embedded queue: workers read the catalog's job table."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select

from acird.catalog.database import Catalog, upsert
from acird.catalog.jobs import QueueName, due_jobs
from acird.catalog.tables import host_turns

_POLL_SECONDS = 0.05


class EmbeddedQueue:
    name = "embedded queue"

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def publish(self, queue: QueueName) -> None:
        """A job is published by being committed."""

    @contextmanager
    def receive(
        self, queue: QueueName, worker: str, limit: int, wait: float
    ) -> Iterator[list[int]]:
        deadline = time.monotonic() + wait
        while True:
            with self._catalog.read() as db:
                job_ids = due_jobs(db, queue, limit)
            if job_ids or time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECONDS)
        yield job_ids

    def take_turn(self, host: str, gap: float) -> float:
        with self._catalog.read() as db:
            if wait := _wait(db, host):
                return wait
        if not gap:
            return 0
        with self._catalog.write() as db:
            if not (wait := _wait(db, host)):
                _reserve(db, host, gap)
        return wait

    def hold(self, host: str, seconds: float) -> None:
        with self._catalog.write() as db:
            if _wait(db, host) < seconds:
                _reserve(db, host, seconds)

    def ping(self) -> None:
        """It is up whenever the catalog is."""

    def close(self) -> None:
        """It holds nothing of its own."""


def _wait(db: Connection, host: str) -> float:
    free_at = db.scalar(select(host_turns.c.free_at).filter_by(host=host)) or 0.0
    return max(0.0, free_at - time.time())


def _reserve(db: Connection, host: str, seconds: float) -> None:
    upsert(db, host_turns, [{"host": host, "free_at": time.time() + seconds}])
