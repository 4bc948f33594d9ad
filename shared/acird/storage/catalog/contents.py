"""Contents: the text or HTML that entries point to, stored once under its digest."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, LargeBinary, delete, exists, select, type_coerce

from acird.storage.catalog.bulk import among, insert_new_rows
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.page_parts import Content, PackedContent
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.tables import contents, is_set, pages


def store_contents(db: Connection, packed: Iterable[PackedContent]) -> None:
    now = time.time()
    distinct = {each.digest: {**each._asdict(), "stored_at": now} for each in packed}
    # One that is stored already must not be dropped before the new pointer to it is committed.
    lock_names(db, distinct)
    insert_new_rows(db, contents, list(distinct.values()))


def get_contents(db: Connection, digests: Iterable[str]) -> dict[str, Content]:
    query = select(*contents.c["digest", "text", "html"]).where(among(contents.c.digest, digests))
    return {found: Content(text, html) for found, text, html in db.execute(query)}


def stored_at(db: Connection, digest: str) -> float | None:
    """When a content was first stored, unless that was before such dates were kept."""
    at: float | None = db.scalar(select(contents.c.stored_at).filter_by(digest=digest))
    return at


def get_packed_contents(db: Connection, digests: Iterable[str]) -> dict[str, PackedContent]:
    """Get contents as they are stored, which is the cheap way to hand them to another process."""
    packed = (type_coerce(each, LargeBinary) for each in contents.c["text", "html"])
    rows = db.execute(select(contents.c.digest, *packed).where(among(contents.c.digest, digests)))
    return {row[0]: PackedContent._make(row) for row in rows}


def contents_of(held: Iterable[StoredPage]) -> set[str]:
    """The digests of every content that these pages point to."""
    pointers = ((page.content, page.doubted_content, page.former_content) for page in held)
    return {each for own in pointers for each in own if each}


def drop_unused_contents(db: Connection, digests: Collection[str]) -> None:
    """Delete those of these contents to which no page points any more."""
    if digests:
        lock_names(db, digests)
        pointers = pages.c["content", "doubted_content", "former_content"]
        unused = [~exists().where(each == contents.c.digest, is_set(each)) for each in pointers]
        db.execute(delete(contents).where(among(contents.c.digest, digests), *unused))
