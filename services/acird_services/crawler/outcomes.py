"""Record what became of fetches. An outage never removes text or filings."""

import time
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from acird.runtime.placement import reindex_for_links
from acird.storage.catalog import fetch_queue, jobs, leases
from acird.storage.catalog.database import Connection
from acird.storage.catalog.downloads import store_downloads
from acird.storage.catalog.job_kinds import BATCH_BYTES, HOST_PAUSED, Cause, Job, Kind
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import LinkState, PageChanges, StoredPage
from acird.storage.catalog.pages import update_pages
from acird.storage.catalog.submissions import get_frontiers
from acird.urls import loose_form
from acird_services.crawler.failures import BusyError, FetchError
from acird_services.crawler.fetcher import Fetched, Request
from acird_services.crawler.pacer import LONGEST_WAIT_SECONDS


@dataclass(frozen=True)
class FetchOutcome:
    """What became of one fetch job. One with nothing to fetch has no `result`."""

    job: Job
    page: StoredPage | None
    result: Fetched | FetchError | BusyError | None

    @property
    def is_settled(self) -> bool:
        """Whether the host gave an answer that another attempt would not change."""
        result = self.result
        return not result.retries if isinstance(result, FetchError) else isinstance(result, Fetched)

    @property
    def size(self) -> int:
        download = self.result.download if isinstance(self.result, Fetched) else None
        return len(download.content) if download else 0


def request_for(job: Job, page: StoredPage) -> Request:
    stored = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
    # A placeholder may answer "not modified" as well as the page that it replaced.
    may_ask = (page.content or page.lists_pages) and not page.doubted_content
    conditions = {
        name: value for name, value in stored.items() if may_ask and value and value.isprintable()
    }
    return Request(page.url, job.priority, page.final_url, conditions)


def record_outcomes(db: Connection, outcomes: Sequence[FetchOutcome]) -> None:
    held = {job.id for job in leases.still_held(db, [outcome.job for outcome in outcomes])}
    downloads: dict[int, Download] = {}
    changes: dict[int, PageChanges] = {}
    causes: dict[int, Cause] = {}
    put_off, done, failed = {}, [], []
    outcomes = [outcome for outcome in outcomes if outcome.job.id in held]
    for each in outcomes:
        job, page, result = each.job, each.page, each.result
        if page is None or result is None:
            done.append(job)
        elif isinstance(result, FetchError):
            retry_in = next(iter(result.retries[job.attempts :]), None)
            failed.append(leases.FailedAttempt(job, Cause(result.code, result.message), retry_in))
            changes[page.id] = {
                "link": result.link,
                "cause": result.message,
                "checked_at": time.time(),
            }
        elif isinstance(result, Fetched):
            done.append(job)
            changes[page.id] = _success(page, result)
            if result.download:
                downloads[page.id] = result.download
        else:
            put_off[job.id] = result.seconds
            if result.paused_host:
                causes[job.id] = HOST_PAUSED
    update_pages(db, changes)
    reindex_for_links(db, [each.page for each in outcomes if each.page], changes)
    store_downloads(db, downloads)
    leases.fail_all(db, failed)
    leases.put_off(db, put_off, causes)
    _record_pauses(db, outcomes)
    leases.finish(db, done)
    _queue_parsing(db, done, outcomes, downloads.keys())


def _queue_parsing(
    db: Connection, done: Sequence[Job], outcomes: Sequence[FetchOutcome], downloaded: Set[int]
) -> None:
    # An unchanged page is read from its stored body if a crawl still wants its links.
    crawled = {
        each.page_id for each in get_frontiers(db, [job.subject for job in done]) if each.depth > 0
    }
    sizes = {each.job.subject: each.size for each in outcomes}
    # So is an unchanged sitemap or feed, whose size only its stored download knows.
    listings = {each.page.id for each in outcomes if each.page and each.page.lists_pages}
    sizes |= dict.fromkeys(listings - downloaded, BATCH_BYTES // 10)
    by_priority = defaultdict(list)
    for job in done:
        if job.subject in downloaded or job.subject in crawled or job.subject in listings:
            by_priority[job.priority].append(job.subject)
    for priority, page_ids in by_priority.items():
        jobs.enqueue(db, Kind.PARSE, page_ids, priority, sizes=sizes)


def _record_pauses(db: Connection, outcomes: Sequence[FetchOutcome]) -> None:
    """Have the jobs that met a pause wait at the host that asked for it, and its other jobs too."""
    hosts, pauses = {}, {}
    for each in outcomes:
        result = each.result
        if isinstance(result, FetchError | BusyError) and result.paused_host:
            hosts[each.job.id] = result.paused_host
            seconds = result.seconds if isinstance(result, BusyError) else result.retries[0]
            if seconds > LONGEST_WAIT_SECONDS:
                pauses[result.paused_host] = time.time() + seconds
    fetch_queue.requeue_at(db, hosts)
    fetch_queue.hold_jobs(db, pauses)


def _success(page: StoredPage, fetched: Fetched) -> PageChanges:
    has_moved = fetched.has_moved and loose_form(fetched.url) != loose_form(page.url)
    link = LinkState.MOVED if has_moved else LinkState.LIVE
    return {"link": link, "cause": "", "checked_at": time.time()}
