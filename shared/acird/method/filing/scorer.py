"""What a scorer is: a function from training pages to one weight vector a class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from acird.method.arrays import (
    Array,
    Matrix,
    best_columns,
    largest_per_row,
    matrix_of,
    unit_rows,
    with_values,
)
from acird.method.filing.views import View, Views
from acird.method.knowledge.taxonomy import Taxonomy

# Only the classes whose centroids are nearest to a page compete for it.
CANDIDATES = 20


_LARGE = 2_000
_SCORED_AT_ONCE = 4_000_000
_WEIGHTS_PER_SCORER = 2_000_000
_LEAST_WEIGHTS_PER_CLASS = 400

Shared = TypeVar("Shared")


@dataclass(frozen=True)
class LinearModel:
    """Class `c` scores `vector · weights[:, column_of_class[c]] + bias[c]`."""

    view: str
    weights: Matrix | Array
    bias: Array
    column_of_class: Array
    emphasis: Array | None = None

    @classmethod
    def of(cls, view: View, rows: Matrix | Array, bias: Array | None = None) -> "LinearModel":
        """From one row of weights for each class."""
        count = rows.shape[0]
        if isinstance(rows, np.ndarray):
            weights: Matrix | Array = rows.T.astype(np.float32)
        else:
            weights = largest_per_row(rows, weights_per_class(count)).astype(np.float32).T.tocsr()
        return cls(view, weights, np.zeros(count) if bias is None else bias, np.arange(count))

    def vectors(self, pages: Views) -> Matrix | Array:
        vectors = pages[View(self.view)]
        if self.emphasis is None or isinstance(vectors, np.ndarray):
            return vectors
        return emphasise(vectors, self.emphasis)

    def score(self, pages: Views, candidates: Array) -> Array:
        """The score of each page's candidate classes."""
        columns = self.column_of_class[candidates]
        scores = [np.take_along_axis(part, columns[rows], 1) for rows, part in self._parts(pages)]
        total: Array = np.concatenate(scores) + self.bias[candidates]
        return total

    def best(self, pages: Views, count: int) -> Array:
        return np.concatenate([best_columns(part, count) for _, part in self._parts(pages)])

    def _parts(self, pages: Views) -> Iterator[tuple[slice, Array]]:
        vectors = self.vectors(pages)
        step = max(1, _SCORED_AT_ONCE // self.weights.shape[1])
        for start in range(0, max(1, vectors.shape[0]), step):
            rows = slice(start, start + step)
            yield rows, safe_sparse_dot(vectors[rows], self.weights, dense_output=True)


@dataclass(frozen=True)
class TrainingSet:
    """Filed pages. Columns of `labels` and `rejections`, and rows of `names`, follow `classes`."""

    pages: Views
    labels: Matrix
    rejections: Matrix
    names: Views
    classes: list[int]
    taxonomy: Taxonomy
    _shared: dict[object, Any] = field(default_factory=dict)

    def shared(self, step: Callable[["TrainingSet"], Shared]) -> Shared:
        """The result of a step that several scorers need, worked out once."""
        if step not in self._shared:
            self._shared[step] = step(self)
        result: Shared = self._shared[step]
        return result

    @property
    def is_large(self) -> bool:
        """Whether there are enough pages for short cuts in training to be worth their small cost."""
        return self.labels.shape[0] > _LARGE

    def sparse(self, view: View) -> Matrix:
        return sparse.csr_array(self.pages[view])

    def class_sums(self, view: View) -> Matrix:
        """Each class's pages added up. Its name counts as one more, so no class is empty."""
        return sparse.csr_array(self.labels.T.tocsr() @ self.pages[view] + self.names[view])

    @cached_property
    def topic_sums(self) -> Matrix:
        return self.class_sums(View.TOPIC)

    @cached_property
    def shortlist(self) -> LinearModel:
        return LinearModel.of(View.TOPIC, unit_rows(self.topic_sums))

    @cached_property
    def meaning_shortlist(self) -> LinearModel:
        sums = self.labels.T @ np.asarray(self.pages[View.MEANING]) + self.names[View.MEANING]
        return LinearModel.of(
            View.MEANING, sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        )

    def rivals(self, count: int) -> Matrix:
        """Pages by classes: those that each filed page could be taken for; if large, the first `count`."""
        filed = np.flatnonzero(np.diff(self.labels.indptr))
        nearest = self._nearest[filed, : count if self.is_large else None]
        ones, rows = np.ones(nearest.size, np.float32), filed.repeat(nearest.shape[1])
        return matrix_of(ones, rows, nearest.ravel(), self.labels.shape)

    @cached_property
    def _nearest(self) -> Array:
        return self.shortlist.best(self.pages, CANDIDATES)


@dataclass(frozen=True)
class Scorer:
    """`prior` is the scorer's weight in the blend until held-out pages say otherwise."""

    name: str
    prior: float
    fit: Callable[[TrainingSet], LinearModel]
    needs: View = View.TOPIC


def emphasise(vectors: Matrix, emphasis: Array) -> Matrix:
    return unit_rows(with_values(vectors, vectors.data * emphasis[vectors.indices]))


def weights_per_class(class_count: int) -> int:
    return max(_LEAST_WEIGHTS_PER_CLASS, _WEIGHTS_PER_SCORER // max(1, class_count))
