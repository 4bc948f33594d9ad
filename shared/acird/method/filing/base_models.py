"""The first level of the stack: shortlist classes for a page, and have every scorer score them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array, best_columns, unit_rows
from acird.method.filing.scorer import CANDIDATES, LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View, Views

# How many candidates embeddings add to those found by words. A chosen bound on the work.
_BY_MEANING = 10
# A large vocabulary needs more candidates. Tuned on the training pages, as is a mention's worth.
_CLASSES_A_CANDIDATE = 100
_MOST_CANDIDATES = 50
_MENTION_BOOST = 0.1


class BaseScores(NamedTuple):
    """What the base models make of some pages.

    Each array is pages by candidate classes; `scores` has one more axis, for the scorers.
    `familiarity` is how much of the page's wording the class's pages share, from 0 to 1.
    """

    candidates: Array
    scores: Array
    familiarity: Array

    @classmethod
    def joined(cls, parts: Sequence["BaseScores"]) -> "BaseScores":
        """The pages of all the parts, in order."""
        return cls(
            candidates=np.concatenate([part.candidates for part in parts]),
            scores=np.concatenate([part.scores for part in parts]),
            familiarity=np.concatenate([part.familiarity for part in parts]),
        )


@dataclass(frozen=True)
class BaseModels:
    """The fitted scorers, with the models that shortlist classes and measure familiarity."""

    shortlist: LinearModel
    meaning_shortlist: LinearModel | None
    vocabulary: LinearModel
    scorers: dict[str, LinearModel]
    mention_shortlist: LinearModel | None = None
    candidates: int = CANDIDATES

    @classmethod
    def fit(cls, training: TrainingSet, scorers: Sequence[Scorer]) -> Self:
        has_embeddings = View.MEANING in training.names
        class_count = training.labels.shape[1]
        return cls(
            shortlist=training.shortlist,
            meaning_shortlist=training.meaning_shortlist if has_embeddings else None,
            vocabulary=LinearModel.of(View.WORDS, unit_rows(training.class_sums(View.WORDS))),
            scorers={scorer.name: scorer.fit(training) for scorer in scorers},
            mention_shortlist=LinearModel.by_class(
                View.NAMED_IN_PART, np.full(class_count, _MENTION_BOOST)
            ),
            candidates=min(_MOST_CANDIDATES, CANDIDATES + class_count // _CLASSES_A_CANDIDATE),
        )

    def able_to_read(self, pages: Views) -> list[LinearModel]:
        """The scorers whose view these pages have."""
        return [scorer for scorer in self.scorers.values() if scorer.view in pages]

    def score(self, pages: Views, known_share: Array) -> BaseScores:
        """Score each page's candidate classes with every scorer that can read it.

        `known_share` is the part of each page's words that training has seen.
        """
        candidates = self._shortlisted(pages)
        if self.meaning_shortlist and View.MEANING in pages:
            by_meaning = self.meaning_shortlist.best(pages, self.candidates + _BY_MEANING)
            candidates = _widened(candidates, by_meaning)
        scores = [scorer.score(pages, candidates) for scorer in self.able_to_read(pages)]
        familiarity = self.vocabulary.score(pages, candidates) * np.sqrt(known_share)[:, None]
        return BaseScores(candidates, np.stack(scores, axis=2).astype(np.float32), familiarity)

    def _shortlisted(self, pages: Views) -> Array:
        """The classes whose centroids are nearest, a mention bringing its class nearer."""
        if self.mention_shortlist is None:
            return self.shortlist.best(pages, self.candidates)
        boosts = self.mention_shortlist.sparse_scores(pages)
        boosted = (part + boosts[rows].toarray() for rows, part in self.shortlist.parts(pages))
        return np.concatenate([best_columns(part, self.candidates) for part in boosted])


def _widened(candidates: Array, others: Array) -> Array:
    """Add the best of `others` that are not candidates yet, up to the width of `others`."""
    is_candidate = (others[:, :, None] == candidates[:, None, :]).any(axis=2)
    new_first = np.argsort(is_candidate, axis=1, kind="stable")
    room = others.shape[1] - candidates.shape[1]
    return np.hstack([candidates, np.take_along_axis(others, new_first[:, :room], 1)])
