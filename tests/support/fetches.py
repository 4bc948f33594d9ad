"""Hand the parser what a crawler would have fetched, with no network and no waiting."""

import time
from dataclasses import dataclass, field

from acird.runtime.worker import Worker, work_here
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.pages import find_page, get_pages
from acird_services.crawler.failures import FetchError
from acird_services.crawler.fetcher import Fetched
from acird_services.crawler.outcomes import FetchOutcome, record_outcomes


@dataclass
class Served:
    html: str
    redirected_to: str | None = None
    headers: dict = field(default_factory=dict)


def serve(system, answers):
    """Fetch known pages. An answer is HTML, a `Served` or a `FetchError`, by address."""
    with system.catalog.write() as db:
        pages = [find_page(db, url) for url in answers]
        jobs.remove_all_jobs(db, [Kind.FETCH])
        jobs.enqueue(db, Kind.FETCH, [page.id for page in pages])
        due = jobs.due_jobs(db, QueueName.FETCH, len(pages))
    batch = Worker(system, QueueName.FETCH, {}).claim(due)
    with system.catalog.read() as db:
        pages = get_pages(db, [job.subject for job in batch])
        outcomes = [
            FetchOutcome(job, page, result_of(page.url, answers[page.url]))
            for job in batch
            for page in [pages[job.subject]]
        ]
    system.catalog.write_shared(record_outcomes, outcomes)
    work_here(system, QueueName.PARSE, PARSE_HANDLERS)


def result_of(url, answer):
    if isinstance(answer, FetchError):
        return answer
    served = answer if isinstance(answer, Served) else Served(answer)
    final_url = served.redirected_to or url
    headers = {"content-type": "text/html; charset=utf-8", **served.headers}
    download = Download(final_url, headers, served.html.encode(), time.time())
    return Fetched(final_url, bool(served.redirected_to), download)
