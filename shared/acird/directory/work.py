"""Do a directory's jobs in the caller's own process, so that no service need run."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from acird.errors import ConflictError
from acird.runtime.system import System
from acird.runtime.upkeep import sweep
from acird.runtime.worker import Handlers, work_here
from acird.stages.ingest.submissions import Submission, follow_submission, pages_left
from acird.stages.operate.job_control import is_paused
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import PAGE_KINDS, QueueName
from acird.storage.catalog.state import read_state

_POLL_SECONDS = 0.1


def finish_jobs(system: System, handlers: Handlers) -> None:
    """Do these kinds of job until none is left, except in paused queues."""
    while True:
        with system.catalog.read() as db:
            paused = read_state(db).paused
            kinds = [kind for kind in handlers if kind.queue not in paused]
            if not jobs.has_open_jobs(db, kinds):
                return
        _work_or_wait(system, handlers)


def finish_submission(system: System, submission_id: str) -> Submission:
    """Crawl and read a submission's pages. Those to be tried again later are not waited for."""
    crawl_until(system, lambda: not pages_left(system.catalog, submission_id, PAGE_KINDS)[0])
    return follow_submission(system.catalog, submission_id)


def crawl_until(system: System, is_done: Callable[[], bool]) -> None:
    with _crawling(system) as crawler:
        while not is_done() and not crawler.done():
            refuse_if_paused(system.catalog, QueueName.FETCH, QueueName.PARSE)
            _work_or_wait(system, PARSE_HANDLERS)
    finish_jobs(system, PARSE_HANDLERS)


@contextmanager
def _crawling(system: System) -> Iterator[Future[None]]:
    """Run a crawler in a thread of its own, since in a notebook this one has an event loop."""
    # Loaded late, since most programs fetch nothing.
    from acird_services.crawler.service import run_crawler

    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        crawler = thread.submit(run_crawler, system, stop)
        try:
            yield crawler
        finally:
            stop.set()
    crawler.result()


def _work_or_wait(system: System, handlers: Handlers) -> None:
    parsed = work_here(system, QueueName.PARSE, handlers)
    learned = work_here(system, QueueName.LEARN, handlers)
    if not (parsed or learned):
        # Another worker holds what is left, or held it when it died.
        sweep(system)
        time.sleep(_POLL_SECONDS)


def refuse_if_paused(catalog: Catalog, *queues: QueueName) -> None:
    for queue in queues:
        if is_paused(catalog, queue):
            raise ConflictError(f"the work is queued, but {queue} is paused")
