"""Linear SVMs, each trained against only the pages that could be mistaken for its class."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from acird.method.arrays import Array, Matrix, keep_values, matrix_of, row_numbers, row_slice
from acird.method.filing.scorer import TrainingSet, emphasise, weights_per_class
from acird.method.filing.views import View

_INTERCEPT_SCALE = 0.3
_NEGLIGIBLE_WEIGHT = 0.002
# Features this faint in a page of length 1 cost time and teach next to nothing.
_FAINT = 0.012
# The tighter one takes more passes, and gains under a tenth of a point on many pages.
_TOLERANCE_WHEN_LARGE, _TOLERANCE = 0.5, 0.1
# Small problems are solved side by side as one, since each call has a fixed cost.
_VALUES_AT_ONCE = 400_000


class _Problem(NamedTuple):
    """One group's pages, with columns for only the `features` that they have."""

    group: int
    features: Array
    inside: Array
    # The rows of a sparse matrix, in parts: making thousands of matrices would cost more.
    values: Array
    columns: Array
    lengths: Array


def class_emphasis(training: TrainingSet) -> Array:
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


def emphasised_pages(training: TrainingSet) -> Matrix:
    vectors = emphasise(training.sparse(View.EVERYTHING), training.shared(class_emphasis))
    return keep_values(vectors, vectors.data >= _FAINT) if training.is_large else vectors


def fit_svms(
    training: TrainingSet, members: Matrix, rivals: Matrix, balance: float
) -> tuple[Matrix, Array]:
    """One SVM for each column of `members`. `balance` 1 weighs its two sides equally."""
    vectors = training.shared(emphasised_pages)
    tolerance = _TOLERANCE_WHEN_LARGE if training.is_large else _TOLERANCE
    # With one side missing there is nothing to learn: lean a little towards the side seen.
    biases = np.where(members.sum(axis=0) > 0, 0.5, -0.5)
    cells = [(np.zeros(0, np.float32), np.zeros(0, np.int32), np.zeros(0, np.int32))]
    # The intercept is one more feature, so that each problem can have its own.
    constant = np.full((vectors.shape[0], 1), _INTERCEPT_SCALE, np.float32)
    extended = sparse.hstack([vectors, sparse.csr_array(constant)], format="csr")
    most = weights_per_class(members.shape[1])
    for problems in _batches(_problems(extended, members, rivals)):
        for problem, weights in zip(problems, _solve(problems, balance, tolerance), strict=True):
            biases[problem.group] = weights[-1] * _INTERCEPT_SCALE
            sizes = np.abs(weights[:-1])
            kept = np.flatnonzero(sizes > _NEGLIGIBLE_WEIGHT)
            if len(kept) > most:
                kept = np.sort(kept[np.argpartition(-sizes[kept], most)[:most]])
            rows = np.full(len(kept), problem.group, np.int32)
            cells.append((weights[kept].astype(np.float32), rows, problem.features[kept]))
    values, rows, columns = map(np.concatenate, zip(*cells, strict=True))
    return matrix_of(values, rows, columns, (members.shape[1], vectors.shape[1])), biases


def _problems(vectors: Matrix, members: Matrix, rivals: Matrix) -> Iterator[_Problem]:
    members, considered = members.T.tocsr(), (members + rivals).T.tocsr()
    column_of = np.zeros(vectors.shape[1], np.int32)
    is_member = np.zeros(vectors.shape[0], bool)
    for group in range(members.shape[0]):
        own, rows = row_slice(members, group)[0], row_slice(considered, group)[0]
        if not 0 < len(own) < len(rows):
            continue
        is_member[own] = True
        inside, is_member[own] = is_member[rows], False
        chosen, is_used = vectors[rows], np.zeros(vectors.shape[1], bool)
        is_used[places := chosen.indices.astype(np.intp)] = True
        [features] = is_used.nonzero()
        column_of[features] = np.arange(len(features), dtype=np.int32)
        parts = (chosen.data, column_of.take(places), np.diff(chosen.indptr))
        yield _Problem(group, features.astype(np.int32), inside, *parts)


def _batches(problems: Iterator[_Problem]) -> Iterator[list[_Problem]]:
    batch, size = [], 0
    for problem in problems:
        batch.append(problem)
        if (size := size + len(problem.values)) >= _VALUES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _solve(problems: list[_Problem], balance: float, tolerance: float) -> list[Array]:
    starts = np.cumsum([0, *(len(each.features) for each in problems)], dtype=np.int32)
    columns = [each.columns + start for each, start in zip(problems, starts, strict=False)]
    ends = np.concatenate([[0], *(each.lengths for each in problems)]).cumsum(dtype=np.int32)
    values = np.concatenate([each.values for each in problems], dtype=np.float64)
    together = sparse.csr_array(
        (values, np.concatenate(columns), ends), (len(ends) - 1, starts[-1])
    )
    sides = [each.inside for each in problems]
    costs = [np.where(own, max(1, (~own).sum() / own.sum()) ** balance, 1) for own in sides]
    machine = LinearSVC(dual=True, tol=tolerance, fit_intercept=False, random_state=0, max_iter=100)
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        machine.fit(together, np.concatenate(sides), np.concatenate(costs))
    return np.split(machine.coef_[0], starts[1:-1])
