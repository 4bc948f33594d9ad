"""A page's heaviest terms, small enough to read for every search result."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import cast

from acird.method.text.analyser import Run
from acird.method.text.stopwords import STOP_TERMS
from acird.method.text.words import term_of

_SIGNATURE_TERMS = 32


def term_weights(runs: Sequence[Run]) -> Counter[str]:
    """The summed weights of each term's occurrences, stop words and side text aside."""
    runs = [run for run in runs if not run.is_side]
    weights = Counter(map(term_of, chain.from_iterable([run.words for run in runs])))
    extra = cast("dict[str, float]", weights)
    for run in runs:
        if run.weight != 1:
            for term in map(term_of, run.words):
                extra[term] += run.weight - 1
    for term in weights.keys() & STOP_TERMS:
        weights.pop(term)
    return weights


def encode_signature(runs: Sequence[Run]) -> str:
    weights = term_weights(runs)
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_SIGNATURE_TERMS]
    return " ".join([f"{term} {_level(weights[term])}" for term in heaviest])


@lru_cache
def _level(weight: float) -> str:
    return str(round(10 + 10 * math.log(weight)))


def decode_signature(encoded: str) -> dict[str, int]:
    parts = encoded.split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))
