"""Model versions and their parts. A published model never changes."""

import json
import time
from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, delete, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.compression import compress
from acird.storage.catalog.tables import keywords, model_parts, models

KEPT_MODELS = 5
_PIECE_BYTES = 16_000_000
ModelRow: TypeAlias = Row[*tuple[Any, ...]]


class Part(StrEnum):
    SNAPSHOT = "snapshot"
    CLASSIFIER = "classifier"
    COMPLETIONS = "completions"
    REPORT = "report"
    DOUBTS = "doubts"


def start_model(db: Connection, fingerprint: str) -> int:
    db.execute(delete(models).where(models.c.published_at.is_(None)))
    row = {"fingerprint": fingerprint, "started_at": time.time()}
    version: int = db.execute(models.insert().returning(models.c.id), row).scalar_one()
    return version


def find_model(db: Connection, version: int) -> ModelRow | None:
    if not 0 < version < 2**63:
        return None
    return db.execute(select(models).where(models.c.id == version)).first()


def get_model(db: Connection, version: int) -> ModelRow:
    if (row := find_model(db, version)) and row.published_at:
        return row
    raise NotFoundError(f"there is no model {version}; the last {KEPT_MODELS} are kept")


def published_models(db: Connection) -> list[ModelRow]:
    """Newest first."""
    query = select(models).where(models.c.published_at.is_not(None))
    return list(db.execute(query.order_by(models.c.id.desc())))


def update_model(db: Connection, version: int, **values: Any) -> None:
    db.execute(update(models).where(models.c.id == version).values(values))


def forget_old_models(db: Connection) -> None:
    old = [row.id for row in published_models(db)[KEPT_MODELS:]]
    db.execute(delete(models).where(models.c.id.in_(old)))


def store_part(db: Connection, version: int, name: Part, content: bytes) -> None:
    delete_part(db, version, name)
    for piece, start in enumerate(range(0, len(content), _PIECE_BYTES)):
        row = {"model_id": version, "name": name, "piece": piece}
        db.execute(model_parts.insert(), {**row, "content": content[start : start + _PIECE_BYTES]})


def get_part(db: Connection, version: int, name: Part) -> bytes:
    """Empty when the model has no such part."""
    query = select(model_parts.c.content).filter_by(model_id=version, name=name)
    return b"".join(db.scalars(query.order_by(model_parts.c.piece)))


def delete_part(db: Connection, version: int, name: Part) -> None:
    db.execute(delete(model_parts).filter_by(model_id=version, name=name))


def pack_keywords(version: int, kind: str, by_class: Mapping[int, object]) -> list[dict[str, Any]]:
    return [
        {
            "model_id": version,
            "kind": kind,
            "class_id": class_id,
            "content": compress(json.dumps(content, default=vars, ensure_ascii=False)),
        }
        for class_id, content in by_class.items()
    ]


def store_keywords(db: Connection, packed: list[dict[str, Any]]) -> None:
    upsert(db, keywords, packed)


def get_keywords(
    db: Connection, version: int, kind: str, class_ids: Collection[int] | None = None
) -> Iterator[tuple[int, Any]]:
    """The stored JSON of each class, of one kind: a method's keywords, or the thesaurus."""
    query = select(keywords.c.class_id, keywords.c.content).filter_by(model_id=version, kind=kind)
    if class_ids is not None:
        query = query.where(keywords.c.class_id.in_(class_ids))
    for class_id, content in db.execute(query.order_by(keywords.c.class_id)):
        yield class_id, json.loads(content)
