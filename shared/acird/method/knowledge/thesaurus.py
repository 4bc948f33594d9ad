"""The part of a class's term semantic network that is worth keeping and drawing."""

from typing import Any

import numpy as np

from acird.method.knowledge.mining import Network

# Chosen bounds, which keep a drawing readable.
_MOST_TERMS = 80
_LEAST_GRADE = 0.25
_RULES_PER_TERM = 6


def term_network(network: Network) -> dict[str, Any]:
    """Cut a network down to its best terms, and their strongest rules as (from, to, confidence).

    A term's chain passes only through better terms, so every chain is whole.
    """
    terms = network.keywords(_LEAST_GRADE, _MOST_TERMS)
    numbers = {key: number for number, key in enumerate(network.keys)}
    chosen = [numbers[term.key] for term in terms]
    confidences = network.confidences[np.ix_(chosen, chosen)]
    place = {term.term: number for number, term in enumerate(terms)}
    strongest = np.argsort(-confidences, kind="stable")[:, :_RULES_PER_TERM].tolist()
    rules = []
    for source, row in enumerate(confidences.round(4).tolist()):
        targets = set(strongest[source])
        if chain := terms[source].chain:
            targets.add(place[chain[0].term])
        rules += [(source, to, row[to]) for to in sorted(targets) if row[to]]
    return {"terms": terms, "rules": rules}
