"""Fit every scorer, and add their scores with weights learned on held-out pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array, unit_rows
from acird.method.filing.logistic import fit_conditional_logit
from acird.method.filing.scorer import CANDIDATES, LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View, Views

_BY_MEANING = 10
# With few pages to go by, embeddings know more than words do.
_WORDS_BESIDE_MEANING = 0.25
_L2_STRENGTH = 10.0
_MOST_PAGES = 12_000


class BaseScores(NamedTuple):
    """Pages by candidate classes; `scores` has one more axis, for the scorers."""

    candidates: Array
    scores: Array
    familiarity: Array


class RankedClasses(NamedTuple):
    """Pages by candidate classes, best first."""

    classes: Array
    scores: Array
    familiarity: Array


@dataclass(frozen=True)
class BaseModels:
    shortlist: LinearModel
    meaning_shortlist: LinearModel | None
    vocabulary: LinearModel
    scorers: dict[str, LinearModel]

    @classmethod
    def fit(cls, training: TrainingSet, scorers: Sequence[Scorer]) -> Self:
        return cls(
            shortlist=training.shortlist,
            meaning_shortlist=training.meaning_shortlist
            if View.MEANING in training.pages
            else None,
            vocabulary=LinearModel.of(View.WORDS, unit_rows(training.class_sums(View.WORDS))),
            scorers={scorer.name: scorer.fit(training) for scorer in scorers},
        )

    def reading(self, pages: Views) -> dict[str, LinearModel]:
        """The scorers that can read these pages."""
        return {name: scorer for name, scorer in self.scorers.items() if scorer.view in pages}

    def score(self, pages: Views, known_share: Array) -> BaseScores:
        """`known_share` is the part of each page's words that training has seen."""
        candidates = self.shortlist.best(pages, CANDIDATES)
        if self.meaning_shortlist and View.MEANING in pages:
            candidates = _widened(
                candidates, self.meaning_shortlist.best(pages, CANDIDATES + _BY_MEANING)
            )
        signals = [scorer.score(pages, candidates) for scorer in self.reading(pages).values()]
        familiarity = self.vocabulary.score(pages, candidates) * np.sqrt(known_share)[:, None]
        return BaseScores(candidates, np.stack(signals, axis=2).astype(np.float32), familiarity)


def _widened(candidates: Array, others: Array) -> Array:
    """Add the best of `others` that are not candidates yet, up to the width of `others`."""
    is_known = (others[:, :, None] == candidates[:, None, :]).any(axis=2)
    new_first = np.argsort(is_known, axis=1, kind="stable")[
        :, : others.shape[1] - candidates.shape[1]
    ]
    return np.hstack([candidates, np.take_along_axis(others, new_first, 1)])


def fit_blend(held_out: BaseScores, truth: Array, scorers: Sequence[Scorer]) -> Array:
    """`truth` marks the candidates that people chose."""
    usable = np.flatnonzero(truth.any(axis=1))
    usable = usable[:: len(usable) // _MOST_PAGES + 1]
    targets = truth[usable] / truth[usable].sum(axis=1, keepdims=True)
    prior = np.array([scorer.prior for scorer in scorers])
    by_words = np.array([scorer.needs is not View.MEANING for scorer in scorers])
    prior[by_words] *= 1 if by_words.all() else _WORDS_BESIDE_MEANING
    return fit_conditional_logit(held_out.scores[usable], targets, prior, _L2_STRENGTH)


def rank(base_scores: BaseScores, weights: Array) -> RankedClasses:
    scores = base_scores.scores @ weights
    order = np.argsort(-scores, axis=1, kind="stable")
    columns = (base_scores.candidates, scores, base_scores.familiarity)
    return RankedClasses(*(np.take_along_axis(each, order, 1) for each in columns))
