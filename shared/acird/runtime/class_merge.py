"""Merge one class into another, inside a transaction. Filings follow."""

from collections.abc import Mapping

from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.filing_rules import following_merges, out_of_inboxes
from acird.runtime.placement import reindex_later, settle
from acird.storage.catalog.classes import delete_class, load_taxonomy, set_parents
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, pages_in, replace_filings
from acird.storage.catalog.former_uris import Fate
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.keyword_advice import move_keyword_advice


def merge_classes(
    db: Connection, taxonomy: Taxonomy, targets: Mapping[int, int | None], fate: Fate
) -> Taxonomy:
    """Give each class's pages and children to its target, and remove it. Returns the classes left.

    With no target, the children go to the top and the pages become unfiled. A child merges in
    turn with a class of its name in the new place.
    """
    moves: dict[int, int | None] = {}
    for merged, target in targets.items():
        _plan(taxonomy, merged, target, moves)
    orphans = {child for merged in moves for child in taxonomy.children(merged)} - moves.keys()
    for each in sorted(orphans):
        set_parents(db, each, _new_parents(taxonomy, each, moves))
    page_ids = pages_in(db, moves.keys())
    stored = get_filings(db, page_ids)
    replace_filings(db, {page: _moved(own, moves, taxonomy) for page, own in stored.items()})
    for old, new in moves.items():
        if new is not None and not (old in targets and new in taxonomy.lineage(old)):
            move_keyword_advice(db, old, new)
        # The children of a deleted class are not deleted: they join their namesakes.
        delete_class(
            db, old, new, Fate.MERGED if fate is Fate.DELETED and old not in targets else fate
        )
    left = load_taxonomy(db)
    reindex_later(db, settle(db, left, page_ids, {}), Priority.URGENT)
    return left


def _moved(own: list[Filing], moves: dict[int, int | None], taxonomy: Taxonomy) -> list[Filing]:
    # A page that people have filed out of an inbox does not follow the inbox.
    by_people = [filing for filing in own if filing.source != FiledBy.MODEL]
    left = set(by_people) - set(out_of_inboxes(by_people, taxonomy))
    return following_merges((f for f in own if f not in left or f.class_id not in moves), moves)


def _plan(
    taxonomy: Taxonomy, merged: int, target: int | None, moves: dict[int, int | None]
) -> None:
    moves[merged] = target
    for child in taxonomy.children(merged):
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
