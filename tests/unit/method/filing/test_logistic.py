"""The logistic fits, against scikit-learn and against their definition."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from acird.method.filing.logistic import fit_conditional_logit, fit_logistic
from tests.support.slow_logit import slow_logit

WEIGHTS = np.array([2.0, -0.3, 0.0])
SCALES = np.array([0.5, 4.0, 1.0])


def drawn_choices(rows):
    chance = np.random.default_rng(0)
    signals = chance.normal(size=(rows, 4, 3)) * SCALES
    return signals, chance.multinomial(1, softmax(signals @ WEIGHTS, axis=1)).astype(float)


@pytest.mark.parametrize("l2_strength", [0.5, 10.0])
def test_a_conditional_logit_minimises_its_loss(l2_strength):
    signals, targets = drawn_choices(60)
    prior = np.array([1.0, 0.5, -1.0])
    expected = slow_logit(signals, targets, prior, l2_strength)
    assert fit_conditional_logit(signals, targets, prior, l2_strength) == pytest.approx(
        expected, abs=2e-3
    )


def test_many_rows_outweigh_a_wrong_prior():
    signals, targets = drawn_choices(10_000)
    assert fit_conditional_logit(signals, targets, -WEIGHTS, 10.0) == pytest.approx(
        WEIGHTS, abs=0.08
    )


def test_no_rows_leave_the_prior():
    assert fit_conditional_logit(*drawn_choices(0), WEIGHTS, 1.0).tolist() == WEIGHTS.tolist()


def test_logistic_regression_agrees_with_scikit_learn():
    chance = np.random.default_rng(0)
    signals = chance.normal(size=(200, 3)) * SCALES
    outcomes = chance.random(200) < expit(signals @ WEIGHTS)
    # The two options, a signal and 0, each lie half the signal from their mean.
    spreads = np.sqrt((signals**2).mean(axis=0)) / 2
    peer = LogisticRegression(C=1 / 5, fit_intercept=False, tol=1e-8).fit(
        signals / spreads, outcomes
    )
    expected = peer.coef_[0] / spreads
    assert fit_logistic(signals, outcomes, np.zeros(3), 5.0) == pytest.approx(expected, abs=2e-3)
