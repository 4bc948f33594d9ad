"""What each source remembers of its pages from one run to the next."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypedDict

from sqlalchemy import Connection, delete, func, select, update

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.source_tables import source_pages
from acird.storage.catalog.tables import pages

# A deleted page keeps its rows here, for when it is brought back.
_IS_KEPT = pages.c.deleted_key.is_(None)
_HAS_TEXT = (pages.c.content != "") | (pages.c.words_digest != "")


class SourcePage(NamedTuple):
    page_id: int
    # How many links lead from the source's address to it. A sitemap's entries are at 0.
    level: int
    # Other pages of the source have been reached through it.
    is_hub: bool
    # A file on a disk or share that is mounted inside the folder.
    is_on_mount: bool
    # The last run that came upon it; and the first of the runs that have found it gone.
    reached_in: int | None
    missed_in: int | None
    # Its text when a run last read it. It is empty if none ever has.
    seen_digest: str
    # A sitemap's date for it, or a file's time and size; and from when a fetch has seen that version.
    stamp: str
    stamp_holds_from: float


class SourcePageChanges(TypedDict, total=False):
    level: int
    is_hub: bool
    is_on_mount: bool
    reached_in: int
    missed_in: int | None
    seen_digest: str
    stamp: str
    stamp_holds_from: float


def get_source_pages(
    db: Connection, source_id: int, page_ids: Iterable[int]
) -> dict[int, SourcePage]:
    query = select(*source_pages.c[SourcePage._fields]).filter_by(source_id=source_id)
    rows = db.execute(query.where(among(source_pages.c.page_id, page_ids)))
    return {row.page_id: SourcePage._make(row) for row in rows}


def store_source_pages(
    db: Connection, source_id: int, changes: Mapping[int, SourcePageChanges]
) -> None:
    """Make these pages the source's, if they are not yet, and change the columns given."""
    by_columns = defaultdict(list)
    for page_id, values in changes.items():
        by_columns[tuple(values)].append({"source_id": source_id, "page_id": page_id, **values})
    for rows in by_columns.values():
        upsert(db, source_pages, rows)


def mark_hubs(db: Connection, source_id: int, page_ids: Collection[int]) -> None:
    own = update(source_pages).filter_by(source_id=source_id)
    db.execute(own.where(among(source_pages.c.page_id, page_ids)).values(is_hub=True))


def page_ids_of(db: Connection, source_id: int) -> list[int]:
    query = select(source_pages.c.page_id).filter_by(source_id=source_id).join(pages)
    return list(db.scalars(query.where(_IS_KEPT).order_by(source_pages.c.page_id)))


def unreached_ids(db: Connection, source_id: int, run_id: int) -> list[int]:
    """The pages that earlier runs read and this one has not come upon, the most in doubt first."""
    own = source_pages.c
    query = select(own.page_id).join(pages).where(own.source_id == source_id)
    query = query.where(own.reached_in != run_id, _IS_KEPT, _HAS_TEXT)
    return list(db.scalars(query.order_by(own.missed_in.is_(None), pages.c.checked_at)))


def sources_of(db: Connection, page_ids: Collection[int]) -> dict[int, list[int]]:
    """The ids of each page's sources. Pages with none are left out."""
    query = select(source_pages.c.page_id, source_pages.c.source_id)
    found = defaultdict(list)
    for page_id, source_id in db.execute(query.where(among(source_pages.c.page_id, page_ids))):
        found[page_id].append(source_id)
    return dict(found)


def count_pages(db: Connection, source_id: int) -> int:
    """How many of a source's pages have text."""
    query = select(func.count()).select_from(source_pages.join(pages))
    return db.scalar(query.where(source_pages.c.source_id == source_id, _IS_KEPT, _HAS_TEXT)) or 0


def drop_source_pages(db: Connection, source_id: int, page_ids: Collection[int]) -> None:
    own = delete(source_pages).filter_by(source_id=source_id)
    db.execute(own.where(among(source_pages.c.page_id, page_ids)))
