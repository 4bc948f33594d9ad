"""Bring a page's machine filings, soft labels and place in the review queue into line."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import encode_placement
from acird.runtime.filing_rules import (
    awaiting_successors,
    is_filed_by_people,
    out_of_inboxes,
    with_twins,
)
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import (
    FiledBy,
    Filing,
    decode_soft_labels,
    encode_soft_labels,
    filed_in,
    get_filings,
    rejected_in,
    replace_filings,
)
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.jobs import enqueue
from acird.storage.catalog.listings import get_places
from acird.storage.catalog.page_values import LinkState, PageChanges, StoredPage
from acird.storage.catalog.pages import raise_revisions, update_pages
from acird.storage.catalog.reviews import Reason, Review, get_reviews, store_reviews
from acird.storage.catalog.twins import get_duplicates

# Every model moves every confidence a little. Only a larger move is worth a write.
_NOTABLE_CHANGE = 0.1
# A suggestion less likely than this does not help to rank its page. Set by judgement.
_LEAST_SOFT_LABEL = 0.15

Key = TypeVar("Key")


class _Changes(NamedTuple):
    """What is out of line, by page. The `moved` pages are to be in other classes."""

    filings: dict[int, list[Filing]]
    reviews: dict[int, Review | None]
    places: dict[int, PageChanges]
    moved: list[int]


def settle(
    db: Connection, taxonomy: Taxonomy, page_ids: Collection[int], verdicts: Mapping[int, Verdict]
) -> list[int]:
    """Apply the model's verdicts and people's filings, writing only what changed.

    Returns the pages that are now in other classes. A duplicate's filings also move its twin.
    """
    moved = []
    for ids in batches(page_ids):
        changes = _changes(db, taxonomy, ids, verdicts)
        replace_filings(db, changes.filings)
        store_reviews(db, changes.reviews)
        update_pages(db, changes.places)
        moved += changes.moved
    return moved


def unsettled(db: Connection, taxonomy: Taxonomy, verdicts: Mapping[int, Verdict]) -> list[int]:
    """The pages that their verdicts would change. It writes nothing."""
    changes = _changes(db, taxonomy, list(verdicts), verdicts)
    return sorted(verdicts.keys() & {*changes.filings, *changes.reviews, *changes.places})


def counted_filings(db: Connection, page: StoredPage, taxonomy: Taxonomy) -> list[Filing]:
    """A page's filings and rejections that count. One that nobody has filed goes by its twins'."""
    own = get_filings(db, [page.id])[page.id]
    if (page.duplicate_of or page.has_twins) and not any(each.is_by_people for each in own):
        shown_id = page.duplicate_of or page.id
        of_shown = get_filings(db, [shown_id])[shown_id]
        own = with_twins(of_shown, _filings_of_duplicates(db, [shown_id])[shown_id])
    return out_of_inboxes(own, taxonomy)


def _changes(
    db: Connection, taxonomy: Taxonomy, page_ids: list[int], verdicts: Mapping[int, Verdict]
) -> _Changes:
    places = get_places(db, page_ids)
    if shown_ids := {page.duplicate_of for page in places if page.duplicate_of} - set(page_ids):
        places += get_places(db, shown_ids)
    ids = [page.id for page in places]
    stored, reviews = get_filings(db, ids), get_reviews(db, ids)
    of_twins = _filings_of_duplicates(db, [page.id for page in places if page.has_twins])
    new_filings, new_reviews, moved = {}, {}, []
    new_places: dict[int, PageChanges] = {}
    for page in places:
        old, verdict = stored[page.id], verdicts.get(page.id)
        by_people = [filing for filing in old if filing.source != FiledBy.MODEL]
        counted = with_twins(by_people, of_twins[page.id]) if page.has_twins else by_people
        by_model = _model_filings(old, counted, verdict, taxonomy)
        if _differ(_confidences(old), _confidences(by_people + by_model)):
            new_filings[page.id] = by_people + by_model
        counted = out_of_inboxes(counted + by_model, taxonomy)

        review = _review(counted, verdict, reviews.get(page.id), taxonomy)
        if _differ(_urgency(reviews.get(page.id)), _urgency(review)):
            new_reviews[page.id] = review

        placement = encode_placement(filed_in(counted))
        soft_labels = _soft_labels(counted, verdict)
        if placement != page.placement:
            moved.append(page.id)
        if placement != page.placement or _differ(
            decode_soft_labels(page.soft_labels), soft_labels
        ):
            encoded = encode_soft_labels(soft_labels.items())
            new_places[page.id] = {"placement": placement, "soft_labels": encoded}
    return _Changes(new_filings, new_reviews, new_places, moved)


def _filings_of_duplicates(db: Connection, shown_ids: list[int]) -> dict[int, list[Filing]]:
    joined: dict[int, list[Filing]] = defaultdict(list)
    if duplicates := get_duplicates(db, shown_ids):
        stored = get_filings(db, (page.id for twins in duplicates.values() for page in twins))
        for shown_id, twins in duplicates.items():
            joined[shown_id] = [filing for page in twins for filing in stored[page.id]]
    return joined


def reindex_later(db: Connection, page_ids: Collection[int], priority: Priority) -> None:
    raise_revisions(db, page_ids)
    enqueue(db, Kind.INDEX, page_ids, priority)


def reindex_for_links(
    db: Connection, pages: Iterable[StoredPage], changes: Mapping[int, PageChanges]
) -> None:
    """Let `is:dead` follow the links that die or revive by these changes."""
    turned = {
        page.duplicate_of or page.id
        for page in pages
        if page.is_readable
        and (link := changes.get(page.id, {}).get("link"))
        and (link == LinkState.DEAD) != (page.link == LinkState.DEAD)
    }
    if turned:
        reindex_later(db, turned, Priority.BULK)


def _model_filings(
    old: list[Filing], by_people: list[Filing], verdict: Verdict | None, taxonomy: Taxonomy
) -> list[Filing]:
    """The model's filings, new or old, as far as people's leave room for them."""
    if is_filed_by_people(by_people, taxonomy):
        return []
    wanted = [filing for filing in old if filing.source == FiledBy.MODEL]
    if verdict is not None:
        now = time.time()
        wanted = [
            Filing(s.class_id, FiledBy.MODEL, False, "", now, s.confidence) for s in verdict.filed
        ]
    rejected = rejected_in(by_people)
    return [
        filing
        for filing in wanted
        if taxonomy.is_learned(filing.class_id)
        and taxonomy.lineage(filing.class_id).isdisjoint(rejected)
    ]


def _review(
    own: list[Filing], verdict: Verdict | None, old: Review | None, taxonomy: Taxonomy
) -> Review | None:
    if split := awaiting_successors(own, taxonomy):
        return Review(Reason.SPLIT, split[0])
    if is_filed_by_people(own, taxonomy):
        return old if old and old.reason == Reason.DOUBTED else None
    machine = [filing.class_id for filing in own if filing.source == FiledBy.MODEL]
    if verdict is None:
        if machine:
            return old if old and old.reason in (Reason.PARTLY_FILED, Reason.AUDIT) else None
        return (
            old
            if old and old.reason in (Reason.UNFILED, Reason.NO_CLASS)
            else Review(Reason.UNFILED)
        )
    if not verdict.suggestions:
        return Review(Reason.UNFILED, usefulness=verdict.usefulness)
    best = verdict.suggestions[0]
    if best.class_id in machine:
        return None
    if verdict.is_stranger and not machine:
        # With no class, strangers share one turn in the queue and cannot crowd the others out.
        return Review(Reason.NO_CLASS, usefulness=verdict.usefulness)
    reason = Reason.PARTLY_FILED if machine else Reason.UNFILED
    return Review(reason, best.class_id, best.confidence, verdict.usefulness)


def _soft_labels(own: list[Filing], verdict: Verdict | None) -> dict[int, float]:
    weights = {filing.class_id: filing.confidence for filing in own if not filing.rejected}
    if verdict and not any(filing.is_by_people for filing in own):
        likely = (each for each in verdict.suggestions if each.confidence >= _LEAST_SOFT_LABEL)
        return {each.class_id: each.confidence for each in likely} or weights
    return weights


def _confidences(own: list[Filing]) -> dict[int, float]:
    return {filing.class_id: filing.confidence for filing in own}


def _urgency(review: Review | None) -> dict[object, float]:
    return {(review.reason, review.class_id): review.usefulness} if review else {}


def _differ(old: Mapping[Key, float], new: Mapping[Key, float]) -> bool:
    return old.keys() != new.keys() or any(abs(old[k] - new[k]) > _NOTABLE_CHANGE for k in old)
