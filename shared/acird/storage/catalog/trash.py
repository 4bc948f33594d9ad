"""Deleted pages, which keep all that they had until they are purged."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, Text, cast, delete, exists, func, select, update

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.contents import contents_of, drop_unused_contents
from acird.storage.catalog.job_tables import submission_pages
from acird.storage.catalog.page_values import Origin, StoredPage
from acird.storage.catalog.pages import pages_where
from acird.storage.catalog.source_tables import deleted_keys, source_pages
from acird.storage.catalog.tables import downloads, is_id, pages
from acird.urls import page_key

KEPT_DAYS = 30
_IS_DELETED = pages.c.deleted_key.is_not(None)
DELETED_IDS = select(pages.c.id).where(_IS_DELETED).correlate(None)


def move_to_trash(db: Connection, page_ids: Collection[int]) -> None:
    """Hide pages, and free their keys so that their addresses can be added afresh."""
    statement = update(pages).where(among(pages.c.id, page_ids), ~_IS_DELETED)
    db.execute(
        statement.values(
            deleted_at=time.time(),
            deleted_key=pages.c.key,
            key="deleted " + cast(pages.c.id, Text),
            twin_key="",
            visible=False,
        )
    )
    db.execute(delete(downloads).where(among(downloads.c.page_id, page_ids)))
    # A crawl must not wait for a deleted page's links. Other members stay, in case they come back.
    awaited = among(submission_pages.c.page_id, page_ids) & ~submission_pages.c.expanded
    db.execute(delete(submission_pages).where(awaited))


def bar_from_crawls(db: Connection, page_ids: Collection[int]) -> None:
    """Remember these pages' keys for good, so that no crawl brings them back."""
    is_hub = exists().where(source_pages.c.page_id == pages.c.id, source_pages.c.is_hub)
    rows = db.execute(select(pages.c.key, is_hub).where(among(pages.c.id, page_ids)))
    upsert(db, deleted_keys, [{"key": key, "is_hub": hub} for key, hub in rows])


def barred_keys(db: Connection, keys: Iterable[str]) -> dict[str, bool]:
    """For those of these keys that editors have deleted, whether the page led on to others."""
    return dict(db.execute(select(deleted_keys).where(among(deleted_keys.c.key, keys))).all())


def lift_bars(db: Connection, keys: Iterable[str]) -> None:
    db.execute(delete(deleted_keys).where(among(deleted_keys.c.key, keys)))


def take_from_trash(db: Connection, page_id: int) -> None:
    statement = update(pages).where(pages.c.id == page_id, _IS_DELETED)
    db.execute(statement.values(deleted_at=None, deleted_key=None, key=pages.c.deleted_key))


def get_deleted(db: Connection, page_ids: Iterable[int]) -> dict[int, StoredPage]:
    possible = [each for each in page_ids if is_id(each)]
    return {page.id: page for page in pages_where(db, among(pages.c.id, possible), _IS_DELETED)}


def with_deleted_twins(db: Connection, page_ids: Iterable[int]) -> dict[int, StoredPage]:
    """These deleted pages, and the twins that were deleted along with them."""
    named = get_deleted(db, page_ids)
    texts = {page.text_digest for page in named.values()} - {""}
    keys = {page_key(page.url) for page in named.values()}
    twins = pages_where(
        db,
        _IS_DELETED,
        pages.c.origin == Origin.FOUND,
        among(pages.c.text_digest, texts) | among(pages.c.canonical_key, keys),
    )
    moments = {page.deleted_at for page in named.values()}
    return named | {page.id: page for page in twins if page.deleted_at in moments}


def find_deleted(db: Connection, keys: Iterable[str]) -> list[StoredPage]:
    """The deleted pages that had these keys, the last one deleted first."""
    found = pages_where(db, among(pages.c.deleted_key, keys))
    return sorted(found, key=lambda page: -(page.deleted_at or 0))


def list_deleted(db: Connection, limit: int, offset: int) -> list[StoredPage]:
    """The last one deleted first."""
    query = select(pages.c.id).where(_IS_DELETED).order_by(pages.c.deleted_at.desc(), pages.c.id)
    ids = db.scalars(query.limit(limit).offset(offset)).all()
    found = get_deleted(db, ids)
    return [found[each] for each in ids if each in found]


def count_deleted(db: Connection) -> int:
    return db.scalar(select(func.count()).where(_IS_DELETED)) or 0


def erase_pages(db: Connection, doomed: Collection[StoredPage]) -> None:
    """Remove deleted pages with their filings, history and contents."""
    if doomed:
        db.execute(delete(pages).where(among(pages.c.id, (page.id for page in doomed))))
        drop_unused_contents(db, contents_of(doomed))


def erase_expired(db: Connection) -> None:
    is_expired = pages.c.deleted_at < time.time() - KEPT_DAYS * 24 * 3600
    erase_pages(db, pages_where(db, _IS_DELETED, is_expired))
