"""Chinese: one script for comparing, and words from runs of characters."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from types import ModuleType

import opencc
from ahocorasick_rs import AhoCorasick, MatchKind

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Parts of speech: conjunction, adverb, direction, numeral, preposition, pronoun and particle.
_FUNCTION_WORDS = "cdfmpru"


@cache
def converter(direction: str) -> Callable[[str], str]:
    convert: Callable[[str], str] = opencc.OpenCC(direction).convert
    return convert


@cache
def _jieba() -> ModuleType:
    """Loading its dictionary takes a fifth of a second, which English text need not pay."""
    return import_module("rjieba")


class _SimplifiedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        simple = converter("t2s")(chr(code))
        self[code] = simple if len(simple) == 1 else chr(code)
        return self[code]


_SIMPLIFIED = _SimplifiedCharacters()


def simplify(text: str) -> str:
    """Fold character by character, so that offsets hold and a part folds as it does in a whole."""
    return text.translate(_SIMPLIFIED)


def in_script_of(typed: str, text: str) -> str:
    """`text` in the script that was typed, if that shows which it is."""
    if simplify(typed) != typed:
        return converter("s2tw")(text)
    return simplify(text) if not typed.isascii() and converter("s2t")(typed) != typed else text


def regional_spellings(text: str) -> set[str]:
    """How Taiwan and the mainland would each write `text`, both in Simplified script."""
    taiwanese = converter("s2twp")(simplify(text))
    mainland = converter("tw2sp")(converter("s2tw")(simplify(text)))
    return {simplify(taiwanese), simplify(mainland)} - {simplify(text)}


def reads_as_term(text: str) -> bool:
    """False for a bit of a sentence: it has a function word, or is a short verb with its object."""
    tagged = _jieba().tag(simplify(text))
    (first, first_kind), (last, last_kind) = tagged[0], tagged[-1]
    is_verb_phrase = first_kind == "v" and (
        len(first) == 1 or (last_kind == "v" and len(last) == 1)
    )
    return not is_verb_phrase and not any(kind[0] in _FUNCTION_WORDS for _, kind in tagged)


class Segmenter:
    """The dictionary's words, joined where the user's term base knows better."""

    def __init__(self, term_base: Iterable[str] = ()) -> None:
        terms = sorted({simplify(term) for term in term_base})
        self._terms = AhoCorasick(terms, matchkind=MatchKind.LeftmostLongest) if terms else None

    def cut(self, run: str) -> list[str]:
        """Cut a run of Han characters into words, as written."""
        simple = simplify(run)
        words: list[str] = _jieba().cut(simple)
        known = self._terms.find_matches_as_indexes(simple) if self._terms else []
        if simple == run and not known:
            return words
        cuts = list(accumulate(map(len, words), initial=0))
        if known:
            cuts = _cut_around(set(cuts), [(start, end) for _, start, end in known])
        return [run[start:end] for start, end in pairwise(cuts)]


def _cut_around(cuts: set[int], terms: list[tuple[int, int]]) -> list[int]:
    for start, end in terms:
        # A term inside one longer word leaves that word whole.
        if inner := cuts.intersection(range(start + 1, end)):
            cuts -= inner
            cuts |= {start, end}
    return sorted(cuts)
