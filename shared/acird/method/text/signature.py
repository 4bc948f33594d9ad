"""A page's heaviest terms, small enough to read for every search result."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import cast

from acird.method.text.analyser import Run, first_words
from acird.method.text.languages import get_language, is_stop_token
from acird.method.text.stopwords import STOP_TERMS

_SIGNATURE_TERMS = 32
# Counting every word of the longest pages would take much of the cap on memory.
_SIGNATURE_WORDS = 100_000
# Enough for most sites' menus. A chosen bound.
_SIDE_TERMS = 200


def term_weights(runs: Sequence[Run]) -> Counter[str]:
    """The summed weights of each term's occurrences, stop words and side text aside.

    Terms are given as their tokens, so that the index can be searched for them.
    """
    main = [(get_language(run.language).token, run) for run in runs if not run.is_side]
    counts = Counter(chain.from_iterable([map(token_of, run.words) for token_of, run in main]))
    # Adding to a Counter takes twice as long.
    weights: dict[str, float] = dict(counts)
    for token_of, run in main:
        if extra := run.weight - 1:
            for token in map(token_of, run.words):
                weights[token] += extra
    has_own_stop_words = any(run.language for run in runs)
    stops = filter(is_stop_token, counts) if has_own_stop_words else STOP_TERMS.intersection(counts)
    for token in stops:
        del weights[token]
    return Counter(cast("dict[str, int]", weights))


def encode_signature(runs: Sequence[Run]) -> str:
    """The heaviest terms with their levels. A second line has the terms found only in side text."""
    weights = term_weights(first_words(runs, _SIGNATURE_WORDS))
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_SIGNATURE_TERMS]
    main_line = " ".join([f"{term} {_level(weights[term])}" for term in heaviest])
    as_main = [Run(1, run.words, False, run.language) for run in runs if run.is_side]
    side_terms = [term for term in term_weights(as_main) if term not in weights] if as_main else []
    return f"{main_line}\n{' '.join(side_terms[:_SIDE_TERMS])}" if side_terms else main_line


@lru_cache
def _level(weight: float) -> str:
    return str(round(10 + 10 * math.log(weight)))


def decode_signature(encoded: str) -> dict[str, int]:
    """The level of each of the heaviest terms."""
    parts = encoded.partition("\n")[0].split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


def decode_side_terms(encoded: str) -> set[str]:
    """The terms that the page has in its side text and nowhere else."""
    return set(encoded.partition("\n")[2].split())
