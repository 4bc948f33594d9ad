"""The first phase: which classes does the query ask for?"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from acird.index.port import Postings
from acird.knowledge.taxonomy import Taxonomy
from acird.text.analyser import Analyser
from acird.text.stopwords import STOP_TERMS
from acird.text.words import term_of


@dataclass(frozen=True)
class ClassMatch:
    """`score` is 1 when every term of the query is a keyword of the class with grade 1."""

    class_id: int
    score: float
    terms: frozenset[str]


def keyword_keys(terms: Sequence[str]) -> list[str]:
    """The terms, and the two-word phrases that they may form."""
    return [*terms, *map(" ".join, pairwise(terms))]


def name_postings(taxonomy: Taxonomy, analyser: Analyser) -> Postings:
    """A class's names are keywords of it, with or without a model."""
    postings: dict[str, dict[int, float]] = defaultdict(dict)
    for each in taxonomy:
        for name in each.names if taxonomy.is_learned(each.id) else ():
            terms = set(map(term_of, analyser.words(name))) - STOP_TERMS
            for term in terms:
                grade = 0.5 + 0.5 / len(terms)
                postings[term][each.id] = max(grade, postings[term].get(each.id, 0))
    return postings


def match_classes(
    terms: Sequence[str], sources: Sequence[Postings], taxonomy: Taxonomy
) -> list[ClassMatch]:
    """Best first. A term that is a keyword of few classes counts for more."""
    grades: dict[str, dict[int, float]] = {term: {} for term in terms}
    for key in keyword_keys(terms):
        for postings in sources:
            for class_id, grade in postings.get(key, {}).items():
                for term in key.split(" ") if taxonomy.is_learned(class_id) else ():
                    grades[term][class_id] = max(grade, grades[term].get(class_id, 0))
    weights = {t: math.log(1 + len(taxonomy) / max(1, len(found))) for t, found in grades.items()}
    scores: dict[int, dict[str, float]] = defaultdict(dict)
    for term, found in grades.items():
        for class_id, grade in found.items():
            scores[class_id][term] = grade * weights[term] / sum(weights.values())
    matches = (ClassMatch(each, sum(by.values()), frozenset(by)) for each, by in scores.items())
    return sorted(matches, key=lambda match: (-match.score, match.class_id))
