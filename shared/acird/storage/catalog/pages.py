"""Pages and their bodies."""

import hashlib
import time
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among, insert_rows, update_rows, upsert
from acird.storage.catalog.compression import compress
from acird.storage.catalog.tables import bodies, pages
from acird.urls import page_key, site_of

PageRow: TypeAlias = Row[*tuple[Any, ...]]


class LinkState(StrEnum):
    UNCHECKED = "unchecked"
    LIVE = "live"
    MOVED = "moved"
    UNREACHABLE = "unreachable"
    DEAD = "dead"
    BLOCKED = "blocked"
    SUSPECT = "suspect"


def digest(*parts: str | None) -> str:
    joined = "\x00".join("\x01" if part is None else part for part in parts)
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:24]


def get_pages(db: Connection, page_ids: Iterable[int]) -> dict[int, PageRow]:
    return {
        row[0]: row for row in db.execute(select(pages).where(among(pages.c.id, page_ids))).all()
    }


def get_page(db: Connection, page_id: int) -> PageRow:
    if 0 < page_id < 2**63 and (found := get_pages(db, [page_id])):
        return found[page_id]
    raise NotFoundError(f"there is no page with id {page_id}")


def find_pages(db: Connection, keys: Iterable[str]) -> dict[str, PageRow]:
    return {row.key: row for row in db.execute(select(pages).where(among(pages.c.key, keys)))}


def find_page(db: Connection, url: str) -> PageRow | None:
    return next(iter(find_pages(db, [page_key(url)]).values()), None)


def new_page(key: str, url: str, **fields: Any) -> dict[str, Any]:
    return {
        "key": key,
        "url": url,
        "site": site_of(url),
        "added_at": time.time(),
        **fields,
    }


def create_pages(db: Connection, rows: list[dict[str, Any]]) -> dict[str, int]:
    """Insert rows from `new_page`, and return their ids by key."""
    if not rows:
        return {}
    insert_rows(db, pages, rows)
    created = among(pages.c.key, (row["key"] for row in rows))
    return dict(db.execute(select(pages.c.key, pages.c.id).where(created)).all())


def update_pages(db: Connection, changes: dict[int, dict[str, Any]]) -> None:
    by_columns: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for page_id, values in changes.items():
        by_columns.setdefault(tuple(values), []).append({"id": page_id, **values})
    for rows in by_columns.values():
        update_rows(db, pages, rows)


def raise_revisions(db: Connection, page_ids: Iterable[int]) -> None:
    """Call this with every change that the index must follow: it keeps the highest revision."""
    db.execute(
        update(pages).where(among(pages.c.id, page_ids)).values(revision=pages.c.revision + 1)
    )


def delete_pages(db: Connection, page_ids: Collection[int]) -> None:
    db.execute(delete(pages).where(among(pages.c.id, page_ids)))


def count_searchable(db: Connection) -> int:
    return db.scalar(select(func.count()).where(pages.c.indexed)) or 0


def pack_body(text: str | None, html: str | None) -> dict[str, bytes | None]:
    return {
        "text": None if text is None else compress(text),
        "html": None if html is None else compress(html),
    }


def store_bodies(db: Connection, packed: dict[int, dict[str, bytes | None]]) -> None:
    upsert(db, bodies, [{"page_id": page_id, **body} for page_id, body in packed.items()])


def get_bodies(
    db: Connection, page_ids: Collection[int]
) -> dict[int, tuple[str | None, str | None]]:
    """Each page's text and HTML."""
    query = select(*bodies.c["page_id", "text", "html"]).where(among(bodies.c.page_id, page_ids))
    return {page_id: (text, html) for page_id, text, html in db.execute(query)}


def keep_former_bodies(db: Connection, page_ids: Collection[int]) -> None:
    former = {"former_text": bodies.c.text, "former_html": bodies.c.html}
    db.execute(update(bodies).where(among(bodies.c.page_id, page_ids)).values(former))


def restore_former_body(db: Connection, page_id: int) -> None:
    former = {"text": bodies.c.former_text, "html": bodies.c.former_html}
    db.execute(update(bodies).filter_by(page_id=page_id).values(former))
    text, html = get_bodies(db, [page_id]).get(page_id, (None, None))
    update_pages(db, {page_id: {"body_digest": body_digest(text, html)}})


def body_digest(text: str | None, html: str | None) -> str:
    return "" if text is None and html is None else digest(text, html)


def page_ids(db: Connection, *only: ColumnElement[bool]) -> list[int]:
    return list(db.scalars(select(pages.c.id).where(*only).order_by(pages.c.id)))
