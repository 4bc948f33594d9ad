"""The Perfect Term Support algorithm (PTS): Dijkstra's search on products."""

from typing import NamedTuple

import numpy as np

from acird.method.arrays import Array

NO_ANTECEDENT = -1


class Promotion(NamedTuple):
    """Each term's grade and the next term on its chain; `settled` lists terms, best first."""

    grades: Array
    antecedents: Array
    settled: list[int]

    def chain(self, term: int) -> list[int]:
        """The terms after `term` on its best way to the class."""
        following = []
        while (term := int(self.antecedents[term])) != NO_ANTECEDENT:
            following.append(term)
        return following


def promote(supports: Array, confidences: Array, floor: float = 0.0) -> Promotion:
    """Give each term the best product of confidences along a chain, times the last support.

    Terms are settled best first, so the search can stop at `floor`: grades from there up are exact.
    """
    grades = supports.astype(np.float64)
    antecedents = np.full(len(grades), NO_ANTECEDENT)
    waiting = grades.copy()
    leading_to = confidences.T.copy()
    settled: list[int] = []
    while len(settled) < len(grades):
        grade = waiting[waiting.argmax()]
        if grade < floor:
            break
        # Terms of one grade cannot raise each other, and small classes have many such.
        [best] = (waiting == grade).nonzero()
        settled += best.tolist()
        waiting[best] = -1
        rules = leading_to.take(best, 0)
        # One term alone needs no maximum, which is quicker.
        is_alone = len(best) == 1
        strongest = rules[0] if is_alone else rules.max(axis=0)
        offers = strongest * grade
        [raised] = (offers > grades).nonzero()
        if len(raised):
            grades[raised] = waiting[raised] = offers[raised]
            antecedents[raised] = best[0] if is_alone else best[rules[:, raised].argmax(axis=0)]
    return Promotion(grades, antecedents, settled)
