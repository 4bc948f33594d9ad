"""The blend's weights, and the order that they give."""

import numpy as np
import pytest

from acird.method.filing import blend
from acird.method.filing.base_models import BaseScores
from acird.method.filing.blend import fit_blend, rank
from acird.method.filing.scorer import Scorer
from acird.method.filing.views import View
from tests.support.slow_logit import slow_logit

SCORERS = [Scorer("sharp", 1.0, None), Scorer("dull", 2.0, None), Scorer("noise", 3.0, None)]


def held_out(pages):
    """Pages have none, one or several true classes. Each scorer sees less of the truth than the last."""
    chance = np.random.default_rng(0)
    truth = chance.random((pages, 5)) < 0.3
    scores = chance.normal(size=(pages, 5, 3)) + truth[:, :, None] * [2.0, 0.7, 0.0]
    return BaseScores(np.tile(np.arange(5), (pages, 1)), scores, np.ones((pages, 5))), truth


def test_each_page_with_a_true_candidate_counts_once():
    base_scores, truth = held_out(80)
    pages = [page for page in range(80) if truth[page].any()]
    targets = np.array([truth[page] / sum(truth[page]) for page in pages])
    expected = slow_logit(
        base_scores.scores[pages], targets, np.array([1.0, 2.0, 3.0]), blend._L2_STRENGTH
    )
    assert fit_blend(base_scores, truth, SCORERS) == pytest.approx(expected, abs=2e-3)


def test_held_out_pages_overturn_priors_that_favour_noise():
    sharp, dull, noise = fit_blend(*held_out(2_000), SCORERS)
    assert sharp > 2 * dull > 0.4
    assert noise == pytest.approx(0, abs=0.08)


def test_resembling_a_class_never_counts_against_it():
    base_scores, truth = held_out(200)
    assert fit_blend(base_scores, ~truth, SCORERS).tolist() == [1, 2, 3]


@pytest.mark.parametrize(("pages", "subtracts"), [(100, False), (400, True)])
def test_only_many_pages_can_turn_a_scorer_round(pages, subtracts):
    base_scores, truth = held_out(pages)
    base_scores.scores[:, :, 0] *= -1
    scorers = [Scorer("misleading", 0.1, None), *SCORERS[1:]]
    assert (fit_blend(base_scores, truth, scorers)[0] < 0) == subtracts


def test_word_scorers_start_lower_beside_embeddings():
    with_meaning = [*SCORERS[:2], Scorer("meaning", 3.0, None, View.MEANING)]
    assert fit_blend(*held_out(0), SCORERS).tolist() == [1, 2, 3]
    assert fit_blend(*held_out(0), with_meaning).tolist() == [0.25, 0.5, 3]


def test_candidates_are_ranked_by_their_weighted_scores():
    base_scores = BaseScores(
        candidates=np.array([[7, 8, 9]]),
        scores=np.array([[[1.0, 0.0], [0.0, 1.0], [2.0, 0.0]]]),
        familiarity=np.array([[0.7, 0.8, 0.9]]),
    )
    ranked = rank(base_scores, np.array([1.0, 3.0]))
    assert ranked.classes.tolist() == [[8, 9, 7]]
    assert ranked.scores.tolist() == [[3, 2, 1]]
    assert ranked.familiarity.tolist() == [[0.8, 0.9, 0.7]]
