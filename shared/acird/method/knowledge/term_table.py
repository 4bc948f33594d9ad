"""The terms that keywords are mined from, page by page, with their spellings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from scipy import sparse

from acird.method.arrays import (
    Array,
    Matrix,
    count_pages,
    largest_per_row,
    matrix_of,
    stored_places,
)
from acird.method.knowledge.boilerplate import repeated_tokens
from acird.method.knowledge.corpus import Corpus
from acird.method.text.words import is_unspaced

# Both set by judgement.
_PHRASE_LEAST_PAGES = 3
# A pair is a phrase when it makes up this much of its rarer word's occurrences.
_PHRASE_COHESION = 0.2


@dataclass(frozen=True)
class TermTable:
    """The terms of each page, and how they are spelled.

    `written` is pages by spellings, holding summed tag weights. Each spelling has one term.
    """

    keys: list[str]
    spellings: list[str]
    term_of_spelling: Array
    written: Matrix

    @classmethod
    def of_words(cls, corpus: Corpus) -> Self:
        """Every word but the stop words, as the papers take them: side text counts like any other."""
        kept = (corpus.weights != 0) & ~corpus.is_stop_term[corpus.token_terms()]
        return cls(corpus.terms, corpus.words, corpus.term_of_word, _written(corpus, kept))

    @classmethod
    def of_subjects(cls, corpus: Corpus) -> Self:
        """Words and two-word phrases that could name a subject, outside menus and footers."""
        can_name = np.array([_can_name_subject(word) for word in corpus.words], bool)
        can_name &= ~corpus.is_stop_term[corpus.term_of_word]
        is_main_text = corpus.weights > 0
        kept = is_main_text & can_name[corpus.tokens] & ~repeated_tokens(corpus)
        phrases = _phrases(corpus, kept)
        return cls(
            keys=corpus.terms + phrases.keys,
            spellings=corpus.words + phrases.spellings,
            term_of_spelling=np.concatenate(
                [corpus.term_of_word, phrases.term_of_spelling + len(corpus.terms)]
            ),
            written=sparse.hstack([_written(corpus, kept), phrases.written], format="csr"),
        )

    @classmethod
    def joined(cls, tables: Iterable["TermTable"]) -> Self:
        """The pages of all the tables, in order."""
        keys: dict[str, int] = defaultdict(count().__next__)
        spellings: dict[tuple[str, int], int] = defaultdict(count().__next__)
        parts = []
        for table in tables:
            terms = np.array([keys[key] for key in table.keys], int)[table.term_of_spelling]
            spelled = zip(table.spellings, terms.tolist(), strict=True)
            columns = np.array([spellings[each] for each in spelled], np.int32)
            written = table.written
            parts.append((written.data, columns[written.indices], written.indptr))
        rows = [sparse.csr_array(part, (len(part[2]) - 1, len(spellings))) for part in parts]
        return cls(
            keys=list(keys),
            spellings=[spelling for spelling, _ in spellings],
            term_of_spelling=np.array([term for _, term in spellings], np.int32),
            written=sparse.vstack(rows, format="csr"),
        )

    def trimmed(self, most: int) -> "TermTable":
        """Keep each page's `most` weightiest spellings, and only the terms that are then in use."""
        written = largest_per_row(self.written, most)
        used = np.flatnonzero(np.bincount(written.indices))
        terms, term_of_spelling = np.unique(self.term_of_spelling[used], return_inverse=True)
        return TermTable(
            keys=[self.keys[term] for term in terms.tolist()],
            spellings=[self.spellings[spelling] for spelling in used.tolist()],
            term_of_spelling=term_of_spelling,
            written=written[:, used],
        )

    def term_weights(self) -> Matrix:
        """Sum the tag weights of each term's spellings, as pages by terms."""
        size = len(self.spellings)
        folding = matrix_of(
            np.ones(size, np.float32),
            np.arange(size),
            self.term_of_spelling,
            (size, len(self.keys)),
        )
        weights: Matrix = self.written @ folding
        weights.sort_indices()
        return weights

    def spell(self, terms: Sequence[int] | Array, pages: Array) -> list[str]:
        """Each term as most of these pages write it."""
        used = self.written.indices[stored_places(self.written, pages)[0]]
        wanted = np.zeros(len(self.keys), bool)
        wanted[terms] = True
        found, counts = np.unique(used[wanted[self.term_of_spelling[used]]], return_counts=True)
        rarest_first = found[np.lexsort((-found, counts))]
        # A later spelling replaces an earlier one, so the commonest stays.
        best = dict(zip(self.term_of_spelling[rarest_first].tolist(), rarest_first, strict=True))
        return [self.spellings[best[term]] for term in terms]


def _can_name_subject(word: str) -> bool:
    if is_unspaced(word):
        return len(word) > 1 and not _is_chinese_number(word)
    return any(map(str.isalpha, word)) and (len(word) > 1 or word.isupper())


def _is_chinese_number(word: str) -> bool:
    """Whether the word is only a number, with any ordinal prefix and unit, as in 第三條."""
    rest = word.lstrip("第")
    rest = rest.lstrip("〇零一二三四五六七八九十百千")
    return not rest.lstrip("條条項项款章年月日")


def _written(corpus: Corpus, kept: Array) -> Matrix:
    weights = abs(corpus.weights[kept]).astype(np.float32)
    shape = (len(corpus), len(corpus.words))
    return matrix_of(weights, corpus.token_pages()[kept], corpus.tokens[kept], shape)


def _phrases(corpus: Corpus, kept: Array) -> TermTable:
    """The two-word phrases among the `kept` tokens."""
    spaced = np.array([not is_unspaced(word) for word in corpus.words], bool)
    eligible = kept & spaced[corpus.tokens]
    terms = corpus.token_terms()
    width = len(corpus.terms)
    places = np.flatnonzero(eligible[:-1] & eligible[1:] & (terms[:-1] != terms[1:]))
    pages = corpus.token_pages()[places]

    codes = terms[places].astype(np.int64) * width + terms[places + 1]
    pairs, pair_of_place, counts = np.unique(codes, return_inverse=True, return_counts=True)
    page_counts = count_pages(pair_of_place, pages, len(corpus))
    term_counts = np.bincount(terms[eligible], minlength=width)
    rarer = np.minimum(term_counts[pairs // width], term_counts[pairs % width])
    is_phrase = (page_counts >= _PHRASE_LEAST_PAGES) & (counts >= _PHRASE_COHESION * rarer)

    chosen = is_phrase[pair_of_place]
    places, pages = places[chosen], pages[chosen]
    phrase_of_place = (np.cumsum(is_phrase) - 1)[pair_of_place[chosen]]
    codes = corpus.tokens[places].astype(np.int64) * len(corpus.words) + corpus.tokens[places + 1]
    spelled, first, spelling_of_place = np.unique(codes, return_index=True, return_inverse=True)
    weights = corpus.weights[places].astype(np.float32)
    return TermTable(
        keys=_pair_names(pairs[is_phrase], corpus.terms),
        spellings=_pair_names(spelled, corpus.words),
        term_of_spelling=phrase_of_place[first],
        written=matrix_of(weights, pages, spelling_of_place, (len(corpus), len(spelled))),
    )


def _pair_names(codes: Array, names: list[str]) -> list[str]:
    pairs = (divmod(code, len(names)) for code in codes.tolist())
    return [f"{names[first]} {names[second]}".replace(" .", ".") for first, second in pairs]
