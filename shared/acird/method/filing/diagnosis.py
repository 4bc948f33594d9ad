"""What the held-out pages show to be wrong with the filings or the classes."""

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
