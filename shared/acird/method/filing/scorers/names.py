"""Nearness to the class's names, its description and its ancestors' names."""

from acird.method.filing.scorer import Linear, Scorer, Training
from acird.method.filing.views import View


def fit(training: Training) -> Linear:
    return Linear.of(View.TOPIC, training.names[View.TOPIC])


SCORERS = [Scorer("names", 5.0, fit)]
