"""Judge which pages are strangers, by their own scores and by the crowd that they arrive in."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from acird.method.arrays import Array, Matrix, indicator, keep_values, largest_per_row, row_numbers
from acird.method.filing.baseline import Baseline, Deviations
from acird.method.filing.neighbours import WordIndex, checksums

# A survey reads this many pages at most. A chosen bound on the work.
SURVEYED_PAGES = 2_000
# Policy: the share of strangers that is assumed without evidence, how many pages that assumption
# is worth, and the least that is ever assumed.
ASSUMED_SHARE = 0.25
_ASSUMED_PAGES = 10
_LEAST_SHARE = 0.01
# A stranger's suggestions keep their order, and a little of their confidence.
_MOST_CHANCE = 0.95
# The most that a survey moves the log-odds to make the chances add up to its share.
_MOST_ADJUSTMENT = 2.0

# These were tuned on the training pages, with other branches unseen. The weights follow `_signals`.
_WEIGHTS = np.array([-0.78, -0.36, 0.48, 0.88, 1.22])
_NEIGHBOURS = 30
_NEIGHBOURS_IN_CROWD = 15
_OWN_WEIGHT = 0.02


class Sighted(NamedTuple):
    """What the classifier saw of some pages.

    `confidence` is the first choice's, were the subject known. `near_filed` is pages by filed
    pages, and holds the cosines with the nearest.
    """

    deviations: Deviations
    confidence: Array
    vectors: Matrix
    near_filed: Matrix

    @classmethod
    def joined(cls, parts: "list[Sighted]") -> Self:
        columns = zip(*(part.deviations for part in parts), strict=True)
        return cls(
            deviations=Deviations(*map(np.concatenate, columns)),
            confidence=np.concatenate([part.confidence for part in parts]),
            vectors=sparse.vstack([part.vectors for part in parts], format="csr"),
            near_filed=sparse.vstack([part.near_filed for part in parts], format="csr"),
        )


def nearest(cosines: Matrix) -> Matrix:
    """Keep the neighbours of each page that a crowd's judgement reads."""
    return largest_per_row(cosines, _NEIGHBOURS)


@dataclass(frozen=True)
class Crowd:
    """A survey of pages that arrived together: a batch, or those that wait to be filed.

    `share` is the share of strangers to guard against, and `log_odds` the prior for each page.
    `estimate` is the mean of the surveyed pages' chances of being strangers.
    """

    share: float
    log_odds: float
    estimate: float
    index: WordIndex
    checksums: Array
    scores: Array

    @classmethod
    def empty(cls) -> Self:
        """The crowd of a page that comes alone."""
        nobody = WordIndex.of(indicator([], 1))
        log_odds = float(logit(ASSUMED_SHARE))
        return cls(ASSUMED_SHARE, log_odds, ASSUMED_SHARE, nobody, np.zeros(0), np.zeros(0))

    @classmethod
    def survey(cls, pages: Sighted, baseline: Baseline, assumed_share: float) -> Self:
        """Estimate the pages' share of strangers, and keep them as neighbours."""
        count = len(pages.confidence)
        trust = count / (count + _ASSUMED_PAGES)
        share = trust * baseline.stranger_share(pages.deviations) + (1 - trust) * assumed_share
        share = float(np.clip(share, _LEAST_SHARE, _MOST_CHANCE))
        index = WordIndex.of(pages.vectors)
        crowd = cls(share, 0.0, share, index, checksums(pages.vectors), pages.deviations.score)

        evidence = crowd._signals(pages, baseline) @ _WEIGHTS + logit(share)
        adjustments = np.linspace(-_MOST_ADJUSTMENT, _MOST_ADJUSTMENT, 81)
        means = expit(evidence + adjustments[:, None]).mean(axis=1)
        adjustment = trust * np.interp(share, means, adjustments)
        estimate = float(expit(evidence + adjustment).mean())
        return replace(crowd, log_odds=float(logit(share) + adjustment), estimate=estimate)

    def with_share_at_least(self, share: float) -> Self:
        if share <= self.share:
            return self
        return replace(self, share=share, log_odds=float(logit(share)))

    def chances(self, pages: Sighted, baseline: Baseline) -> Array:
        """Each page's chance of being a stranger."""
        chances: Array = expit(self._signals(pages, baseline) @ _WEIGHTS + self.log_odds)
        return chances.clip(max=_MOST_CHANCE)

    def _signals(self, pages: Sighted, baseline: Baseline) -> Array:
        """A constant, the confidence, the page's strangeness, its neighbours', and its isolation."""
        cosines = self.index.cosines(pages.vectors)
        # A page is no evidence about itself, and neither is a copy.
        own = checksums(pages.vectors)[row_numbers(cosines)]
        cosines = keep_values(cosines, self.checksums[cosines.indices] != own)

        scores = pages.deviations.score
        weights = largest_per_row(cosines, _NEIGHBOURS_IN_CROWD).power(2)
        total_weights = weights.sum(axis=1) + _OWN_WEIGHT
        around = (weights @ self.scores + _OWN_WEIGHT * scores) / total_weights
        columns = [
            np.ones(len(scores)),
            logit(pages.confidence.clip(0.01, 0.999)),
            baseline.strangeness(scores),
            baseline.strangeness(around),
            _isolation(nearest(cosines), pages.near_filed),
        ]
        return np.stack(columns, axis=1)


def _isolation(near_crowd: Matrix, near_filed: Matrix) -> Array:
    """The log-odds that a page's neighbour is of the crowd and not filed, over those of any page."""
    size = near_crowd.shape[1]
    neighbours = nearest(sparse.hstack([near_crowd, near_filed], format="csr"))
    expected = size / max(1, neighbours.shape[1])
    in_crowd = keep_values(neighbours, neighbours.indices < size).sum(axis=1)
    found = (in_crowd + 1e-6 * expected) / (neighbours.sum(axis=1) + 1e-6)
    # Drawn in from 0 and 1, where log-odds have no bound.
    isolation: Array = logit(0.05 + 0.9 * found) - logit(0.05 + 0.9 * expected)
    return isolation
