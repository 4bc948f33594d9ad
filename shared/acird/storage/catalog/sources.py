"""A source is a stored site, sitemap, feed or folder, with its scope, schedule and rules."""

import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, delete, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.source_tables import source_pages, sources
from acird.storage.catalog.submissions import Scope
from acird.storage.catalog.tables import is_id
from acird.urls import page_key

# Deep enough for a whole site, but not for an endless calendar.
SITE_DEPTH = 20
_DAY = 24 * 3600


class SourceKind(StrEnum):
    """An address counts as a site until it turns out to be a sitemap or a feed."""

    SITE = "site"
    SITEMAP = "sitemap"
    FEED = "feed"
    FOLDER = "folder"


class StoredRule(NamedTuple):
    """It names its class by id, and so follows renames and merges."""

    pattern: str
    class_id: int


class StoredSettings(BaseModel, frozen=True):
    depth: int | None
    max_pages: int
    include: list[str]
    exclude: list[str]
    every: float
    paused: bool
    rules: list[StoredRule]


class StoredSource(NamedTuple):
    id: int
    key: str
    url: str
    kind: SourceKind
    who: str
    created_at: float
    # When its latest run began.
    run_at: float | None
    settings: StoredSettings

    @property
    def scope(self) -> Scope:
        """With no depth given, a site is followed throughout, and a list only to its entries."""
        own, usual_depth = self.settings, SITE_DEPTH if self.kind is SourceKind.SITE else 0
        depth = usual_depth if own.depth is None else own.depth
        return Scope(depth=depth, max_pages=own.max_pages, include=own.include, exclude=own.exclude)

    @property
    def due_at(self) -> float | None:
        if self.settings.paused or not self.settings.every:
            return None
        return self.created_at if self.run_at is None else self.run_at + self.settings.every * _DAY


def create_source(
    db: Connection, url: str, kind: SourceKind, who: str, settings: StoredSettings
) -> StoredSource:
    row = {"key": page_key(url), "url": url, "kind": kind, "who": who, "created_at": time.time()}
    statement = sources.insert().returning(sources.c.id)
    created = db.execute(statement, {**row, "settings": settings.model_dump(mode="json")})
    return get_source(db, created.scalar_one())


def all_sources(db: Connection) -> list[StoredSource]:
    return _sources_where(db)


def get_sources(db: Connection, source_ids: Iterable[int]) -> list[StoredSource]:
    return _sources_where(db, among(sources.c.id, source_ids))


def get_source(db: Connection, source_id: int) -> StoredSource:
    if is_id(source_id) and (found := get_sources(db, [source_id])):
        return found[0]
    raise NotFoundError("there is no source with id {0}", source_id)


def lock_source(db: Connection, source_id: int) -> StoredSource:
    """Get a source, and take turns with the writers that edit it or move its run on."""
    lock_names(db, [f"source {source_id}"])
    return get_source(db, source_id)


def find_source(db: Connection, url: str) -> StoredSource | None:
    return next(iter(_sources_where(db, sources.c.key == page_key(url))), None)


def store_settings(db: Connection, source_id: int, settings: StoredSettings) -> None:
    _update(db, source_id, settings=settings.model_dump(mode="json"))


def store_kind(db: Connection, source_id: int, kind: SourceKind) -> None:
    _update(db, source_id, kind=kind)


def mark_run(db: Connection, source_id: int) -> None:
    _update(db, source_id, run_at=time.time())


def delete_source(db: Connection, source_id: int) -> None:
    db.execute(delete(sources).where(sources.c.id == source_id))


def _update(db: Connection, source_id: int, **values: object) -> None:
    db.execute(update(sources).where(sources.c.id == source_id).values(values))


def _sources_where(db: Connection, *only: ColumnElement[bool]) -> list[StoredSource]:
    rows = db.execute(select(sources).where(*only).order_by(sources.c.id))
    return [
        StoredSource._make(row)._replace(
            kind=SourceKind(row.kind), settings=StoredSettings.model_validate(row.settings)
        )
        for row in rows
    ]


def sources_of_page(db: Connection, page_id: int) -> list[StoredSource]:
    own = select(source_pages.c.source_id).filter_by(page_id=page_id)
    return _sources_where(db, sources.c.id.in_(own))
