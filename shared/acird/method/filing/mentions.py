"""Find the classes' names and synonyms in pages, however inflected, as Annif's MLLM does.

A name is a bag of stems, so their order does not matter. Each of its clauses is a name too:
"Allergies. Skin diseases" has three.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from ahocorasick_rs import AhoCorasick
from scipy import sparse

from acird.method.arrays import (
    Array,
    Matrix,
    divide_rows,
    empty_matrix,
    indicator,
    keep_values,
    largest_per_row,
    matrix_of,
    row_numbers,
    with_values,
)
from acird.method.filing.features import chunks
from acird.method.filing.views import MENTION_VIEWS, View, Views
from acird.method.knowledge.corpus import Corpus
from acird.method.text.words import BLOCK_BREAK, CLAUSE_BREAK, fold_spelling, is_unspaced

# Tuned on the training pages of tib-gnd-de and makupalat-fi.
# A shorter stem is found only as a whole word, since many words hold it by chance.
_SHORTEST_INSIDE = 4
_SHORTEST_INSIDE_UNSPACED = 2
# A word that is a stem and this many more letters is taken for an inflection of it.
_LONGEST_ENDING = 2
# A page with no title has its subject in its first words.
_EARLY_WORDS = 8
_LEAST_SHARE = 0.4
# A chosen bound on the classes that a page can mention.
_MOST_MENTIONS = 100
_WHOLE = 0.999


@dataclass(frozen=True)
class NameMatcher:
    """The names of the classes, in order of class.

    `shares` is stems by names, and holds each stem's part of the name: rare stems count for more.
    `strengths` is less than 1 for a name that is only a clause, or that other classes have too.
    """

    stems: list[str]
    shares: Matrix
    class_of_name: Array
    strengths: Array
    class_count: int

    @classmethod
    def of(cls, names: Corpus) -> Self:
        """Read the titles of `name_pages`."""
        found = [
            (place, stems, strength)
            for place in range(len(names))
            for stems, strength in dict(_names_of(names, place)).items()
        ]
        sharing = Counter(stems for _, stems, _ in found)
        all_stems = sorted({stem for stems in sharing for stem in stems})
        column = {stem: number for number, stem in enumerate(all_stems)}
        has_stem = indicator([map(column.__getitem__, stems) for _, stems, _ in found], len(column))
        idf = np.log1p(len(found) / has_stem.sum(axis=0))
        weights = with_values(has_stem, idf[has_stem.indices].astype(np.float32))
        return cls(
            stems=all_stems,
            shares=divide_rows(weights, weights.sum(axis=1)).T.tocsr(),
            class_of_name=np.array([place for place, _, _ in found], np.int32),
            strengths=np.array(
                [own / sharing[stems] ** 0.5 for _, stems, own in found], np.float32
            ),
            class_count=len(names),
        )

    def views(self, corpus: Corpus) -> Views:
        """How strongly each page mentions each class, in each of the `MENTION_VIEWS`."""
        whole, inside = self._stems_of_words(corpus)
        nothing = empty_matrix(0, self.class_count)
        parts: dict[View, list[Matrix]] = {view: [nothing] for view in MENTION_VIEWS}
        for pages in chunks(corpus):
            words, early_words = _word_counts(corpus, pages)
            counts = words @ whole
            is_named = self._shares(counts.sign()) >= _WHOLE
            named = is_named * (counts.log1p() @ self.shares)
            parts[View.NAMED].append(self._by_class(sparse.csr_array(named)))
            for view, read in ((View.NAMED_EARLY, early_words), (View.NAMED_IN_PART, words)):
                shares = self._shares(read.sign() @ inside)
                parts[view].append(self._by_class(with_values(shares, shares.data**2)))
        return {view: sparse.vstack(listed, format="csr") for view, listed in parts.items()}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems)}

    @cached_property
    def _finder(self) -> tuple[AhoCorasick, Array]:
        """Finds the stems that are long enough to look for inside words, and gives their columns."""
        columns = [column for column, stem in enumerate(self.stems) if _is_long(stem)]
        return AhoCorasick([self.stems[column] for column in columns]), np.array(columns, int)

    def _stems_of_words(self, corpus: Corpus) -> tuple[Matrix, Matrix]:
        """Words by stems, twice: 1 for an inflection; and how much of the word the stem is."""
        is_content = np.flatnonzero(~corpus.is_stop_term[corpus.term_of_word])
        column_of_term = [self._columns.get(_stem(term), -1) for term in corpus.terms]
        own = np.array(column_of_term, int)[corpus.term_of_word[is_content]]

        finder, column_of_pattern = self._finder
        spellings = [fold_spelling(corpus.words[word]) for word in is_content.tolist()]
        lengths = np.array(list(map(len, spellings)), int)
        word_starts = np.cumsum(lengths + 1) - lengths - 1
        matches = finder.find_matches_as_indexes(" ".join(spellings), overlapping=True)
        patterns, starts, ends = np.array(matches, int).reshape(-1, 3).T
        at = np.searchsorted(word_starts, starts, side="right") - 1
        ending = word_starts[at] + lengths[at] - ends
        is_inflection = (starts == word_starts[at]) & (ending <= _LONGEST_ENDING)
        portions = np.where(is_inflection, 1, np.sqrt((ends - starts) / lengths[at]))

        rows = np.concatenate([is_content[own >= 0], is_content[at]])
        columns = np.concatenate([own[own >= 0], column_of_pattern[patterns]])
        values = np.concatenate([np.ones((own >= 0).sum()), portions]).astype(np.float32)
        shape = (len(corpus.words), len(self.stems))
        whole = matrix_of(np.floor(values), rows, columns, shape).sign()
        whole.eliminate_zeros()
        return whole, _at_most_one(matrix_of(values, rows, columns, shape))

    def _shares(self, stems: Matrix) -> Matrix:
        """How much of each name each page has, where that is enough to count."""
        shares = _at_most_one(stems) @ self.shares
        return keep_values(shares, shares.data >= _LEAST_SHARE)

    def _by_class(self, names: Matrix) -> Matrix:
        """Turn pages by names into pages by classes, each by its strongest name."""
        names.sort_indices()
        rows, classes = row_numbers(names), self.class_of_name[names.indices]
        is_first = (np.diff(rows, prepend=-1) != 0) | (np.diff(classes, prepend=-1) != 0)
        firsts = np.flatnonzero(is_first)
        best = np.maximum.reduceat(names.data * self.strengths[names.indices], firsts)
        shape = (names.shape[0], self.class_count)
        mentions = matrix_of(best.astype(np.float32), rows[firsts], classes[firsts], shape)
        return largest_per_row(mentions, _MOST_MENTIONS)


def _names_of(names: Corpus, place: int) -> Iterator[tuple[frozenset[str], float]]:
    """The stems and the strength of each of a class's names: the clauses, then the whole ones."""
    start = names.starts[place]
    terms = names.term_of_word[names.tokens[start : start + names.title_lengths[place]]]
    title = [names.terms[t] for t in terms if names.is_break_term[t] or not names.is_stop_term[t]]
    wholes = []
    for name in _split(title, BLOCK_BREAK):
        # A clause without a letter is a code, as in "Psychology (14.09)".
        worded = (
            each for each in _split(name, CLAUSE_BREAK) if any(map(str.isalpha, "".join(each)))
        )
        clauses = [frozenset(map(_stem, clause)) for clause in worded]
        yield from ((clause, len(clauses) ** -0.5) for clause in clauses)
        if clauses:
            wholes.append(frozenset[str]().union(*clauses))
    yield from ((whole, 1.0) for whole in wholes)


def _split(terms: list[str], mark: str) -> list[list[str]]:
    return [list(run) for is_mark, run in groupby(terms, mark.__eq__) if not is_mark]


def _stem(term: str) -> str:
    return term if term.isascii() else fold_spelling(term)


def _is_long(stem: str) -> bool:
    return len(stem) >= (_SHORTEST_INSIDE_UNSPACED if is_unspaced(stem) else _SHORTEST_INSIDE)


def _word_counts(corpus: Corpus, pages: Array) -> tuple[Matrix, Matrix]:
    """A run of pages by words: all of the main text, and only the title or the first words."""
    starts = corpus.starts[pages[0] : pages[-1] + 2]
    places = np.arange(starts[0], starts[-1])
    rows = np.repeat(np.arange(len(pages)), np.diff(starts))
    words, weights = corpus.tokens[places], corpus.weights[places].astype(np.float32)
    title_lengths = corpus.title_lengths[pages]
    is_read = weights > 0
    early_ends = starts[:-1] + np.where(title_lengths > 1, title_lengths, _EARLY_WORDS)
    is_early = is_read & (places < early_ends[rows])
    shape = (len(pages), len(corpus.words))
    return (
        matrix_of(weights[is_read], rows[is_read], words[is_read], shape),
        matrix_of(weights[is_early], rows[is_early], words[is_early], shape),
    )


def _at_most_one(matrix: Matrix) -> Matrix:
    return with_values(matrix, np.minimum(matrix.data, 1))
