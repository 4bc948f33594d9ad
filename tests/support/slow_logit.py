"""A conditional logit written from its definition, to check the quick one against."""

import math

import numpy as np
from scipy.optimize import minimize


def slow_logit(signals, targets, prior, l2_strength):
    """Minimise the penalised cross-entropy row by row, with no gradient given."""
    spreads = np.sqrt(np.var(signals, axis=1).mean(axis=0))

    def loss(weights):
        total = l2_strength / 2 * sum(((weights - prior) * spreads) ** 2)
        for scores, wanted in zip((signals @ weights).tolist(), targets.tolist(), strict=True):
            log_sum = math.log(sum(map(math.exp, scores)))
            total += sum(
                share * (log_sum - score) for share, score in zip(wanted, scores, strict=True)
            )
        return total

    return minimize(loss, prior, method="BFGS").x
