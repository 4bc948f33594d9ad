"""Logistic models that start from a prior, so that they behave on a handful of pages."""

import numpy as np
from scipy.special import log_softmax

from acird.method.arrays import Array


def fit_conditional_logit(
    signals: Array, targets: Array, prior: Array, l2_strength: float
) -> Array:
    """Fit the weights of a softmax over each row's options (McFadden's conditional logit).

    `signals` is rows by options by signals, and each row of `targets` sums to 1. An L2 penalty
    holds each weight to its `prior`, in units of its signal's spread.
    """
    from scipy.optimize import minimize

    if not len(signals):
        return prior
    centred = (signals - signals.mean(axis=1, keepdims=True)).astype(np.float64)
    spread = np.sqrt((centred**2).mean(axis=(0, 1))).clip(1e-3)
    flat = (centred / spread).reshape(-1, len(prior))
    start = prior * spread

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        log_chances = log_softmax((flat @ weights).reshape(targets.shape), axis=1)
        drift = weights - start
        loss = -(targets * log_chances).sum() + l2_strength / 2 * drift @ drift
        errors = (np.exp(log_chances) - targets).ravel()
        return loss, errors @ flat + l2_strength * drift

    def curvature(weights: Array) -> Array:
        chances = np.exp(log_softmax((flat @ weights).reshape(targets.shape), axis=1))
        weighted = flat * chances.reshape(-1, 1)
        means = weighted.reshape(*targets.shape, -1).sum(axis=1)
        hessian: Array = weighted.T @ flat - means.T @ means + l2_strength * np.eye(len(prior))
        return hessian

    found = minimize(
        loss_and_gradient, start, jac=True, hess=curvature, method="trust-exact", tol=1e-2
    )
    weights: Array = found.x / spread
    return weights


def fit_logistic(signals: Array, outcomes: Array, prior: Array, l2_strength: float) -> Array:
    """Fit a logistic regression, as a choice between the signals and nothing."""
    options = np.stack([signals, np.zeros_like(signals)], axis=1)
    targets = np.stack([outcomes, ~outcomes], axis=1).astype(np.float64)
    return fit_conditional_logit(options, targets, prior, l2_strength)
