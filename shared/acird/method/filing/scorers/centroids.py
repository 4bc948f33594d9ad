"""Nearness to the class's pages as a whole. This works from the first page on."""

import numpy as np

from acird.method.arrays import unit_rows, with_values
from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View


def fit_broad(training: TrainingSet) -> LinearModel:
    """Fit centroids of square roots, which give a class's rarer words a say."""
    sums = training.class_sums(View.TOPIC)
    return LinearModel.of(View.TOPIC, unit_rows(with_values(sums, np.sqrt(sums.data)))).damped()


def fit_distinctive(training: TrainingSet) -> LinearModel:
    """Fit centroids in which the features that all classes share count for little."""
    sums = training.class_sums(View.TOPIC)
    everywhere = sums.sum(axis=0)[sums.indices]
    distinctive = with_values(sums, sums.data / np.sqrt(everywhere + 0.1))
    return LinearModel.of(View.TOPIC, unit_rows(distinctive)).damped()


SCORERS = [
    Scorer("centroid", 0.6, lambda training: training.shortlist.damped()),
    Scorer("broad centroid", 0.6, fit_broad),
    Scorer("distinctive centroid", 0.6, fit_distinctive),
    Scorer("word centroid", 0.0, lambda training: training.vocabulary.damped()),
]
