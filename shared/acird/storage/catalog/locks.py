"""What a shared write locks, so that what it has read stays true. In other transactions these do nothing.

A shared write runs beside others on PostgreSQL. It locks each page that it reads or changes, and
with it the page's filings, analysis and jobs. What has no row yet, such as the twins of a new text,
is locked by name. Taking locks in this order keeps writers out of each other's way:

1. names: of a source, the proposals, learning or advice, and then twin keys;
2. pages, by id;
3. jobs, contents and submissions;
4. the few rows that every writer changes, just before the commit.

A writer that strays from the order may meet a deadlock. That costs a second, and it is run again.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, Select, Table, Text, delete, select

from acird.storage.catalog.bulk import among, insert_rows
from acird.storage.catalog.schema import metadata
from acird.storage.catalog.tables import is_id, pages

Value = TypeVar("Value")
Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])

# It is always empty. Inserting a name waits for any open transaction that has inserted the same.
# Advisory locks would do as well, but PostgreSQL has room for only a few thousand.
locks = Table("locks", metadata, Column("name", Text, primary_key=True))


class Busy(IntEnum):
    """The rows that nearly every writer changes, in the order in which they are locked."""

    SKETCHES = 1
    STATE = 2
    LEARNING = 3
    COUNTS = 4


class NotExclusiveError(Exception):
    """A shared write has come to a change that needs the directory to itself."""


@dataclass
class _Held:
    names: set[str] = field(default_factory=set)
    page_ids: set[int] = field(default_factory=set)
    last_changes: list[tuple[Busy, Callable[[], object]]] = field(default_factory=list)


def run_shared(db: Connection, work: Callable[[Connection], Value]) -> Value:
    """Do a shared write's work, and then the changes that it has left until last."""
    held = _Held()
    result = work(db.execution_options(held=held))
    while held.last_changes:
        held.last_changes.sort(key=lambda each: each[0])
        held.last_changes.pop(0)[1]()
    return result


def is_shared(db: Connection) -> bool:
    return _held(db) is not None


def require_exclusive(db: Connection) -> None:
    """Have a shared write begun again as an exclusive one."""
    if is_shared(db):
        raise NotExclusiveError


def lock_names(db: Connection, names: Iterable[str]) -> None:
    """Take turns with the other writers that lock any of these names."""
    if (held := _held(db)) and (new := sorted(set(names) - held.names - {""})):
        insert_rows(db, locks, [{"name": name} for name in new])
        db.execute(delete(locks).where(among(locks.c.name, new)))
        held.names.update(new)


def lock_pages(db: Connection, page_ids: Iterable[int]) -> None:
    """Lock pages, and the twins that are shown for them. Name all at once, before reading any."""
    if (held := _held(db)) and (new := set(filter(is_id, page_ids)) - held.page_ids):
        is_duplicate = among(pages.c.id, new), pages.c.duplicate_of.is_not(None)
        new.update(db.scalars(select(pages.c.duplicate_of).where(*is_duplicate)))
        query = select(pages.c.id).where(among(pages.c.id, new))
        note_locked(db, db.scalars(locking(db, query, pages)))


def lock_pages_to_erase(db: Connection, page_ids: Iterable[int]) -> None:
    """Lock pages even against `keeping`, so that no crawl takes up a page that seems unwanted."""
    if is_shared(db):
        query = select(pages.c.id).where(among(pages.c.id, page_ids)).order_by(pages.c.id)
        note_locked(db, db.scalars(query.with_for_update()))


def note_locked(db: Connection, page_ids: Iterable[int]) -> None:
    """Remember pages that this write has locked or created, so as not to lock them again."""
    if held := _held(db):
        held.page_ids.update(page_ids)


def locking(db: Connection, query: Query, table: Table) -> Query:
    """The query, made to lock the rows that it finds, in order."""
    if not is_shared(db):
        return query
    return query.order_by(*table.primary_key).with_for_update(key_share=True, of=table)


def unless_locked(db: Connection, query: Query) -> Query:
    """The query, made to lock the rows that it finds and to pass over those that others have locked."""
    return query.with_for_update(skip_locked=True) if is_shared(db) else query


def keeping(db: Connection, query: Query, table: Table) -> Query:
    """The query, made to keep the rows that it finds from being deleted, but not from changing."""
    return query.with_for_update(read=True, key_share=True, of=table) if is_shared(db) else query


def change_last(db: Connection, rows: Busy, change: Callable[[], object]) -> None:
    """Make a change to busy rows just before the commit, so that they are locked only for a moment."""
    if held := _held(db):
        held.last_changes.append((rows, change))
    else:
        change()


def _held(db: Connection) -> _Held | None:
    return db.get_execution_options().get("held")
