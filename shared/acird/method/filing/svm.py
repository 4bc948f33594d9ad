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

# Both tuned on the training pages: liblinear's intercept scaling, and the least emphasis of a feature.
_INTERCEPT_SCALE = 0.3
_LEAST_EMPHASIS = 0.05
# A chosen bound on the model's size.
_NEGLIGIBLE_WEIGHT = 0.002
# Short cuts for large directories, chosen for speed; docs/benchmarks.md says what they cost.
# Features this faint in a page of length 1 cost time and teach next to nothing.
_FAINT = 0.012
# The tighter tolerance takes more passes, and gains under a tenth of a point on many pages.
_TOLERANCE_WHEN_LARGE = 0.5
_TOLERANCE = 0.1
# Small problems are solved side by side as one, since each call has a fixed cost. A chosen bound.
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
    emphasis: Array = (_LEAST_EMPHASIS + purity.clip(0) * seen / (seen + 1)).astype(np.float32)
    return emphasis


def emphasised_pages(training: TrainingSet) -> Matrix:
    """The vectors that the SVMs are trained on."""
    vectors = emphasise(training.sparse(View.EVERYTHING), training.shared(class_emphasis))
    return keep_values(vectors, vectors.data >= _FAINT) if training.is_large else vectors


def fit_svms(
    training: TrainingSet, members: Matrix, rivals: Matrix, balance: float
) -> tuple[Matrix, Array]:
    """Fit one SVM for each group, and return their weights (a row each) and biases.

    `members` and `rivals` are pages by groups. A `balance` of 1 weighs the two sides equally, and 0
    weighs each page equally.
    """
    vectors = training.shared(emphasised_pages)
    tolerance = _TOLERANCE_WHEN_LARGE if training.is_large else _TOLERANCE
    # With one side missing there is nothing to learn: lean a little towards the side seen.
    biases = np.where(members.sum(axis=0) > 0, 0.5, -0.5)
    values = [np.zeros(0, np.float32)]
    rows = [np.zeros(0, np.int32)]
    columns = [np.zeros(0, np.int32)]
    # The intercept is one more feature, so that each problem can have its own.
    constant = np.full((vectors.shape[0], 1), _INTERCEPT_SCALE, np.float32)
    extended = sparse.hstack([vectors, sparse.csr_array(constant)], format="csr")
    most = weights_per_class(members.shape[1])
    for problems in _batches(_problems(extended, members, rivals)):
        for problem, weights in zip(problems, _solve(problems, balance, tolerance), strict=True):
            biases[problem.group] = weights[-1] * _INTERCEPT_SCALE
            kept = _largest_weights(weights[:-1], most)
            values.append(weights[kept].astype(np.float32))
            rows.append(np.full(len(kept), problem.group, np.int32))
            columns.append(problem.features[kept])
    shape = (members.shape[1], vectors.shape[1])
    matrix = matrix_of(np.concatenate(values), np.concatenate(rows), np.concatenate(columns), shape)
    return matrix, biases


def _largest_weights(weights: Array, most: int) -> Array:
    """The places of the `most` weights of greatest size, negligible ones aside."""
    sizes = np.abs(weights)
    kept = np.flatnonzero(sizes > _NEGLIGIBLE_WEIGHT)
    if len(kept) > most:
        kept = np.sort(kept[np.argpartition(-sizes[kept], most)[:most]])
    return kept


def _problems(vectors: Matrix, members: Matrix, rivals: Matrix) -> Iterator[_Problem]:
    """One problem for each group that has both members and rivals."""
    considered = (members + rivals).T.tocsr()
    members = members.T.tocsr()
    # These two are made once and used again for every group.
    column_of = np.zeros(vectors.shape[1], np.int32)
    is_member = np.zeros(vectors.shape[0], bool)
    for group in range(members.shape[0]):
        own, _ = row_slice(members, group)
        rows, _ = row_slice(considered, group)
        if not 0 < len(own) < len(rows):
            continue
        is_member[own] = True
        inside = is_member[rows]
        is_member[own] = False

        chosen = vectors[rows]
        places = chosen.indices.astype(np.intp)
        is_used = np.zeros(vectors.shape[1], bool)
        is_used[places] = True
        features = np.flatnonzero(is_used)
        column_of[features] = np.arange(len(features), dtype=np.int32)
        yield _Problem(
            group=group,
            features=features.astype(np.int32),
            inside=inside,
            values=chosen.data,
            columns=column_of.take(places),
            lengths=np.diff(chosen.indptr),
        )


def _batches(problems: Iterator[_Problem]) -> Iterator[list[_Problem]]:
    batch, size = [], 0
    for problem in problems:
        batch.append(problem)
        size += len(problem.values)
        if size >= _VALUES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _solve(problems: list[_Problem], balance: float, tolerance: float) -> list[Array]:
    """Solve the problems as one, whose matrix has them along its diagonal. Returns each one's weights."""
    starts = np.cumsum([0, *(len(each.features) for each in problems)], dtype=np.int32)
    columns = [each.columns + start for each, start in zip(problems, starts, strict=False)]
    ends = np.concatenate([[0], *(each.lengths for each in problems)]).cumsum(dtype=np.int32)
    values = np.concatenate([each.values for each in problems], dtype=np.float64)
    shape = (len(ends) - 1, starts[-1])
    together = sparse.csr_array((values, np.concatenate(columns), ends), shape)
    sides = [each.inside for each in problems]
    costs = [_costs(inside, balance) for inside in sides]
    machine = LinearSVC(dual=True, tol=tolerance, fit_intercept=False, random_state=0, max_iter=100)
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        machine.fit(together, np.concatenate(sides), np.concatenate(costs))
    return np.split(machine.coef_[0], starts[1:-1])


def _costs(inside: Array, balance: float) -> Array:
    """The cost of a mistake on each page: more for a member, where rivals outnumber members."""
    rivals_per_member = max(1, (~inside).sum() / inside.sum())
    return np.where(inside, rivals_per_member**balance, 1)
