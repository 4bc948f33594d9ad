"""The crawler's loop: many fetches at once, their outcomes written in batches."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from aiohttp.abc import AbstractResolver

from acird.errors import BackendDownError, InputError, crash_cause
from acird.logs import log
from acird.runtime.system import System
from acird.runtime.worker import Worker
from acird.storage.catalog.job_kinds import BATCH_BYTES, Job, QueueName
from acird.storage.catalog.leases import still_held
from acird.storage.catalog.page_values import StoredPage
from acird.storage.queues.port import announce
from acird.urls import shown
from acird_services.crawler.client import Client
from acird_services.crawler.failures import BusyError, FetchError
from acird_services.crawler.fetcher import Fetched, Fetcher
from acird_services.crawler.outcomes import FetchOutcome, record_outcomes, request_for
from acird_services.crawler.pacer import Pacer
from acird_services.crawler.places import Hands, Places
from acird_services.crawler.renderer import Renderer
from acird_services.crawler.scheduler import Scheduler, Taken

_UNWRITTEN_BYTES = 50 * BATCH_BYTES
_TAKE_EVERY_SECONDS = 0.05
_WRITE_EVERY_SECONDS = 0.05
_IDLE_WAIT_SECONDS = 0.25
_CANCEL_EVERY_SECONDS = 1
_DRAIN_SECONDS = 5
_RETRY_SECONDS = 1
# Each name is looked up in a thread. Were they few, stalled name servers would stop all writing.
_MOST_THREADS = 1_000
# A socket is an open file, and many systems start a process with room for 1,024. macOS allows this.
_OPEN_FILES = 10_240
Value = TypeVar("Value")


def run_crawler(
    system: System,
    stop: threading.Event,
    idle_seconds: float = float("inf"),
    resolver: AbstractResolver | None = None,
) -> None:
    async def run(worker: Worker) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        client = Client(system.settings, resolver)
        try:
            await _Crawler(worker, client, stop).run(idle_seconds)
        finally:
            await client.close()

    _allow_open_files()
    with Worker(system, QueueName.FETCH, handlers={}) as worker:
        asyncio.run(run(worker))


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        if 0 <= now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


class _Crawler:
    def __init__(self, worker: Worker, client: Client, stop: threading.Event) -> None:
        self._worker, self._system, self._stop = worker, worker.system, stop
        settings = self._system.settings
        self._pacer = Pacer(self._system.broker, settings.host_delay)
        self._scheduler, self._hands = Scheduler(worker), Hands(self._pacer)
        self._fetcher = Fetcher(client, self._pacer, settings.user_agent)
        self._renderer = Renderer(self._fetcher, settings)
        self._fetches: dict[asyncio.Task[FetchOutcome], Taken] = {}
        self._outcomes: list[FetchOutcome] = []
        self._is_taking = True

    async def run(self, idle_seconds: float) -> None:
        async with aclosing(self._renderer), asyncio.TaskGroup() as group:
            group.create_task(self._keep_writing())
            watching = group.create_task(self._keep_ending_cancelled())
            await self._keep_taking(idle_seconds)
            watching.cancel()
            # What is not done by then goes back to the queue when the worker signs off.
            if self._fetches:
                await asyncio.wait(self._fetches, timeout=_DRAIN_SECONDS)
            for fetch in self._fetches:
                fetch.cancel()
            # They must let go of their browsers before those are closed.
            await asyncio.gather(*self._fetches, return_exceptions=True)
            self._is_taking = False

    async def _keep_taking(self, idle_seconds: float) -> None:
        busy_at = time.monotonic()
        while not self._stop.is_set() and time.monotonic() - busy_at < idle_seconds:
            if sum(each.size for each in self._outcomes) <= _UNWRITTEN_BYTES:
                places = Places(self._hands.loads(), self._system.settings.host_delay)
                for taken in await self._patiently(partial(self._scheduler.take, places)) or []:
                    self._start(taken)
                self._pacer.urgent_elsewhere = self._scheduler.urgent_elsewhere
            await self._renderer.close_idle_browsers()
            if self._fetches or self._outcomes:
                busy_at = time.monotonic()
                await asyncio.sleep(_TAKE_EVERY_SECONDS)
            else:
                broker = self._system.broker
                await self._patiently(partial(broker.wait_for_fetches, _IDLE_WAIT_SECONDS))

    def _start(self, taken: Taken) -> None:
        job, host, page = taken
        if page is None or page.supplied:
            self._outcomes.append(FetchOutcome(job, page, None))
            return
        self._hands.take(host, job.priority)
        fetch = asyncio.create_task(self._fetch(job, page))
        self._fetches[fetch] = taken
        fetch.add_done_callback(self._end)

    def _end(self, fetch: asyncio.Task[FetchOutcome]) -> None:
        job, host, _ = self._fetches.pop(fetch)
        if fetch.cancelled():
            self._hands.drop(host, job.priority, is_settled=False)
            self._worker.let_go([job])
        else:
            self._hands.drop(host, job.priority, is_settled=fetch.result().is_settled)
            self._outcomes.append(fetch.result())

    async def _fetch(self, job: Job, page: StoredPage) -> FetchOutcome:
        result: Fetched | FetchError | BusyError
        try:
            if job.payload.get("render"):
                result = await self._renderer.fetch(page.url, job.priority, job.created_at)
            else:
                result = await self._fetcher.fetch(request_for(job, page))
            log.info("fetched", extra={"job_id": job.id, "url": shown(page.url)})
        except FetchError as error:
            result = error
            log.info(
                "fetch failed",
                extra={"job_id": job.id, "url": shown(page.url), "cause": error.message},
            )
        except BusyError as busy:
            result = busy
        except BackendDownError:
            result = BusyError(_RETRY_SECONDS)
        except InputError as error:
            result = FetchError("unreadable", str(error))
        except Exception as error:
            log.exception("fetch crashed", extra={"job_id": job.id})
            result = FetchError("internal-error", crash_cause(error))
        return FetchOutcome(job, page, result)

    async def _keep_ending_cancelled(self) -> None:
        """End the fetches whose jobs were cancelled, so that new work does not wait behind them."""
        while True:
            await asyncio.sleep(_CANCEL_EVERY_SECONDS)
            jobs = {fetch: taken.job for fetch, taken in self._fetches.items()}
            if not jobs:
                continue
            held = await self._patiently(partial(self._held, list(jobs.values())))
            for fetch, job in jobs.items():
                if held is not None and job.id not in held:
                    fetch.cancel()

    def _held(self, jobs: list[Job]) -> set[int]:
        with self._system.catalog.read() as db:
            return {job.id for job in still_held(db, jobs)}

    async def _keep_writing(self) -> None:
        while self._is_taking or self._outcomes:
            await asyncio.sleep(_WRITE_EVERY_SECONDS)
            if count := len(self._outcomes):
                written = await self._patiently(partial(self._write, self._outcomes[:count]))
                if written or not self._is_taking:
                    del self._outcomes[:count]

    def _write(self, outcomes: list[FetchOutcome]) -> bool:
        self._system.catalog.write_shared(record_outcomes, outcomes)
        self._worker.let_go(outcome.job for outcome in outcomes)
        announce(self._system.broker, QueueName.PARSE)
        return True

    async def _patiently(self, work: Callable[[], Value]) -> Value | None:
        """Do blocking work in a thread. If a back end is down, pause and give None."""
        try:
            return await asyncio.to_thread(work)
        except BackendDownError as error:
            log.warning(
                "waiting for a back end", extra={"queue": QueueName.FETCH, "cause": str(error)}
            )
            await asyncio.sleep(_RETRY_SECONDS)
            return None
