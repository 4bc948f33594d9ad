"""The words of all pages: how rare each term is, and how people spell it."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Self, TypeAlias

from acird.method.search.vocabulary import Vocabulary
from acird.method.text.analyser import Run, first_words
from acird.method.text.languages import COMMON, Language, get_language, is_language_token
from acird.method.text.signature import term_weights
from acird.method.text.words import BREAKS, term_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_TERMS = 200_000
_MOST_OTHERS = 50_000
# Long pages repeat every word, so only an abstract's worth of each is counted.
_WORDS_PER_PAGE, _ENOUGH_USES = 500, 1_000_000
USUAL_REPEATS = 1.7
Floats: TypeAlias = "NDArray[np.floating]"


class _Uses:
    """Counts how often pages use each term that they have, in as many pages as that takes."""

    def __init__(self) -> None:
        self._uses: dict[str, float] = defaultdict(float)
        self._pages: Counter[str] = Counter()
        self._counted = 0

    def add(self, runs: Sequence[Run]) -> None:
        if self._counted < _ENOUGH_USES:
            weights = term_weights(first_words(runs, _WORDS_PER_PAGE))
            self._counted += len(weights)
            self._pages.update(weights.keys())
            for term, weight in weights.items():
                self._uses[term] += weight

    def means(self) -> dict[str, float]:
        """Drawn toward the usual, as if two more pages had each term."""
        return {
            term: round((self._uses[term] + 2 * USUAL_REPEATS) / (pages + 2), 2)
            for term, pages in self._pages.most_common(_MOST_OTHERS)
        }


@dataclass(frozen=True)
class Lexicon:
    """How many pages have each common term, and each language's own tokens.

    `spellings` has each common term's commonest spelling, where that differs from the term.
    `inflections` has how many pages have each of the other spellings, and `repeats` how often the
    pages that have a term use it.
    """

    page_count: int = 0
    pages_with: dict[str, int] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    language_pages: dict[str, int] = field(default_factory=dict)
    inflections: dict[str, int] = field(default_factory=dict)
    repeats: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, pages: Iterable[Sequence[Run]], languages: Iterable[str] = ()) -> Self:
        """`pages` may be a sample that misses some of the directory's `languages`."""
        word_counts: Counter[str] = Counter()
        term_counts: Counter[str] = Counter()
        language_pages = Counter(dict.fromkeys(languages, 0))
        page_count, uses = 0, _Uses()
        # A language remembers fewer words than a directory may have, and stemming is slow.
        common_term_in = cache(lambda language: cache(language.common_term))
        token_in = cache(lambda language: cache(language.token))
        for runs in pages:
            page_count += 1
            uses.add(runs)
            language_pages.update({run.language for run in runs} - {COMMON.code})
            terms: set[str] = set()
            for code, group in groupby(runs, attrgetter("language")):
                language = get_language(code)
                words = set(chain.from_iterable([run.words for run in group])) - BREAKS
                word_counts.update(words)
                terms.update(map(common_term_in(language), words))
                if language is not COMMON:
                    terms.update(map(token_in(language), words))
            term_counts.update(terms - BREAKS)
        kept = dict(sorted(term_counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TERMS])
        spellings, inflections = _spellings(word_counts, kept)
        return cls(page_count, kept, spellings, dict(language_pages), inflections, uses.means())

    @classmethod
    def decode(cls, encoded: str) -> Self:
        return cls(*json.loads(encoded)) if encoded else cls()

    def encode(self) -> str:
        parts = [self.page_count, self.pages_with, self.spellings, self.language_pages]
        return json.dumps([*parts, self.inflections, self.repeats], ensure_ascii=False)

    def pages_in(self, language: Language) -> int:
        if language is COMMON:
            return max(0, self.page_count - self.foreign_pages)
        return self.language_pages.get(language.code, 0)

    def rarity(self, term: str) -> float:
        """A term's inverse page frequency."""
        return float(self._rarity_at(self.pages_with.get(term, 0)))

    def rarities(self, hashes: "NDArray[np.int64]") -> Floats:
        """The `rarity` of terms given by their `hash`. A search asks for hundreds."""
        known, counts = self._by_hash
        places = known.searchsorted(hashes)
        return self._rarity_at(counts[places] * (known[places] == hashes))

    def _rarity_at(self, pages: "int | NDArray[np.integer]") -> Floats:
        # Loaded late, since only searching needs it, and many commands hold a lexicon.
        import numpy as np

        return np.log(1 + (self.page_count + 1) / (pages + 1))

    @cached_property
    def _by_hash(self) -> "tuple[NDArray[np.int64], NDArray[np.int32]]":
        import numpy as np

        # The last entry gives every hash a place.
        hashes = np.fromiter([*map(hash, self.pages_with), np.iinfo(np.int64).max], np.int64)
        order = hashes.argsort()
        return hashes[order], np.fromiter([*self.pages_with.values(), 0], np.int32)[order]

    @cached_property
    def foreign_pages(self) -> int:
        return sum(self.language_pages.values())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        counts = {
            self.spellings.get(term, term): count
            for term, count in self.pages_with.items()
            if not is_language_token(term)
        }
        return Vocabulary(counts | self.inflections)


def _spellings(
    word_counts: Counter[str], terms: Container[str]
) -> tuple[dict[str, str], dict[str, int]]:
    """The `spellings` and `inflections` of these terms, given how many pages have each word."""
    rarest_first = sorted(word_counts, key=lambda word: (word_counts[word], word))
    commonest = {term_of(word): word.lower() for word in rarest_first}
    spellings = {term: word for term, word in commonest.items() if term in terms and word != term}
    others = {
        word.lower(): word_counts[word]
        for word in rarest_first
        if term_of(word) in terms and word.lower() != commonest[term_of(word)]
    }
    return spellings, dict(Counter(others).most_common(_MOST_OTHERS))
