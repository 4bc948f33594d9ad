"""Blend, calibration and thresholds together, on base scores whose true chances are known."""

import numpy as np
from scipy.special import softmax

from acird.method.arrays import indicator
from acird.method.filing.base_models import BaseScores
from acird.method.filing.decision import NEVER, Thresholds
from acird.method.filing.meta_model import HeldOut, fit_meta_model
from acird.method.filing.scorer import Scorer
from acird.method.knowledge.taxonomy import taxonomy_of

TAXONOMY = taxonomy_of("ABCDE")
CLASSES = np.array([each.id for each in TAXONOMY])
SCORERS = [Scorer("one", 1.0, None), Scorer("other", 1.0, None)]


def held_out(scores, true_places):
    """The candidates are in no order of merit, so mistaking them for the ranking shows."""
    candidates = np.tile(np.arange(5), (len(scores), 1))
    return HeldOut(
        base_scores=BaseScores(candidates, scores, np.full(candidates.shape, 0.5)),
        chosen=indicator(true_places[:, None].tolist(), 5),
        labels=CLASSES[true_places][:, None].tolist(),
        classes=CLASSES,
    )


def test_the_true_chances_are_recovered():
    chance = np.random.default_rng(0)
    scores = chance.normal(size=(3_000, 5, 2))
    chances = softmax(scores @ [2.5, 0.5], axis=1)
    pages = held_out(scores, chance.multinomial(1, chances).argmax(axis=1))

    model = fit_meta_model(pages, SCORERS, TAXONOMY, 0.9)
    predictions = model.predict(pages.base_scores, CLASSES)
    confidences = np.array([ranked[0].confidence for ranked in predictions.choices])
    true_chances = np.take_along_axis(chances, predictions.places, 1)[:, 0]
    assert np.abs(confidences - true_chances).mean() < 0.02
    assert model.thresholds.first < NEVER
    assert 0.9 <= true_chances[confidences >= model.thresholds.first].mean() <= 0.93


def test_being_right_about_one_class_only_proves_nothing():
    scores = np.zeros((200, 5, 2))
    scores[:, 0] = 5
    model = fit_meta_model(held_out(scores, np.zeros(200, int)), SCORERS, TAXONOMY, 0.9)
    assert model.thresholds == Thresholds()
