"""Follow a page's links, or a sitemap's entries, as far as its submission allows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple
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
from acird.storage.catalog.source_pages import mark_hubs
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
    member_depths_by_key,
)
from acird.storage.catalog.trash import barred_keys
from acird.storage.catalog.unread import Unread, record_unread
from acird.urls import authority, check_identifier, page_key

# Of one page's links. Nothing else bounds them, since they do not count towards a crawl's pages.
_LEFT_OUT_LINKS = 10_000


class Visited(NamedTuple):
    """A page that a crawl has reached, and what was read of it."""

    frontier: Frontier
    page: StoredPage
    reading: Reading


class _Lead(NamedTuple):
    """An address, how many links may be followed from it, and the page that leads to it."""

    url: str
    depth: int
    hub_id: int
    # When a sitemap says that it last changed.
    date: str | None = None


def follow(db: Connection, visited: Iterable[Visited]) -> bool:
    """Queue the addresses that these pages lead to. Returns whether any page was filed."""
    by_submission, has_filed = defaultdict(list), False
    for each in visited:
        by_submission[each.frontier.submission_id].append(each)
    for submission_id, own in sorted(by_submission.items()):
        if linking := [e for e in own if e.frontier.depth > 0 and not e.reading.listing]:
            _follow_links(db, submission_id, linking)
        for each in (each for each in own if each.reading.listing):
            has_filed |= follow_listing(db, each)
    return has_filed


def follow_listing(db: Connection, visited: Visited, *, is_last: bool = True) -> bool:
    """Queue a sitemap's or a feed's entries. Returns whether any page was filed.

    A long listing is followed in parts, and keeps its own filings until the one that `is_last`.
    """
    frontier, page, reading = visited
    if not (listing := reading.listing):
        return False
    scope = get_submission(db, frontier.submission_id).scope
    if run := run_of_submission(db, frontier.submission_id):
        kind = SourceKind.FEED if listing.is_feed else SourceKind.SITEMAP
        scope = note_listing(db, run, page, kind) or scope
        frontier = replace(frontier, depth=min(frontier.depth, scope.depth))
    elif page.origin == Origin.LISTED:
        return False
    urls, depth = _next_step(frontier, scope, page, reading)
    dates = listing.dates or {}
    leads = {page_key(url): _Lead(url, depth, page.id, dates.get(url)) for url in _valid(urls)}
    member_ids, known_ids = _add_to_crawl(db, frontier.submission_id, leads)
    entries = [each for each in member_ids if each != page.id]
    # A source's pages are filed by its rules.
    if entries and not run and _hand_down_filings(db, page.id, entries, is_last=is_last):
        enqueue(db, Kind.PARSE, known_ids - {page.id})
        return True
    return False


def _follow_links(db: Connection, submission_id: str, visited: Sequence[Visited]) -> None:
    """Parsers take turns at adding to a crawl, so all else is worked out before."""
    submission, key_of = get_submission(db, submission_id), cache(page_key)
    leads: dict[str, _Lead] = {}
    left_out: dict[str, Unread] = {}
    for frontier, page, reading in visited:
        urls, depth = _next_step(frontier, submission.scope, page, reading)
        urls, no_pages = _parted_by_type(_valid(urls))
        left_out |= {each.url: each for each in no_pages[:_LEFT_OUT_LINKS]}
        for key, url in {key_of(url): url for url in urls}.items():
            if key not in leads or leads[key].depth < depth:
                leads[key] = _Lead(url, depth, page.id)
    # A member's depth only grows, and a crawl that is full stays so.
    depths = member_depths_by_key(db, submission_id, leads)
    news = {
        key: lead
        for key, lead in leads.items()
        if (depths[key] < lead.depth if key in depths else not submission.cut_short)
    }
    if news or left_out:
        _add_to_crawl(db, submission_id, news)
        record_unread(db, submission_id, left_out.values())


def _add_to_crawl(
    db: Connection, submission_id: str, leads: Mapping[str, _Lead]
) -> tuple[list[int], set[int]]:
    """Add pages by their keys while there is room, and queue them.

    Returns the ids of those that are now in the crawl, and of those that were stored before.
    """
    lock_submissions(db, [submission_id])
    submission, run = get_submission(db, submission_id), run_of_submission(db, submission_id)
    if submission.cancelled:
        return [], set()
    wanted, known = _without_deleted(db, leads, follows_deleted=run is not None)
    depths = member_depths(db, submission_id, [page.id for page in known.values()])

    new_keys = [key for key in wanted if key not in known or known[key].id not in depths]
    room = max(0, submission.scope.max_pages - submission.page_count)
    if len(new_keys) > room:
        mark_cut_short(db, submission_id)
    ids = create_pages(
        db, [NewPage(key, wanted[key].url, {}) for key in new_keys[:room] if key not in known]
    )
    ids |= {key: known[key].id for key in new_keys[:room] if key in known}
    added = {page_id: wanted[key] for key, page_id in ids.items()}
    # A page met again by a shorter way may now be followed further, from its stored body.
    nearer = {
        page.id: wanted[key]
        for key, page in known.items()
        if page.id in depths and depths[page.id] < wanted[key].depth
    }
    reached = added | nearer
    for depth in sorted({lead.depth for lead in reached.values()}):
        own = [page_id for page_id, lead in reached.items() if lead.depth == depth]
        add_members(db, submission_id, own, depth)
        if run:
            note_reached(db, run, own, submission.scope.depth - max(depth, 0))
    unfetched = {page.id for page in known.values() if page.supplied}
    if run:
        mark_hubs(db, run.source_id, {lead.hub_id for lead in reached.values()})
        dates = {page_id: lead.date for page_id, lead in added.items() if lead.date is not None}
        unfetched |= unchanged_by_date(db, run.source_id, dates, known.values())
    enqueue(db, Kind.FETCH, (page_id for page_id in added if page_id not in unfetched))
    for_links = (page_id for page_id in unfetched & added.keys() if added[page_id].depth > 0)
    enqueue(db, Kind.PARSE, [*nearer, *for_links])
    return [*added, *depths], {page.id for page in known.values()}


def _without_deleted(
    db: Connection, leads: Mapping[str, _Lead], *, follows_deleted: bool
) -> tuple[dict[str, _Lead], dict[str, StoredPage]]:
    """The leads to follow, and their pages. A crawl does not bring back what an editor deleted.

    With `follows_deleted`, one that led to other pages gets a stand-in, which is read only for links.
    """
    wanted, known = dict(leads), find_linked_pages(db, leads)
    for key, is_hub in barred_keys(db, wanted.keys() - known.keys()).items():
        lead = wanted.pop(key)
        if is_hub and follows_deleted:
            wanted[STAND_IN + key] = lead
            known |= find_linked_pages(db, [STAND_IN + key])
    return wanted, known


def _parted_by_type(links: Iterable[str]) -> tuple[list[str], list[Unread]]:
    """The links that may be pages, and those whose names show that they are none."""
    kept, left_out = [], []
    for url in links:
        suffix = suffix_of(urlsplit(url).path)
        if suffix in NEVER_PAGES:
            left_out.append(Unread(url, unknown_type(suffix), suffix))
        else:
            kept.append(url)
    return kept, left_out


def _hand_down_filings(
    db: Connection, listing_id: int, entries: list[int], *, is_last: bool
) -> bool:
    """Pass a sitemap's or a feed's filings to what it lists. Returns whether it had any."""
    given = [f for f in get_filings(db, [listing_id])[listing_id] if f.source != FiledBy.MODEL]
    if not given:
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
