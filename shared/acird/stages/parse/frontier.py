"""Follow a page's links, or a sitemap's entries, as far as its submission allows."""

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from acird.errors import InputError
from acird.formats.file_types import NEVER_PAGES, suffix_of, unknown_type
from acird.method.text.links import resolve_all
from acird.stages.parse.page_reader import Reading
from acird.stages.sources.discovery import note_listing, note_reached, unchanged_by_date
from acird.stages.sources.patterns import is_in_scope
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, replace_filings
from acird.storage.catalog.job_kinds import Kind
from acird.storage.catalog.jobs import enqueue
from acird.storage.catalog.page_values import STAND_IN, Origin, StoredPage
from acird.storage.catalog.pages import NewPage, create_pages, find_linked_pages, mark_added
from acird.storage.catalog.runs import run_of_submission
from acird.storage.catalog.sources import SourceKind
from acird.storage.catalog.submissions import (
    NO_LINKS,
    Frontier,
    Scope,
    add_members,
    get_submission,
    lock_submissions,
    mark_cut_short,
    member_depths,
)
from acird.storage.catalog.trash import barred_keys
from acird.storage.catalog.unread import Unread, record_unread
from acird.urls import authority, check_identifier, page_key

# Of one page's links. Nothing else bounds them, since they do not count towards a crawl's pages.
_LEFT_OUT_LINKS = 10_000


def follow(
    db: Connection, frontier: Frontier, page: StoredPage, reading: Reading, *, is_last: bool = True
) -> bool:
    """Queue the addresses that one page leads to. Returns whether any page was filed.

    A long listing is followed in parts, and keeps its own filings until the one that `is_last`.
    """
    if not (reading.listing or (reading.links and frontier.depth > 0)):
        return False
    lock_submissions(db, [frontier.submission_id])
    submission = get_submission(db, frontier.submission_id)
    scope, run = submission.scope, run_of_submission(db, submission.id)
    if reading.listing and run:
        kind = SourceKind.FEED if reading.listing.is_feed else SourceKind.SITEMAP
        scope = note_listing(db, run, page, kind) or scope
        frontier = replace(frontier, depth=min(frontier.depth, scope.depth))
    elif reading.listing and page.origin == Origin.LISTED:
        return False
    urls, depth = _next_step(frontier, scope, page, reading)
    urls = list(_valid(urls))
    if not reading.listing:
        urls = _leave_out_by_type(db, submission.id, urls)
    wanted, known = _without_deleted(db, urls, follows_deleted=run is not None)
    depths = member_depths(db, submission.id, [row.id for row in known.values()])

    new_keys = [key for key in wanted if key not in known or known[key].id not in depths]
    room = max(0, scope.max_pages - submission.page_count)
    if len(new_keys) > room:
        mark_cut_short(db, submission.id)
    ids = create_pages(
        db, [NewPage(key, wanted[key], {}) for key in new_keys[:room] if key not in known]
    )
    ids |= {key: known[key].id for key in new_keys[:room] if key in known}
    # A page met again by a shorter way may now be followed further, from its stored body.
    nearer = [page_id for page_id, old in depths.items() if old < depth]
    add_members(db, submission.id, [*ids.values(), *nearer], depth)
    unfetched = {row.id for row in known.values() if row.supplied}
    if run:
        note_reached(db, run, [*ids.values(), *nearer], scope.depth - max(depth, 0), page.id)
        listed = (reading.listing and reading.listing.dates) or {}
        dates = {i: listed[wanted[key]] for key, i in ids.items() if wanted[key] in listed}
        unfetched |= unchanged_by_date(db, run.source_id, dates, known.values())
    enqueue(db, Kind.FETCH, (page_id for page_id in ids.values() if page_id not in unfetched))
    enqueue(db, Kind.PARSE, [*nearer, *unfetched.intersection(ids.values() if depth > 0 else ())])
    # A source's pages are filed by its rules.
    if run or not reading.listing:
        return False
    entries = [each for each in (*ids.values(), *depths) if each != page.id]
    if entries and _hand_down_filings(db, page.id, entries, is_last=is_last):
        enqueue(db, Kind.PARSE, {row.id for row in known.values()} - {page.id})
        return True
    return False


def _without_deleted(
    db: Connection, urls: list[str], *, follows_deleted: bool
) -> tuple[dict[str, str], dict[str, StoredPage]]:
    """Key these addresses, and find their pages. A crawl does not bring back what an editor deleted.

    With `follows_deleted`, one that led to other pages gets a stand-in, which is read only for links.
    """
    wanted = {page_key(url): url for url in urls}
    known = find_linked_pages(db, wanted)
    for key, is_hub in barred_keys(db, wanted.keys() - known.keys()).items():
        url = wanted.pop(key)
        if is_hub and follows_deleted:
            wanted[STAND_IN + key] = url
            known |= find_linked_pages(db, [STAND_IN + key])
    return wanted, known


def _leave_out_by_type(db: Connection, submission_id: str, links: list[str]) -> list[str]:
    """Record the links whose names show that they are no pages, and return the others."""
    kept, left_out = [], []
    for url in links:
        suffix = suffix_of(urlsplit(url).path)
        if suffix in NEVER_PAGES:
            left_out.append(Unread(url, unknown_type(suffix), suffix))
        else:
            kept.append(url)
    record_unread(db, submission_id, left_out[:_LEFT_OUT_LINKS])
    return kept


def _hand_down_filings(
    db: Connection, listing_id: int, entries: list[int], *, is_last: bool
) -> bool:
    """Pass a sitemap's or a feed's filings to what it lists. Returns whether it had any."""
    if not (
        given := [f for f in get_filings(db, [listing_id])[listing_id] if f.source != FiledBy.MODEL]
    ):
        return False
    new: dict[int, list[Filing]] = {listing_id: []} if is_last else {}
    stored = get_filings(db, entries)
    for page_id in entries:
        by_people = [filing for filing in stored[page_id] if filing.source != FiledBy.MODEL]
        new[page_id] = list({each.class_id: each for each in (*given, *by_people)}.values())
    replace_filings(db, new)
    mark_added(db, entries)
    return True


def _next_step(
    frontier: Frontier, scope: Scope, page: StoredPage, reading: Reading
) -> tuple[list[str], int]:
    """The addresses to visit from this page, and how many links may be followed from those."""
    is_start = frontier.depth == scope.depth
    final_url = page.final_url or page.url
    # Only an address that a person gave may redirect the crawl to another site.
    sites = {_site(page.url), _site(final_url)} if is_start else {_site(page.url)}
    listing = reading.listing
    if listing and listing.lists_sitemaps:
        urls = resolve_all(final_url, listing.entries or [])
        return [url for url in urls if _site(url) in sites], frontier.depth
    if listing:
        urls, depth = resolve_all(final_url, listing.entries or []), frontier.depth
    else:
        urls, depth = reading.links if frontier.depth > 0 else [], frontier.depth - 1
    may_leave = listing is not None and listing.is_feed and is_start
    urls = [url for url in urls if (may_leave or _site(url) in sites) and is_in_scope(url, scope)]
    return urls, depth if depth > 0 else NO_LINKS


def _site(url: str) -> str:
    try:
        return authority(url).removeprefix("www.")
    except ValueError:
        return ""


def _valid(urls: Iterable[str]) -> Iterable[str]:
    for url in urls:
        try:
            yield check_identifier(url)
        except InputError:
            continue
