"""Model versions and their parts. A published model never changes."""

import time
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from acird.errors import NotFoundError
from acird.method.evaluation.report import ModelSummary
from acird.storage.catalog.learning_tables import model_parts, models
from acird.storage.catalog.locks import lock_names

KEPT_MODELS = 5
_PIECE_BYTES = 16_000_000


class StoredModel(NamedTuple):
    version: int
    fingerprint: str
    started_at: float
    published_at: float
    summary: ModelSummary


class Part(StrEnum):
    CLASSIFIER = "classifier"
    COMPLETIONS = "completions"
    REPORT = "report"
    DOUBTS = "doubts"
    # The latest survey of the waiting pages. It alone is stored again after publication.
    CROWD = "crowd"


def lock_learning(db: Connection) -> None:
    """Take turns with the writers that begin a run, end one of its jobs, or give it up."""
    lock_names(db, ["learning"])


def start_model(db: Connection, fingerprint: str, started_at: float) -> int:
    db.execute(delete(models).where(models.c.published_at.is_(None)))
    row = {"fingerprint": fingerprint, "started_at": started_at}
    version: int = db.execute(models.insert().returning(models.c.id), row).scalar_one()
    return version


def get_model(db: Connection, version: int) -> StoredModel:
    for model in published_models(db):
        if model.version == version:
            return model
    raise NotFoundError(
        "there is no model {0}; the last {1} are kept, but none from before a purge",
        version,
        KEPT_MODELS,
    )


def published_models(db: Connection) -> list[StoredModel]:
    """Newest first."""
    query = select(models).where(models.c.published_at.is_not(None)).order_by(models.c.id.desc())
    return [
        StoredModel(version, fingerprint, started, published, ModelSummary.model_validate(summary))
        for version, fingerprint, started, published, summary in db.execute(query)
    ]


def newest_version(db: Connection) -> int:
    """The last version that was started, published or not; 0 if there is none."""
    return db.scalar(select(func.max(models.c.id))) or 0


def last_learned_at(db: Connection) -> float:
    """When the newest published model took its snapshot; 0 if there is none."""
    query = select(func.max(models.c.started_at)).where(models.c.published_at.is_not(None))
    return db.scalar(query) or 0.0


def store_summary(db: Connection, version: int, summary: ModelSummary) -> None:
    db.execute(update(models).filter_by(id=version).values(summary=summary.model_dump(mode="json")))


def mark_published(db: Connection, version: int) -> None:
    db.execute(update(models).filter_by(id=version).values(published_at=time.time()))


def forget_old_models(db: Connection, purged_version: int) -> None:
    """Keep the newest model, and the few before it that are later than `purged_version`."""
    earlier = [model.version for model in published_models(db)[1:]]
    kept = [each for each in earlier if each > purged_version][: KEPT_MODELS - 1]
    db.execute(delete(models).where(models.c.id.in_(set(earlier) - set(kept))))


def working_part(name: str) -> str:
    """The name of a part that is needed only while its model is learned."""
    return f"working: {name}"


def working_parts(db: Connection, version: int) -> list[str]:
    names = select(model_parts.c.name).filter_by(model_id=version, piece=0)
    return list(db.scalars(names.where(model_parts.c.name.not_in(list(Part)))))


def store_part(db: Connection, version: int, name: str, content: bytes) -> None:
    delete_part(db, version, name)
    for piece, start in enumerate(range(0, len(content), _PIECE_BYTES)):
        row = {"model_id": version, "name": name, "piece": piece}
        db.execute(model_parts.insert(), {**row, "content": content[start : start + _PIECE_BYTES]})


def get_part(db: Connection, version: int, name: str) -> bytes:
    """A part's bytes, which are empty when the model has no such part."""
    query = select(model_parts.c.content).filter_by(model_id=version, name=name)
    return b"".join(db.scalars(query.order_by(model_parts.c.piece)))


def delete_part(db: Connection, version: int, name: str) -> None:
    db.execute(delete(model_parts).filter_by(model_id=version, name=name))
