"""Find the pages nearest to a page, by all its words: also those that training never saw."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from acird.method.arrays import (
    Array,
    Matrix,
    keep_values,
    largest_per_row,
    unit_rows,
    with_values,
)
from acird.method.filing.features import HASH_BITS, Family
from acird.method.filing.views import FeatureSpace

# As in the view of words, so that cosines with the filed pages and with others compare.
_WORDS = 100
# The words kept of each page that may be a neighbour. A chosen bound on the model's size.
INDEXED_WORDS = 24


def word_vectors(hashed: Matrix, space: FeatureSpace) -> Matrix:
    """Sublinear tf-idf of the pages' hashed words, at length 1. An unseen word counts as the rarest."""
    counts = keep_values(hashed, hashed.indices >> HASH_BITS == Family.WORD)
    # The place -1, of a word that the space lacks, finds the appended value.
    idf = np.append(space.idf, space.idf.max(initial=1))[space.columns_of(counts.indices)]
    values = (1 + np.log(counts.data.clip(1))) * counts.data.clip(max=1) * idf
    return unit_rows(largest_per_row(with_values(counts, values.astype(np.float32)), _WORDS))


@dataclass(frozen=True)
class WordIndex:
    """Some pages' weightiest words. `weights` is the words of `space` by pages."""

    space: FeatureSpace
    weights: Matrix

    @classmethod
    def of(cls, vectors: Matrix) -> Self:
        kept = largest_per_row(vectors, INDEXED_WORDS)
        hashes = np.unique(kept.indices)
        space = FeatureSpace(hashes, np.ones(len(hashes), np.float32))
        return cls(space, space.project(kept).T.tocsr())

    def __len__(self) -> int:
        return self.weights.shape[1]

    def cosines(self, vectors: Matrix) -> Matrix:
        """The given pages by the indexed ones."""
        cosines: Matrix = self.space.project(vectors) @ self.weights
        return cosines


def checksums(vectors: Matrix) -> Array:
    """A number for each page, which only its copies are likely to share."""
    sums: Array = with_values(vectors, vectors.indices.astype(np.int64)).sum(axis=1)
    return sums
