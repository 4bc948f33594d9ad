"""The embedded mode's workers: processes that start when there is work, one for each core."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

from acird.errors import AcirdError, BackendDownError
from acird.runtime.system import System
from acird.storage.catalog import jobs, workers
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import PAGE_KINDS, QueueName
from acird_services.cli.child import CANNOT_RUN, ask_to_stop, core_count, end_children, start_child

# How often to look for work: at once while nothing runs, and seldom once a worker cannot run.
_IDLE_TICK_SECONDS = 0.05
_BUSY_TICK_SECONDS = 0.2
_FAILED_TICK_SECONDS = 1.0
# An idle worker ends to free its memory, but not between the steps of one command.
_IDLE_SECONDS = 15
# How long the workers get to finish what they hold.
_STOP_SECONDS = 10
# Fewer pages than this are done sooner than another process starts.
_PAGES_PER_WORKER = 100
# Each miner may take up to 2 GB.
_MOST_MINERS = 4
_BACKGROUND_NICENESS = 5


class Supervisor:
    """Start and stop worker processes as the queues need them. In the cluster it does nothing.

    With `stay_ready`, a crawler and a parser never go idle.
    """

    def __init__(
        self, system: System, queues: Iterable[QueueName], *, stay_ready: bool = False
    ) -> None:
        self._system, self._stay_ready = system, stay_ready
        self.queues = set(queues)
        self._expected: set[QueueName] = set()
        self._children: dict[subprocess.Popen[bytes], QueueName] = {}
        self._ended, self._failure = threading.Event(), ""
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Supervisor":
        if not self._system.settings.is_cluster:
            self._recover()
            self._thread.start()
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join()
        deadline = time.monotonic()
        if self._stay_ready and error is None:
            deadline += _STOP_SECONDS
            for child in self._children:
                ask_to_stop(child)
        end_children(self._children, deadline)
        self._sign_off({child.pid for child in self._children})

    def expect(self, queue: QueueName) -> None:
        """Start a worker now for work that is about to be queued, since starting takes a while."""
        self._expected.add(queue)

    def check(self) -> None:
        if self._failure:
            raise AcirdError(self._failure)

    def _tick_seconds(self) -> float:
        if self._failure:
            return _FAILED_TICK_SECONDS
        return _BUSY_TICK_SECONDS if self._children else _IDLE_TICK_SECONDS

    def _watch(self) -> None:
        while not self._ended.wait(self._tick_seconds()):
            with suppress(BackendDownError):
                self._reap()
                for queue in self.queues.copy():
                    self._staff(queue)

    def _staff(self, queue: QueueName) -> None:
        running = list(self._children.values()).count(queue)
        if running >= _most_workers(queue):
            return
        try:
            for number in range(running, self._wanted(queue)):
                self._start(queue, is_first=not number)
        except OSError as error:
            # With one worker the queue still moves.
            if queue not in self._children.values():
                self._failure = f"the {queue} worker cannot start: {error.strerror}"

    def _wanted(self, queue: QueueName) -> int:
        most, load = _most_workers(queue), 0
        with self._system.catalog.read() as db:
            if due := jobs.due_jobs(db, queue, most * _PAGES_PER_WORKER):
                load = sum(_load(kind) for kind in jobs.workload(db, queue, due))
        always = self._stay_ready and queue is not QueueName.LEARN
        least = 1 if always or due or queue in self._expected else 0
        return min(most, max(least, math.ceil(load / _PAGES_PER_WORKER)))

    def _start(self, queue: QueueName, *, is_first: bool) -> None:
        settings = self._system.settings
        stays = self._stay_ready and is_first and queue is not QueueName.LEARN
        idle = math.inf if stays else _IDLE_SECONDS
        level = settings.log_level
        if level == "info" and not self._stay_ready:
            level = "warning"
        child = start_child(
            queue, idle, {"ACIRD_DATA": str(settings.data), "ACIRD_LOG_LEVEL": level}
        )
        self._children[child] = queue
        self._expected.discard(queue)
        if self._stay_ready and hasattr(os, "setpriority"):
            # People wait for the gateway's answers, but not for these.
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, _BACKGROUND_NICENESS)

    def _reap(self) -> None:
        for child in [each for each in self._children if each.poll() is not None]:
            child.communicate()
            queue = self._children.pop(child)
            if child.returncode == CANNOT_RUN:
                self._failure = f"the {queue} worker cannot run"
            elif child.returncode:
                self._recover()

    def _recover(self) -> None:
        """Queue dead workers' jobs again. On one machine, no heartbeat need lapse first."""
        with self._system.catalog.read() as db:
            local = workers.local_workers(db)
        dead = [worker for worker, pid in local.items() if not _is_alive(pid)]
        self._system.catalog.write_shared(workers.recover_jobs, dead)

    def _sign_off(self, pids: set[int]) -> None:
        def sign_off(db: Connection) -> None:
            for worker, pid in workers.local_workers(db).items():
                if pid in pids:
                    workers.sign_off(db, worker)

        with suppress(BackendDownError):
            self._system.catalog.write_shared(sign_off)


def _load(kind: str) -> int:
    """Weigh a job, in pages."""
    return 1 if kind in PAGE_KINDS else _PAGES_PER_WORKER


def _most_workers(queue: QueueName) -> int:
    most = {QueueName.FETCH: 1, QueueName.LEARN: _MOST_MINERS}
    return min(core_count(), most.get(queue, sys.maxsize))


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
