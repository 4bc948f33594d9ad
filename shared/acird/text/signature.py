"""A page's heaviest terms, small enough to read for every search result."""

import math
from collections import Counter
from collections.abc import Sequence

from acird.text.analyser import Run
from acird.text.stopwords import STOP_TERMS
from acird.text.words import term_of

_SIGNATURE_TERMS = 32


def term_weights(runs: Sequence[Run]) -> Counter[str]:
    """The summed weights of each term's occurrences, stop words aside."""
    weights: Counter[str] = Counter()
    for _, words in runs:
        weights.update(map(term_of, words))
    extra: dict[str, float] = weights  # type: ignore[assignment]
    for weight, words in runs:
        if weight != 1:
            for term in map(term_of, words):
                extra[term] += weight - 1
    for term in STOP_TERMS & weights.keys():
        del weights[term]
    return weights


def encode_signature(runs: Sequence[Run]) -> str:
    heaviest = term_weights(runs).most_common(_SIGNATURE_TERMS)
    return " ".join(f"{term} {round(10 + 10 * math.log(weight))}" for term, weight in heaviest)


def decode_signature(encoded: str) -> dict[str, int]:
    parts = encoded.split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))
