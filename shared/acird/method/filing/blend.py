"""Add the base scores with weights learned on held-out pages, and rank the classes by the sum."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acird.method.arrays import Array
from acird.method.filing.base_models import BaseScores
from acird.method.filing.logistic import fit_conditional_logit
from acird.method.filing.scorer import Scorer, SvmScorer
from acird.method.filing.views import View

# With few pages to go by, embeddings know more than words do, so the word scorers' priors shrink.
# Both were tuned on the training pages.
_WORDS_BESIDE_MEANING = 0.25
_L2_STRENGTH = 10.0
# A chosen bound on the work: a dozen weights need no more pages.
_MOST_PAGES = 12_000
# Fewer pages can make a sound scorer look misleading by chance. Set by judgement.
_LEAST_PAGES_TO_SUBTRACT = 100


class RankedClasses(NamedTuple):
    """Each page's candidate classes, best first, with their blended scores."""

    classes: Array
    scores: Array
    familiarity: Array


def fit_blend(held_out: BaseScores, truth: Array, scorers: Sequence[Scorer | SvmScorer]) -> Array:
    """Learn one weight for each scorer. `truth` marks the candidates that people chose."""
    usable = np.flatnonzero(truth.any(axis=1))
    step = len(usable) // _MOST_PAGES + 1
    usable = usable[::step]
    targets = truth[usable] / truth[usable].sum(axis=1, keepdims=True)
    prior = np.array([scorer.prior for scorer in scorers])
    by_meaning = np.array([scorer.needs is View.MEANING for scorer in scorers])
    if by_meaning.any():
        prior[~by_meaning] *= _WORDS_BESIDE_MEANING
    scores = held_out.scores[usable]
    if not _resemble_own_classes(scores @ prior, targets):
        return prior
    weights = fit_conditional_logit(scores, targets, prior, _L2_STRENGTH)
    has_few_pages = len(usable) < _LEAST_PAGES_TO_SUBTRACT
    only_adds = np.array([scorer.only_adds or has_few_pages for scorer in scorers])
    while (only_adds & (weights < 0)).any():
        kept = ~only_adds | (weights > 0)
        weights = np.zeros(len(scorers))
        weights[kept] = fit_conditional_logit(
            scores[:, :, kept], targets, prior[kept], _L2_STRENGTH
        )
    return weights


def _resemble_own_classes(scores: Array, targets: Array) -> bool:
    """Whether pages score higher in their own classes than in the average one.

    They do not when each page's only look-alike, such as the other page in its language, lies in
    another class. Weights learned from that would favour the class that a page resembles least.
    """
    return bool((scores * targets).sum() > scores.mean(axis=1).sum())


def rank(base_scores: BaseScores, weights: Array) -> RankedClasses:
    """Order each page's candidates by the weighted sum of their base scores."""
    scores = base_scores.scores @ weights
    order = np.argsort(-scores, axis=1, kind="stable")
    return RankedClasses(
        classes=np.take_along_axis(base_scores.candidates, order, 1),
        scores=np.take_along_axis(scores, order, 1),
        familiarity=np.take_along_axis(base_scores.familiarity, order, 1),
    )
