"""Proposed classes: find them among the unfiled pages or in one class; accept or dismiss them."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

from acird.errors import ConflictError
from acird.method.knowledge.paths import format_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Holds, PageLink, Result
from acird.runtime.filing_rules import is_filed_by_people
from acird.runtime.fresh_index import follow_up
from acird.runtime.page_links import link_to
from acird.runtime.schedule import request_learning
from acird.runtime.suggestions import corpus_of, stored_pages
from acird.runtime.system import System
from acird.stages.curate.advice import Action, Decision, record_advice
from acird.storage.catalog.advice import lock_advice
from acird.storage.catalog.classes import ensure_paths
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import Filing, filed_in, get_filings
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.proposals import (
    StoredProposal,
    delete_proposal,
    dismissed_groups,
    get_open_proposal,
    lock_proposals,
    mark_dismissed,
    open_proposals,
    reopen_proposal,
    store_proposal,
)
from acird.storage.catalog.reviews import Reason, get_reviews
from acird.storage.catalog.selections import kept_ids, visible_ids

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


# Chosen bounds: the pages that are grouped, and the places among them that strangers cannot take.
_MOST_PAGES = 10_000
_LEAST_OTHERS = 2_000
_SAMPLE_PER_CLASS = 200
_EXAMPLES = 5


class Proposal(Result):
    """A proposed class. `parent` is the class that it would split; None for a group of unfiled pages."""

    id: int
    name: str
    parent: Annotated[str | None, Holds.PATHS]
    keywords: list[str]
    count: int
    fit_no_class: int
    examples: list[PageLink]
    page_ids: list[int]

    @property
    def path(self) -> str:
        return "/".join(filter(None, (self.parent, format_path([self.name]))))


class Accepted(Result):
    class_id: int
    path: str
    pages: int


class Acceptance(NamedTuple):
    """What accepting a proposal did, and what it takes to undo that."""

    accepted: Accepted
    # For each page that was filed, its advice.
    advice_ids: dict[int, int]
    proposal: StoredProposal


def propose(
    catalog: Catalog, embedder: "Embedder | None", class_id: int | None = None
) -> list[Proposal]:
    """Replace the open proposals for this class, or for the pages that people have not filed."""
    import numpy as np

    from acird.method.knowledge.proposals import propose_groups

    with catalog.read(snapshot=True) as db:
        current = catalog.current(db)
        open_ids, classes = _candidates(
            db, current.taxonomy, class_id and current.taxonomy[class_id].id
        )
        ids = list(dict.fromkeys([*open_ids, *(each for own in classes for each in own)]))
        corpus = corpus_of(embedder, current, stored_pages(embedder, db, ids))
    place = {page_id: number for number, page_id in enumerate(ids)}
    samples = [np.array([place[each] for each in own]) for own in classes]
    groups = propose_groups(corpus, len(open_ids), samples) if open_ids else []

    def replace(db: Connection) -> None:
        lock_proposals(db)
        for outdated in open_proposals(db):
            if outdated.parent_id == class_id:
                delete_proposal(db, outdated.id)
        if class_id and class_id not in catalog.current(db).taxonomy:
            return
        dismissed, kept = dismissed_groups(db, class_id), kept_ids(db, ids)
        for group in groups:
            members = [ids[each] for each in group.pages]
            is_old = any(2 * len(old.intersection(members)) > len(members) for old in dismissed)
            # The words of a page that has been purged meanwhile must not be stored.
            if kept.issuperset(members) and not is_old:
                store_proposal(db, class_id, group.name, group.keywords, members)

    catalog.write_shared(replace)
    return list_proposals(catalog)


def list_proposals(catalog: Catalog) -> list[Proposal]:
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        described = [_described(db, each, taxonomy) for each in open_proposals(db)]
    return [each for each in described if each.count]


def proposal_with_pages(catalog: Catalog, proposal_id: int) -> Proposal:
    """An open proposal, with all of its pages as `examples`."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        return _described(db, get_open_proposal(db, proposal_id), taxonomy, examples=None)


def accept_proposal(
    system: System, proposal_id: int, path: str | None = None, who: str = ""
) -> Accepted:
    """File its pages in a class of the proposed name, or in the class at `path`, new or not."""
    return accept_pages(system, proposal_id, None, path, who).accepted


def accept_pages(
    system: System, proposal_id: int, chosen: Collection[int] | None, path: str | None, who: str
) -> Acceptance:
    """Accept a proposal for the `chosen` pages, or all. Those that people have filed since stay."""

    def accept(db: Connection) -> Acceptance:
        lock_proposals(db)
        lock_advice(db)
        taxonomy, stored = system.catalog.current(db).taxonomy, get_open_proposal(db, proposal_id)
        lock_pages(db, stored.page_ids)
        proposal = _described(db, stored, taxonomy)
        page_ids = [each for each in proposal.page_ids if chosen is None or each in chosen]
        if chosen is not None and not page_ids:
            raise ConflictError("all of the chosen pages have been filed or deleted meanwhile")
        target = path or proposal.path
        class_id = ensure_paths(db, taxonomy, [target])[target]
        # In a class that is split, its pages move down; their other classes stay.
        left = [taxonomy.resolve(proposal.parent)] if proposal.parent else []
        decisions = dict.fromkeys(page_ids, Decision([class_id], left))
        taxonomy = system.catalog.current(db).taxonomy
        advice_ids = record_advice(db, taxonomy, decisions, Action.MOVE, who)
        request_learning(db, system.settings.learn_delay)
        delete_proposal(db, proposal_id)
        accepted = Accepted(class_id=class_id, path=taxonomy.path(class_id), pages=len(page_ids))
        return Acceptance(accepted, dict(zip(page_ids, advice_ids, strict=True)), stored)

    acceptance = system.catalog.write_shared(accept)
    follow_up(system)
    return acceptance


def dismiss_proposal(catalog: Catalog, proposal_id: int) -> StoredProposal:
    """Drop a proposal. The same group is not proposed again."""

    def dismiss(db: Connection) -> StoredProposal:
        lock_proposals(db)
        stored = get_open_proposal(db, proposal_id)
        mark_dismissed(db, stored.id)
        return stored

    return catalog.write_shared(dismiss)


def reopen(catalog: Catalog, proposal: StoredProposal) -> None:
    """Bring back a proposal that was accepted or dismissed, unless the class to split is gone."""

    def store(db: Connection) -> None:
        lock_proposals(db)
        if proposal.parent_id is None or proposal.parent_id in catalog.current(db).taxonomy:
            reopen_proposal(db, proposal)

    catalog.write_shared(store)


def _candidates(
    db: Connection, taxonomy: Taxonomy, class_id: int | None
) -> tuple[list[int], list[list[int]]]:
    """The pages to group, and samples of the classes that a group might turn out to be."""
    ids = visible_ids(db)
    filings, by_class = get_filings(db, ids), defaultdict(list)
    open_ids = [each for each in ids if _is_open(filings[each], class_id, taxonomy)]
    for page_id in sorted({*ids} - {*open_ids}):
        for filing in filings[page_id]:
            if filing.is_by_people and taxonomy.is_learned(filing.class_id):
                by_class[filing.class_id].append(page_id)
    per_class = min(_SAMPLE_PER_CLASS, max(5, _MOST_PAGES // max(1, len(by_class))))
    # New classes are likeliest among the strangers, so those are taken first.
    strangers = _spread(_strangers(db, open_ids), _MOST_PAGES - _LEAST_OTHERS)
    others = _spread(sorted({*open_ids} - {*strangers}), _MOST_PAGES - len(strangers))
    return sorted(strangers + others), [_spread(own, per_class) for own in by_class.values()]


def _strangers(db: Connection, page_ids: Sequence[int]) -> list[int]:
    reviews = get_reviews(db, page_ids)
    return sorted(each for each, review in reviews.items() if review.reason == Reason.NO_CLASS)


def _is_open(own: list[Filing], class_id: int | None, taxonomy: Taxonomy) -> bool:
    # The model's filings do not count: it may have put a new subject in the nearest old class.
    return class_id in filed_in(own) if class_id else not is_filed_by_people(own, taxonomy)


def _spread(ids: Sequence[int], most: int) -> list[int]:
    """At most so many of the ids, evenly spaced."""
    step = max(1, math.ceil(len(ids) / most))
    return list(ids[::step])


def _described(
    db: Connection, row: StoredProposal, taxonomy: Taxonomy, examples: int | None = _EXAMPLES
) -> Proposal:
    """Describe a proposal, without the pages that have been deleted or filed since."""
    kept, filings = kept_ids(db, row.page_ids), get_filings(db, row.page_ids)
    ids = [
        each
        for each in row.page_ids
        if each in kept and _is_open(filings[each], row.parent_id, taxonomy)
    ]
    rows = get_pages(db, ids[:examples])
    return Proposal(
        id=row.id,
        name=row.name,
        parent=taxonomy.path(row.parent_id) if row.parent_id else None,
        keywords=row.keywords,
        count=len(ids),
        fit_no_class=len(_strangers(db, ids)),
        examples=[link_to(rows[each]) for each in ids[:examples] if each in rows],
        page_ids=ids,
    )
