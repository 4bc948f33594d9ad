"""The states of links, and which are due to be fetched again."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, func, select

from acird.storage.catalog.bulk import among
from acird.storage.catalog.job_kinds import JobState, Kind
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.locks import lock_pages, unless_locked
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.pages import IS_KEPT, get_pages, ids_where
from acird.storage.catalog.tables import is_in_trouble, pages

_IS_CRAWLED = ~pages.c.supplied & (pages.c.site != "") & IS_KEPT


def crawlable_ids(db: Connection) -> list[int]:
    return ids_where(db, _IS_CRAWLED)


def crawlable_among(db: Connection, page_ids: Collection[int]) -> list[int]:
    lock_pages(db, page_ids)
    return ids_where(db, among(pages.c.id, page_ids), _IS_CRAWLED)


def count_troubled_links(db: Connection) -> dict[LinkState, int]:
    """Count the links that are not simply live or unchecked, which needs no scan of all pages."""
    query = select(pages.c.link, func.count()).where(_IS_CRAWLED, is_in_trouble(pages.c.link))
    return {LinkState(state): count for state, count in db.execute(query.group_by(pages.c.link))}


def count_links(db: Connection) -> dict[LinkState, int]:
    query = select(pages.c.link, func.count()).where(_IS_CRAWLED).group_by(pages.c.link)
    counts = dict(db.execute(query).all())
    return {state: counts.get(state, 0) for state in LinkState}


def list_links(
    db: Connection, states: Collection[LinkState], limit: int, offset: int
) -> list[StoredPage]:
    query = select(pages.c.id).where(_IS_CRAWLED, pages.c.link.in_(states))
    if {LinkState.LIVE, LinkState.UNCHECKED}.isdisjoint(states):
        query = query.where(is_in_trouble(pages.c.link))
    ids = db.scalars(query.order_by(pages.c.link, pages.c.id).limit(limit).offset(offset)).all()
    found = get_pages(db, ids)
    return [found[each] for each in ids if each in found]


def due_for_recrawl(db: Connection, checked_before: float, limit: int) -> list[int]:
    is_queued = exists().where(
        jobs.c.subject == pages.c.id, jobs.c.kind == Kind.FETCH, jobs.c.state != JobState.FAILED
    )
    query = select(pages.c.id).where(pages.c.checked_at < checked_before, _IS_CRAWLED, ~is_queued)
    return list(db.scalars(unless_locked(db, query.limit(limit))))
