"""The tokens that stand for a page in the index.

One field serves both matching and ranking. It starts with the page's terms in order, unspaced
scripts character by character, so that any phrase or part of a word can be found. After that come
tokens that only add to the counts: weighted text again, and whole words and character pairs.
"""

import re
from collections.abc import Sequence

from acird.text.analyser import Run
from acird.text.words import BLOCK_BREAK, BREAKS, CLAUSE_BREAK, UNSPACED, term_of

_UNSPACED_WORD = re.compile(f"[{UNSPACED}]{{2,}}")
_GAP_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_BREAK_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}])(?: {CLAUSE_BREAK})+(?= [{UNSPACED}])")
_BLOCK_BREAKS = re.compile(f"{BLOCK_BREAK}(?: {BLOCK_BREAK})+")
_DOT_JS = re.compile(r"\.js\b")


def page_tokens(runs: Sequence[Run], address: Sequence[str]) -> tuple[str, str]:
    """The text field and the title field."""
    folded = [(weight, " ".join(map(term_of, words))) for weight, words in runs]
    folded.append((1, " ".join([BLOCK_BREAK, *map(term_of, address)])))
    whole = " ".join(terms for _, terms in folded)
    parts = [_in_order(whole), _extras(whole)]
    for weight, terms in folded:
        if weight >= 1.5:
            parts += [_in_order(terms), _extras(terms)] * int(weight - 0.5)
    title = folded[0][1]
    return _joined(parts), _joined([_in_order(title), _extras(title)])


def phrase_tokens(words: Sequence[str]) -> tuple[str, ...]:
    """The tokens that find `words` side by side."""
    return tuple(_in_order(" ".join(map(term_of, words))).strip(BLOCK_BREAK + " ").split())


def character_pairs(terms: str) -> list[str]:
    runs = _UNSPACED_WORD.findall(_GAP_IN_UNSPACED.sub("", terms))
    return [run[at : at + 2] for run in runs for at in range(len(run) - 1)]


def _in_order(terms: str) -> str:
    if not terms.replace(BLOCK_BREAK, "").isascii():
        # With no spaces between words, punctuation is all that parts two of them.
        terms = _BREAK_IN_UNSPACED.sub(" " + BLOCK_BREAK, terms)
        terms = _UNSPACED_WORD.sub(lambda word: " ".join(word[0]), terms)
    return f" {terms}".replace(" " + CLAUSE_BREAK, "")[1:]


def _extras(terms: str) -> str:
    extras = []
    if not terms.replace(BLOCK_BREAK, "").isascii():
        extras = _UNSPACED_WORD.findall(terms) + character_pairs(terms)
    if _DOT_JS.search(terms):
        names = [term[:-3] for term in terms.split() if term.endswith(".js") and term not in BREAKS]
        extras += [token for name in names for token in (BLOCK_BREAK, term_of(name), "js")]
    return " ".join(extras)


def _joined(parts: list[str]) -> str:
    return _BLOCK_BREAKS.sub(BLOCK_BREAK, f" {BLOCK_BREAK} ".join(filter(None, parts)))
