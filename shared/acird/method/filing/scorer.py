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

# Only the classes whose centroids are nearest to a page compete for it. A chosen bound on the work.
CANDIDATES = 20
# Past this many pages, training takes short cuts. Chosen so that small directories train in full.
LARGE_DIRECTORY = 2_000
# Chosen bounds on memory, and on the size of a model.
_SCORED_AT_ONCE = 4_000_000
_WEIGHTS_PER_SCORER = 2_000_000
_LEAST_WEIGHTS_PER_CLASS = 400

Shared = TypeVar("Shared")


@dataclass(frozen=True)
class LinearModel:
    """A fitted scorer: class `c` scores `vector · weights[:, column_of_class[c]] + bias[c]`."""

    view: str
    weights: Matrix | Array
    bias: Array
    column_of_class: Array
    emphasis: Array | None = None

    @classmethod
    def of(cls, view: View, rows: Matrix | Array, bias: Array | None = None) -> "LinearModel":
        """Make a model from one row of weights for each class."""
        count = rows.shape[0]
        if isinstance(rows, np.ndarray):
            weights: Matrix | Array = rows.T.astype(np.float32)
        else:
            weights = largest_per_row(rows, weights_per_class(count)).astype(np.float32).T.tocsr()
        return cls(view, weights, np.zeros(count) if bias is None else bias, np.arange(count))

    def vectors(self, pages: Views) -> Matrix | Array:
        """The pages as this model reads them."""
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
        """The columns of each page's `count` best scores, best first, without the bias."""
        return np.concatenate([best_columns(part, count) for _, part in self._parts(pages)])

    def _parts(self, pages: Views) -> Iterator[tuple[slice, Array]]:
        """The scores of all columns, for a few pages at a time."""
        vectors = self.vectors(pages)
        step = max(1, _SCORED_AT_ONCE // self.weights.shape[1])
        for start in range(0, max(1, vectors.shape[0]), step):
            rows = slice(start, start + step)
            yield rows, safe_sparse_dot(vectors[rows], self.weights, dense_output=True)


@dataclass(frozen=True)
class TrainingSet:
    """The filed pages that scorers are fitted to.

    Columns of `labels` and `rejections`, and rows of `names`, follow `classes`.
    """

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
        return self.labels.shape[0] > LARGE_DIRECTORY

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
        """The classes' centroids, which pick a page's candidates."""
        return LinearModel.of(View.TOPIC, unit_rows(self.topic_sums))

    @cached_property
    def meaning_shortlist(self) -> LinearModel:
        """The classes' centroids among the embeddings."""
        sums = self.labels.T @ np.asarray(self.pages[View.MEANING]) + self.names[View.MEANING]
        lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        return LinearModel.of(View.MEANING, sums / lengths)

    def rivals(self, count: int) -> Matrix:
        """Mark, as pages by classes, those that each filed page could be taken for.

        In a large directory, only the `count` nearest are marked.
        """
        filed = np.flatnonzero(np.diff(self.labels.indptr))
        nearest = self._nearest[filed]
        if self.is_large:
            nearest = nearest[:, :count]
        ones = np.ones(nearest.size, np.float32)
        rows = filed.repeat(nearest.shape[1])
        return matrix_of(ones, rows, nearest.ravel(), self.labels.shape)

    @cached_property
    def _nearest(self) -> Array:
        return self.shortlist.best(self.pages, CANDIDATES)


@dataclass(frozen=True)
class Scorer:
    """A way to fit one base model.

    `prior` is its weight in the blend until held-out pages say otherwise. The priors were tuned on
    the training pages.
    """

    name: str
    prior: float
    fit: Callable[[TrainingSet], LinearModel]
    needs: View = View.TOPIC


def emphasise(vectors: Matrix, emphasis: Array) -> Matrix:
    """Scale each feature by its emphasis, and each page back to length 1."""
    return unit_rows(with_values(vectors, vectors.data * emphasis[vectors.indices]))


def weights_per_class(class_count: int) -> int:
    """How many weights a scorer may keep for each class."""
    return max(_LEAST_WEIGHTS_PER_CLASS, _WEIGHTS_PER_SCORER // max(1, class_count))
