"""The first level of the stack: shortlist classes for a page, and have every scorer score them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from acird.method.arrays import Array, best_columns
from acird.method.filing.scorer import CANDIDATES, LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View, Views

# How many candidates embeddings add to those found by words. A chosen bound on the work.
_BY_MEANING = 10
# A large vocabulary needs more candidates. These were tuned on tib-gnd-de's training pages.
_CLASSES_A_CANDIDATE = 100
_MOST_CANDIDATES = 40
_MENTION_BOOST = 0.05
_SIZE_BOOST = 0.3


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
    popularity: Array | None = None
    candidates: int = CANDIDATES

    @classmethod
    def fit(cls, training: TrainingSet, scorers: Sequence[Scorer]) -> Self:
        has_embeddings = View.MEANING in training.names
        class_count = training.labels.shape[1]
        return cls(
            shortlist=training.shortlist,
            meaning_shortlist=training.meaning_shortlist if has_embeddings else None,
            vocabulary=training.vocabulary,
            scorers={scorer.name: scorer.fit(training) for scorer in scorers},
            popularity=1 + _SIZE_BOOST * np.log1p(training.class_sizes),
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
        # Several models may share their weights, as a flat scheme's SVMs do.
        products: dict[int, Array] = {}

        def score_by(model: LinearModel) -> Array:
            if id(model.weights) not in products:
                products[id(model.weights)] = model.products(pages, candidates)
            return model.score(products[id(model.weights)], candidates)

        scores = list(map(score_by, self.able_to_read(pages)))
        familiarity = score_by(self.vocabulary) * np.sqrt(known_share)[:, None]
        return BaseScores(candidates, np.stack(scores, axis=2).astype(np.float32), familiarity)

    def _shortlisted(self, pages: Views) -> Array:
        """The classes whose centroids are nearest. A mention, or much use, brings a class nearer."""
        if self.popularity is None:
            return self.shortlist.best(pages, self.candidates)
        mentions = sparse.csr_array(pages[View.NAMED_IN_PART] + pages[View.NAMED_EARLY])
        best = []
        for rows, nearness in self.shortlist.parts(pages):
            found = mentions[rows].tocoo()
            nearness[found.row, found.col] += _MENTION_BOOST * found.data
            nearness *= self.popularity
            best.append(best_columns(nearness, self.candidates))
        return np.concatenate(best)


def _widened(candidates: Array, others: Array) -> Array:
    """Add the best of `others` that are not candidates yet, up to the width of `others`."""
    is_candidate = (others[:, :, None] == candidates[:, None, :]).any(axis=2)
    new_first = np.argsort(is_candidate, axis=1, kind="stable")
    room = others.shape[1] - candidates.shape[1]
    return np.hstack([candidates, np.take_along_axis(others, new_first[:, :room], 1)])
