"""Code and commands look like operators. A page that holds a query as it was typed still comes first."""

from collections.abc import Sequence

from acird.method.search.code_tokens import NOT_TOKEN, code_tokens
from acird.method.search.engine import AllOf, Condition, Phrase
from acird.method.search.syntax import OPERATORS
from acird.method.search.tokens import phrase_tokens
from acird.method.text.analyser import Analyser
from acird.method.text.words import BREAKS, is_unspaced

# Chosen bounds. What is longer is a sentence, which few pages hold whole.
MOST_TYPED_WORDS = 12
_MOST_TYPED_CHARACTERS = 12


def not_meant_as_negation(
    before: str, sign: str, word: str, analyser: Analyser
) -> Condition | None:
    """What shows that a page holds `before -word` or `before NOT word` itself, and is not excluded."""
    previous, own = analyser.words(before)[-1:], analyser.words(word)
    if sign == "NOT":
        phrase = Phrase(phrase_tokens([*previous, sign, *own]))
        is_all_capitals = f"{before} {word}".isupper()
        return phrase if is_all_capitals else AllOf((phrase, Phrase((NOT_TOKEN,))))
    # A number is a flag only after a word, so one is put before it.
    if not (flags := code_tokens(f"a {sign}{word}")):
        return None
    flag = Phrase((flags[0],))
    # Nobody writes `-a` or `-Fc` as a bullet, so these are flags wherever they stand.
    is_short = len(word) == 1 or (len(word) == 2 and not word.islower() and not word.isupper())
    if is_short and word[0].isalpha():
        return flag
    return AllOf((Phrase(phrase_tokens([*previous, *own])), flag)) if previous else None


def exact_match(typed: str, words: Sequence[str]) -> Condition | None:
    """What a page must hold to come first. `typed` is a query without its filters.

    Ordinary words need no such help, but code does, and so does a Chinese word among its parts.
    """
    words = [word for word in words if word not in BREAKS] if typed.isascii() else words
    if not 0 < len(words) <= MOST_TYPED_WORDS:
        return None
    phrase, code = Phrase(phrase_tokens(words)), code_tokens(typed)
    if code or (typed.isupper() and OPERATORS.intersection(words)):
        needed = [each for each in code if each != NOT_TOKEN or not typed.isupper()]
        return AllOf((phrase, *(Phrase((token,)) for token in dict.fromkeys(needed))))
    is_one_run = " " not in typed and all(map(is_unspaced, words))
    return phrase if is_one_run and 2 < len(typed) <= _MOST_TYPED_CHARACTERS else None
