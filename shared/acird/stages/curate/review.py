"""The review queue: the pages on which a person's word would teach most."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from acird.method.filing.suggestions import Suggestion, Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import decode_placement
from acird.method.search.snippets import Highlighter
from acird.results import ClassPaths, Result
from acird.runtime.suggestions import suggest_for_stored
from acird.stages.retrieve.classification import Classification, describe_verdicts
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.audits import OFFERED_PAGES, audit_sample
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.reviews import (
    Reason,
    count_reviews,
    count_turns,
    get_reviews,
    review_order,
)
from acird.urls import shown

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


# Policy: one page in so many of the unfiled pages' queue is an audit.
AUDIT_EVERY = 10


class ReviewItem(Classification):
    """`snippet` is the passage with the most words that explain the first suggestion."""

    id: int
    title: str
    reason: Reason
    classes: ClassPaths
    snippet: str
    highlights: list[tuple[int, int]]


class ReviewQueue(Result):
    counts: dict[Reason, int]
    total: int
    pages: list[ReviewItem]


def review_queue(
    catalog: Catalog,
    embedder: "Embedder | None",
    reason: Reason = Reason.UNFILED,
    limit: int = 20,
    offset: int = 0,
) -> ReviewQueue:
    """List the pages that wait for this reason. Audits are mixed in among the unfiled pages."""
    with catalog.read() as db:
        counts, audits = count_reviews(db), {}
        if reason is Reason.UNFILED and counts[Reason.AUDIT] == OFFERED_PAGES:
            audits = _audits_by_place(db, counts[reason])
        reasons = [reason, Reason.NO_CLASS, Reason.SPLIT] if reason is Reason.UNFILED else [reason]
        ids = review_order(db, reasons, offset + limit)
    for place, page_id in audits.items():
        ids.insert(place, page_id)
    listed = {
        each: Reason.AUDIT if each in audits.values() else reason
        for each in ids[offset : offset + limit]
    }
    items = review_items(catalog, embedder, listed)
    return ReviewQueue(counts=counts, total=counts[reason] + len(audits), pages=items)


def review_items(
    catalog: Catalog, embedder: "Embedder | None", reasons: Mapping[int, Reason]
) -> list[ReviewItem]:
    """Describe pages, each with the suggestions that suit the reason for which it is listed."""
    verdicts = suggest_for_stored(catalog, embedder, list(reasons), explain=True)
    with catalog.read() as db:
        current, rows = catalog.current(db), get_pages(db, verdicts)
        texts, reviews = get_texts(db, verdicts), get_reviews(db, verdicts)
    ids, reasons = [each for each in reasons if each in rows], dict(reasons)
    for page_id, review in reviews.items():
        verdict, class_id = verdicts[page_id], review.class_id
        if class_id and review.reason == Reason.SPLIT:
            verdicts[page_id] = _with_successors(verdict, class_id, current.taxonomy)
            reasons[page_id] = Reason.SPLIT
        elif class_id and reasons[page_id] is Reason.DOUBTED and class_id in current.taxonomy:
            verdicts[page_id] = _with_doubt(verdict, class_id, review.confidence, page_id)
    described = describe_verdicts(
        catalog, current, [shown(rows[i].url) for i in ids], [verdicts[i] for i in ids]
    )
    items = []
    for page_id, found in zip(ids, described, strict=True):
        words = found.suggestions[0].terms if found.suggestions else []
        snippet = Highlighter(words).snippet(texts.get(page_id, ""))
        items.append(
            ReviewItem(
                **dict(found),
                id=page_id,
                title=rows[page_id].title,
                reason=reasons[page_id],
                classes=current.taxonomy.paths(decode_placement(rows[page_id].placement)),
                snippet=snippet.text,
                highlights=snippet.highlights,
            )
        )
    return items


def _audits_by_place(db: Connection, unfiled_count: int) -> dict[int, int]:
    """The sampled pages to mix in, by their places. With each answer, they move up by one."""
    first = -(count_turns(db) + 1) % AUDIT_EVERY
    # The queue ends with an unfiled page, so that it can be emptied.
    count = len(range(first, unfiled_count, AUDIT_EVERY - 1))
    sample = audit_sample(db)[:count]
    return {first + number * AUDIT_EVERY: page_id for number, page_id in enumerate(sample)}


def _with_successors(verdict: Verdict, class_id: int, taxonomy: Taxonomy) -> Verdict:
    """Offer all that a class was split into, and nothing else. The model only orders them."""
    successors = taxonomy.successors(class_id) if class_id in taxonomy else []
    likely = [each for each in verdict.suggestions if each.class_id in successors]
    others = set(successors) - {each.class_id for each in likely}
    offered = likely + [Suggestion(each, 0.0, []) for each in sorted(others, key=taxonomy.path)]
    return Verdict(offered, similar_pages=verdict.similar_pages, is_measured=False)


def _with_doubt(verdict: Verdict, class_id: int, confidence: float, page_id: int) -> Verdict:
    """The model has learned this page's filing by heart; what counts is what it said before."""
    terms = next((each.terms for each in verdict.suggestions if each.class_id == class_id), [])
    others = [each for each in verdict.similar_pages if each != page_id]
    return Verdict(
        [Suggestion(class_id, confidence, terms)],
        similar_pages=others,
        is_measured=verdict.is_measured,
    )
