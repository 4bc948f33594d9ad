"""Search by meaning: the nearest pages of the whole directory join the word matches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from statistics import median
from typing import NamedTuple

import numpy as np

from acird.method.search.engine import AllOf, Among, Matches, Not, Search, Weights
from acird.method.search.lexicon import Floats
from acird.method.search.page_phase import Candidate
from acird.method.search.query import Query

# Chosen bounds: this many pages are compared with the query in full, and the nearest of them join.
COMPARED = 100
_JOINING = 50

# The rest were tuned on the odd-numbered or -dev queries of the collections in docs/benchmarks.md.
# A page that lacks the words must be this near, and have this share of the nearest page's nearness.
_LEAST_NEARNESS = 0.3
_LEAST_SHARE = 0.6
_WEIGHT = 1.75
_FEEDBACK_PAGES = 10
_FEEDBACK_WEIGHT = 0.3
# A page's say in the feedback falls off by this much, exponentially, with its score.
_SHARPNESS = 8


class Nearest(NamedTuple):
    """The nearest pages that meet the filters, as hits with the engine's score for their words."""

    with_words: list[tuple[int, float]]
    without_words: list[tuple[int, float]]


@dataclass(frozen=True)
class Meaning:
    """Compares pages with one query's embedding.

    `centre` is the mean embedding of unrelated texts. `shortlist` has the pages that are probably
    nearest, best first. `read_parts` gives a row for each embedded page, and then its passages' rows.
    """

    asked: Floats
    centre: Floats
    shortlist: Sequence[int]
    read_parts: Callable[[list[int]], Mapping[int, Floats]]
    _known: dict[int, float] = field(default_factory=dict)
    _embeddings: dict[int, Floats] = field(default_factory=dict)

    def searches(self, query: Query, weights: Weights) -> list[Search]:
        """Ask which of the shortlist meet the filters: those with the words, and those without."""
        listed, depth = Among(frozenset(self.shortlist)), len(self.shortlist)
        return [
            Search(AllOf((listed, query.loose, *query.filters)), weights, depth),
            Search(AllOf((listed, Not(query.loose), *query.filters)), depth=depth),
        ]

    def nearest(self, answers: Sequence[Matches]) -> Nearest:
        """Choose among the pages that `searches` found. Nearest first."""
        with_words, without_words = (dict(answer.hits) for answer in answers)
        allowed = [each for each in self.shortlist if each in with_words or each in without_words]
        nearness = self._nearness(allowed[:COMPARED])
        best = sorted(nearness, key=lambda page_id: (-nearness[page_id], page_id))[:_JOINING]
        least = max(_LEAST_NEARNESS, _LEAST_SHARE * max(nearness.values(), default=0))
        return Nearest(
            [(each, with_words[each]) for each in best if each in with_words],
            [(each, 0.0) for each in best if each not in with_words and nearness[each] >= least],
        )

    def raise_pages(self, pool: Sequence[Candidate]) -> None:
        """Raise each page by its nearness to the query, and a little by that to the best pages.

        One that has no embedding counts as a typical one.
        """
        nearness = self._nearness([page.id for page in pool])
        if not (embedded := [page for page in pool if page.id in nearness]):
            return
        for page in embedded:
            page.meaning = _WEIGHT * max(0, nearness[page.id])
        for page, near_best in zip(embedded, self._nearness_to_best(embedded), strict=True):
            page.meaning += _WEIGHT * _FEEDBACK_WEIGHT * max(0, near_best)
        typical = median(page.meaning for page in embedded)
        for page in pool:
            if page.id not in nearness:
                page.meaning = typical

    def _nearness_to_best(self, pages: Sequence[Candidate]) -> list[float]:
        """Rocchio's feedback: how near each page is to a weighted mean of the best ones."""
        embeddings = np.array([self._embeddings[page.id] for page in pages], np.float32)
        scores = np.array([page.exact + page.text + page.meaning for page in pages])
        best = np.argsort(-scores, kind="stable")[:_FEEDBACK_PAGES]
        says = np.exp(_SHARPNESS * (scores[best] - scores.max()))
        mean = np.average(embeddings[best], axis=0, weights=says)
        scaled = (embeddings - self.centre) @ mean / (1 - self.centre @ self.centre)
        nearness: list[float] = scaled.tolist()
        return nearness

    def _nearness(self, page_ids: list[int]) -> dict[int, float]:
        """Of those pages that have an embedding. Each is read and compared only once."""
        if parts := self.read_parts([each for each in page_ids if each not in self._known]):
            self._known.update(self._compared(parts))
            self._embeddings.update((each, rows[0]) for each, rows in parts.items())
        return {each: self._known[each] for each in page_ids if each in self._known}

    def _compared(self, parts: Mapping[int, Floats]) -> dict[int, float]:
        """The mean of a page's cosine and its best part's, on a scale where unrelated text has 0.

        Some models give any two texts a cosine of 0.7.
        """
        cosines = np.concatenate(list(parts.values()), dtype=np.float32) @ self.asked
        starts = np.cumsum([0, *map(len, parts.values())])[:-1]
        means = (cosines[starts] + np.maximum.reduceat(cosines, starts)) / 2
        by_chance = self.centre @ self.asked
        nearness = ((means - by_chance) / (1 - by_chance)).tolist()
        # A page that the model cannot read has only zeros.
        return dict(compress(zip(parts, nearness, strict=True), means))
