"""The crawler's loop: many fetches at once, their outcomes written in batches."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from aiohttp.abc import AbstractResolver

from acird.errors import BackendDownError, InputError
from acird.logs import log
from acird.runtime.system import System
from acird.runtime.worker import Worker
from acird.storage.catalog.job_kinds import BATCH_BYTES, Job, QueueName
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.queues.port import announce
from acird.urls import authority, shown
from acird_services.crawler.client import Client
from acird_services.crawler.failures import FetchError
from acird_services.crawler.fetcher import Fetched, Fetcher
from acird_services.crawler.outcomes import FetchOutcome, record_outcomes, request_for
from acird_services.crawler.pacer import BusyHostError, Pacer
from acird_services.crawler.renderer import Renderer

_MOST_JOBS = 400
_RECEIVED_AT_ONCE = 200
_UNWRITTEN_BYTES = 50 * BATCH_BYTES
_WRITE_EVERY_SECONDS = 0.05
_DRAIN_SECONDS = 5
_RETRY_SECONDS = 1
Value = TypeVar("Value")


def run_crawler(
    system: System,
    stop: threading.Event,
    idle_seconds: float = float("inf"),
    resolver: AbstractResolver | None = None,
) -> None:
    async def run(worker: Worker) -> None:
        client = Client(system.settings, resolver)
        try:
            await _Crawler(worker, client, stop).run(idle_seconds)
        finally:
            await client.close()

    with Worker(system, QueueName.FETCH, handlers={}) as worker:
        asyncio.run(run(worker))


class _Crawler:
    def __init__(self, worker: Worker, client: Client, stop: threading.Event) -> None:
        self._worker, self._system, self._stop = worker, worker.system, stop
        self._pacer = Pacer(self._system.broker, self._system.settings.host_delay)
        self._fetcher = Fetcher(client, self._pacer, self._system.settings.user_agent)
        self._renderer = Renderer(self._fetcher, self._system.settings)
        self._fetches: set[asyncio.Task[None]] = set()
        self._outcomes: list[FetchOutcome] = []
        self._is_taking = True

    async def run(self, idle_seconds: float) -> None:
        async with aclosing(self._renderer), asyncio.TaskGroup() as group:
            group.create_task(self._keep_writing())
            await self._keep_taking(idle_seconds)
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
            room = min(_RECEIVED_AT_ONCE, _MOST_JOBS - len(self._fetches))
            if (
                room < _RECEIVED_AT_ONCE // 4
                or sum(each.size for each in self._outcomes) > _UNWRITTEN_BYTES
            ):
                await asyncio.sleep(_WRITE_EVERY_SECONDS)
            else:
                for job, page in await self._patiently(partial(self._take, room)) or []:
                    self._start(job, page)
                self._pacer.forget_idle_hosts()
                await self._renderer.close_idle_browsers()
            if self._fetches or self._outcomes:
                busy_at = time.monotonic()

    def _take(self, room: int) -> list[tuple[Job, StoredPage | None]]:
        taken: list[tuple[Job, StoredPage | None]] = []
        try:
            with self._system.broker.receive(
                QueueName.FETCH, self._worker.id, room, 0.25
            ) as job_ids:
                if job_ids:
                    with self._worker.claiming(job_ids) as (db, batch):
                        pages = get_pages(db, [job.subject for job in batch])
                    taken = [(job, pages.get(job.subject)) for job in batch]
        except BackendDownError:
            # Jobs that are claimed must be done, even if their messages went unacknowledged.
            if not taken:
                raise
        return taken

    def _start(self, job: Job, page: StoredPage | None) -> None:
        if page is None or page.supplied:
            self._outcomes.append(FetchOutcome(job, page, 0.0))
        elif wait := self._pacer.admit(authority(page.url), job.priority):
            self._outcomes.append(
                FetchOutcome(job, page, wait, self._pacer.is_closed(authority(page.url)))
            )
        else:
            self._fetches.add(fetch := asyncio.create_task(self._fetch(job, page)))
            fetch.add_done_callback(self._fetches.discard)

    async def _fetch(self, job: Job, page: StoredPage) -> None:
        result: Fetched | FetchError | float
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
        except BusyHostError as busy:
            result = busy.seconds
        except BackendDownError:
            result = float(_RETRY_SECONDS)
        except InputError as error:
            result = FetchError("unreadable", str(error))
        except Exception as error:
            log.exception("fetch crashed", extra={"job_id": job.id})
            result = FetchError("internal-error", f"{type(error).__name__}: {error}"[:500])
        finally:
            self._pacer.dismiss(authority(page.url))
        self._outcomes.append(
            FetchOutcome(job, page, result, self._pacer.is_closed(authority(page.url)))
        )

    async def _keep_writing(self) -> None:
        while self._is_taking or self._outcomes:
            await asyncio.sleep(_WRITE_EVERY_SECONDS)
            if count := len(self._outcomes):
                written = await self._patiently(partial(self._write, self._outcomes[:count]))
                if written or not self._is_taking:
                    del self._outcomes[:count]

    def _write(self, outcomes: list[FetchOutcome]) -> bool:
        with self._system.catalog.write() as db:
            record_outcomes(db, outcomes)
        self._worker.let_go(outcome.job for outcome in outcomes)
        announce(self._system.broker, QueueName.PARSE)
        return True

    async def _patiently(self, work: Callable[[], Value]) -> Value | None:
        try:
            return await asyncio.to_thread(work)
        except BackendDownError as error:
            log.warning(
                "waiting for a back end", extra={"queue": QueueName.FETCH, "cause": str(error)}
            )
            await asyncio.sleep(_RETRY_SECONDS)
            return None
