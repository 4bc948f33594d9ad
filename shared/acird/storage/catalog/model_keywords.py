"""Each model's keywords and term networks, stored by class."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from acird.method.knowledge.keywords import Keyword, Method, read_keyword
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.compression import compress
from acird.storage.catalog.learning_tables import keywords

THESAURUS = "thesaurus"


class StoredNetwork(NamedTuple):
    """A class's best terms, and the rules between them as (from, to, confidence)."""

    terms: list[Keyword]
    rules: list[tuple[int, int, float]]


class PackedKeywords(NamedTuple):
    model_id: int
    kind: str
    class_id: int
    content: bytes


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
