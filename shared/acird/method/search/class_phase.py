"""The first phase: which classes does the query ask for?"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import Postings
from acird.method.text.analyser import Analyser
from acird.method.text.languages import Language
from acird.method.text.words import term_of


class ClassMatch(NamedTuple):
    """A class that has some of the query's `terms` as keywords.

    `score` is 1 when every term of the query is a keyword of the class with grade 1.
    """

    class_id: int
    score: float
    terms: Sequence[str]


def keyword_keys(terms: Sequence[str]) -> list[str]:
    """The terms, and the two-word phrases that they may form."""
    return [*terms, *map(" ".join, pairwise(terms))]


def keyword_postings(
    word_of_term: Mapping[str, str], look_up: Callable[[list[str]], Postings]
) -> list[Postings]:
    """The keywords that the query's terms match, and under the same keys those that its words do.

    A keyword from an English page has a common term for its key, whatever the query's language.
    """
    own_keys = keyword_keys(list(word_of_term))
    common_keys = keyword_keys(list(map(term_of, word_of_term.values())))
    found = look_up(list({*own_keys, *common_keys}))
    pairs = zip(own_keys, common_keys, strict=True)
    return [found, {own: found[key] for own, key in pairs if key != own and key in found}]


def name_postings(taxonomy: Taxonomy, analyser: Analyser, language: Language) -> Postings:
    """Make keywords of each class's names, which hold with or without a model."""
    postings: dict[str, dict[int, float]] = defaultdict(dict)
    for each in taxonomy:
        if not taxonomy.is_learned(each.id):
            continue
        for name in each.names:
            terms = {language.term(w) for w in analyser.words(name) if not language.is_stop_word(w)}
            for term in terms:
                # A one-word name has grade 1; the words of a long one are barely keywords.
                grade = 0.5 + 0.5 / len(terms)
                postings[term][each.id] = max(grade, postings[term].get(each.id, 0))
    return postings


def match_classes(
    terms: Sequence[str], sources: Sequence[Postings], taxonomy: Taxonomy
) -> list[ClassMatch]:
    """Score the classes by the query's terms, best first.

    A term that is a keyword of few classes counts for more.
    """
    grades: dict[str, dict[int, float]] = {term: {} for term in terms}
    for key in keyword_keys(terms):
        for postings, term in product(sources, key.split(" ")):
            best = grades[term]
            for class_id, grade in postings.get(key, {}).items():
                if grade > best.get(class_id, 0) and taxonomy.is_learned(class_id):
                    best[class_id] = grade
    rarities = {
        term: math.log(1 + len(taxonomy) / max(1, len(found))) for term, found in grades.items()
    }
    total_rarity = sum(rarities.values())
    scores: dict[int, float] = defaultdict(float)
    matched: dict[int, list[str]] = defaultdict(list)
    for term, found in grades.items():
        share = rarities[term] / total_rarity if found else 0
        for class_id, grade in found.items():
            scores[class_id] += grade * share
            matched[class_id].append(term)
    # The inner sort breaks ties by id.
    best_first = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
    return [ClassMatch(each, scores[each], matched[each]) for each in best_first]
