"""URIs that no class has any more, and the classes that now stand for them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.page_parts import digest
from acird.storage.catalog.vocabulary_tables import former_uris


class Fate(StrEnum):
    # By a vocabulary, whose next version may take that back.
    REPLACED = "replaced"
    # By a person, whom no import overrules.
    MERGED = "merged"
    DELETED = "deleted"


class FormerUri(NamedTuple):
    successor_id: int | None
    fate: str


def get_former_uris(db: Connection) -> dict[str, FormerUri]:
    rows = db.execute(select(*former_uris.c["uri", "successor_id", "fate"]))
    return {uri: FormerUri(*rest) for uri, *rest in rows}


def remember_uris(db: Connection, by_uri: Mapping[str, FormerUri]) -> None:
    rows = [{"digest": digest(uri), "uri": uri, **each._asdict()} for uri, each in by_uri.items()]
    upsert(db, former_uris, rows)


def pass_on_uris(db: Connection, class_id: int, successor_id: int | None) -> None:
    earlier = update(former_uris).where(former_uris.c.successor_id == class_id)
    db.execute(earlier.values(successor_id=successor_id))
