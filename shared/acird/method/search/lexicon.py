"""The words of all pages: how rare each term is, and how people spell it."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from acird.method.text.words import BREAKS, fold_spelling, term_of

_MOST_TERMS = 200_000
_SHORTEST_CORRECTED = 4


@dataclass(frozen=True)
class Lexicon:
    """`spellings` has each term's commonest spelling, where that differs from the term."""

    page_count: int
    pages_with: dict[str, int]
    spellings: dict[str, str]

    @classmethod
    def of(cls, pages: Iterable[list[str]]) -> Self:
        word_counts: Counter[str] = Counter()
        term_counts: Counter[str] = Counter()
        page_count = 0
        for words in pages:
            page_count += 1
            word_counts.update(distinct := set(words) - BREAKS)
            term_counts.update(set(map(term_of, distinct)))
        kept = dict(sorted(term_counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TERMS])
        rarest_first = sorted(word_counts, key=lambda word: (word_counts[word], word))
        commonest = {term_of(word): word.lower() for word in rarest_first}
        return cls(
            page_count, kept, {term: commonest[term] for term in kept if commonest[term] != term}
        )

    @classmethod
    def decode(cls, encoded: str) -> Self:
        return cls(*json.loads(encoded)) if encoded else cls(0, {}, {})

    def encode(self) -> str:
        return json.dumps([self.page_count, self.pages_with, self.spellings], ensure_ascii=False)

    def rarity(self, term: str) -> float:
        """Inverse page frequency; 1 for all terms while there is no lexicon."""
        return math.log(1 + (self.page_count + 1) / (self.pages_with.get(term, 0) + 1))

    def correct(self, word: str) -> str | None:
        """The commonest of the known words nearest to an unknown one."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return None
        most_edits = 1 if len(word) < 7 else 2
        near = process.extract(
            fold_spelling(word), self._words, scorer=OSA.distance, score_cutoff=most_edits, limit=1
        )
        return near[0][0] if near else None

    @cached_property
    def _words(self) -> list[str]:
        """Commonest first, which is how ties are broken."""
        return [self.spellings.get(term, term) for term in self.pages_with]
