"""What the held-out pages show to be wrong with the filings or the classes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from acird.method.arrays import Array, Matrix, row_lengths
from acird.method.filing.decision import Choice
from acird.method.knowledge.taxonomy import Taxonomy

# All set by judgement. A filing is doubted when another class is this sure, and its own this unsure.
_DOUBT_CONFIDENCE = 0.8
_OWN_CONFIDENCE = 0.1
# A class with enough pages is a topic if they are this many times more alike than like the rest.
_TOPIC_LEAST_PAGES = 10
_TOPIC_COHESION = 1.25
# Among thousands of small classes, some real subjects miss that by chance. A mixed folder that
# does harm has this many pages, or this share of them all.
_MIXED_PAGES = 50
_MIXED_SHARE = 0.02
# Tuned on small directories of training pages. A class that is mistaken for others is a mixed folder
# if it has a part in so many mistakes for each of its pages, and in this share of all mistakes,
# and no one class is the other party to more than this share of them.
_MISTAKES_PER_PAGE = 0.8
_SHARE_OF_MISTAKES = 0.6
_SHARE_WITH_ONE_CLASS = 2 / 3


@dataclass(frozen=True)
class Doubt:
    """A page that the model, not having seen it, would surely have filed elsewhere."""

    page_id: int
    class_id: int
    confidence: float


def find_doubts(
    page_ids: Array,
    held_out: Sequence[Sequence[Choice]],
    labels: Sequence[Collection[int]],
    taxonomy: Taxonomy,
) -> list[Doubt]:
    """Find the filings that the held-out choices contradict."""
    doubts = []
    for page_id, ranked, own in zip(page_ids.tolist(), held_out, labels, strict=True):
        best = ranked[0]
        if best.confidence < _DOUBT_CONFIDENCE or best.class_id in taxonomy.covering(own):
            continue
        fitting = (each for each in ranked if not taxonomy.lineage(each.class_id).isdisjoint(own))
        if sum(each.confidence for each in fitting) < _OWN_CONFIDENCE:
            doubts.append(Doubt(page_id, *best))
    return doubts


def find_non_topics(pages: Matrix, labels: Matrix) -> Array:
    """Columns of `labels` whose pages are hardly more like each other than like the rest."""
    sizes = labels.sum(axis=0)
    others = pages.shape[0] - sizes
    sums = labels.T.tocsr() @ pages
    squared = row_lengths(sums) ** 2
    with_themselves = labels.T @ row_lengths(pages) ** 2
    with_all_pages = sums @ pages.sum(axis=0)
    # Mean cosines: between two pages of the class, and between one of it and one outside.
    within = (squared - with_themselves) / (sizes * (sizes - 1)).clip(1)
    across = (with_all_pages - squared) / (sizes * others).clip(1)
    least_size = max(_TOPIC_LEAST_PAGES, min(_MIXED_PAGES, _MIXED_SHARE * pages.shape[0]))
    judged = (sizes >= least_size) & (others >= _TOPIC_LEAST_PAGES)
    return np.flatnonzero(judged & (within <= _TOPIC_COHESION * across))


def find_mixture(
    held_out: Sequence[Sequence[Choice]], labels: Sequence[Collection[int]], taxonomy: Taxonomy
) -> int | None:
    """The class, if any, that causes most held-out mistakes by being confused with several others.

    A small folder that leans to a few subjects has pages alike enough to pass for a topic.
    """
    confused_with: dict[int, Counter[int]] = defaultdict(Counter)
    mistakes = 0
    for ranked, own in zip(held_out, labels, strict=True):
        chosen = ranked[0].class_id
        # A class is bound to be confused with those above and below it.
        if chosen not in taxonomy.covering(own) and taxonomy.lineage(chosen).isdisjoint(own):
            for class_id in own:
                confused_with[class_id][chosen] += 1
                confused_with[chosen][class_id] += 1
                mistakes += 1
    if not mistakes:
        return None
    worst = max(confused_with, key=lambda each: confused_with[each].total())
    others, size = confused_with[worst], sum(worst in own for own in labels)
    is_mixture = (
        size >= _TOPIC_LEAST_PAGES
        and others.total() >= max(_MISTAKES_PER_PAGE * size, _SHARE_OF_MISTAKES * mistakes)
        and max(others.values()) <= _SHARE_WITH_ONE_CLASS * others.total()
    )
    return worst if is_mixture else None
