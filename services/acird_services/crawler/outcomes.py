"""Record what became of fetches. An outage never removes text or filings."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Connection
from acird.storage.catalog.downloads import store_downloads
from acird.storage.catalog.job_kinds import Cause, Job, Kind
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import LinkState, PageChanges, StoredPage
from acird.storage.catalog.pages import update_pages
from acird.storage.catalog.submissions import get_frontiers
from acird.urls import loose_form
from acird_services.crawler.failures import FetchError
from acird_services.crawler.fetcher import Fetched, Request


@dataclass(frozen=True)
class FetchOutcome:
    """What became of one fetch job. A `result` that is a number puts the job off for that many seconds, untried."""

    job: Job
    page: StoredPage | None
    result: Fetched | FetchError | float
    host_is_closed: bool = False

    @property
    def size(self) -> int:
        download = self.result.download if isinstance(self.result, Fetched) else None
        return len(download.content) if download else 0


def request_for(job: Job, page: StoredPage) -> Request:
    stored = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
    # A placeholder may answer "not modified" as well as the page that it replaced.
    may_ask = page.content and not page.doubted_content
    conditions = {
        name: value for name, value in stored.items() if may_ask and value and value.isprintable()
    }
    return Request(page.url, job.priority, page.final_url, conditions)


def record_outcomes(db: Connection, outcomes: Sequence[FetchOutcome]) -> None:
    held = {job.id for job in leases.still_held(db, [outcome.job for outcome in outcomes])}
    downloads: dict[int, Download] = {}
    changes: dict[int, PageChanges] = {}
    put_off, done = {}, []
    for each in (outcome for outcome in outcomes if outcome.job.id in held):
        job, page, result = each.job, each.page, each.result
        if page is None or page.supplied:
            done.append(job)
        elif isinstance(result, FetchError):
            retry_in = next(iter(result.retries[job.attempts :]), None)
            leases.fail(db, job, Cause(result.code, result.message), retry_in)
            changes[page.id] = {
                "link": result.link,
                "cause": result.message,
                "checked_at": time.time(),
            }
        elif isinstance(result, Fetched):
            done.append(job)
            changes[page.id] = _success(page, result)
            downloads |= {page.id: result.download} if result.download else {}
        else:
            put_off[job.id] = result
    update_pages(db, changes)
    store_downloads(db, downloads)
    closed = {each.job.id for each in outcomes if each.host_is_closed}
    leases.put_off(db, put_off, dict.fromkeys(closed, "the site has asked for a pause"))
    leases.finish(db, done)

    # An unchanged page is read from its stored body if a crawl still wants its links.
    crawled = {
        each.page_id for each in get_frontiers(db, [job.subject for job in done]) if each.depth > 0
    }
    sizes, by_priority = {each.job.subject: each.size for each in outcomes}, defaultdict(list)
    for job in done:
        if job.subject in downloads or job.subject in crawled:
            by_priority[job.priority].append(job.subject)
    for priority, page_ids in by_priority.items():
        jobs.enqueue(db, Kind.PARSE, page_ids, priority, sizes=sizes)


def _success(page: StoredPage, fetched: Fetched) -> PageChanges:
    has_moved = fetched.has_moved and loose_form(fetched.url) != loose_form(page.url)
    link = LinkState.MOVED if has_moved else LinkState.LIVE
    return {"link": link, "cause": "", "checked_at": time.time()}
