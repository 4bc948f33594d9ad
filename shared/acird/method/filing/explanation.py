"""Why a class was suggested: the page's own words, and the filed pages most like it."""

from collections.abc import Iterable

import numpy as np

from acird.method.arrays import (
    Array,
    Matrix,
    divide_rows,
    largest_per_row,
    matrix_of,
    row_numbers,
    row_slice,
    with_values,
)
from acird.method.filing.features import HASH_BITS, Family, occurrences
from acird.method.filing.scorer import LinearModel
from acird.method.filing.views import MENTION_VIEWS, FeatureSpace, Views
from acird.method.knowledge.corpus import Corpus

EXPLAINING_WORDS = 5
# A word is not named when it did less than this part of what the best word did. Set by judgement.
_LEAST_SHARE = 0.05


def explaining_words(
    corpus: Corpus,
    space: FeatureSpace,
    pages: Views,
    counts: Matrix,
    scorers: Iterable[tuple[LinearModel, float]],
    classes: Array,
) -> list[list[list[str]]]:
    """For each page and each of its `classes`, the words that add most to the blended score."""
    credit, owners, spellings = _credit(corpus, space, counts)
    weighed = []
    for scorer, weight in scorers:
        # The words of a mention are credited by the scorers that read the class's name.
        if scorer.view in MENTION_VIEWS:
            continue
        vectors = scorer.vectors(pages)
        # Dense vectors are embeddings, and what they add cannot be put into words.
        if not isinstance(vectors, np.ndarray) and vectors.nnz and scorer.weights.size:
            weighed.append((scorer, weight, vectors, _stored_places(counts, vectors)))
    words: list[list[list[str]]] = [[] for _ in range(len(corpus))]
    for chosen in classes.T:
        added = np.zeros(counts.nnz)
        for scorer, weight, vectors, places in weighed:
            columns = scorer.column_of_class[chosen][row_numbers(vectors)]
            products = vectors.data * scorer.weights[vectors.indices, columns]
            if scorer.knee:
                totals = np.bincount(row_numbers(vectors), products)
                products /= scorer.knee + totals[row_numbers(vectors)]
            added[places] += weight * products
        by_word = matrix_of(credit @ added, owners, spellings, (len(corpus), len(corpus.words)))
        by_word = largest_per_row(with_values(by_word, by_word.data.clip(0)), EXPLAINING_WORDS)
        for page, listed in enumerate(words):
            found, gains = row_slice(by_word, page)
            order = np.argsort(-gains, kind="stable")
            order = order[gains[order] > _LEAST_SHARE * gains.max(initial=0)]
            listed.append([corpus.words[word] for word in found[order]])
    return words


def _credit(corpus: Corpus, space: FeatureSpace, counts: Matrix) -> tuple[Matrix, Array, Array]:
    """How each stored count is shared among its page's terms; and each term's page and spelling."""
    places, hashes, weights = occurrences(corpus)
    # A pair of words is credited to its second word as well as its first.
    is_pair = hashes >> HASH_BITS == Family.PAIR
    columns = space.columns_of(np.concatenate([hashes, hashes[is_pair]]))
    places = np.concatenate([places, places[is_pair] + 1])
    weights = np.concatenate([weights, weights[is_pair]])
    pages = corpus.token_pages().astype(np.int64)
    terms = corpus.token_terms()
    codes = pages * len(corpus.terms) + terms

    # Only words that the reader can see on the page are named: no stop words, no address.
    # A bare number tells the reader nothing, whatever it added.
    has_letter = np.array([any(map(str.isalpha, term)) for term in corpus.terms], bool)
    visible = np.flatnonzero((corpus.weights != 0) & (has_letter & ~corpus.is_stop_term)[terms])
    named, first = np.unique(codes[visible], return_index=True)
    kept = (columns >= 0) & np.isin(codes[places], named)
    places = places[kept]
    stored = np.searchsorted(_codes(counts), pages[places] * counts.shape[1] + columns[kept])
    named_terms = np.searchsorted(named, codes[places])
    shares = matrix_of(weights[kept], stored, named_terms, (counts.nnz, len(named)))
    credit = divide_rows(shares, np.maximum(counts.data, shares.sum(axis=1))).T.tocsr()
    return credit, pages[visible[first]], corpus.tokens[visible[first]]


def _codes(matrix: Matrix) -> Array:
    """One number for the row and column of each stored value, in rising order."""
    codes: Array = row_numbers(matrix).astype(np.int64) * matrix.shape[1] + matrix.indices
    return codes


def _stored_places(whole: Matrix, part: Matrix) -> Array:
    """Where `whole` stores each of the cells that `part` stores."""
    return np.searchsorted(_codes(whole), _codes(part))
