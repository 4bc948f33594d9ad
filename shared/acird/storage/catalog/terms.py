"""The Chinese term base, and the counts of queries that propose terms for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, delete, func, select

from acird.method.text.chinese import simplify
from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.learning_tables import query_counts, terms
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.state import new_stamp, set_state

_COUNTED_QUERIES = 10_000


class TermSource(StrEnum):
    EDITOR = "editor"
    DISCOVERED = "discovered"
    QUERIES = "queries"


@dataclass(frozen=True)
class Term:
    term: str
    source: TermSource
    banned: bool = False


def get_terms(db: Connection) -> dict[str, Term]:
    """The term base, by each term's Simplified spelling."""
    rows = db.execute(select(terms))
    return {row.key: Term(row.term, TermSource(row.source), row.banned) for row in sorted(rows)}


def store_terms(db: Connection, new: Iterable[Term]) -> None:
    rows = {simplify(each.term): vars(each) for each in new}
    upsert(db, terms, [{"key": key, **row} for key, row in rows.items()])
    set_state(db, analyser_stamp=new_stamp())


def delete_terms(db: Connection, unwanted: Iterable[str]) -> None:
    db.execute(delete(terms).where(among(terms.c.key, map(simplify, unwanted))))
    set_state(db, analyser_stamp=new_stamp())


def count_queries(db: Connection, counts: Mapping[str, int]) -> None:
    lock_names(db, ["query counts"])
    upsert(db, query_counts, [{"term": t, "count": count} for t, count in counts.items()], add=True)
    if (db.scalar(select(func.count()).select_from(query_counts)) or 0) > 2 * _COUNTED_QUERIES:
        kept = select(query_counts.c.term).order_by(query_counts.c["count"].desc())
        db.execute(
            delete(query_counts).where(query_counts.c.term.not_in(kept.limit(_COUNTED_QUERIES)))
        )


def frequent_queries(db: Connection, least: int) -> dict[str, int]:
    query = select(query_counts).where(query_counts.c["count"] >= least)
    return dict(db.execute(query.order_by(query_counts.c["count"].desc())).all())
