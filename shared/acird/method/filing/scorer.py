"""What a scorer is: a function from training pages to one weight vector a class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from acird.method.arrays import (
    Array,
    Matrix,
    best_columns,
    dense_product,
    fair_share,
    largest_per_row,
    unit_rows,
    values_at,
    with_values,
)
from acird.method.filing.views import MENTION_VIEWS, View, Views
from acird.method.knowledge.taxonomy import Taxonomy

# Only the classes whose centroids are nearest to a page compete for it. A chosen bound on the work.
CANDIDATES = 20
# Cosines below this differ by chance. Tuned on the training pages.
_KNEE = 0.01
# Chosen bounds on memory, and on the size of a model.
_SCORED_AT_ONCE = 4_000_000
_MOST_SUMS = 30_000_000
_WEIGHTS_PER_SCORER = 2_000_000
_LEAST_WEIGHTS_PER_CLASS = 400


@dataclass(frozen=True)
class LinearModel:
    """A fitted scorer: class `c` scores `vector · weights[:, column_of_class[c]] + bias[c]`.

    With a `knee`, a product `p` counts as `log(1 + p / knee)`.
    """

    view: str
    weights: Matrix | Array
    bias: Array
    column_of_class: Array
    emphasis: Array | None = None
    knee: float = 0.0

    @classmethod
    def of(cls, view: View, rows: Matrix | Array, bias: Array | None = None) -> "LinearModel":
        """Make a model from one row of weights for each class."""
        count = rows.shape[0]
        if isinstance(rows, np.ndarray):
            weights: Matrix | Array = rows.T.astype(np.float32)
        else:
            most = weights_per_class(np.diff(rows.indptr))
            weights = largest_per_row(rows, most).astype(np.float32, copy=False).T.tocsr()
        return cls(view, weights, np.zeros(count) if bias is None else bias, np.arange(count))

    @classmethod
    def by_class(cls, view: View, weights: Array) -> "LinearModel":
        """Make a model that weighs each class's own column of a view of mentions."""
        diagonal = sparse.diags_array(weights.astype(np.float32), format="csr")
        return cls(view, diagonal, np.zeros(len(weights)), np.arange(len(weights)))

    @classmethod
    def constant(cls, scores: Array) -> "LinearModel":
        """Make a model that gives each class the same score on every page."""
        return replace(cls.by_class(View.NAMED, np.zeros(len(scores))), bias=scores)

    def damped(self) -> "LinearModel":
        """The same model on a logarithmic scale, where ratios of cosines count and not differences."""
        return replace(self, knee=_KNEE)

    def vectors(self, pages: Views) -> Matrix | Array:
        """The pages as this model reads them."""
        vectors = pages[View(self.view)]
        if self.emphasis is None or isinstance(vectors, np.ndarray):
            return vectors
        return emphasise(vectors, self.emphasis)

    def products(self, pages: Views, candidates: Array) -> Array:
        """Each page's vector times the weights of its candidate classes."""
        columns = self.column_of_class[candidates]
        if self.view in MENTION_VIEWS:
            return values_at(self.sparse_scores(pages), columns)
        parts = [np.take_along_axis(part, columns[rows], 1) for rows, part in self.parts(pages)]
        return np.concatenate(parts)

    def score(self, products: Array, candidates: Array) -> Array:
        """The score of each page's candidate classes, given their `products`."""
        scores = np.log1p(products / self.knee) if self.knee else products
        total: Array = scores + self.bias[candidates]
        return total

    def sparse_scores(self, pages: Views) -> Matrix:
        """The scores of all columns, without the bias. This suits a model that gives few."""
        return sparse.csr_array(self.vectors(pages) @ self.weights)

    def best(self, pages: Views, count: int) -> Array:
        """The columns of each page's `count` best scores, best first, without the bias."""
        return np.concatenate([best_columns(part, count) for _, part in self.parts(pages)])

    def parts(self, pages: Views) -> Iterator[tuple[slice, Array]]:
        """The scores of all columns, for a few pages at a time."""
        vectors = self.vectors(pages)
        step = max(1, _SCORED_AT_ONCE // self.weights.shape[1])
        for start in range(0, max(1, vectors.shape[0]), step):
            rows = slice(start, start + step)
            yield rows, dense_product(vectors[rows], self.weights)


class Batch(NamedTuple):
    """Some pages in one view, and their classes."""

    vectors: Matrix | Array
    labels: Matrix


@dataclass(frozen=True)
class TrainingSet:
    """The filed pages that scorers are fitted to. `batches` streams them, in any view.

    Columns of `labels`, and rows of `names`, are the classes.
    """

    batches: Callable[[View], Iterator[Batch]]
    labels: Matrix
    names: Views
    _sums: dict[View, Matrix] = field(default_factory=dict)

    @cached_property
    def class_sizes(self) -> Array:
        sizes: Array = self.labels.sum(axis=0)
        return sizes

    def class_sums(self, view: View) -> Matrix:
        """Each class's pages added up. Its name counts as one more, so no class is empty."""
        if view not in self._sums:
            sums = sparse.csr_array(self.names[view])
            for vectors, labels in self.batches(view):
                sums = sparse.csr_array(sums + labels.T.tocsr() @ vectors)
                if sums.nnz > _MOST_SUMS:
                    sums = largest_per_row(sums, fair_share(np.diff(sums.indptr), _MOST_SUMS))
            self._sums[view] = sums
        return self._sums[view]

    @cached_property
    def shortlist(self) -> LinearModel:
        """The classes' centroids, which pick a page's candidates."""
        return LinearModel.of(View.TOPIC, unit_rows(self.class_sums(View.TOPIC)))

    @cached_property
    def vocabulary(self) -> LinearModel:
        """The classes' centroids by whole words alone."""
        return LinearModel.of(View.WORDS, unit_rows(self.class_sums(View.WORDS)))

    @cached_property
    def meaning_sums(self) -> Array:
        """Each class's embeddings added up, with that of its name."""
        sums = np.asarray(self.names[View.MEANING])
        for vectors, labels in self.batches(View.MEANING):
            sums = sums + labels.T @ np.asarray(vectors)
        return sums

    @cached_property
    def meaning_shortlist(self) -> LinearModel:
        """The classes' centroids among the embeddings."""
        lengths = np.linalg.norm(self.meaning_sums, axis=1, keepdims=True).clip(1e-9)
        return LinearModel.of(View.MEANING, self.meaning_sums / lengths)


@dataclass(frozen=True)
class Scorer:
    """A way to fit one base model.

    `prior` is its weight in the blend until held-out pages say otherwise. The priors were tuned on
    the training pages. If it `only_adds`, its weight is never negative.
    """

    name: str
    prior: float
    fit: Callable[[TrainingSet], LinearModel]
    needs: View = View.TOPIC
    only_adds: bool = False


class Target(NamedTuple):
    """What an SVM recognises: a class's own pages, or all in the branch that it heads."""

    class_id: int
    is_branch: bool = False


@dataclass(frozen=True)
class SvmScorer:
    """A base model that scores each class by the SVM of its `target`. Many jobs share the fitting."""

    name: str
    prior: float
    target: Callable[[Taxonomy, int], Target]
    needs: View = View.EVERYTHING
    only_adds: bool = False


def emphasise(vectors: Matrix, emphasis: Array) -> Matrix:
    """Scale each feature by its emphasis, and each page back to length 1."""
    return unit_rows(with_values(vectors, vectors.data * emphasis[vectors.indices]))


def weights_per_class(sizes: Array) -> Array:
    """How many weights a scorer may keep for each class: an equal share, or one by its size."""
    equal_share = max(_LEAST_WEIGHTS_PER_CLASS, _WEIGHTS_PER_SCORER // max(1, len(sizes)))
    by_size = sizes * (_WEIGHTS_PER_SCORER / max(1, sizes.sum()))
    return np.maximum(equal_share, by_size).astype(int)
