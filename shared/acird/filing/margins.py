"""Linear SVMs, each trained against only the pages that could be mistaken for its class."""

import warnings

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from acird.filing.scoring import Training, emphasise
from acird.filing.views import View
from acird.knowledge.arrays import Array, Matrix, row_numbers, row_slice

_INTERCEPT_SCALE = 0.3
_NEGLIGIBLE_WEIGHT = 0.002


def class_emphasis(training: Training) -> Array:
    """Weigh each feature by how much it keeps to a few classes."""
    sums = training.class_sums(View.EVERYTHING)
    masses = sums.sum(axis=1)
    evened = sums.data / np.sqrt(masses)[row_numbers(sums)]
    shares = evened / np.bincount(sums.indices, evened)[sums.indices]
    entropy = np.bincount(sums.indices, -shares * np.log(shares), sums.shape[1])
    seen = np.bincount(training.sparse(View.EVERYTHING).indices, minlength=sums.shape[1])
    purity = 1 - entropy / np.log(max(2, sums.shape[0]))
    emphasis: Array = (0.05 + purity.clip(0) * seen / (seen + 1)).astype(np.float32)
    return emphasis


def emphasised_pages(training: Training) -> Matrix:
    return emphasise(training.sparse(View.EVERYTHING), training.shared(class_emphasis))


def fit_margins(
    vectors: Matrix, members: Matrix, rivals: Matrix, balance: float
) -> tuple[Matrix, Array]:
    """One SVM for each column of `members`. `balance` 1 weighs its two sides equally."""
    members, considered = members.T.tocsr(), (members + rivals).T.tocsr()
    considered.sort_indices()
    vectors = vectors.astype(np.float64)
    columns, values, biases = [], [], []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for group in range(members.shape[0]):
            rows = row_slice(considered, group)[0]
            inside = np.isin(rows, row_slice(members, group)[0])
            weights, bias = _fit_one(vectors[rows], inside, balance)
            columns.append(np.flatnonzero(np.abs(weights) > _NEGLIGIBLE_WEIGHT).astype(np.int32))
            values.append(weights[columns[-1]].astype(np.float32))
            biases.append(bias)
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    parts = (np.concatenate(values), np.concatenate(columns), starts)
    return sparse.csr_array(parts, shape=(members.shape[0], vectors.shape[1])), np.array(biases)


def _fit_one(vectors: Matrix, inside: Array, balance: float) -> tuple[Array, float]:
    if inside.all() or not inside.any() or not vectors.nnz:
        # With one side missing there is nothing to learn: lean a little towards the side seen.
        return np.zeros(0), 0.5 if inside.any() else -0.5
    machine = LinearSVC(
        dual=True,
        tol=0.1,
        intercept_scaling=_INTERCEPT_SCALE,
        class_weight={True: max(1, (~inside).sum() / inside.sum()) ** balance},
        random_state=0,
        max_iter=100,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(vectors, inside)
    return machine.coef_[0], float(machine.intercept_[0])
