"""Entries: what people said of an address, and what has become of it. Users call them pages."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among, insert_rows, update_rows
from acird.storage.catalog.locks import keeping, lock_pages, locking, note_locked
from acird.storage.catalog.page_values import Origin, PageChanges, StoredPage
from acird.storage.catalog.tables import is_id, pages
from acird.urls import page_key, site_of

# Jobs that go through all pages take this many ids each.
PAGE_RANGE = 1_000


class NewPage(NamedTuple):
    key: str
    url: str
    values: PageChanges


IS_KEPT = pages.c.deleted_at.is_(None)
_PAGES = select(*pages.c[StoredPage._fields])
_BY_ID = _PAGES.where(among(pages.c.id), IS_KEPT)


def pages_where(db: Connection, *only: ColumnElement[bool]) -> list[StoredPage]:
    """The pages that meet some conditions, for the catalog's other files."""
    rows = db.execute(locking(db, _PAGES.where(*only), pages)).all()
    note_locked(db, (row[0] for row in rows))
    return list(map(StoredPage._make, rows))


def ids_where(db: Connection, *only: ColumnElement[bool]) -> list[int]:
    return list(db.scalars(select(pages.c.id).where(*only).order_by(pages.c.id)))


def get_pages(db: Connection, page_ids: Iterable[int]) -> dict[int, StoredPage]:
    """The pages with these ids, leaving out the deleted ones."""
    page_ids = list(page_ids)
    lock_pages(db, page_ids)
    rows = db.execute(_BY_ID, {"among": page_ids}).all()
    return {row[0]: StoredPage._make(row) for row in rows}


def get_page(db: Connection, page_id: int) -> StoredPage:
    if is_id(page_id) and (found := get_pages(db, [page_id])):
        return found[page_id]
    raise NotFoundError("there is no page with id {0}", page_id)


def find_pages(db: Connection, keys: Iterable[str]) -> dict[str, StoredPage]:
    return {page.key: page for page in pages_where(db, among(pages.c.key, keys))}


def find_linked_pages(db: Connection, keys: Iterable[str]) -> dict[str, StoredPage]:
    """Find pages, but keep them only from being deleted. Every page of a site links to the same few."""
    rows = db.execute(keeping(db, _PAGES.where(among(pages.c.key, keys)), pages)).all()
    return {page.key: page for page in map(StoredPage._make, rows)}


def find_page(db: Connection, url: str) -> StoredPage | None:
    key = page_key(url)
    return find_pages(db, [key]).get(key)


def create_pages(db: Connection, new: Sequence[NewPage]) -> dict[str, int]:
    """Insert pages that all give the same columns, and return their ids by key.

    Of two shared writes that create one address, the second is run again, and then finds it.
    """
    if not new:
        return {}
    now = time.time()
    rows = [
        {"key": key, "url": url, "site": site_of(url), "added_at": now, **values}
        for key, url, values in new
    ]
    insert_rows(db, pages, rows)
    created = among(pages.c.key, (page.key for page in new))
    ids = dict(db.execute(select(pages.c.key, pages.c.id).where(created)).all())
    note_locked(db, ids.values())
    return ids


def update_pages(db: Connection, changes: Mapping[int, PageChanges]) -> None:
    lock_pages(db, changes)
    by_columns = defaultdict(list)
    for page_id, values in changes.items():
        if values:
            by_columns[tuple(values)].append({"id": page_id, **values})
    for rows in by_columns.values():
        update_rows(db, pages, rows)


def mark_added(db: Connection, page_ids: Collection[int]) -> None:
    """Record that a person has named these pages, which a crawl may have found first."""
    lock_pages(db, page_ids)
    found = (among(pages.c.id, page_ids), pages.c.origin == Origin.FOUND)
    db.execute(update(pages).where(*found).values(origin=Origin.ADDED))


def raise_revisions(db: Connection, page_ids: Collection[int]) -> None:
    """Mark a change that the index must follow. The index keeps each page's highest revision."""
    lock_pages(db, page_ids)
    changed = update(pages).where(among(pages.c.id, page_ids))
    db.execute(changed.values(revision=pages.c.revision + 1))


def mark_indexed(db: Connection, revisions: Mapping[int, int]) -> None:
    """Record that the index has these revisions, for the pages that have not changed since."""
    lock_pages(db, revisions)
    behind = select(pages.c.id, pages.c.revision).where(
        among(pages.c.id, revisions), pages.c.indexed != pages.c.visible
    )
    ids = [each for each, revision in db.execute(behind).all() if revision == revisions[each]]
    db.execute(update(pages).where(among(pages.c.id, ids)).values(indexed=pages.c.visible))


def mark_none_indexed(db: Connection) -> None:
    db.execute(update(pages).where(pages.c.indexed).values(indexed=False))


def count_searchable(db: Connection) -> int:
    return db.scalar(select(func.count()).where(pages.c.indexed)) or 0


def page_ranges(db: Connection) -> range:
    """The numbers of the ranges of `PAGE_RANGE` ids that may hold pages."""
    last = db.scalar(select(func.max(pages.c.id)))
    return range(last // PAGE_RANGE + 1 if last else 0)
