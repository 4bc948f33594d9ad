"""Imported schemes: which classes each one listed last, and all that its SKOS files said."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from acird.storage.catalog.vocabulary_tables import vocabularies


class Vocabulary(NamedTuple):
    """`members` are its classes' URIs. One that is not yet stored has no `id`."""

    id: int | None
    scheme_uris: frozenset[str]
    members: frozenset[str]


def list_vocabularies(db: Connection) -> list[Vocabulary]:
    """The oldest first."""
    query = select(*vocabularies.c["id", "scheme_uris", "members"]).order_by(vocabularies.c.id)
    return [
        Vocabulary(row.id, frozenset(row.scheme_uris), frozenset(json.loads(row.members)))
        for row in db.execute(query)
    ]


def get_statements(db: Connection, vocabulary_id: int | None) -> str | None:
    stored: str | None = db.scalar(select(vocabularies.c.statements).filter_by(id=vocabulary_id))
    return stored


def all_statements(db: Connection) -> Iterator[str | None]:
    ids = db.scalars(select(vocabularies.c.id).order_by(vocabularies.c.id)).all()
    return (get_statements(db, each) for each in ids)


def store_vocabulary(db: Connection, vocabulary: Vocabulary, statements: str | None) -> None:
    """Store a vocabulary. Without `statements`, it keeps those that it has."""
    row = {
        "scheme_uris": sorted(vocabulary.scheme_uris),
        "members": json.dumps(sorted(vocabulary.members)),
        **({} if statements is None else {"statements": statements}),
    }
    if vocabulary.id is None:
        db.execute(vocabularies.insert(), row)
    else:
        db.execute(update(vocabularies).filter_by(id=vocabulary.id).values(row))
