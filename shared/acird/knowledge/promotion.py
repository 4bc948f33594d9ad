"""The Perfect Term Support algorithm (PTS): Dijkstra's search on products."""

from typing import NamedTuple

import numpy as np

from acird.knowledge.arrays import Array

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
    waiting = grades.copy()
    settled: list[int] = []
    while len(settled) < len(grades) and waiting[best := int(waiting.argmax())] >= floor:
        settled.append(best)
        waiting[best] = -1
        offers = confidences[:, best] * grades[best]
        raised = (offers > grades).nonzero()[0]
        grades[raised] = waiting[raised] = offers[raised]
        antecedents[raised] = best
    return Promotion(grades, antecedents, settled)
