"""Merge one class into another, inside a transaction. Filings follow."""

from dataclasses import replace

from sqlalchemy import Connection, delete, select, update

from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.placement import reindex_later, settle
from acird.storage.catalog.classes import delete_class, load_taxonomy, set_parents
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, pages_in, replace_filings
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.tables import keyword_advice


def merge_classes(db: Connection, source: int, target: int | None) -> set[int]:
    """With no `target`, the children go to the top and the pages become unfiled.

    A child merges in turn with a class of its name in the new place. Returns the pages affected.
    """
    taxonomy = load_taxonomy(db)
    moves: dict[int, int | None] = {}
    _plan(taxonomy, source, target, moves)
    for each in taxonomy:
        if each.id not in moves and not moves.keys().isdisjoint(each.parents):
            set_parents(db, each.id, _new_parents(taxonomy, each.id, moves))
    page_ids = pages_in(db, moves.keys())
    replace_filings(
        db, {page: _moved(own, moves) for page, own in get_filings(db, page_ids).items()}
    )
    for old, new in moves.items():
        if new is not None and not (old == source and new in taxonomy.lineage(old)):
            _move_keyword_advice(db, old, new)
        delete_class(db, old)
    reindex_later(db, settle(db, load_taxonomy(db), page_ids, {}), Priority.URGENT)
    return set(page_ids)


def _plan(
    taxonomy: Taxonomy, source: int, target: int | None, moves: dict[int, int | None]
) -> None:
    moves[source] = target
    for child in taxonomy.children(source):
        namesake = taxonomy.child_named(target, taxonomy[child].name)
        if namesake not in (None, child, *moves) and child not in (target, *moves):
            _plan(taxonomy, child, namesake, moves)


def _new_parents(taxonomy: Taxonomy, class_id: int, moves: dict[int, int | None]) -> list[int]:
    parents: list[int] = []
    for parent in taxonomy[class_id].parents:
        new = moves.get(parent, parent)
        # A class that takes in its own ancestor takes that ancestor's place.
        if new is not None and class_id in taxonomy.lineage(new):
            parents += _new_parents(taxonomy, parent, moves)
        elif new is not None:
            parents.append(new)
    return parents


def _moved(own: list[Filing], moves: dict[int, int | None]) -> list[Filing]:
    """Where two filings meet, a person's outlasts the model's, and a filing outlasts a rejection."""
    kept = {}
    for filing in sorted(own, key=lambda f: (f.source != FiledBy.MODEL, not f.rejected, f.at)):
        new = moves.get(filing.class_id, filing.class_id)
        # Rejecting the old class says nothing about the wider one.
        if new is not None and not (filing.rejected and filing.class_id in moves):
            kept[new] = replace(filing, class_id=new)
    return list(kept.values())


def _move_keyword_advice(db: Connection, source: int, target: int) -> None:
    settled = select(keyword_advice.c.key).filter_by(class_id=target)
    db.execute(
        delete(keyword_advice).filter_by(class_id=source).where(keyword_advice.c.key.in_(settled))
    )
    db.execute(update(keyword_advice).filter_by(class_id=source).values(class_id=target))
