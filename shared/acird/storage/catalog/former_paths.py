"""Where classes used to be, so that importing an old file again does not undo an edit."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, func, select

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.page_parts import digest
from acird.storage.catalog.tables import class_successors, classes, former_paths


def remember_paths(db: Connection, class_ids_by_path: Mapping[str, int]) -> None:
    rows = [{"digest": _key(path), "class_id": each} for path, each in class_ids_by_path.items()]
    upsert(db, former_paths, rows)


def forget_paths(db: Connection, paths: Iterable[str]) -> None:
    db.execute(delete(former_paths).where(among(former_paths.c.digest, map(_key, paths))))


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
