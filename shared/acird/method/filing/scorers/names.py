"""Nearness to the class's names, its description and its ancestors' names."""

from acird.method.filing.scorer import LinearModel, Scorer, TrainingSet
from acird.method.filing.views import View


def fit(training: TrainingSet) -> LinearModel:
    return LinearModel.of(View.TOPIC, training.names[View.TOPIC]).damped()


SCORERS = [Scorer("names", 0.3, fit)]
