"""Read a query's words in the languages that the directory holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from acird.method.search.engine import AnyOf, Condition, Phrase
from acird.method.search.lexicon import Lexicon
from acird.method.search.tokens import language_tokens, phrase_tokens
from acird.method.search.word_parts import part_tokens
from acird.method.text.languages import COMMON, Language, get_language
from acird.method.text.words import is_unspaced, term_of

# Chances that a page in a language has one of its stop words, and a word that was never seen in it.
_STOP_WORD_CHANCE, _UNSEEN_PAGES = 0.5, 0.01
# A language with less than this share of the pages is not worth slowing every query for.
_STRAY_SHARE = 0.02
# Engines limit a query's clauses, so a very long one is read in fewer languages.
_MOST_READINGS = 250


@dataclass(frozen=True)
class QueryLanguages:
    """The query is taken to be in the `likeliest` language. The `others` still find pages.

    Loose words are not read in the `strays`, the few pages of which they find only as written.
    """

    likeliest: Language = COMMON
    others: Sequence[Language] = ()
    strays: Sequence[Language] = ()
    words: Sequence[str] = ()

    def is_telling(self, word: str) -> bool:
        return is_telling(word, self.likeliest)

    def is_all_stop_words_in(self, language: Language) -> bool:
        return all(map(language.is_stop_word, self.words))

    def likeliest_phrase(self, words: Sequence[str]) -> Phrase:
        if self.likeliest is COMMON or any(map(is_unspaced, words)):
            return Phrase(phrase_tokens(words))
        return Phrase(language_tokens(words, self.likeliest))

    def phrase(
        self, words: Sequence[str], *, in_title: bool = False, or_compounds: bool = False
    ) -> Condition:
        """The words side by side, in any inflection and on a page in any language."""
        phrases = [phrase_tokens(words)]
        for language in (self.likeliest, *self.others, *self.strays):
            if language is not COMMON and not all(map(is_unspaced, words)):
                phrases.append(language_tokens(words, language))
            if or_compounds and language.has_compounds and len(words) == 1:
                phrases += part_tokens(words[0], language)
        found = tuple(Phrase(tokens, in_title) for tokens in dict.fromkeys(phrases))
        return AnyOf(found) if len(found) > 1 else found[0]


def is_telling(word: str, language: Language) -> bool:
    """Whether the word is worth seeking. IT, US and WHO are not stop words."""
    return not language.is_stop_word(word) or (len(word) > 1 and word.isupper())


def guess_languages(
    words: Sequence[str], held: Sequence[str], lexicon: Lexicon, asked: str | None = None
) -> QueryLanguages:
    """Order the `held` languages for a query. `asked` is the one that a `lang:` filter names.

    A query is too short for a detector, so each language is scored by naive Bayes on its own pages.
    """
    tabled = [language for code in held if (language := get_language(code)) is not COMMON]
    if not tabled or not words:
        return QueryLanguages()

    if asked is None and _is_plainly_common(words, held, lexicon):
        return QueryLanguages(COMMON, (), tabled, words)

    def likelihood(language: Language) -> float:
        return _log_likelihood(words, language, tabled, lexicon)

    ranked = sorted([*tabled, COMMON], key=likelihood, reverse=True)
    # "war" alone is not the German for "was".
    ranked.sort(key=lambda language: not any(is_telling(word, language) for word in words))
    if asked is not None:
        ranked.sort(key=lambda language: language is not get_language(asked))
    likeliest, *rest = ranked[: max(2, _MOST_READINGS // len(words))]
    rest = [language for language in rest if language is not COMMON]
    is_familiar = all(term_of(word) in lexicon.pages_with for word in words)
    strays = [language for language in rest if is_familiar and _is_stray(language, lexicon)]
    others = [language for language in rest if language not in strays]
    return QueryLanguages(likeliest, others, strays, words)


def _is_plainly_common(words: Sequence[str], held: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether all other languages are strays, and could not account for the pages of any word."""
    foreign = lexicon.foreign_pages
    return (
        foreign < _STRAY_SHARE * lexicon.page_count
        and len(words) * len(held) <= _MOST_READINGS
        and lexicon.language_pages.keys() >= set(held)
        and all(lexicon.pages_with.get(term_of(word), 0) > 2 * foreign for word in words)
    )


def _log_likelihood(
    words: Sequence[str], language: Language, tabled: Sequence[Language], lexicon: Lexicon
) -> float:
    pages = lexicon.pages_in(language) + 1
    total = math.log(pages)
    for word in words:
        holders = lexicon.pages_with.get(language.token(word), 0)
        if language is COMMON:
            # Pages in every language have the common terms, so take away those of the others.
            holders -= sum(lexicon.pages_with.get(other.token(word), 0) for other in tabled)
        least = _UNSEEN_PAGES / (lexicon.page_count + 1)
        chance = _STOP_WORD_CHANCE if language.lists(word) else max(holders / pages, least)
        total += math.log(chance)
    return total


def _is_stray(language: Language, lexicon: Lexicon) -> bool:
    """A language that came after the lexicon was made may be of any size."""
    is_counted = language.code in lexicon.language_pages
    return is_counted and lexicon.pages_in(language) < _STRAY_SHARE * lexicon.page_count
