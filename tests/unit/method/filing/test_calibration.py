"""Confidences, against chances that are known because the pages were drawn from them."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from acird.method.filing.blend import RankedClasses
from acird.method.filing.calibration import Calibration


def drawn(pages, seed, overconfidence=2.0):
    """Ranked classes, their true chances, and a truth drawn from those."""
    chance = np.random.default_rng(seed)
    scores = -np.sort(-chance.normal(size=(pages, 5)), axis=1) * 1.5
    chances = softmax(scores, axis=1)
    familiarity = chance.uniform(0.3, 0.6, size=(pages, 5))
    ranked = RankedClasses(np.tile(np.arange(5), (pages, 1)), scores * overconfidence, familiarity)
    return ranked, chances, chance.multinomial(1, chances) > 0


@pytest.mark.parametrize("overconfidence", [0.6, 1.0, 2.0])
def test_confidences_on_new_pages_are_near_the_true_chances(overconfidence):
    held_out, _, truth = drawn(4_000, 0, overconfidence)
    new, chances, _ = drawn(1_000, 1, overconfidence)
    errors = Calibration.fit(held_out, truth).confidences(new) - chances
    assert np.abs(errors).mean(axis=0).max() < 0.03
    assert np.abs(errors.mean(axis=0)).max() < 0.02


@pytest.mark.parametrize("places", [[0], [1, 2, 3, 4]], ids=["first", "others"])
def test_many_pages_give_scikit_learns_logistic_regression(places):
    held_out, _, truth = drawn(4_000, 0)
    # People's choices here depend on familiarity too, so that every input matters.
    truth &= np.random.default_rng(2).random(truth.shape) < 1.6 * held_out.familiarity
    shares = softmax(held_out.scores, axis=1).clip(1e-6, 1 - 1e-6)
    inputs = np.stack(
        [np.log(shares / (1 - shares)), held_out.scores, held_out.familiarity**0.5], axis=2
    )
    inputs = inputs[:, places].reshape(-1, 3)
    peer = LogisticRegression(C=1e6, tol=1e-8, max_iter=1_000).fit(inputs, truth[:, places].ravel())
    expected = peer.predict_proba(inputs)[:, 1].reshape(-1, len(places))

    confidences = Calibration.fit(held_out, truth).confidences(held_out)
    # Further down the list, confidences are also capped by those before them.
    gaps = np.abs(confidences[:, places[0]] - expected[:, 0])
    assert gaps.mean() < 0.01


def test_confidence_never_rises_down_the_list():
    held_out, _, truth = drawn(500, 0)
    second_is_likeliest = np.roll(truth, 1, axis=1)
    confidences = Calibration.fit(held_out, second_is_likeliest).confidences(held_out)
    assert (np.diff(confidences, axis=1) <= 0).all()


def test_a_page_unlike_all_held_out_ones_is_a_guess_whatever_its_score():
    held_out, _, truth = drawn(500, 0)
    calibration = Calibration.fit(held_out, truth)
    scores = np.array([[12.0, 0, 0, 0, 0]] * 2)
    pages = RankedClasses(held_out.classes[:2], scores, np.array([[0.3] * 5, [0.01] * 5]))
    usual, strange = calibration.confidences(pages)[:, 0]
    assert calibration.is_familiar(pages).tolist() == [True, False]
    assert usual > 0.9
    assert strange < 1 / 5
