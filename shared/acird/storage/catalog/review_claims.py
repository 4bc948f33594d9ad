"""Which editor has been handed which waiting pages, so that two are not handed the same."""

import time
from collections.abc import Iterable

from sqlalchemy import Column, Connection, Double, Table, Text, delete, select

from acird.storage.catalog.bulk import insert_new_rows
from acird.storage.catalog.schema import Id, metadata, required

# Policy: an editor who has answered nothing for so long has gone.
_CLAIM_SECONDS = 300

review_claims = Table(
    "review_claims",
    metadata,
    Column("page_id", Id, primary_key=True, autoincrement=False),
    required("editor", Text),
    required("at", Double),
)


def claimed_by_others(db: Connection, editor: str) -> set[int]:
    is_fresh = review_claims.c.at > time.time() - _CLAIM_SECONDS
    query = select(review_claims.c.page_id).where(review_claims.c.editor != editor, is_fresh)
    return set(db.scalars(query))


def replace_claims(db: Connection, editor: str, page_ids: Iterable[int]) -> None:
    """Let an editor hold these pages and no others. Whoever claimed a page first keeps it."""
    now = time.time()
    is_over = (review_claims.c.editor == editor) | (review_claims.c.at <= now - _CLAIM_SECONDS)
    db.execute(delete(review_claims).where(is_over))
    rows = [{"page_id": each, "editor": editor, "at": now} for each in sorted(page_ids)]
    insert_new_rows(db, review_claims, rows)
