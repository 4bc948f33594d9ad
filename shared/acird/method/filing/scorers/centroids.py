"""Nearness to the class's pages as a whole. This works from the first page on."""

import numpy as np

from acird.method.arrays import unit_rows, with_values
from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View


def fit_broad(training: TrainingSet) -> LinearModel:
    """Fit centroids of square roots, which give a class's rarer words a say."""
    sums = training.topic_sums
    return LinearModel.of(View.TOPIC, unit_rows(with_values(sums, np.sqrt(sums.data))))


def fit_distinctive(training: TrainingSet) -> LinearModel:
    """Fit centroids in which the features that all classes share count for little."""
    sums = training.topic_sums
    everywhere = sums.sum(axis=0)[sums.indices]
    return LinearModel.of(
        View.TOPIC, unit_rows(with_values(sums, sums.data / np.sqrt(everywhere + 0.1)))
    )


SCORERS = [
    Scorer("centroid", 5.0, lambda training: training.shortlist),
    Scorer("broad centroid", 5.0, fit_broad),
    Scorer("distinctive centroid", 5.0, fit_distinctive),
]
