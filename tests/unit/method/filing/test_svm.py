"""SVMs solved side by side, against scikit-learn solving each alone."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from acird.method.arrays import indicator
from acird.method.filing import svm
from acird.method.filing.scorer import TrainingSet
from acird.method.filing.svm import emphasised_pages, fit_svms
from acird.method.filing.views import View
from acird.method.knowledge.taxonomy import Taxonomy

CLASS_OF_PAGE = np.repeat([0, 1, 2], [10, 30, 50])


@pytest.fixture
def training():
    chance = np.random.default_rng(0)
    rates = chance.gamma(0.5, 0.5, size=(3, 60)) + 0.2
    pages = sparse.csr_array(normalize(chance.poisson(rates[CLASS_OF_PAGE])).astype(np.float32))
    return TrainingSet(
        pages={View.EVERYTHING: pages},
        labels=indicator(CLASS_OF_PAGE[:, None].tolist(), 3),
        rejections=indicator([[]] * 90, 3),
        names={View.EVERYTHING: sparse.csr_array((3, 60), dtype=np.float32)},
        classes=[1, 2, 3],
        taxonomy=Taxonomy(),
    )


@pytest.mark.parametrize("balance", [0, 0.5, 1])
@pytest.mark.parametrize("values_at_once", [1, 1_000_000])
def test_each_class_gets_the_svm_of_its_members_and_rivals(
    training, monkeypatch, balance, values_at_once
):
    monkeypatch.setattr(svm, "_VALUES_AT_ONCE", values_at_once)
    monkeypatch.setattr(svm, "_TOLERANCE", 1e-4)
    is_rival = np.random.default_rng(1).random((90, 3)) < 0.6
    weights, biases = fit_svms(training, training.labels, sparse.csr_array(is_rival * 1.0), balance)

    vectors = emphasised_pages(training).toarray()
    for group in range(3):
        rows = (group == CLASS_OF_PAGE) | is_rival[:, group]
        is_member = CLASS_OF_PAGE[rows] == group
        cost = max(1, sum(~is_member) / sum(is_member)) ** balance
        peer = LinearSVC(
            dual=False,
            tol=1e-8,
            intercept_scaling=svm._INTERCEPT_SCALE,
            class_weight={True: cost, False: 1},
        )
        peer.fit(vectors[rows], is_member)
        assert weights.toarray()[group] == pytest.approx(peer.coef_[0], abs=5e-3)
        assert biases[group] == pytest.approx(peer.intercept_[0], abs=5e-3)


def test_a_group_with_one_side_only_leans_towards_it(training):
    everyone_in_the_first = indicator([[0]] * 90, 2)
    everyone_in_the_second = indicator([[1]] * 90, 2)
    weights, biases = fit_svms(training, everyone_in_the_first, everyone_in_the_second, 0.5)
    assert weights.nnz == 0
    assert biases[0] > 0 > biases[1]
