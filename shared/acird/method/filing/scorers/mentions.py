"""Whether the page mentions one of the class's names: whole, in its title, or in part."""

from functools import partial

import numpy as np

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import MENTION_VIEWS, View


def fit_plain(view: View, training: TrainingSet) -> LinearModel:
    return LinearModel.by_class(view, np.ones(len(training.class_sizes)))


def fit_little_used(training: TrainingSet) -> LinearModel:
    """A mention counts for more where a class has few pages to go by."""
    return LinearModel.by_class(View.NAMED_IN_PART, 1 / np.sqrt(1 + training.class_sizes))


def fit_rare(training: TrainingSet) -> LinearModel:
    """A mention counts for more when few pages have it."""
    mentions = sum(vectors.sum(axis=0) for vectors, _ in training.batches(View.NAMED_IN_PART))
    idf = np.log((training.labels.shape[0] + 2) / (np.asarray(mentions) + 1))
    return LinearModel.by_class(View.NAMED_IN_PART, idf)


SCORERS = [
    *(Scorer(view.value, 0.3, partial(fit_plain, view), view) for view in MENTION_VIEWS),
    Scorer("named, if little used", 0.0, fit_little_used, View.NAMED_IN_PART, only_adds=True),
    Scorer("named, if rare", 0.0, fit_rare, View.NAMED_IN_PART),
]
