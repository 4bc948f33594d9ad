"""Each language's stems and stop words, from languages.toml."""

import threading
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import Stemmer

from acird.method.text.characters import as_seen
from acird.method.text.stopwords import STOP_MARK, STOP_TERMS, is_english_stop_word, is_stop_term
from acird.method.text.words import BLOCK_BREAK, BREAKS, is_unspaced, term_of

_LANGUAGE_MARK = "#"
_CACHED_WORDS = 100_000
_SHORTEST_STEM = 2


class Language:
    """The common rules. They serve English, Chinese and every language without a table.

    A word's `term` is the form in which learning compares it, and its `token` is the term as the
    index holds it. The index also holds its `common_term`, so that a word is found as it is written
    whatever language its page was taken for.
    """

    code = ""
    has_compounds = False

    def __init__(self) -> None:
        self.stem: Callable[[str], str] = term_of
        self.term: Callable[[str], str] = term_of
        self.token: Callable[[str], str] = term_of
        self.common_term: Callable[[str], str] = term_of

    def is_stop_word(self, word: str) -> bool:
        return is_stop_term(self.term(word))

    def lists(self, word: str) -> bool:
        """Whether the word, accents and all, is on this language's own list of stop words."""
        return is_english_stop_word(word)


COMMON = Language()


class _TabledLanguage(Language):
    """Its tokens start with its code, so that French `chat` does not find English `chats`."""

    def __init__(self, code: str, table: dict[str, Any]) -> None:
        self.code, self.has_compounds = code, table.get("compounds", False)
        self._stop_words = frozenset(map(exact_spelling, table["stop_words"].split()))
        self._subjects = frozenset(table.get("subjects", "").split())
        if "stemmer" in table:
            self.stem = _snowball_stemmer(table["stemmer"])
        else:
            self.stem = _ending_stemmer(table["endings"].split())
        self.term = lru_cache(_CACHED_WORDS)(self._term)
        self.token = lru_cache(_CACHED_WORDS)(self._token)
        self.common_term = lru_cache(_CACHED_WORDS)(self._common_term)

    def lists(self, word: str) -> bool:
        return exact_spelling(word) in self._stop_words

    def _term(self, word: str) -> str:
        spelling = exact_spelling(word)
        # Pages in every language quote English, and "the" is a subject in none.
        is_quoted_stop_word = is_english_stop_word(word) and spelling not in self._subjects
        if spelling in self._stop_words or is_quoted_stop_word:
            return STOP_MARK + spelling.replace("'", "").replace("’", "")
        if not is_all_letters(spelling):
            return term_of(word)
        stem = self.stem(spelling) or spelling
        # German "Not" must not become the English stop word.
        return stem + "+" if stem in STOP_TERMS else stem

    def _token(self, word: str) -> str:
        term = self.term(word)
        return term if term in BREAKS else self.code + _LANGUAGE_MARK + term

    def _common_term(self, word: str) -> str:
        """German "war" is left out, or it would drown the English word. "MIT" stays."""
        is_left_out = self.lists(word) and not word.isupper() and not is_unspaced(word)
        return BLOCK_BREAK if is_left_out else term_of(word)


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("languages.toml").read_text("utf-8"))


@cache
def get_language(code: str) -> Language:
    if code in ("", "en") or code not in _tables():
        return COMMON
    return _TabledLanguage(code, _tables()[code])


def is_stop_token(token: str) -> bool:
    return token in STOP_TERMS or _LANGUAGE_MARK + STOP_MARK in token


def is_language_token(token: str) -> bool:
    """False for a common term, even `c#`."""
    return _LANGUAGE_MARK in token[:-1]


def exact_spelling(word: str) -> str:
    """Drop the differences of case and width, but keep the accents."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", as_seen(word)).replace("İ", "i").casefold()


def is_all_letters(word: str) -> bool:
    """Unlike `str.isalpha`, this takes in the vowel signs of Indian scripts."""
    return word.isalpha() or all(unicodedata.category(each)[0] in "LM" for each in word)


def _snowball_stemmer(algorithm: str) -> Callable[[str], str]:
    stemmer, lock = Stemmer.Stemmer(algorithm, 0), threading.Lock()

    def stem(word: str) -> str:
        with lock:
            return str(stemmer.stemWord(word))

    return stem


def _ending_stemmer(endings: Iterable[str]) -> Callable[[str], str]:
    longest_first = sorted(endings, key=len, reverse=True)

    def stem(word: str) -> str:
        for ending in longest_first:
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                return word.removesuffix(ending)
        return word

    return stem
