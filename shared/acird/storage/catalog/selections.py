"""The sets of pages that jobs and exports go through, as ids."""

from collections.abc import Collection

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, exists, func, literal, select

from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.page_values import Origin
from acird.storage.catalog.pages import IS_KEPT, PAGE_RANGE, ids_where
from acird.storage.catalog.tables import filings, is_set, pages

_IS_READABLE = is_set(pages.c.words_digest) & IS_KEPT
# An order of pages that has nothing to do with what they are, by Knuth's multiplicative hash.
SHUFFLED = pages.c.id * literal(2654435761, BigInteger) % literal(2**32, BigInteger)


def visible_ids(db: Connection) -> list[int]:
    return ids_where(db, pages.c.visible)


def hidden_ids(db: Connection) -> list[int]:
    """The pages that are not visible, but may have been written to the index."""
    return ids_where(db, ~pages.c.visible, pages.c.revision > 0)


def hidden_or_gone(db: Connection, page_ids: Collection[int]) -> list[int]:
    return sorted(set(page_ids) - set(ids_where(db, among(pages.c.id, page_ids), pages.c.visible)))


def kept_ids(db: Connection, page_ids: Collection[int]) -> set[int]:
    """Those of these pages that are not deleted."""
    return set(ids_where(db, among(pages.c.id, page_ids), IS_KEPT))


def shown_ids_on_site(db: Connection, host: str, most: int) -> list[int]:
    """What search shows for up to `most` pages of a host, or of any host under it."""
    is_on_site = (pages.c.site == host) | pages.c.site.endswith(f".{host}", autoescape=True)
    return _shown_ids(db, select(pages.c.id).where(is_on_site), most)


def shown_ids_in_classes(db: Connection, class_ids: Collection[int], most: int) -> list[int]:
    """What search shows for up to `most` pages that are filed in these classes."""
    is_filed = among(filings.c.class_id, class_ids) & ~filings.c.rejected
    return _shown_ids(db, select(filings.c.page_id).where(is_filed).distinct(), most)


def exported_ids(db: Connection) -> list[int]:
    """All that people entered, and the pages that crawls found and could read."""
    is_entered = (pages.c.origin != Origin.FOUND) & ~pages.c.lists_pages
    is_filed = exists().where(filings.c.page_id == pages.c.id)
    return ids_where(db, IS_KEPT, is_entered | is_filed | is_set(pages.c.words_digest))


def readable_ids(db: Connection, page_range: int) -> list[int]:
    return ids_where(db, _in_range(page_range), _IS_READABLE)


def outdated_ids(db: Connection, page_range: int, analyser: str) -> list[int]:
    """The pages analysed by other rules."""
    return ids_where(db, _in_range(page_range), _IS_READABLE, pages.c.analyser != analyser)


def unfiled_ids(db: Connection, page_range: int, manual_classes: Collection[int]) -> list[int]:
    """The pages that people have not filed, or only in manual-only classes."""
    return ids_where(db, _in_range(page_range), _IS_READABLE, _is_unfiled(manual_classes))


def count_waiting(db: Connection, manual_classes: Collection[int]) -> int:
    """How many visible pages are left to the model."""
    return db.scalar(select(func.count()).where(pages.c.visible, _is_unfiled(manual_classes))) or 0


def waiting_sample(db: Connection, manual_classes: Collection[int], most: int) -> list[int]:
    """A random sample of the visible pages that are left to the model."""
    query = select(pages.c.id).where(pages.c.visible, _is_unfiled(manual_classes))
    return sorted(db.scalars(query.order_by(SHUFFLED).limit(most)))


def unfiled_ranges(db: Connection, manual_classes: Collection[int]) -> list[int]:
    ranges = select(pages.c.id // PAGE_RANGE).where(_is_unfiled(manual_classes)).distinct()
    return sorted(db.scalars(ranges))


def _shown_ids(db: Connection, page_ids: Select[int], most: int) -> list[int]:
    """For each of these pages, its own id or that of the twin which stands for it."""
    shown = select(func.coalesce(pages.c.duplicate_of, pages.c.id))
    return list(db.scalars(shown.where(pages.c.id.in_(page_ids.limit(most).correlate(None)))))


def _is_unfiled(manual_classes: Collection[int]) -> ColumnElement[bool]:
    return ~exists().where(
        filings.c.page_id == pages.c.id,
        filings.c.source != FiledBy.MODEL,
        ~filings.c.rejected,
        filings.c.class_id.not_in(manual_classes),
    )


def _in_range(number: int) -> ColumnElement[bool]:
    return pages.c.id.between(number * PAGE_RANGE, (number + 1) * PAGE_RANGE - 1)
