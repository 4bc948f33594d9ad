"""Scorers on sentence embeddings. They take part only when pages have embeddings."""

import numpy as np

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View

# How far the covariance is drawn towards a sphere. Set by judgement.
_SHRINKAGE = 0.5


def fit_names(training: TrainingSet) -> LinearModel:
    return LinearModel.of(View.MEANING, training.names[View.MEANING])


def fit_discriminant(training: TrainingSet) -> LinearModel:
    """Fit a linear discriminant: directions in which pages vary within classes count for less."""
    means = training.meaning_sums / (training.class_sizes + 1)[:, None]
    width = means.shape[1]
    scatter = np.eye(width)
    for vectors, labels in training.batches(View.MEANING):
        rows, columns = labels.nonzero()
        residuals = np.asarray(vectors)[rows] - means[columns]
        scatter += residuals.T @ residuals
    covariance = (1 - _SHRINKAGE) * scatter * width / scatter.trace() + _SHRINKAGE * np.eye(width)
    centre = means.mean(axis=0)
    directions = np.linalg.solve(covariance, (means - centre).T).T
    directions /= np.sqrt((directions * (means - centre)).sum(axis=1, keepdims=True)).clip(1e-6)
    return LinearModel.of(View.MEANING, directions, -directions @ centre)


SCORERS = [
    Scorer("meaning", 12.0, lambda training: training.meaning_shortlist, View.MEANING),
    Scorer("meaning of names", 8.0, fit_names, View.MEANING),
    Scorer("meaning, discriminant", 0.0, fit_discriminant, View.MEANING),
]
