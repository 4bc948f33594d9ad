"""Submit addresses to crawl, or pages with their content."""

import time
from collections.abc import Sequence

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.records import Record, distinct_paths
from acird.results import Result, Sentence
from acird.runtime.system import System
from acird.stages.ingest.entries import (
    Intake,
    create_classes_first,
    file_pages,
    follow_filings,
    store_records,
)
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.page_values import Origin, PageChanges
from acird.storage.catalog.pages import NewPage, create_pages, find_pages, mark_added
from acird.storage.catalog.submissions import Scope, add_members, create_submission
from acird.storage.queues.port import announce
from acird.urls import check_web_address, is_web, page_key

# A handful of pages is somebody waiting, and goes before bulk work.
_URGENT_PAGES = 10


class AddressPreview(Result):
    url: str
    is_known: bool = False
    problem: Sentence = ""


def submit_urls(
    system: System,
    urls: Sequence[str],
    classes: Sequence[str] = (),
    scope: Scope | None = None,
    who: str = "",
) -> str:
    """Queue addresses for the crawler. `classes` reach a feed's entries, but not linked pages."""
    scope = scope or Scope()
    _check_count(len(urls))
    wanted: dict[str, str] = {}
    for url in map(check_web_address, urls):
        wanted.setdefault(page_key(url), url)
    paths, catalog = distinct_paths(classes), system.catalog

    def store(db: Connection) -> str:
        submission_id = create_submission(db, who, scope)
        intake = Intake(
            submission_id, who, system.settings.learn_delay, priority=priority_for(len(wanted))
        )
        known = find_pages(db, wanted)
        known_ids = {page.id for page in known.values()}
        mark_added(db, known_ids)
        added = PageChanges(origin=Origin.ADDED, saved_at=int(time.time()))
        new = [NewPage(key, url, added) for key, url in wanted.items() if key not in known]
        ids = create_pages(db, new) | {key: page.id for key, page in known.items()}
        refiled = file_pages(
            catalog, db, dict.fromkeys(ids.values(), (paths, ())), FiledBy.EDITOR, who
        )
        follow_filings(catalog, db, refiled & known_ids, intake)
        add_members(db, submission_id, ids.values(), scope.depth)
        supplied = {page.id for page in known.values() if page.supplied}
        fetched = (ids[key] for key in wanted if ids[key] not in supplied)
        jobs.enqueue(db, Kind.FETCH, fetched, intake.priority)
        jobs.enqueue(db, Kind.PARSE, supplied, intake.priority)
        return submission_id

    create_classes_first(catalog, paths)
    submission_id = catalog.write_shared(store)
    announce(system.broker, QueueName.FETCH, QueueName.PARSE)
    return submission_id


def preview_urls(catalog: Catalog, typed: Sequence[str]) -> list[AddressPreview]:
    """Say what submitting each address would do."""
    _check_count(len(typed))
    previews = []
    for text in dict.fromkeys(typed):
        try:
            previews.append(AddressPreview(url=check_web_address(text)))
        except InputError as error:
            previews.append(AddressPreview(url=text[:200], problem=str(error)))
    valid = [(page_key(each.url), each) for each in previews if not each.problem]
    with catalog.read() as db:
        known = find_pages(db, (key for key, _ in valid))
    for key, preview in valid:
        preview.is_known = key in known
    return previews


def submit_records(system: System, records: Sequence[Record], who: str = "") -> str:
    """Store pages. Those without content are searchable by title at once, and are then fetched."""
    _check_count(len(records))
    submission_id = system.catalog.write_shared(create_submission, who, Scope())
    intake = Intake(
        submission_id,
        who,
        system.settings.learn_delay,
        fetch=True,
        priority=priority_for(len(records)),
        filed_by=FiledBy.EDITOR,
        saved_at=int(time.time()),
    )
    store_records(system.catalog, records, intake)
    announce(system.broker, QueueName.FETCH, QueueName.PARSE)
    return submission_id


def submit_seen_page(system: System, record: Record, excerpt: str, who: str = "") -> str:
    """Store a page that a person is reading, with the `excerpt` that their browser sent.

    The excerpt stands in for the content until a crawl brings the whole, which behind a sign-in
    it never may. A page that already has content keeps that.
    """
    with system.catalog.read() as db:
        known = find_pages(db, [page_key(record.url)])
    if not excerpt.strip() or any(page.content for page in known.values()):
        return submit_records(system, [record], who)
    seen = Record.read(
        record.model_dump(exclude_none=True) | {"text": excerpt, "fetched": is_web(record.url)}
    )
    submission_id = submit_records(system, [seen], who)
    if seen.fetched:
        system.catalog.write_shared(_fetch_now, record.url)
        announce(system.broker, QueueName.FETCH)
    return submission_id


def _fetch_now(db: Connection, url: str) -> None:
    pages = find_pages(db, [page_key(url)]).values()
    jobs.enqueue(db, Kind.FETCH, [page.id for page in pages], Priority.URGENT)


def _check_count(count: int) -> None:
    if not count:
        raise InputError("give at least one address or page")
    if count > limits.URLS_PER_REQUEST:
        raise LimitError("the request is past the limit of {0:,} URLs", limits.URLS_PER_REQUEST)


def priority_for(count: int) -> Priority:
    return Priority.URGENT if count <= _URGENT_PAGES else Priority.BULK
