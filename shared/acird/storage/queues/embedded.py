"""The embedded queue: workers read the catalog's job table."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.host_turns import free_hosts, free_times, lock_turns, reserve_hosts
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.jobs import due_jobs
from acird.storage.queues.port import Turn, booking_seconds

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

    def wait_for_fetches(self, seconds: float) -> None:
        time.sleep(min(seconds, _POLL_SECONDS))

    def take_turns(self, gaps: Sequence[tuple[str, float]]) -> list[Turn]:
        if any(gap for _, gap in gaps):
            starts = self._catalog.write_shared(_book, gaps)
        else:
            with self._catalog.read() as db:
                starts = _book(db, gaps)
        now = time.time()
        return [Turn(max(0, start - now), is_taken) for start, is_taken in starts]

    def hold(self, pauses: Sequence[tuple[str, float]]) -> None:
        now = time.time()

        def extend(db: Connection) -> None:
            lock_turns(db)
            free_at = free_times(db, [host for host, _ in pauses])
            for host, seconds in pauses:
                free_at[host] = max(free_at.get(host, 0), now + seconds)
            reserve_hosts(db, free_at)

        self._catalog.write_shared(extend)

    def reopen(self, hosts: Sequence[str]) -> None:
        self._catalog.write_shared(free_hosts, hosts)

    def ping(self) -> None:
        """It is up whenever the catalog is."""

    def close(self) -> None:
        """It holds nothing of its own."""


def _book(db: Connection, gaps: Sequence[tuple[str, float]]) -> list[tuple[float, bool]]:
    """Reserve the turns that are near. Returns when each starts, and whether it was taken."""
    lock_turns(db)
    stored, now = free_times(db, [host for host, _ in gaps]), time.time()
    starts, reserved = [], dict[str, float]()
    for host, gap in gaps:
        start = max(now, reserved.get(host, stored.get(host, 0)))
        is_taken = start <= now + booking_seconds(gap)
        starts.append((start, is_taken))
        if gap and is_taken:
            reserved[host] = start + gap
    reserve_hosts(db, reserved)
    return starts
