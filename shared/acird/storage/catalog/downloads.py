"""Responses on their way from the crawler to the parser."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.tables import downloads


def store_downloads(db: Connection, by_page: Mapping[int, Download]) -> None:
    upsert(db, downloads, [{"page_id": page_id, **vars(each)} for page_id, each in by_page.items()])


def get_downloads(db: Connection, page_ids: Collection[int]) -> dict[int, Download]:
    rows = db.execute(select(downloads).where(among(downloads.c.page_id, page_ids)))
    return {page_id: Download(*download) for page_id, *download in rows}


def delete_downloads(db: Connection, page_ids: Collection[int]) -> None:
    db.execute(delete(downloads).where(among(downloads.c.page_id, page_ids)))
