"""A keyword of a class, with the chain of rules that earned it its grade."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from acird.method.text.chinese import Segmenter
from acird.method.text.languages import COMMON, Language, get_language
from acird.method.text.words import BREAKS, WordSplitter, is_unspaced

# The least grade of a keyword, as in the papers.
KEYWORD_GRADE = 0.5


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True)
class ChainStep:
    """A term in a chain, with the confidence of the rule that leads to it."""

    term: str
    confidence: float
    support: float


@dataclass(frozen=True)
class Keyword:
    """A term that marks a class.

    `term` is spelled as people wrote it; `key` is the folded form that queries match.
    """

    term: str
    key: str
    support: float
    grade: float
    chain: list[ChainStep] = field(default_factory=list)
    pinned: bool = False


def read_keyword(stored: dict[str, Any]) -> Keyword:
    chain = [ChainStep(**step) for step in stored["chain"]]
    return Keyword(**{**stored, "chain": chain})


def keyword_key(words: Sequence[str], language: Language = COMMON) -> str:
    """The folded form of a keyword's words, which queries match."""
    terms = [term for term in map(language.term, words) if term not in BREAKS]
    separator = "" if all(map(is_unspaced, terms)) else " "
    return separator.join(terms).replace(" .", ".")


def keys_in_any_language(typed: str, languages: Iterable[str]) -> set[str]:
    """The keys that a keyword may have, since whoever typed it named no language."""
    words = WordSplitter(Segmenter()).split(typed)
    return {keyword_key(words, get_language(code)) for code in ("", *languages)}
