"""What sets a class apart from the classes it is confused with."""

from dataclasses import replace

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.svm import class_emphasis, fit_svms
from acird.method.filing.views import View

_RIVALS = 16


def fit(training: TrainingSet) -> LinearModel:
    rivals = training.rivals(_RIVALS) + training.rejections
    weights, bias = fit_svms(training, training.labels, rivals, balance=0.5)
    linear = LinearModel.of(View.EVERYTHING, weights, bias)
    return replace(linear, emphasis=training.shared(class_emphasis))


SCORERS = [Scorer("linear", 2.0, fit)]
