"""Submit addresses to crawl, or pages with their content."""

from collections.abc import Sequence

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.records import Record, distinct_paths
from acird.results import Result
from acird.runtime.system import System
from acird.stages.ingest.entries import (
    URGENT_PAGES,
    Intake,
    file_pages,
    follow_filings,
    store_records,
)
from acird.storage.catalog import jobs
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.pages import create_pages, find_pages, new_page
from acird.storage.catalog.submissions import Scope, add_members, create_submission
from acird.urls import check_web_address, page_key


class Preview(Result):
    url: str
    is_known: bool = False
    problem: str = ""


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
    wanted = {page_key(url): url for url in reversed(list(map(check_web_address, urls)))}
    wanted, paths = dict(reversed(wanted.items())), distinct_paths(classes)
    with system.catalog.write() as db:
        intake = Intake(create_submission(db, who, scope), who, priority=_priority(len(wanted)))
        known = find_pages(db, wanted)
        ids = create_pages(
            db, [new_page(key, url) for key, url in wanted.items() if key not in known]
        )
        ids |= {key: row.id for key, row in known.items()}
        originals = {row.duplicate_of for row in known.values() if row.duplicate_of}
        wishes = dict.fromkeys([*ids.values(), *originals], (paths, ()))
        refiled = file_pages(system, db, wishes, FiledBy.EDITOR, who)
        follow_filings(system, db, refiled & {*originals, *(r.id for r in known.values())}, intake)
        add_members(db, intake.submission_id, ids.values(), scope.depth)
        supplied = {row.id for row in known.values() if row.supplied}
        jobs.enqueue(
            db,
            Kind.FETCH,
            (ids[key] for key in wanted if ids[key] not in supplied),
            intake.priority,
        )
        jobs.enqueue(db, Kind.PARSE, supplied, intake.priority)
    system.announce(QueueName.FETCH, QueueName.PARSE)
    return intake.submission_id


def preview_urls(system: System, typed: Sequence[str]) -> list[Preview]:
    """What submitting each address would do."""
    _check_count(len(typed))
    previews = []
    for text in dict.fromkeys(typed):
        try:
            previews.append(Preview(url=check_web_address(text)))
        except InputError as error:
            previews.append(Preview(url=text[:200], problem=str(error)))
    keys = {page_key(each.url): each for each in previews if not each.problem}
    with system.catalog.read() as db:
        for key in find_pages(db, keys):
            keys[key].is_known = True
    return previews


def submit_records(system: System, records: Sequence[Record], who: str = "") -> str:
    """Store pages. Those without content are searchable by title at once, and are then fetched."""
    _check_count(len(records))
    with system.catalog.write() as db:
        submission_id = create_submission(db, who, Scope())
    store_records(
        system,
        records,
        Intake(
            submission_id, who, fetch=True, priority=_priority(len(records)), source=FiledBy.EDITOR
        ),
    )
    system.announce(QueueName.FETCH, QueueName.PARSE)
    return submission_id


def _check_count(count: int) -> None:
    if not count:
        raise InputError("give at least one address or page")
    if count > limits.URLS_PER_REQUEST:
        raise LimitError(f"the request is past the limit of {limits.URLS_PER_REQUEST:,} URLs")


def _priority(count: int) -> Priority:
    return Priority.URGENT if count <= URGENT_PAGES else Priority.BULK
