"""Turn blended scores into the chance that a class is one that people would choose."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, softmax

from acird.method.arrays import Array
from acird.method.filing.blend import RankedClasses
from acird.method.filing.logistic import fit_logistic

# Until held-out pages say otherwise, trust the blend's own odds, a little discounted.
# The weights follow `_signals`. These three were tuned on the training pages.
_PRIOR = np.array([-0.5, 1.0, 0.0, 0.0])
_L2_STRENGTH = 0.5
_RUNNERS_UP = 4
# A page is unfamiliar at half the familiarity that 95% of held-out pages have with their own class.
# Set by judgement.
_UNFAMILIAR_QUANTILE = 0.05
_UNFAMILIAR_MARGIN = 0.5
# With fewer held-out pages, a confidence is mostly the prior's guess. Set by judgement.
_ENOUGH_PAGES = 10


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: one logistic model for a page's first choice, and one for its others."""

    first: Array
    others: Array
    typical_score: float
    least_familiarity: float
    has_enough_pages: bool = True

    @classmethod
    def fit(cls, held_out: RankedClasses, truth: Array) -> Self:
        """Fit both models. `truth` marks the ranked classes that people chose."""
        if not truth.any():
            return cls(_PRIOR, _PRIOR, 0.0, 0.0)
        typical_score = float(held_out.scores[:, 0].mean())
        signals = _signals(held_out, typical_score)
        runners_up = slice(1, 1 + _RUNNERS_UP)
        other_signals = signals[:, runners_up].reshape(-1, len(_PRIOR))
        other_truth = truth[:, runners_up].ravel()
        familiar = np.quantile(held_out.familiarity[truth], _UNFAMILIAR_QUANTILE)
        return cls(
            first=fit_logistic(signals[:, 0], truth[:, 0], _PRIOR, _L2_STRENGTH),
            others=fit_logistic(other_signals, other_truth, _PRIOR, _L2_STRENGTH),
            typical_score=typical_score,
            least_familiarity=float(familiar) * _UNFAMILIAR_MARGIN,
            has_enough_pages=len(truth) >= _ENOUGH_PAGES,
        )

    @property
    def is_measured(self) -> bool:
        """Whether the confidences rest on held-out pages, and not on the prior alone."""
        return self.has_enough_pages and not np.array_equal(self.first, _PRIOR)

    def confidences(self, ranked: RankedClasses) -> Array:
        """The chance of each ranked class, never higher than that of the class before it."""
        signals = _signals(ranked, self.typical_score)
        chances = expit(signals @ self.others)
        chances[:, 0] = expit(signals[:, 0] @ self.first)
        # Held-out pages say nothing about a page unlike them all, so its odds shrink to a guess.
        strange = ~self.is_familiar(ranked)
        guess = 1 / (1 + chances.shape[1])
        trust = ranked.familiarity[strange, :1] / max(self.least_familiarity, 1e-9) / 2
        chances[strange] = np.minimum(chances[strange], trust * chances[strange] + guess / 2)
        return np.minimum.accumulate(chances, axis=1)

    def is_familiar(self, ranked: RankedClasses) -> Array:
        """Whether each page shares more than next to no words with its best class."""
        familiar: Array = ranked.familiarity[:, 0] > self.least_familiarity
        return familiar


def _signals(ranked: RankedClasses, typical_score: float) -> Array:
    """The logistic models' inputs: a constant, the blend's log-odds, its score, and familiarity."""
    odds = logit(softmax(ranked.scores, axis=1).clip(1e-6, 1 - 1e-6))
    score = ranked.scores - typical_score
    return np.stack([np.ones_like(odds), odds, score, np.sqrt(ranked.familiarity)], axis=2)
