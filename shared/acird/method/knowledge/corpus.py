"""Many analysed pages as flat arrays, which is how every learning step reads them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, zip_longest
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array, concatenated_ranges
from acird.method.text.analyser import Run
from acird.method.text.languages import get_language
from acird.method.text.stopwords import is_stop_term
from acird.method.text.words import BLOCK_BREAK, BREAKS

# A page's subject shows long before this, and the bound keeps learning's memory in check. Not tuned.
LEARNED_WORDS = 5_000


class PageWords(NamedTuple):
    runs: Sequence[Run]
    address: Sequence[str] = ()
    site: str = ""
    embedding: Array | None = None


@dataclass(frozen=True)
class Corpus:
    """The words of many pages, with their tag weights.

    Page `p` is `tokens[starts[p]:starts[p + 1]]`, each token a place in `words`. A page is its
    title, its main text, its side text and then the words of its address. To save an array as long
    as `tokens`, `weights` tells them apart: side text has its tag weight negated, and the address 0.

    A word that is used in two languages stands twice in `words`. `word_languages` is empty when
    every word follows the common rules.
    """

    words: list[str]
    tokens: Array
    weights: Array
    starts: Array
    title_lengths: Array
    sites: list[str]
    embeddings: Array | None = None
    embedder: str = ""
    word_languages: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, pages: Iterable[PageWords], embedder: str = "") -> Self:
        next_number = count().__next__
        numbers: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(next_number))
        tokens = array("i")
        starts = [0]
        run_weights = array("f")
        run_lengths = array("i")
        title_lengths = []
        sites = []
        embedded = []
        for page in pages:
            for weight, words, language in _learned_runs(page):
                tokens.extend(map(numbers[language].__getitem__, words))
                run_weights.append(weight)
                run_lengths.append(len(words))
            starts.append(len(tokens))
            title_lengths.append(len(page.runs[0].words))
            sites.append(page.site)
            if page.embedding is not None:
                embedded.append(page.embedding)
        all_words = [""] * next_number()
        word_languages = all_words.copy()
        for language, numbered in numbers.items():
            for word, number in numbered.items():
                all_words[number], word_languages[number] = word, language
        return cls(
            words=all_words,
            word_languages=word_languages if any(numbers) else [],
            tokens=np.asarray(tokens),
            weights=np.repeat(np.asarray(run_weights, np.float16), run_lengths),
            starts=np.array(starts),
            title_lengths=np.array(title_lengths, np.int32),
            sites=sites,
            embedder=embedder,
            embeddings=np.array(embedded) if embedded and len(embedded) == len(sites) else None,
        )

    def __len__(self) -> int:
        return len(self.sites)

    @cached_property
    def _folded(self) -> tuple[list[str], Array]:
        numbers: dict[str, int] = defaultdict(count().__next__)
        in_languages = zip_longest(self.words, self.word_languages, fillvalue="")
        terms = (get_language(language).term(word) for word, language in in_languages)
        term_of_word = np.array([numbers[term] for term in terms], np.int32)
        return list(numbers), term_of_word

    def main_language(self) -> str:
        """The code of the language that most of the different words are in."""
        return Counter(self.word_languages or [""]).most_common(1)[0][0]

    @property
    def terms(self) -> list[str]:
        return self._folded[0]

    @property
    def term_of_word(self) -> Array:
        return self._folded[1]

    @cached_property
    def is_stop_term(self) -> Array:
        return np.array(list(map(is_stop_term, self.terms)), bool)

    @cached_property
    def is_break_term(self) -> Array:
        return np.array([term in BREAKS for term in self.terms], bool)

    def token_terms(self) -> Array:
        terms: Array = self.term_of_word[self.tokens]
        return terms

    def token_pages(self) -> Array:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def take(self, pages: Array) -> Self:
        """These pages alone, with only the words that they use."""
        lengths = np.diff(self.starts)[pages]
        places = concatenated_ranges(self.starts[pages], lengths)
        used = np.zeros(len(self.words), bool)
        used[self.tokens[places]] = True
        new_number = np.cumsum(used, dtype=np.int32) - 1
        kept = np.flatnonzero(used).tolist()
        return replace(
            self,
            words=[self.words[word] for word in kept],
            word_languages=self.word_languages and [self.word_languages[word] for word in kept],
            tokens=new_number[self.tokens[places]],
            weights=self.weights[places],
            starts=np.concatenate([[0], np.cumsum(lengths)]),
            title_lengths=self.title_lengths[pages],
            sites=[self.sites[page] for page in pages.tolist()],
            embeddings=None if self.embeddings is None else self.embeddings[pages],
        )


def _learned_runs(page: PageWords) -> Iterable[tuple[float, Sequence[str], str]]:
    """The page's first `LEARNED_WORDS` words, and then its address."""
    room = LEARNED_WORDS
    for run in page.runs:
        yield -run.weight if run.is_side else run.weight, run.words[:room], run.language
        room -= len(run.words)
        if room <= 0:
            break
    yield 0.0, [BLOCK_BREAK, *page.address, BLOCK_BREAK], ""
