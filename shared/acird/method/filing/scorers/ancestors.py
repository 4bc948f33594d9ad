"""Whether the page belongs under a class's parent, and under its top class.

These have far more pages to learn from than the class itself.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from acird.method.arrays import indicator
from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.svm import class_emphasis, fit_svms
from acird.method.filing.views import View
from acird.method.knowledge.taxonomy import Taxonomy

# An ancestor gathers the rivals of all its classes, so each can bring few. Chosen for speed.
_RIVALS = 6
# Tuned on the training pages.
_BALANCE = 0.25


def _parent(taxonomy: Taxonomy, class_id: int) -> int:
    return next(iter(taxonomy[class_id].parents), class_id)


def _top(taxonomy: Taxonomy, class_id: int) -> int:
    while taxonomy[class_id].parents:
        class_id = _parent(taxonomy, class_id)
    return class_id


def _fit_all(training: TrainingSet) -> tuple[dict[int, int], LinearModel]:
    """Fit an SVM for every parent and top class. Returns each one's column, and the model."""
    taxonomy = training.taxonomy
    wanted = {find(taxonomy, each) for each in training.classes for find in (_parent, _top)}
    column = {ancestor: number for number, ancestor in enumerate(sorted(wanted))}
    lineages = [[column[up] for up in taxonomy.lineage(each) & wanted] for each in training.classes]
    under = indicator(lineages, len(column))
    weights, bias = fit_svms(
        training,
        training.labels @ under,
        training.rivals(_RIVALS) @ under,
        balance=_BALANCE,
    )
    linear = LinearModel.of(View.EVERYTHING, weights, bias)
    return column, replace(linear, emphasis=training.shared(class_emphasis))


def fit(training: TrainingSet, *, top: bool) -> LinearModel:
    """Score each class by the SVM of its parent, or of its `top` class."""
    column, linear = training.shared(_fit_all)
    find = _top if top else _parent
    columns = np.array([column[find(training.taxonomy, each)] for each in training.classes])
    used, column_of_class = np.unique(columns, return_inverse=True)
    return replace(
        linear,
        weights=linear.weights[:, used],
        bias=linear.bias[columns],
        column_of_class=column_of_class,
    )


SCORERS = [
    Scorer("parent", 1.0, partial(fit, top=False)),
    Scorer("top class", 0.5, partial(fit, top=True)),
]
