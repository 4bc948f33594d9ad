"""Find the pages that show the same text, or name the same canonical address."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, func, or_, select

from acird.storage.catalog.bulk import among
from acird.storage.catalog.locks import is_shared, lock_names, lock_pages
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import IS_KEPT, pages_where
from acird.storage.catalog.tables import is_id, is_set, pages


def lock_twins(db: Connection, page_ids: Collection[int], keys: Iterable[str] = ()) -> None:
    """Lock pages along with their twins, and with those that they may become twins of.

    `keys` are the digests of the pages' new texts, and the keys of the addresses that they name.
    """
    if is_shared(db):
        page_ids = list(filter(is_id, page_ids))
        own = select(pages.c.twin_key).where(among(pages.c.id, page_ids))
        keys = {*keys, *db.scalars(own)} - {""}
        lock_names(db, keys)
        columns = pages.c["twin_key", "served_digest", "canonical_key"]
        related = or_(among(pages.c.key, keys), *(among(c, keys) & is_set(c) for c in columns))
        lock_pages(db, [*page_ids, *db.scalars(select(pages.c.id).where(related))])


def get_duplicates(db: Connection, shown_ids: Collection[int]) -> dict[int, list[StoredPage]]:
    """The duplicates of each of these pages, oldest first."""
    found: dict[int, list[StoredPage]] = defaultdict(list)
    if shown_ids:
        for page in sorted(pages_where(db, among(pages.c.duplicate_of, shown_ids))):
            found[page.duplicate_of or 0].append(page)
    return found


def pages_sharing_twin_keys(db: Connection, keys: Collection[str]) -> list[StoredPage]:
    """The pages with one of these keys, where more than one page has it."""
    return _sharing(db, pages.c.twin_key, keys)


def pages_sharing_served_text(db: Connection, digests: Collection[str]) -> list[StoredPage]:
    """The pages whose last fetch showed one of these texts, where more than one did."""
    return _sharing(db, pages.c.served_digest, digests)


def pages_naming_canonical(db: Connection, keys: Collection[str]) -> list[StoredPage]:
    lock_names(db, keys)
    names = pages.c.canonical_key
    return pages_where(db, among(names, keys), is_set(names), IS_KEPT) if keys else []


def _sharing(
    db: Connection, column: ColumnElement[str], values: Collection[str]
) -> list[StoredPage]:
    if not values:
        return []
    # Two new pages with one text would not see each other.
    lock_names(db, values)
    counted = select(column).where(among(column, values), is_set(column)).group_by(column)
    shared = db.scalars(counted.having(func.count() > 1)).all()
    return pages_where(db, among(column, shared), is_set(column), IS_KEPT) if shared else []
