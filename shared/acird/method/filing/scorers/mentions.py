"""Whether the page mentions one of the class's names: whole, in its title, or in part."""

from functools import partial

import numpy as np

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import MENTION_VIEWS, View


def fit(view: View, training: TrainingSet) -> LinearModel:
    return LinearModel.by_class(view, np.ones(len(training.class_sizes)))


SCORERS = [Scorer(view.value, 0.3, partial(fit, view), view) for view in MENTION_VIEWS]
