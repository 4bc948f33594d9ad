"""The tokens that stand for a page in the index.

One field serves both matching and ranking. It starts with the page's terms in order, unspaced
scripts character by character, so that any phrase or part of a word can be found. After that come
tokens that only add to the counts: weighted text again, and whole words and character pairs.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import add

from acird.method.text.analyser import Run
from acird.method.text.words import BLOCK_BREAK, CLAUSE_BREAK, UNSPACED, term_of

_UNSPACED_WORD = re.compile(f"([{UNSPACED}][{UNSPACED}]+)")
_UNSPACED_STRETCH = re.compile(f"[{UNSPACED}][{UNSPACED} ]*")
_BREAK_IN_UNSPACED = re.compile(
    f" {CLAUSE_BREAK}(?<=[{UNSPACED}]..)(?: {CLAUSE_BREAK})*(?= [{UNSPACED}])"
)
_BLOCK_BREAKS = re.compile(f"{BLOCK_BREAK} {BLOCK_BREAK}(?: {BLOCK_BREAK})*")


def page_tokens(runs: Sequence[Run], address: Sequence[str]) -> tuple[str, str]:
    """The text field and the title field."""
    folded = [" ".join(map(term_of, run.words)) for run in runs]
    by_repeats = defaultdict(list)
    for run, terms in zip(runs, folded, strict=True):
        if not run.is_side:
            by_repeats[int(run.weight - 0.5)].append(terms)
    parts = _with_extras(" ".join([*folded, BLOCK_BREAK, *map(term_of, address)]))
    for repeats, weighted in by_repeats.items():
        if repeats:
            parts += _with_extras(f" {BLOCK_BREAK} ".join(weighted)) * repeats
    return _joined(parts), _joined(_with_extras(folded[0]))


def phrase_tokens(words: Sequence[str]) -> tuple[str, ...]:
    """The tokens that find `words` side by side."""
    return tuple(_in_order(" ".join(map(term_of, words))).strip(BLOCK_BREAK + " ").split())


def character_pairs(terms: str) -> list[str]:
    runs = _UNSPACED_STRETCH.findall(terms)
    solid = " ".join([run.replace(" ", "") for run in runs])
    return [pair for pair in map(add, solid, solid[1:]) if " " not in pair]


def _in_order(terms: str) -> str:
    if _may_be_unspaced(terms):
        # With no spaces between words, punctuation is all that parts two of them.
        terms = _BREAK_IN_UNSPACED.sub(" " + BLOCK_BREAK, terms)
        parts = _UNSPACED_WORD.split(terms)
        parts[1::2] = map(" ".join, parts[1::2])
        terms = "".join(parts)
    return f" {terms}".replace(" " + CLAUSE_BREAK, "")[1:]


def _with_extras(terms: str) -> list[str]:
    extras = []
    if _may_be_unspaced(terms):
        extras = _UNSPACED_WORD.findall(terms) + character_pairs(terms)
    if ".js" in terms:
        names = [term[:-3] for term in terms.split() if term.endswith(".js")]
        extras += [token for name in names for token in (BLOCK_BREAK, term_of(name), "js")]
    return [_in_order(terms), " ".join(extras)]


def _may_be_unspaced(terms: str) -> bool:
    return not terms.replace(BLOCK_BREAK, "").isascii()


def _joined(parts: list[str]) -> str:
    return _BLOCK_BREAKS.sub(BLOCK_BREAK, f" {BLOCK_BREAK} ".join(filter(None, parts)))
