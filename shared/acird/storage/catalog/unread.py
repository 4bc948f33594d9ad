"""Addresses that a submission met and left unread, which are not pages. They go when it does."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.job_tables import submissions, unread
from acird.urls import page_key


class Unread(NamedTuple):
    """`suffix` is set for a link that a crawl did not fetch because of it."""

    url: str
    cause: str
    suffix: str = ""


def record_unread(db: Connection, submission_id: str, addresses: Iterable[Unread]) -> None:
    by_key = {page_key(each.url): each for each in addresses}
    rows = [
        {"submission_id": submission_id, "key": key, "cause": each.cause, "suffix": each.suffix}
        for key, each in by_key.items()
    ]
    upsert(db, unread, rows)


def count_left_out(db: Connection, submission_id: str) -> dict[str, int]:
    """Count the links that a crawl left out, by suffix, the commonest first."""
    query = (
        select(unread.c.suffix, func.count())
        .where(unread.c.submission_id == submission_id, unread.c.suffix != "")
        .group_by(unread.c.suffix)
        .order_by(func.count().desc(), unread.c.suffix)
    )
    return dict(db.execute(query).all())


def why_unread(db: Connection, keys: Collection[str]) -> str | None:
    """Find the latest cause for which any of these addresses was left unread."""
    query = select(unread.c.cause).join(submissions).where(among(unread.c.key, keys))
    cause: str | None = db.scalar(query.order_by(submissions.c.created_at.desc()).limit(1))
    return cause
