"""Model versions and their parts. A published model never changes."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from acird.errors import NotFoundError
from acird.method.evaluation.report import ModelSummary
from acird.method.knowledge.keywords import Keyword, Method, read_keyword
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.compression import compress
from acird.storage.catalog.learning_tables import keywords, model_parts, models
from acird.storage.catalog.locks import lock_names

KEPT_MODELS = 5
_PIECE_BYTES = 16_000_000
THESAURUS = "thesaurus"


class StoredModel(NamedTuple):
    version: int
    fingerprint: str
    started_at: float
    published_at: float
    summary: ModelSummary


class StoredNetwork(NamedTuple):
    """A class's best terms, and the rules between them as (from, to, confidence)."""

    terms: list[Keyword]
    rules: list[tuple[int, int, float]]


class PackedKeywords(NamedTuple):
    model_id: int
    kind: str
    class_id: int
    content: bytes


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
    raise NotFoundError("there is no model {0}; the last {1} are kept", version, KEPT_MODELS)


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


def pack_keywords(version: int, kind: str, by_class: Mapping[int, object]) -> list[PackedKeywords]:
    """Make each class's keywords or network ready to store. `kind` is a method, or `THESAURUS`."""
    packed = []
    for class_id, content in by_class.items():
        encoded = json.dumps(content, default=vars, ensure_ascii=False)
        packed.append(PackedKeywords(version, kind, class_id, compress(encoded)))
    return packed


def store_keywords(db: Connection, packed: list[PackedKeywords]) -> None:
    upsert(db, keywords, [each._asdict() for each in packed])


def get_keywords(
    db: Connection, version: int, method: Method, class_ids: Collection[int] | None = None
) -> Iterator[tuple[int, list[Keyword]]]:
    """The keywords of these classes, or of all."""
    for class_id, content in _stored_keywords(db, version, method, class_ids):
        yield class_id, list(map(read_keyword, json.loads(content)))


def get_keyword_terms(db: Connection, version: int) -> dict[int, list[str]]:
    """Every class's keywords, only as they are spelled."""
    stored = _stored_keywords(db, version, Method.DEFAULT, None)
    return {class_id: [each["term"] for each in json.loads(own)] for class_id, own in stored}


def get_networks(
    db: Connection, version: int, class_ids: Collection[int]
) -> dict[int, StoredNetwork]:
    networks = {}
    for class_id, content in _stored_keywords(db, version, THESAURUS, class_ids):
        stored = json.loads(content)
        networks[class_id] = StoredNetwork(
            list(map(read_keyword, stored["terms"])), stored["rules"]
        )
    return networks


def get_grades(db: Connection, version: int, kind: str) -> dict[str, dict[int, float]]:
    """For each mined keyword's key, its grade in each class. `kind` is a method, or `THESAURUS`."""
    grades: dict[str, dict[int, float]] = defaultdict(dict)
    for class_id, content in _stored_keywords(db, version, kind, None):
        stored = json.loads(content)
        for keyword in stored["terms"] if kind == THESAURUS else stored:
            # A search reads the pins as they are now, not as they were when the model was made.
            if not keyword["pinned"]:
                grades[keyword["key"]][class_id] = round(keyword["grade"], 4)
    return grades


def _stored_keywords(
    db: Connection, version: int, kind: str, class_ids: Collection[int] | None
) -> Iterable[tuple[int, str]]:
    query = select(keywords.c.class_id, keywords.c.content).filter_by(model_id=version, kind=kind)
    if class_ids is not None:
        query = query.where(keywords.c.class_id.in_(class_ids))
    return db.execute(query.order_by(keywords.c.class_id))
