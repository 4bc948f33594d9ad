"""File a page at the deepest class that meets the target precision, or leave it to people."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array
from acird.method.filing.wilson import wilson_bound
from acird.method.knowledge.taxonomy import Taxonomy

# These are policy, set by judgement and not tuned.
# The margin: a one-sided 90% Wilson bound on held-out precision must reach the target.
_Z = 1.2816
# However well the rest do, a filing more likely wrong than right is not made.
LEAST_CONFIDENCE = 0.5
# A page gets no more classes than all but one in a hundred of the filed pages have.
_USUAL_SHARE = 0.99
# Confidences added up under an ancestor may pass 1, so they are capped.
_SURE_ENOUGH = 0.99
# A threshold that no confidence reaches.
NEVER = 2.0

# At each of these shares of strangers, a filing's own chance of being wrong may be so many times
# what the target allows on average. Tuned on the training pages, with other branches unseen.
_STRANGER_SHARES = (0.25, 1.0)
_ALLOWED_DOUBTS = (1.4, 0.4)
# A stranger's many small confidences add up under the branch nearest to it.
_ALLOWED_ANCESTOR_DOUBTS = (0.7, 0.2)


class Choice(NamedTuple):
    class_id: int
    confidence: float


@dataclass(frozen=True)
class Thresholds:
    """The least confidence for filing a first choice, a further class, and an ancestor.

    Each kind of filing meets the target by itself, so easy ones cannot cover for others.
    """

    first: float = NEVER
    further: float = NEVER
    ancestor: float = NEVER
    most_classes: int = 3

    @classmethod
    def fit(
        cls,
        held_out: Sequence[Sequence[Choice]],
        truth: Sequence[Collection[int]],
        taxonomy: Taxonomy,
        target: float,
    ) -> Self:
        """Find the lowest thresholds at which held-out filings reach the `target` precision.

        `held_out` has the ranked choices for pages that the scorers had not seen.
        """
        pages = list(zip(held_out, truth, strict=True))
        first = _threshold([(ranked[0], own) for ranked, own in pages], target)
        most_classes = math.ceil(np.quantile(list(map(len, truth)) or [1], _USUAL_SHARE))
        further_choices = []
        unsure_pages = []
        for ranked, own in pages:
            if ranked[0].confidence >= first:
                further_choices += [(choice, own) for choice in ranked[1:most_classes]]
            else:
                unsure_pages.append((ranked, own))
        return cls(
            first=first,
            further=_threshold(further_choices, target),
            ancestor=_ancestor_threshold(unsure_pages, taxonomy, target),
            most_classes=most_classes,
        )

    def among_strangers(self, share: float, target: float) -> Self:
        """Raise the thresholds for pages of which this share are strangers.

        On held-out pages, many sure filings make up for a few unsure ones. Strangers thin out the
        first and swell the second, so each filing must come nearer to the target by itself.
        """

        def raised(own: float, allowed_doubts: Sequence[float]) -> float:
            needed = [1 - doubt * (1 - target) for doubt in allowed_doubts]
            return max(own, float(np.interp(share, [0, *_STRANGER_SHARES], [own, *needed])))

        return replace(
            self,
            first=raised(self.first, _ALLOWED_DOUBTS),
            further=raised(self.further, _ALLOWED_DOUBTS),
            ancestor=raised(self.ancestor, _ALLOWED_ANCESTOR_DOUBTS),
        )

    def at_least(self, confidence: float) -> Self:
        return replace(
            self,
            first=max(self.first, confidence),
            further=max(self.further, confidence),
            ancestor=max(self.ancestor, confidence),
        )

    def decide(self, ranked: Sequence[Choice], taxonomy: Taxonomy) -> list[Choice]:
        """The classes to file a page in: its sure choices, or else their deepest sure ancestor."""
        if not ranked:
            return []
        if ranked[0].confidence < self.first:
            sure = (up for up in _ancestors(ranked, taxonomy) if up.confidence >= self.ancestor)
            return list(sure)[:1]
        filed = [ranked[0]]
        for choice in ranked[1 : self.most_classes]:
            if choice.confidence < self.further:
                continue
            if not any(_in_one_line(choice.class_id, each.class_id, taxonomy) for each in filed):
                filed.append(choice)
        return filed


def precision_bound(right: Array, total: Array) -> Array:
    """The lower Wilson bound on `right / total`."""
    return wilson_bound(right, total, -_Z)


def pages_to_prove(target: float) -> int:
    """How many held-out filings, all of them right, it takes to show the target precision."""
    return math.ceil(_Z**2 * target / (1 - target))


def lowest_sure_confidence(confidences: Array, right: Array, target: float) -> float:
    """The lowest threshold at which the bound on precision reaches `target`, or `NEVER`."""
    order = np.argsort(-confidences, kind="stable")
    confidences = confidences[order]
    bounds = precision_bound(np.cumsum(right[order]), np.arange(1, len(order) + 1))
    # A threshold cannot part pages of equal confidence.
    last_of_equals = np.diff(confidences, append=-1) < 0
    sure = confidences[(bounds >= target) & last_of_equals & (confidences >= LEAST_CONFIDENCE)]
    if not len(sure):
        return NEVER
    lowest = float(sure[-1])
    if lowest == confidences[-1]:
        # A new page may be less sure than every held-out one, and still sure enough by itself.
        return min(lowest, target)
    return lowest


def _in_one_line(one: int, other: int, taxonomy: Taxonomy) -> bool:
    """Whether either class is under the other."""
    return one in taxonomy.lineage(other) or other in taxonomy.lineage(one)


def _threshold(choices: list[tuple[Choice, Collection[int]]], target: float) -> float:
    confidences = np.array([choice.confidence for choice, _ in choices])
    right = np.array([choice.class_id in own for choice, own in choices], bool)
    return lowest_sure_confidence(confidences, right, target)


def _ancestors(ranked: Sequence[Choice], taxonomy: Taxonomy) -> list[Choice]:
    """The best class's lineage, deepest first, each with the confidence of all that is under it."""
    totals = dict.fromkeys(taxonomy.lineage(ranked[0].class_id), 0.0)
    for class_id, confidence in ranked:
        for ancestor in totals.keys() & taxonomy.lineage(class_id):
            totals[ancestor] += confidence
    wider = [
        Choice(each, min(total, _SURE_ENOUGH))
        for each, total in totals.items()
        if total > ranked[0].confidence and taxonomy.is_learned(each)
    ]
    return sorted(wider, key=lambda up: (-taxonomy.depth(up.class_id), -up.confidence, up.class_id))


def _ancestor_threshold(
    pages: list[tuple[Sequence[Choice], Collection[int]]], taxonomy: Taxonomy, target: float
) -> float:
    """The lowest threshold, in steps of 0.01, at which filing at ancestors reaches `target`."""
    thresholds = np.arange(LEAST_CONFIDENCE, _SURE_ENOUGH, 0.01)
    right = np.zeros(len(thresholds))
    total = np.zeros(len(thresholds))
    for ranked, own in pages:
        correct = taxonomy.covering(own)
        # Each ancestor is the filing at the thresholds that it reaches and no deeper one took.
        taken = 0
        for ancestor, confidence in _ancestors(ranked, taxonomy):
            reach = max(taken, int(thresholds.searchsorted(confidence, side="right")))
            total[taken:reach] += 1
            right[taken:reach] += ancestor in correct
            taken = reach
    sure = thresholds[precision_bound(right, total.clip(1)) >= target]
    return float(sure[0]) if len(sure) else NEVER
