"""A worker: a heartbeat, and a loop that leases jobs and hands them to their handlers."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from uuid import uuid4

from acird.errors import AcirdError, BackendDownError, crash_cause
from acird.logs import log
from acird.runtime.system import System
from acird.runtime.upkeep import sweep_catalog, sweep_servers
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Cause, Job, Kind, Priority, QueueName
from acird.storage.catalog.workers import HEARTBEAT_SECONDS, beat, sign_off

BATCH_JOBS = 500
# An embedded batch ends in commits that wait for the disk, and in a segment to merge later. So a
# worker whose jobs are quick takes more of them at once: a second's worth, up to this many.
_MOST_QUICK_JOBS = 1_500
_LONGEST_PAUSE_SECONDS = 5.0
# Due jobs that another writer has locked are asked for again after this long.
_LOCKED_JOBS_SECONDS = 0.01

Handlers = Mapping[Kind, Callable[[System, Sequence[Job]], None]]


class Worker:
    """Does the jobs of one queue. Use it in a `with` block, which keeps its heartbeat going.

    One that `keeps_up` also sweeps, and its block then ends only when a sweep under way has.
    """

    def __init__(
        self, system: System, queue: QueueName, handlers: Handlers, *, keeps_up: bool = True
    ) -> None:
        self.system, self.queue, self.id = system, queue, uuid4().hex
        # A job leased to this worker but not in here was dropped while the catalog was down.
        self._in_hand: set[tuple[int, str]] = set()
        self._handlers = handlers
        self._ended = threading.Event()
        # Apart, so that upkeep which waits for a server delays neither the heartbeat nor recovery.
        first_pauses: dict[Callable[[], None], float] = {self._beat: 0}
        if keeps_up:
            first_pauses[self._recover] = HEARTBEAT_SECONDS
            first_pauses[partial(sweep_servers, system)] = HEARTBEAT_SECONDS
        self._threads = [
            threading.Thread(target=self._repeat, args=each, daemon=True)
            for each in first_pauses.items()
        ]

    def __enter__(self) -> "Worker":
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        for thread in self._threads:
            thread.join()
        with suppress(BackendDownError):
            self.system.catalog.write_shared(sign_off, self.id)

    def run(self, stop: threading.Event, idle_seconds: float = float("inf")) -> None:
        """Work until told to stop, or until there has been nothing to do for `idle_seconds`."""
        busy_at, pause, at_once = time.monotonic(), 0.0, BATCH_JOBS
        most = BATCH_JOBS if self.system.settings.is_cluster else _MOST_QUICK_JOBS
        while not stop.wait(pause) and time.monotonic() - busy_at < idle_seconds:
            try:
                with self.system.broker.receive(self.queue, self.id, at_once, 0.25) as job_ids:
                    started = time.perf_counter()
                    if done := self.work_on(job_ids, stop):
                        busy_at = time.monotonic()
                        in_a_second = round(done / (time.perf_counter() - started))
                        at_once = max(BATCH_JOBS, min(in_a_second, most))
                pause = 0
            except BackendDownError as error:
                log.warning(
                    "waiting for a back end", extra={"queue": self.queue, "cause": str(error)}
                )
                pause = min(_LONGEST_PAUSE_SECONDS, 2 * pause + 0.25)

    def work_on(self, job_ids: Collection[int], stop: threading.Event | None = None) -> int:
        """Do those of these jobs that are still to do. Returns how many there were."""
        remaining, done = set(job_ids), 0
        while remaining and not (stop and stop.is_set()) and (batch := self.claim(remaining)):
            remaining -= {job.id for job in batch}
            done += len(batch)
            with self._accounting(batch):
                self._handlers[batch[0].kind](self.system, batch)
        return done

    def claim(self, job_ids: Collection[int]) -> list[Job]:
        """Lease a batch. Call `let_go` when its outcome is recorded."""
        batch: list[Job] = []

        def lease(db: Connection) -> list[Job]:
            # No job may be held by a worker that the catalog does not know.
            beat(db, self.id, self.queue)
            batch[:] = leases.claim(db, self.id, self.queue, job_ids)
            self._in_hand.update((job.id, job.lease) for job in batch)
            return batch

        try:
            return self.system.catalog.write_shared(lease)
        except BackendDownError:
            self.let_go(batch)
            raise

    def let_go(self, batch: Iterable[Job]) -> None:
        self._in_hand.difference_update([(job.id, job.lease) for job in batch])

    @contextmanager
    def _accounting(self, batch: Sequence[Job]) -> Iterator[None]:
        about = {"kind": batch[0].kind, "job_ids": [job.id for job in batch]}
        started = time.monotonic()
        try:
            yield
        except BackendDownError:
            self.system.catalog.write_shared(leases.release, batch)
            raise
        except Exception as error:
            log.exception("jobs crashed", extra=about)
            cause = Cause("internal-error", crash_cause(error))
            self.system.catalog.write_shared(leases.record_batch_crash, batch, cause)
        else:
            log.info(
                "jobs handled", extra={**about, "seconds": round(time.monotonic() - started, 3)}
            )
        finally:
            self.let_go(batch)

    def _beat(self) -> None:
        with self.system.catalog.write_unlocked() as db:
            beat(db, self.id, self.queue)

    def _recover(self) -> None:
        self.system.catalog.write_shared(self._release_dropped)
        self.system.catalog.write_shared(sweep_catalog)

    def _release_dropped(self, db: Connection) -> None:
        # A claim locks the worker's row too, so none can fall between the look and the release.
        beat(db, self.id, self.queue)
        held = [job_id for job_id, _ in self._in_hand.copy()]
        leases.release_all(db, self.id, except_ids=held)

    def _repeat(self, chore: Callable[[], None], pause: float) -> None:
        while not self._ended.wait(pause):
            try:
                chore()
            except AcirdError as error:
                log.warning("upkeep failed", extra={"cause": str(error)})
            except Exception:
                log.exception("upkeep crashed")
            pause = HEARTBEAT_SECONDS


def work_here(
    system: System,
    queue: QueueName,
    handlers: Handlers,
    priority: Priority = Priority.BACKGROUND,
    seconds: float = float("inf"),
    at_once: int = BATCH_JOBS,
    subjects: Collection[int] | None = None,
) -> int:
    """Do the due jobs that `handlers` can do, of at least this priority, in this process.

    It takes `at_once` at a time, no more after `seconds`, and only those of any `subjects`.
    Returns how many were done.
    """

    def due() -> list[int]:
        with system.catalog.read() as db:
            return jobs.due_jobs_of(db, queue, list(handlers), priority, at_once, subjects)

    done, until = 0, time.monotonic() + seconds
    if job_ids := due():
        with Worker(system, queue, handlers, keeps_up=False) as worker:
            while job_ids:
                done += (count := worker.work_on(job_ids))
                if not count:
                    time.sleep(_LOCKED_JOBS_SECONDS)
                job_ids = due() if time.monotonic() < until else []
    return done
