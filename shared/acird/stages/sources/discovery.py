"""What a run notes as its crawl comes upon pages, and which of them it need not fetch."""

import time
from collections.abc import Collection, Mapping

from acird.formats.sitemaps import end_of_date
from acird.storage.catalog.database import Connection
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.runs import StoredRun
from acird.storage.catalog.source_pages import (
    SourcePageChanges,
    get_source_pages,
    store_source_pages,
)
from acird.storage.catalog.sources import SourceKind, get_source, store_kind
from acird.storage.catalog.submissions import Scope, store_scope
from acird.urls import page_key

# A sitemap that nobody keeps up must not hide changes for ever. A chosen bound.
_DATES_BELIEVED_SECONDS = 7 * 24 * 3600


def note_listing(
    db: Connection, run: StoredRun, page: StoredPage, kind: SourceKind
) -> Scope | None:
    """If this sitemap or feed is the source's own address, record that. Returns any new scope."""
    source = get_source(db, run.source_id)
    # A front page that shows a bare address during an outage has not become a sitemap.
    was_a_page = bool(page.content) and kind is SourceKind.SITEMAP
    if page_key(page.url) != source.key or source.kind is kind or was_a_page:
        return None
    store_kind(db, source.id, kind)
    scope = source._replace(kind=kind).scope
    store_scope(db, run.submission_id, scope)
    return scope


def note_reached(db: Connection, run: StoredRun, page_ids: Collection[int], level: int) -> None:
    reached = SourcePageChanges(level=level, reached_in=run.id)
    store_source_pages(db, run.source_id, dict.fromkeys(page_ids, reached))


def unchanged_by_date(
    db: Connection, source_id: int, dates: Mapping[int, str], known: Collection[StoredPage]
) -> set[int]:
    """Store a sitemap's dates by page. Returns the pages that have been read since their dates."""
    if not dates:
        return set()
    stored, now = get_source_pages(db, source_id, dates), time.time()
    # The clocks may differ, so any new date is news. A page may change again until its date ends.
    redated = {
        page_id: SourcePageChanges(stamp=date, stamp_holds_from=max(now, end_of_date(date)))
        for page_id, date in dates.items()
        if date != stored[page_id].stamp
    }
    store_source_pages(db, source_id, redated)
    believed_since = now - _DATES_BELIEVED_SECONDS
    return {
        page.id
        for page in known
        if page.id in dates and page.id not in redated and _is_sound(page)
        if (page.checked_at or 0) > max(stored[page.id].stamp_holds_from, believed_since)
    }


def _is_sound(page: StoredPage) -> bool:
    return bool(page.content) and not page.cause and page.link in (LinkState.LIVE, LinkState.MOVED)
