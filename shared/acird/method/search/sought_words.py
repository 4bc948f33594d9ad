"""The tokens by which a query's words find and rank pages."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from acird.method.search.engine import AllOf, Condition, Phrase, Prefix
from acird.method.search.lexicon import Lexicon
from acird.method.search.query_languages import QueryLanguages, is_telling
from acird.method.search.tokens import language_tokens, phrase_tokens, spelling_token, title_token
from acird.method.search.unspaced import seek_unspaced
from acird.method.search.word_parts import part_tokens, word_grams
from acird.method.text.languages import COMMON, Language
from acird.method.text.words import BREAKS, LONGEST_WORD, is_unspaced, term_of

# A word as typed also scores by its common term and its grams, so stems need more than their one.
# Chosen on the odd-numbered queries of xquad-de and xquad-ru.
_STEM_REPEATS = 2
# A prefix finds all its words, and is ranked by the commonest few. Not tuned.
_RANKED_COMPLETIONS, _PREFIX_WEIGHT = 8, 0.5


class SoughtWords:
    """Collects what finds and ranks pages for the telling `words`.

    `finders`, `faint` and `weighted` find pages; `hints` only rank them. `faint` are the words as
    read in unlikely languages. `spellings` and `starts` are other texts to highlight.
    """

    def __init__(self, languages: QueryLanguages) -> None:
        self._languages = languages
        self.words: list[str] = []
        self.spellings: set[str] = set()
        self.finders: list[Phrase] = []
        self.hints: list[Phrase] = []
        self.faint: list[Phrase] = []
        self.weighted: dict[Condition, float] = {}
        self.starts: set[str] = set()

    def add(self, words: Sequence[str], *, is_alone: bool) -> None:
        """Add words that were typed as one piece. `is_alone` if the query has no other."""
        has_telling = any(map(self._languages.is_telling, words))
        for run in _runs(words):
            telling = list(filter(self._languages.is_telling, run)) if has_telling else run
            self.words += telling
            if is_unspaced(run[0]):
                sought = seek_unspaced(run, telling)
                self.finders += sought.finders
                self.hints += sought.hints
                self.spellings |= sought.spellings
            elif len(run) > 1:
                self._add_joined(run, [] if is_alone else [w for w in telling if len(w) > 2])
            elif telling:
                self._add_word(run[0])

    def add_prefix(self, prefix: Prefix, lexicon: Lexicon) -> tuple[Condition, ...]:
        """Add a word's start. Returns what finds its words, since it may be longer than their stems."""
        most = _RANKED_COMPLETIONS if len(self.starts) < _RANKED_COMPLETIONS else 0
        counts = lexicon.vocabulary.starting_with(prefix.start, most)
        weights: dict[Condition, float] = {prefix: _PREFIX_WEIGHT}
        for word, count in counts.items():
            # BM25 favours rare words, but the common one is the likelier to be meant.
            weight = (count / max(counts.values())) ** 0.5
            weights.setdefault(Phrase((term_of(word),), prefix.in_title), weight)
        self.weighted |= weights
        self.starts.add(prefix.start)
        return tuple(weights)

    def add_as_typed(self, condition: Condition, words: Sequence[str]) -> None:
        """Rank by what shows that a page holds a flag or a NOT, and highlight its words."""
        parts = condition.parts if isinstance(condition, AllOf) else (condition,)
        self.weighted |= dict.fromkeys(parts, 1)
        self.spellings.update(words)

    def add_doubtful_stop_words(self, words: Sequence[str]) -> None:
        """One stop word is weak proof of a language: "die casting" may be English after all."""
        skipped = {word for word in words if word not in BREAKS and word not in self.words}
        if len(skipped) != 1:
            return
        [word] = skipped
        if is_telling(word, COMMON) and not is_unspaced(word):
            self.faint.append(Phrase((term_of(word),)))

    def _add_joined(self, run: Sequence[str], parts: Sequence[str]) -> None:
        """e-mail, XJ-4500 and addresses are sought whole, written solid, and by these `parts`."""
        if len(parts) < len(run):
            self.finders.append(Phrase(phrase_tokens(run)))
            if self._languages.likeliest is not COMMON:
                self._add_stems(run)
            self.faint += [Phrase(language_tokens(run, each)) for each in self._languages.others]
        for word in ["".join(run)[:LONGEST_WORD], *parts]:
            self._add_word(word)

    def _add_stems(self, words: Sequence[str]) -> None:
        """Seek the words side by side in the likeliest language, in text and in titles."""
        stems = language_tokens(words, self._languages.likeliest)
        self.finders += [Phrase(stems), Phrase(tuple(map(title_token, stems)))] * _STEM_REPEATS

    def _add_word(self, word: str) -> None:
        likeliest = self._languages.likeliest
        if likeliest is COMMON or is_telling(word, COMMON):
            self.finders.append(Phrase((term_of(word),)))
        if likeliest is not COMMON:
            self._add_stems([word])
            parts = list(map(Phrase, part_tokens(word, likeliest)))
            (self.finders if likeliest.has_compounds else self.hints).extend(parts)
            self.hints += [Phrase((gram,)) for gram in word_grams(word, likeliest).split()]
        if spelling := spelling_token(word, likeliest):
            # Many people type no accents, so their absence says less than their presence.
            (self.hints if word.isascii() else self.finders).append(Phrase((spelling,)))
        for other in self._languages.others:
            # Another language's stop word is sought there only while the query has nothing else.
            if not other.is_stop_word(word) or self._languages.is_all_stop_words_in(other):
                self.faint += _forms_in(other, word)


def _forms_in(language: Language, word: str) -> list[Phrase]:
    """What finds the word on a page in this language, inflected or as part of a compound."""
    parts = part_tokens(word, language) if language.has_compounds else []
    return [Phrase((language.token(word),)), *map(Phrase, parts)]


def _runs(words: Sequence[str]) -> Iterator[list[str]]:
    """Words in one kind of script with no punctuation between them."""
    for (is_break, _), run in groupby(words, lambda w: (term_of(w) in BREAKS, not is_unspaced(w))):
        if not is_break:
            yield list(run)
