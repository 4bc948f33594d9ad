"""What sets a class apart from the classes it is confused with."""

from dataclasses import replace

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.svm import class_emphasis, fit_svms
from acird.method.filing.views import View

# In a large directory, a page is a rival to this many classes. Chosen for speed.
_RIVALS = 16
# Tuned on the training pages.
_BALANCE = 0.5


def fit(training: TrainingSet) -> LinearModel:
    """Fit an SVM for each class, against the pages near it and those rejected from it."""
    rivals = training.rivals(_RIVALS) + training.rejections
    weights, bias = fit_svms(training, training.labels, rivals, balance=_BALANCE)
    linear = LinearModel.of(View.EVERYTHING, weights, bias)
    return replace(linear, emphasis=training.shared(class_emphasis))


SCORERS = [Scorer("linear", 2.0, fit)]
