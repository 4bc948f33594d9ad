"""The letter 4-grams of words, which find parts of compounds and rank what stems miss.

A word's grams stand side by side in the index, so the phrase of a part's grams finds each word that
holds the part. No dictionary is needed.
"""

from functools import lru_cache

from acird.method.text.languages import COMMON, Language, exact_spelling, is_all_letters
from acird.method.text.words import is_unspaced

_GRAM_LETTERS = 4
# Both are characters that the engines keep in a token, and no term starts with the first.
_GRAM_MARK, _WORD_EDGE = "#", "."


@lru_cache(maxsize=100_000)
def word_grams(word: str, language: Language) -> str:
    """The tokens for a word of a page, parted by spaces."""
    if not _may_be_part(word, language):
        return ""
    return " ".join([" ".join(_grams(form)) for form in _edged_forms(word, language)])


def part_tokens(word: str, language: Language) -> list[tuple[str, ...]]:
    """Phrases, any one of which finds a compound that holds the word."""
    parts = part_spellings(word, language)
    return [_grams(placed) for part in parts for placed in _placed(part)]


def holds_part(word: str, part: str, language: Language) -> bool:
    """Whether the index finds `word` by `part`, one of another word's `part_spellings`."""
    forms = _edged_forms(word, language) if _may_be_part(word, language) else []
    return any(placed in form for placed in _placed(part) for form in forms)


def part_spellings(word: str, language: Language) -> list[str]:
    """How the word may be written inside a compound: without its ending, or as its stem."""
    if not _may_be_part(word, language):
        return []
    spelling, stem = exact_spelling(word), language.term(word)
    without_ending = spelling[: max(len(stem), _GRAM_LETTERS)]
    if spelling.startswith(stem) or len(stem) < _GRAM_LETTERS:
        return [without_ending]
    return [without_ending, stem]


def _edged_forms(word: str, language: Language) -> list[str]:
    spelling, stem = exact_spelling(word), language.term(word)
    # The stem shows the "haus" in "Krankenhäuser".
    forms = [spelling] if spelling.startswith(stem) else [spelling, stem]
    return [_WORD_EDGE + form + _WORD_EDGE for form in forms]


def _placed(part: str) -> list[str]:
    """In the middle of a word, three letters are mostly there by chance."""
    return [part] if len(part) >= _GRAM_LETTERS else [_WORD_EDGE + part, part + _WORD_EDGE]


def _may_be_part(word: str, language: Language) -> bool:
    is_long_enough = len(word) >= _GRAM_LETTERS - 1
    if language is COMMON or not is_long_enough or is_unspaced(word):
        return False
    return is_all_letters(word) and not language.is_stop_word(word)


def _grams(letters: str) -> tuple[str, ...]:
    starts = range(len(letters) - _GRAM_LETTERS + 1)
    return tuple([_GRAM_MARK + letters[start : start + _GRAM_LETTERS] for start in starts])
