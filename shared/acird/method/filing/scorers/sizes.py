"""How often people use the class. In a large vocabulary, most classes are never used."""

import numpy as np

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet

# A class with this many pages is half established. Tuned on tib-gnd-de's training pages.
_ESTABLISHED = 5


def fit_size(training: TrainingSet) -> LinearModel:
    return LinearModel.constant(np.log1p(training.class_sizes))


def fit_established(training: TrainingSet) -> LinearModel:
    return LinearModel.constant(training.class_sizes / (training.class_sizes + _ESTABLISHED))


def fit_use(training: TrainingSet) -> LinearModel:
    return LinearModel.constant(np.sign(training.class_sizes))


# Holding a page out makes its own class smaller, which must not be taken for a merit.
SCORERS = [
    Scorer("size", 0.0, fit_size, only_adds=True),
    Scorer("established", 0.0, fit_established, only_adds=True),
    Scorer("in use", 0.0, fit_use, only_adds=True),
]
