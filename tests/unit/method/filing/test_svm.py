"""SVMs solved side by side, against scikit-learn solving each alone."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from acird.method.filing import svm
from acird.method.filing.svm import Problem, Svms, fit_svms

CLASS_OF_PAGE = np.repeat([0, 1, 2], [10, 30, 50])


@pytest.fixture
def pages():
    chance = np.random.default_rng(0)
    rates = chance.gamma(0.5, 0.5, size=(3, 60)) + 0.2
    return sparse.csr_array(normalize(chance.poisson(rates[CLASS_OF_PAGE])).astype(np.float32))


@pytest.mark.parametrize("balance", [0, 0.5, 1])
@pytest.mark.parametrize("values_at_once", [1, 1_000_000])
def test_each_class_gets_the_svm_of_its_members_and_rivals(
    pages, monkeypatch, balance, values_at_once
):
    monkeypatch.setattr(svm, "_VALUES_AT_ONCE", values_at_once)
    is_rival = np.random.default_rng(1).random((90, 3)) < 0.6
    problems = []
    for group in range(3):
        rows = np.flatnonzero((group == CLASS_OF_PAGE) | is_rival[:, group])
        problems.append(Problem(rows, CLASS_OF_PAGE[rows] == group, balance, most_weights=60))
    fitted = fit_svms([pages[:40], pages[40:]], problems, tolerance=1e-4)

    for group, (rows, is_member, *_) in enumerate(problems):
        cost = max(1, sum(~is_member) / sum(is_member)) ** balance
        peer = LinearSVC(
            dual=False,
            tol=1e-8,
            intercept_scaling=svm._INTERCEPT_SCALE,
            class_weight={True: cost, False: 1},
        )
        peer.fit(pages.toarray()[rows], is_member)
        assert fitted.weights.toarray()[group] == pytest.approx(peer.coef_[0], abs=5e-3)
        assert fitted.biases[group] == pytest.approx(peer.intercept_[0], abs=5e-3)


def test_a_target_with_one_side_only_leans_towards_it(pages):
    all_members = fit_svms([pages], [Problem(np.arange(90), np.ones(90, bool), 0.5, 60)], 0.1)
    no_members = Svms.mean(sparse.csr_array((1, 60)), biases=np.zeros(1), counts=np.zeros(1))
    assert all_members.weights.nnz == 0
    assert all_members.biases[0] > 0 > no_members.biases[0]
