"""Bring a page's machine filings, leanings and place in the review queue into line."""

import time
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import encode_placement
from acird.storage.catalog.bulk import among, batches
from acird.storage.catalog.filings import (
    FiledBy,
    Filing,
    decode_leanings,
    encode_leanings,
    filed_in,
    get_filings,
    rejected_in,
    replace_filings,
)
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.jobs import enqueue
from acird.storage.catalog.pages import raise_revisions, update_pages
from acird.storage.catalog.reviews import Reason, Review, get_reviews, store_reviews
from acird.storage.catalog.tables import pages

# Every model moves every confidence a little. Only a larger move is worth a write.
_NOTABLE_CHANGE = 0.1
_LEAST_LEANING = 0.15


def is_filed_by_people(own: Iterable[Filing], taxonomy: Taxonomy) -> bool:
    """A filing in a manual-only class, such as "To read", leaves the page's subject open."""
    return any(filing.is_by_people and taxonomy.is_learned(filing.class_id) for filing in own)


def settle(
    db: Connection, taxonomy: Taxonomy, page_ids: Collection[int], verdicts: Mapping[int, Verdict]
) -> list[int]:
    """Write only what changed. Returns the pages that are now in other classes."""
    moved = []
    for ids in batches(page_ids):
        stored, reviews = get_filings(db, ids), get_reviews(db, ids)
        query = select(*pages.c["id", "placement", "leanings"]).where(among(pages.c.id, ids))
        new_filings, new_reviews, new_places = {}, {}, {}
        for page_id, old_placement, old_leanings in db.execute(query):
            old, verdict = stored[page_id], verdicts.get(page_id)
            own = _filings(old, verdict, taxonomy)
            if _differ(_confidences(old), _confidences(own)):
                new_filings[page_id] = own
            if (placement := encode_placement(filed_in(own))) != old_placement:
                moved.append(page_id)
            review = _review(own, verdict, reviews.get(page_id), taxonomy)
            if _differ(_urgency(reviews.get(page_id)), _urgency(review)):
                new_reviews[page_id] = review
            leanings = _leanings(own, verdict)
            if placement != old_placement or _differ(decode_leanings(old_leanings), leanings):
                encoded = encode_leanings(leanings.items())
                new_places[page_id] = {"placement": placement, "leanings": encoded}
        replace_filings(db, new_filings)
        store_reviews(db, new_reviews)
        update_pages(db, new_places)
    return moved


def reindex_later(db: Connection, page_ids: Collection[int], priority: Priority) -> None:
    raise_revisions(db, page_ids)
    enqueue(db, Kind.INDEX, page_ids, priority)


def _filings(old: list[Filing], verdict: Verdict | None, taxonomy: Taxonomy) -> list[Filing]:
    people = [filing for filing in old if filing.source != FiledBy.MODEL]
    if is_filed_by_people(people, taxonomy):
        return people
    machine = [filing for filing in old if filing.source == FiledBy.MODEL]
    if verdict is not None:
        now = time.time()
        machine = [
            Filing(s.class_id, FiledBy.MODEL, False, "", now, s.confidence) for s in verdict.filed
        ]
    rejected = rejected_in(people)
    return people + [
        filing
        for filing in machine
        if taxonomy.is_learned(filing.class_id)
        and taxonomy.lineage(filing.class_id).isdisjoint(rejected)
    ]


def _review(
    own: list[Filing], verdict: Verdict | None, old: Review | None, taxonomy: Taxonomy
) -> Review | None:
    if is_filed_by_people(own, taxonomy):
        return old if old and old.reason == Reason.DOUBTED else None
    machine = [filing.class_id for filing in own if filing.source == FiledBy.MODEL]
    if verdict is None:
        if machine:
            return old if old and old.reason == Reason.PARTLY_FILED else None
        return old if old and old.reason == Reason.UNFILED else Review(Reason.UNFILED)
    if not verdict.suggestions:
        return Review(Reason.UNFILED, usefulness=verdict.usefulness)
    best = verdict.suggestions[0]
    if best.class_id in machine:
        return None
    reason = Reason.PARTLY_FILED if machine else Reason.UNFILED
    return Review(reason, best.class_id, best.confidence, verdict.usefulness)


def _leanings(own: list[Filing], verdict: Verdict | None) -> dict[int, float]:
    weights = {filing.class_id: filing.confidence for filing in own if not filing.rejected}
    if verdict and not any(filing.is_by_people for filing in own):
        likely = (each for each in verdict.suggestions if each.confidence >= _LEAST_LEANING)
        return {each.class_id: each.confidence for each in likely} or weights
    return weights


def _confidences(own: list[Filing]) -> dict[int, float]:
    return {filing.class_id: filing.confidence for filing in own}


def _urgency(review: Review | None) -> dict[object, float]:
    return {(review.reason, review.class_id): review.usefulness} if review else {}


def _differ(old: Mapping[Any, float], new: Mapping[Any, float]) -> bool:
    return old.keys() != new.keys() or any(abs(old[k] - new[k]) > _NOTABLE_CHANGE for k in old)
