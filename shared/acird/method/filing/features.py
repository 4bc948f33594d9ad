"""What the scorers see of a page: hashed words, word pairs, address words and character n-grams."""

import struct
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy import sparse

from acird.method.arrays import Array, Matrix, concatenated_ranges, matrix_of, row_numbers
from acird.method.knowledge.corpus import Corpus
from acird.method.text.words import fold_spelling, is_unspaced, term_of

# Each family has 2**24 columns, so few features collide. Stored models depend on this.
HASH_BITS = 24
# Character n-grams rescue short pages; on long ones they would cost much and add little.
# The length is a chosen bound.
_LEAD_WORDS = 60
# Side text counts this much of its tag weight. Tuned on dmoz-html-2014's training pages.
_SIDE_WEIGHT = 0.5
# A chosen bound on memory.
_CHUNK_WORDS = 300_000
# 2**64 over the golden ratio, as in Fibonacci hashing.
_PAIR_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Family(IntEnum):
    """A kind of feature. Each has its own range of columns."""

    WORD = 0
    STOP_WORD = 1
    PAIR = 2
    TITLE = 3
    ADDRESS = 4
    GRAM = 5


WIDTH = len(Family) << HASH_BITS


class Occurrences(NamedTuple):
    """Each sighting of a feature: the token it starts at, its column, and its tag weight."""

    places: Array
    columns: Array
    weights: Array


def count_features(corpus: Corpus) -> Matrix:
    """Count the features of each page: pages by hashed features, holding summed tag weights."""
    counts: list[Matrix] = [sparse.csr_array(np.zeros((0, WIDTH), np.float32))]
    for pages in chunks(corpus):
        chunk = corpus.take(pages)
        found = occurrences(chunk)
        rows = chunk.token_pages()[found.places]
        counts.append(matrix_of(found.weights, rows, found.columns, (len(chunk), WIDTH)))
    return sparse.vstack(counts, format="csr")


def word_counts(hashed: Matrix) -> Array:
    """How many different content words each page has."""
    is_word = hashed.indices >> HASH_BITS == Family.WORD
    return np.bincount(row_numbers(hashed)[is_word], minlength=hashed.shape[0])


def page_frequencies(hashed: Matrix) -> Matrix:
    """On how many pages each feature stands, as one row."""
    hashes, counts = np.unique(hashed.indices, return_counts=True)
    return matrix_of(counts.astype(np.int32), np.zeros(len(hashes)), hashes, (1, WIDTH))


def chunks(corpus: Corpus, most_pages: int = 2_000) -> Iterator[Array]:
    """Page numbers, in groups small enough to expand in memory."""
    pages = np.arange(len(corpus))
    group = corpus.starts[:-1] // _CHUNK_WORDS + pages // most_pages
    if len(corpus):
        yield from np.split(pages, np.flatnonzero(np.diff(group)) + 1)


def occurrences(corpus: Corpus) -> Occurrences:
    """Find every sighting of a feature, in all families."""
    terms = corpus.token_terms()
    pages = corpus.token_pages()
    stem_hashes = _hashes(corpus.terms)[terms]
    # Common terms let a page too short to show its language match the pages that do. They are also
    # all that a model knows if it was learned before its pages had their own stems.
    hashes = stem_hashes
    if corpus.word_languages:
        hashes = _hashes(map(term_of, corpus.words))[corpus.tokens]
    offsets = np.arange(len(terms)) - corpus.starts[pages]
    is_word = ~corpus.is_break_term[terms]
    is_stop = corpus.is_stop_term[terms]
    is_address = corpus.weights == 0
    weights = np.where(is_address, 1, corpus.weights).astype(np.float32)
    weights[corpus.weights < 0] *= -_SIDE_WEIGHT

    def family(kind: Family, chosen: Array, values: Array = hashes) -> Occurrences:
        places = np.flatnonzero(chosen)
        return Occurrences(places, _columns(kind, values[places]), weights[places])

    with_next = hashes * _PAIR_MULTIPLIER + np.roll(hashes, -1)
    pair_hashes = (with_next * _PAIR_MULTIPLIER) >> (64 - HASH_BITS)
    unspaced = np.array([bool(is_unspaced(term)) for term in corpus.terms], bool)[terms]
    spelled = ~is_stop & (unspaced | is_address | (offsets < _LEAD_WORDS))
    families = [
        family(Family.WORD, ~is_stop & ~is_address),
        family(Family.WORD, ~is_stop & (stem_hashes != hashes), stem_hashes),
        family(Family.STOP_WORD, is_stop & is_word),
        family(Family.PAIR, is_word & np.roll(is_word, -1), pair_hashes),
        family(Family.TITLE, is_word & (offsets < corpus.title_lengths[pages])),
        family(Family.ADDRESS, is_word & is_address),
        _gram_occurrences(corpus, np.flatnonzero(spelled), weights),
    ]
    return Occurrences(
        places=np.concatenate([found.places for found in families]),
        columns=np.concatenate([found.columns for found in families]),
        weights=np.concatenate([found.weights for found in families]),
    )


def _hashes(terms: Iterable[str]) -> Array:
    return np.array([crc32(term.encode()) for term in terms], np.uint64)


def _columns(family: Family, hashes: Array) -> Array:
    low_bits = hashes & ((1 << HASH_BITS) - 1)
    return low_bits.astype(np.int32) + (family.value << HASH_BITS)


def _gram_occurrences(corpus: Corpus, places: Array, weights: Array) -> Occurrences:
    """The character n-grams of the tokens at `places`. Each different word is hashed once."""
    words, word_of_place = np.unique(corpus.tokens[places], return_inverse=True)
    grams = [_gram_hashes(corpus.words[word]) for word in words.tolist()]
    lengths = np.array([len(each) // 4 for each in grams], np.int64)
    hashes = np.frombuffer(b"".join(grams), "<u4")
    counts = lengths[word_of_place]
    starts = np.cumsum(lengths) - lengths
    chosen = concatenated_ranges(starts[word_of_place], counts)
    places = np.repeat(places, counts)
    return Occurrences(places, _columns(Family.GRAM, hashes[chosen]), weights[places])


@lru_cache(maxsize=100_000)
def _gram_hashes(word: str) -> bytes:
    """The hashes of a word's character n-grams, four bytes each."""
    spelling = fold_spelling(word)
    if is_unspaced(word):
        sizes = (1, 2)
    else:
        sizes = (3, 5)
        spelling = f" {spelling} "
    grams = [spelling[at : at + size] for size in sizes for at in range(len(spelling) - size + 1)]
    return struct.pack(f"<{len(grams)}I", *map(crc32, map(str.encode, grams)))
