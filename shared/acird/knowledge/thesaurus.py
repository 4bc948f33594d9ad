"""The part of a class's term semantic network that is worth keeping and drawing."""

from typing import Any

import numpy as np

from acird.knowledge.mining import Network

_MOST_TERMS = 80
_LEAST_GRADE = 0.25
_RULES_PER_TERM = 6


def term_network(network: Network) -> dict[str, Any]:
    """Its best terms, and each one's strongest rules as (from, to, confidence).

    A term's chain passes only through better terms, so every chain is whole.
    """
    terms = network.keywords(_LEAST_GRADE, _MOST_TERMS)
    numbers = {key: number for number, key in enumerate(network.keys)}
    chosen = [numbers[term.key] for term in terms]
    confidences = network.confidences[np.ix_(chosen, chosen)]
    place = {term.term: number for number, term in enumerate(terms)}
    rules = []
    for source, term in enumerate(terms):
        targets = set(np.argsort(-confidences[source], kind="stable")[:_RULES_PER_TERM].tolist())
        targets |= {place[link.term] for link in term.chain[:1]}
        row = confidences[source]
        rules += [(source, to, round(float(row[to]), 4)) for to in sorted(targets) if row[to]]
    return {"terms": terms, "rules": rules}
