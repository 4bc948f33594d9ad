"""The Perfect Term Support algorithm (PTS): Dijkstra's search on products."""

from typing import NamedTuple

import numpy as np

from acird.method.arrays import Array

NO_ANTECEDENT = -1


class Promotion(NamedTuple):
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
    waiting, leading_to = grades.copy(), confidences.T.copy()
    settled: list[int] = []
    while len(settled) < len(grades) and (grade := waiting[waiting.argmax()]) >= floor:
        # Terms of one grade cannot raise each other, and small classes have many such.
        [best] = (waiting == grade).nonzero()
        settled += best.tolist()
        waiting[best] = -1
        rules = leading_to.take(best, 0)
        offers = (rules[0] if len(best) == 1 else rules.max(axis=0)) * grade
        if len(raised := (offers > grades).nonzero()[0]):
            grades[raised] = waiting[raised] = offers[raised]
            antecedents[raised] = (
                best[0] if len(best) == 1 else best[rules[:, raised].argmax(axis=0)]
            )
    return Promotion(grades, antecedents, settled)
