"""Responses on their way from the crawler to the parser."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.tables import downloads

# A header that the crawler adds, so that the parser asks for each page to be rendered only once.
RENDERED = "x-acird-rendered"


@dataclass(frozen=True)
class Download:
    """A response. `url` is where the redirects ended, and `headers` has the few that the parser reads."""

    url: str
    headers: dict[str, str]
    content: bytes
    fetched_at: float


def store_downloads(db: Connection, by_page: Mapping[int, Download]) -> None:
    upsert(db, downloads, [{"page_id": page_id, **vars(each)} for page_id, each in by_page.items()])


def get_downloads(db: Connection, page_ids: Collection[int]) -> dict[int, Download]:
    rows = db.execute(select(downloads).where(among(downloads.c.page_id, page_ids)))
    return {page_id: Download(*download) for page_id, *download in rows}


def delete_downloads(db: Connection, page_ids: Collection[int]) -> None:
    db.execute(delete(downloads).where(among(downloads.c.page_id, page_ids)))
