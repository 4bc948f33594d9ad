"""Turn feature counts into the vectors that scorers read."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from scipy import sparse

from acird.method.arrays import (
    Array,
    Matrix,
    keep_values,
    largest_per_row,
    row_numbers,
    unit_rows,
    with_values,
)
from acird.method.filing.features import HASH_BITS, Family, page_frequencies

# With few pages, a feature seen once is much of what is known about its class.
# Past this many, most such features are dropped. A chosen bound on the model's size.
_FEW_PAGES = 2_000
# Past this many features, those on the fewest pages are dropped. A chosen bound on memory.
_MOST_FEATURES = 4_000_000


class View(StrEnum):
    """A way to read a page as a vector.

    There are three mixes of features, the embedding, and the mentions of each class's names.
    """

    WORDS = "words"
    TOPIC = "topic"
    EVERYTHING = "everything"
    MEANING = "meaning"
    NAMED = "named"
    NAMED_EARLY = "named early"
    NAMED_IN_PART = "named in part"


# These have a column for each class, and not for each feature.
MENTION_VIEWS = (View.NAMED, View.NAMED_EARLY, View.NAMED_IN_PART)

Views = dict[View, Matrix | Array]


@dataclass(frozen=True)
class _Recipe:
    family_weights: dict[Family, float]
    idf_power: float
    most_features: int


# Tuned on the training pages.
_RECIPES = {
    View.WORDS: _Recipe({Family.WORD: 1}, idf_power=1, most_features=100),
    View.TOPIC: _Recipe(
        {Family.WORD: 1, Family.ADDRESS: 0.3, Family.GRAM: 0.7}, idf_power=1, most_features=200
    ),
    View.EVERYTHING: _Recipe(
        {
            Family.WORD: 1,
            Family.STOP_WORD: 0.25,
            Family.PAIR: 0.7,
            Family.TITLE: 0.4,
            Family.ADDRESS: 0.4,
            Family.GRAM: 0.7,
        },
        idf_power=0.5,
        most_features=600,
    ),
}


@dataclass(frozen=True)
class FeatureSpace:
    """The hashed features that training saw, in order, with their inverse page frequencies."""

    hashes: Array
    idf: Array

    @classmethod
    def fit(cls, frequencies: Matrix, page_count: int, names: Matrix) -> Self:
        """Choose the features, given the pages' `page_frequencies` and the names' counts."""
        total = frequencies + page_frequencies(names)
        hashes, counts = total.indices, total.data
        if page_count > _FEW_PAGES:
            kept = (counts > 1) | (hashes >> HASH_BITS == Family.WORD)
            if kept.sum() > _MOST_FEATURES:
                kept &= counts > np.partition(counts, -_MOST_FEATURES)[-_MOST_FEATURES]
            kept[np.searchsorted(hashes, names.indices)] = True
            hashes, counts = hashes[kept], counts[kept]
        idf = 1 + np.log((1 + page_count + names.shape[0]) / (1 + counts))
        return cls(hashes, idf.astype(np.float32))

    def columns_of(self, hashes: Array) -> Array:
        """Each hash's column, or -1 where training never saw it."""
        if not len(self.hashes):
            return np.full(len(hashes), -1, np.int32)
        columns = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        return np.where(self.hashes[columns] == hashes, columns, -1).astype(np.int32)

    def project(self, hashed: Matrix) -> Matrix:
        """Turn hashed columns into this space's, dropping the features that it lacks."""
        columns = self.columns_of(hashed.indices)
        known = keep_values(hashed, columns >= 0)
        parts = (known.data, columns[columns >= 0], known.indptr)
        return sparse.csr_array(parts, shape=(hashed.shape[0], len(self.hashes)))

    def views(self, counts: Matrix, embeddings: Array | None = None) -> Views:
        """The pages in every view that can be made of them."""
        views: Views = {view: self._weigh(counts, recipe) for view, recipe in _RECIPES.items()}
        if embeddings is not None:
            views[View.MEANING] = embeddings.astype(np.float32)
        return views

    def word_counts(self, counts: Matrix) -> Array:
        """How many different content words of each page this space knows."""
        is_word = self.hashes[counts.indices] >> HASH_BITS == Family.WORD
        return np.bincount(row_numbers(counts)[is_word], minlength=counts.shape[0])

    def _weigh(self, counts: Matrix, recipe: _Recipe) -> Matrix:
        """Sublinear tf-idf of the recipe's families, cut to its largest features, at length 1."""
        weights = np.array([recipe.family_weights.get(each, 0) for each in Family], np.float32)
        family_of_column = (self.hashes >> HASH_BITS).astype(np.int8)
        is_read = (weights > 0)[family_of_column]
        counts = keep_values(counts, is_read[counts.indices])
        # Only side text counts less than 1, where the logarithm would soon turn negative.
        damped = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
        values = damped * (self.idf**recipe.idf_power)[counts.indices]
        # Each family is scaled to its own length, so that the many n-grams cannot drown the words.
        groups = row_numbers(counts) * len(Family) + family_of_column[counts.indices]
        lengths = np.sqrt(np.bincount(groups, values**2, counts.shape[0] * len(Family)))
        scales = np.tile(weights, counts.shape[0]) / np.maximum(lengths, 1e-9)
        values *= scales.astype(np.float32)[groups]
        return unit_rows(largest_per_row(with_values(counts, values), recipe.most_features))
