"""How pages on known subjects score: the baseline that strangers fall short of.

A stranger is a page whose subject has no class. docs/learning.md describes the method.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array
from acird.method.filing.blend import RankedClasses

# Fewer held-out pages give no baseline. Set by judgement, as are the next two.
_LEAST_PAGES = 10
# A class's own mean counts for half when it rests on this many pages.
_PAGES_FOR_HALF = 5
_RUNNERS_UP = 3
# The final model has seen more pages than a fold's, so known pages score this many standard
# deviations above held-out ones. Tuned on the training pages, with other branches unseen.
_KNOWN_EXCESS = 0.08


class Deviations(NamedTuple):
    """How far above the held-out pages each page stands, in standard deviations.

    `score` is its best class's score. `fit` is the mean of that class's familiarity and its lead
    over the next ones; `fit_in_class` compares those with that class's pages alone.
    """

    score: Array
    fit: Array
    fit_in_class: Array


@dataclass(frozen=True)
class Baseline:
    """The mean and spread of held-out pages' signals, and the means for each best class.

    `separation` is how many standard deviations a stranger can be expected to fall short by.
    """

    means: Array
    spreads: Array
    class_means: Array
    separation: float
    pages: int

    @classmethod
    def fit(cls, held_out: RankedClasses, truth: Array, class_count: int) -> Self | None:
        """Fit the baseline, if there are pages enough. `truth` marks the classes that people chose."""
        if len(truth) < _LEAST_PAGES or truth.shape[1] < 2:
            return None
        signals = _signals(held_out)
        means = signals.mean(axis=0)
        spreads = signals.std(axis=0).clip(1e-3)
        best = held_out.classes[:, 0]
        sums = np.zeros((class_count, len(means)))
        np.add.at(sums, best, signals - means)
        sizes = np.bincount(best, minlength=class_count)[:, None]
        class_means = means + sums / (sizes + _PAGES_FOR_HALF)

        # Without its own classes, a filed page stands in for a stranger.
        others_first = np.argsort(truth, axis=1, kind="stable")
        stand_ins = RankedClasses(*(np.take_along_axis(each, others_first, 1) for each in held_out))
        shortfalls = (means - _signals(stand_ins).mean(axis=0)) / spreads
        separation = max(1.0, float(min(shortfalls[:2])))
        return cls(means, spreads, class_means.astype(np.float32), separation, len(truth))

    def deviations(self, ranked: RankedClasses) -> Deviations:
        signals = _signals(ranked)
        overall = (signals - self.means) / self.spreads
        in_class = (signals - self.class_means[ranked.classes[:, 0]]) / self.spreads
        return Deviations(overall[:, 0], overall[:, 1:].mean(axis=1), in_class[:, 1:].mean(axis=1))

    def stranger_share(self, pages: Deviations) -> float:
        """Estimate the share of strangers by how far the pages' mean falls short.

        Pages that are all of one hard class fall short too, but not of that class's own pages. So
        the better of the two comparisons counts, and only what is beyond its standard error.
        """
        mean = max(pages.fit.mean(), pages.fit_in_class.mean())
        error = 0.8 * np.sqrt(1 / len(pages.fit) + 1 / self.pages)
        return float(np.clip((_KNOWN_EXCESS - mean - error) / self.separation, 0, 1))

    def strangeness(self, scores: Array) -> Array:
        """Turn deviations of the score into evidence for a stranger.

        Up to a constant, it is the log-likelihood ratio of two normal curves `separation` apart.
        """
        evidence: Array = self.separation * (-scores - (self.separation - 1) / 2)
        return evidence


def _signals(ranked: RankedClasses) -> Array:
    """Each page's best score, its familiarity with that class, and its lead over the runners-up."""
    best = ranked.scores[:, 0]
    lead = best - ranked.scores[:, 1 : 1 + _RUNNERS_UP].mean(axis=1)
    return np.stack([best, np.sqrt(ranked.familiarity[:, 0]), lead], axis=1)
