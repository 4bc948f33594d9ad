"""Where classes used to be, so that importing an old file again does not undo an edit."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select

from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.page_parts import digest
from acird.storage.catalog.tables import class_successors, classes, former_paths


class Departure(NamedTuple):
    """A class that left a path. Its successor is itself, unless it is gone."""

    class_id: int
    successor_id: int | None


class FormerPaths:
    """All former paths, for one who asks about many, one at a time."""

    def __init__(self, db: Connection) -> None:
        gone: dict[int, int | None] = dict(db.execute(select(class_successors)).all())
        self._departures = {
            key: Departure(class_id, gone.get(class_id, class_id))
            for key, class_id in db.execute(select(former_paths))
        }

    def at(self, path: str) -> Departure | None:
        return self._departures.get(_key(path)) if self._departures else None


def remember_moves(db: Connection, before: Taxonomy, after: Taxonomy) -> None:
    """Remember the paths that an edit has emptied, and forget those that it has filled."""
    reached = after.changed_since(before)
    old, new = ({side.path(i): i for i in reached if i in side} for side in (before, after))
    left = {_key(path): class_id for path, class_id in old.items() if path not in new}
    upsert(db, former_paths, [{"digest": key, "class_id": each} for key, each in left.items()])
    filled = map(_key, new.keys() - old.keys())
    db.execute(delete(former_paths).where(among(former_paths.c.digest, filled)))


def classes_formerly_at(db: Connection, paths: Iterable[str]) -> dict[str, int]:
    """For each of these paths that a class has left, the class that now has its pages."""
    keys = {path: _key(path) for path in paths}
    now = func.coalesce(class_successors.c.successor_id, former_paths.c.class_id)
    was_merged = class_successors.c.class_id == former_paths.c.class_id
    query = (
        select(former_paths.c.digest, classes.c.id)
        .select_from(former_paths.outerjoin(class_successors, was_merged))
        .join(classes, classes.c.id == now)
        .where(among(former_paths.c.digest, keys.values()))
    )
    found = dict(db.execute(query).all())
    return {path: found[key] for path, key in keys.items() if key in found}


def _key(path: str) -> str:
    return digest(path.casefold())
