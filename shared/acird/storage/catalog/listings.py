"""Narrow readings of many pages: for search results, class listings, placement and learning."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple, TypeAlias

from sqlalchemy import Connection, func, select

from acird.storage.catalog.bulk import among, plain_rows
from acird.storage.catalog.compression import decompress
from acird.storage.catalog.filings import FiledBy, Filing
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.tables import HAS_LONG_PLACEMENT, analyses, filings, pages

# What ranking and the class tree need of a page. Naming the fields would take as long as reading them.
_FACT_COLUMNS = ("id", "url", "title", "placement", "soft_labels", "signature", "has_twins")
PageFacts: TypeAlias = tuple[int, str, str, str, str, str, bool]


class ShownPage(NamedTuple):
    """What a search result shows of a page."""

    id: int
    url: str
    title: str
    language: str
    tag_lines: str
    link: str
    saved_at: float | None
    text: str


class PagePlace(NamedTuple):
    id: int
    placement: str
    soft_labels: str
    duplicate_of: int | None
    has_twins: bool


class ClassMember(NamedTuple):
    id: int
    url: str
    title: str
    source: str
    confidence: float


class FiledText(NamedTuple):
    """A visible page, with people's filings and rejections of it and of its duplicates."""

    id: int
    words_digest: str
    text_digest: str
    filings: list[Filing]


_FACTS = select(*pages.c[_FACT_COLUMNS]).where(among(pages.c.id), pages.c.visible)
_SHOWN_PAGES = (
    select(*pages.c[ShownPage._fields[:-1]], analyses.c.text)
    .join_from(pages, analyses)
    .where(among(pages.c.id))
)
_PLACES = select(*pages.c[PagePlace._fields]).where(among(pages.c.id))
_PLACEMENTS = (
    select(pages.c.placement, func.count()).where(pages.c.visible).group_by(pages.c.placement)
)
# On PostgreSQL, each part has an index of its own.
_PARTED_PLACEMENTS = _PLACEMENTS.where(~HAS_LONG_PLACEMENT).union_all(
    _PLACEMENTS.where(HAS_LONG_PLACEMENT)
)
# The page that stands for a filed one: itself, or the one of which it is a duplicate.
_SHOWN = pages.alias("shown")
_FILED_AND_SHOWN = filings.join(pages).join(
    _SHOWN, _SHOWN.c.id == func.coalesce(pages.c.duplicate_of, pages.c.id)
)


def get_facts(db: Connection, page_ids: Collection[int]) -> list[PageFacts]:
    """Of those pages that are visible."""
    return plain_rows(db, _FACTS, list(page_ids)) if page_ids else []


def get_shown(db: Connection, page_ids: list[int]) -> dict[int, ShownPage]:
    rows = plain_rows(db, _SHOWN_PAGES, page_ids)
    return {row[0]: ShownPage._make((*row[:-1], decompress(row[-1]))) for row in rows}


def get_places(db: Connection, page_ids: Collection[int]) -> list[PagePlace]:
    lock_pages(db, page_ids)
    return list(map(PagePlace._make, db.execute(_PLACES, {"among": list(page_ids)}).all()))


def placements(db: Connection) -> dict[str, int]:
    """How many visible pages have each combination of classes, as `encode_placement` writes it."""
    return dict(plain_rows(db, _PLACEMENTS if db.dialect.name == "sqlite" else _PARTED_PLACEMENTS))


def class_members(
    db: Connection, class_id: int, limit: int, offset: int
) -> tuple[int, list[ClassMember]]:
    """How many pages are in the class itself, and some of them by title. Twins count once."""
    is_placed = (" " + _SHOWN.c.placement + " ").contains(f" {class_id} ")
    ids = (
        select(func.min(pages.c.id))
        .select_from(_FILED_AND_SHOWN)
        .where(filings.c.class_id == class_id, ~filings.c.rejected, _SHOWN.c.visible, is_placed)
        .group_by(_SHOWN.c.id)
        .correlate(None)
    )
    listed = (
        select(*pages.c["id", "url", "title"], *filings.c["source", "confidence"])
        .join_from(pages, filings)
        .where(pages.c.id.in_(ids), filings.c.class_id == class_id)
        .order_by(func.lower(pages.c.title), pages.c.id)
    )
    count = db.scalar(select(func.count()).select_from(ids.subquery())) or 0
    return count, list(map(ClassMember._make, db.execute(listed.limit(limit).offset(offset))))


def filed_texts(db: Connection) -> Iterator[FiledText]:
    """In the order of their keys, which is as good as random and does not depend on their ids."""
    query = (
        select(*_SHOWN.c["id", "words_digest", "text_digest"], *filings.c[Filing._fields])
        .select_from(_FILED_AND_SHOWN)
        .where(_SHOWN.c.visible, filings.c.source != FiledBy.MODEL)
        .order_by(_SHOWN.c.key, filings.c.class_id)
    )
    rows = db.execute(query, execution_options={"yield_per": 10_000})
    for (page_id, words_digest, text_digest), own in groupby(rows, lambda row: row[:3]):
        given = [Filing._make(row[3:]) for row in own]
        yield FiledText(page_id, words_digest, text_digest, given)
