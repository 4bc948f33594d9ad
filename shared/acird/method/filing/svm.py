"""Linear SVMs, each trained against only the pages that could be mistaken for its class."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from acird.method.arrays import Array, Matrix, divide_rows, with_values
from acird.method.filing.scorer import LinearModel, TrainingSet
from acird.method.filing.views import View

# Both tuned on the training pages: liblinear's intercept scaling, and the least emphasis of a feature.
_INTERCEPT_SCALE = 0.3
_LEAST_EMPHASIS = 0.05
# With one side missing there is nothing to learn, so an SVM leans this far towards the side seen.
_LEANING = 0.5
# A chosen bound on the model's size.
_NEGLIGIBLE_WEIGHT = 0.002
# Small problems are solved side by side as one, since each call has a fixed cost. A chosen bound.
_VALUES_AT_ONCE = 400_000


class Problem(NamedTuple):
    """The pages at `rows`, of which some are `inside` the target and the rest are its rivals.

    A `balance` of 1 weighs the two sides equally, and 0 weighs each page equally.
    """

    rows: Array
    inside: Array
    balance: float
    most_weights: int


@dataclass(frozen=True)
class Svms:
    """A row of weights and a bias for each SVM."""

    weights: Matrix
    biases: Array

    @classmethod
    def mean(cls, weights: Matrix, biases: Array, counts: Array) -> "Svms":
        """Divide sums of SVMs by their `counts`. A count of 0 means that there was no member."""
        mean_biases = np.where(counts > 0, biases / counts.clip(1), -_LEANING)
        return cls(divide_rows(weights, counts), mean_biases)

    def model(self, svm_of_class: Array, emphasis: Array) -> LinearModel:
        """The base model that scores each class by one of these SVMs."""
        used, column_of_class = np.unique(svm_of_class, return_inverse=True)
        weights = self.weights[used].T.tocsr()
        return LinearModel(
            View.EVERYTHING, weights, self.biases[svm_of_class], column_of_class, emphasis
        )


class _Compact(NamedTuple):
    """One problem's pages, with columns for only the `features` that they have."""

    number: int
    problem: Problem
    features: Array
    # The rows of a sparse matrix, in parts: making thousands of matrices would cost more.
    values: Array
    columns: Array
    lengths: Array


def class_emphasis(training: TrainingSet) -> Array:
    """Weigh each feature by how much it keeps to a few classes."""
    sums = training.class_sums(View.EVERYTHING)
    evened = divide_rows(sums, np.sqrt(sums.sum(axis=1)))
    shares = evened.data / evened.sum(axis=0)[sums.indices]
    entropy = -with_values(sums, shares * np.log(shares)).sum(axis=0)
    seen = np.zeros(sums.shape[1])
    for vectors, _ in training.batches(View.EVERYTHING):
        seen += np.bincount(sparse.csr_array(vectors).indices, minlength=len(seen))
    purity = 1 - entropy / np.log(max(2, sums.shape[0]))
    emphasis: Array = (_LEAST_EMPHASIS + purity.clip(0) * seen / (seen + 1)).astype(np.float32)
    return emphasis


def fit_svms(pages: Iterable[Matrix], problems: Sequence[Problem], tolerance: float) -> Svms:
    """Fit one SVM for each problem, all of which have members. `pages` is the vectors, in parts."""
    vectors: Matrix = sparse.vstack(list(map(_with_intercept, pages)), format="csr")
    biases = np.full(len(problems), _LEANING)
    values = [np.zeros(0, np.float32)] * len(problems)
    columns = [np.zeros(0, np.int32)] * len(problems)
    for batch in _batches(_compacted(vectors, problems)):
        for each, weights in zip(batch, _solve(batch, tolerance), strict=True):
            biases[each.number] = weights[-1] * _INTERCEPT_SCALE
            kept = _largest_weights(weights[:-1], each.problem.most_weights)
            values[each.number] = weights[kept].astype(np.float32)
            columns[each.number] = each.features[kept]
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    parts = (np.concatenate(values), np.concatenate(columns), starts)
    return Svms(sparse.csr_array(parts, (len(problems), vectors.shape[1] - 1)), biases)


def _with_intercept(vectors: Matrix) -> Matrix:
    """Make the intercept one more feature, so that each problem can have its own."""
    constant = np.full((vectors.shape[0], 1), _INTERCEPT_SCALE, np.float32)
    return sparse.hstack([vectors, sparse.csr_array(constant)], format="csr")


def _largest_weights(weights: Array, most: int) -> Array:
    """The places of the `most` weights of greatest size, negligible ones aside."""
    sizes = np.abs(weights)
    least = np.partition(sizes, -most)[-most] if len(sizes) > most else 0
    return np.flatnonzero(sizes >= max(least, _NEGLIGIBLE_WEIGHT))


def _compacted(vectors: Matrix, problems: Sequence[Problem]) -> Iterator[_Compact]:
    """The problems that have rivals."""
    # This is made once and used again for every problem.
    column_of = np.zeros(vectors.shape[1], np.int32)
    for number, problem in enumerate(problems):
        if problem.inside.all():
            continue
        chosen = vectors[problem.rows]
        places = chosen.indices.astype(np.intp)
        is_used = np.zeros(vectors.shape[1], bool)
        is_used[places] = True
        features = np.flatnonzero(is_used)
        column_of[features] = np.arange(len(features), dtype=np.int32)
        yield _Compact(
            number=number,
            problem=problem,
            features=features.astype(np.int32),
            values=chosen.data,
            columns=column_of.take(places),
            lengths=np.diff(chosen.indptr),
        )


def _batches(problems: Iterator[_Compact]) -> Iterator[list[_Compact]]:
    batch, size = [], 0
    for problem in problems:
        batch.append(problem)
        size += len(problem.values)
        if size >= _VALUES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _solve(batch: list[_Compact], tolerance: float) -> list[Array]:
    """Solve the problems as one, whose matrix has them along its diagonal. Returns each one's weights."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    starts = np.cumsum([0, *(len(each.features) for each in batch)], dtype=np.int32)
    columns = [each.columns + start for each, start in zip(batch, starts, strict=False)]
    ends = np.concatenate([[0], *(each.lengths for each in batch)]).cumsum(dtype=np.int32)
    values = np.concatenate([each.values for each in batch], dtype=np.float64)
    shape = (len(ends) - 1, starts[-1])
    together = sparse.csr_array((values, np.concatenate(columns), ends), shape)
    sides = [each.problem.inside for each in batch]
    costs = [_costs(each.problem) for each in batch]
    machine = LinearSVC(dual=True, tol=tolerance, fit_intercept=False, random_state=0, max_iter=100)
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        machine.fit(together, np.concatenate(sides), np.concatenate(costs))
    return np.split(machine.coef_[0], starts[1:-1])


def _costs(problem: Problem) -> Array:
    """The cost of a mistake on each page: more for a member, where rivals outnumber members."""
    rivals_per_member = max(1, (~problem.inside).sum() / problem.inside.sum())
    return np.where(problem.inside, rivals_per_member**problem.balance, 1)
