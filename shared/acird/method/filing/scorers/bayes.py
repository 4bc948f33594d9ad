"""How much likelier each feature is in the class than in the directory as a whole."""

import numpy as np

from acird.method.arrays import row_numbers, with_values
from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View

# Tuned on the training pages.
_SMOOTHING = 0.3


def fit(training: TrainingSet) -> LinearModel:
    """Weigh each feature by the log of its sum in the class over the sum expected there."""
    sums = training.class_sums(View.EVERYTHING)
    everywhere = sums.sum(axis=0)
    masses = sums.sum(axis=1)
    shares = masses / max(masses.sum(), 1)
    expected = _SMOOTHING * (everywhere[sums.indices] + 1) * shares[row_numbers(sums)]
    return LinearModel.of(
        View.EVERYTHING, with_values(sums, np.log1p(sums.data / expected) / 10)
    ).damped()


SCORERS = [Scorer("bayes", 0.2, fit)]
