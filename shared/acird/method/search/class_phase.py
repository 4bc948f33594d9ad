"""The first phase: which classes does the query ask for?"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import Postings
from acird.method.text.analyser import Analyser
from acird.method.text.languages import Language
from acird.method.text.words import term_of

# A chosen bound on the classes whose pages need not have the words. Pinned ones come on top of it.
_WIDENING_CLASSES = 3


class AdvisedKeyword(NamedTuple):
    """A pin or a ban. It holds for any query that has all its terms."""

    class_id: int
    terms: frozenset[str]
    pinned: bool


@dataclass(frozen=True)
class ClassMatches:
    """The classes that have the query's terms as keywords.

    `grades` has each term's grade in each class, and `shares` each term's part of the query.
    """

    grades: Mapping[str, Mapping[int, float]] = field(default_factory=dict)
    shares: Mapping[str, float] = field(default_factory=dict)
    pinned: Collection[int] = ()
    # The classes that banned a word of the query, and those under them.
    banned: frozenset[int] = frozenset()
    # The classes that have done so themselves.
    banning: Collection[int] = ()

    def scores(self, class_ids: Collection[int]) -> dict[int, float]:
        """A class scores 1 when every term of the query is a keyword of it with grade 1."""
        scores: dict[int, float] = {}
        for term, grades in self.grades.items():
            share = self.shares[term]
            for class_id in grades.keys() & class_ids:
                scores[class_id] = scores.get(class_id, 0) + share * grades[class_id]
        return scores

    def best(self, count: int, among: Iterable[int] | None = None) -> list[int]:
        matched = set().union(*self.grades.values()) if among is None else set(among)
        scores = self.scores(matched)
        return nsmallest(count, scores, key=lambda each: (-scores[each], each))

    def widening(self, taxonomy: Taxonomy) -> frozenset[int]:
        """The classes whose pages are found without the words: all under the most specific ones
        that have every term as a keyword."""
        first, *others = sorted(self.grades.values(), key=len) or [{}]
        whole = set(first).intersection(*others)
        if not whole:
            return frozenset()
        # A class that bans a word still stands in for its ancestors, or the ban would widen the search.
        parents = {up for each in whole.union(self.banning) for up in taxonomy[each].parents}
        mined = whole.difference(self.pinned, taxonomy.covering(parents))
        # For the same reason it keeps its place once the word is no longer its keyword.
        places = _WIDENING_CLASSES - len(set(self.banning) - whole)
        chosen = [*self.best(places, mined), *whole.intersection(self.pinned)]
        return frozenset().union(*map(taxonomy.subtree, chosen)) - self.banned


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


def telling_terms(text: str, analyser: Analyser, language: Language) -> frozenset[str]:
    words = analyser.words(text)
    return frozenset(language.term(word) for word in words if not language.is_stop_word(word))


class NameKeywords:
    """Keywords made of each class's names, which hold with or without a model.

    From `earlier` ones it takes over the classes that no change has reached.
    """

    def __init__(
        self,
        taxonomy: Taxonomy,
        analyser: Analyser,
        language: Language,
        earlier: "NameKeywords | None" = None,
    ) -> None:
        self._taxonomy, self._analyser, self._language = taxonomy, analyser, language
        earlier = earlier if earlier and earlier._analyser is analyser else None
        before = earlier._taxonomy if earlier else Taxonomy()
        self.postings: dict[str, dict[int, float]] = earlier.postings if earlier else {}
        # Other searches may be reading the earlier postings, so what changes is copied.
        copies: dict[str, dict[int, float]] = {}
        for class_id in sorted(taxonomy.changed_since(before)):
            old, new = self._grades(before, class_id), self._grades(taxonomy, class_id)
            for term in old | new:
                if term not in copies:
                    copies[term] = dict(self.postings.get(term, {}))
                if term in new:
                    copies[term][class_id] = new[term]
                else:
                    del copies[term][class_id]
        if copies:
            self.postings = {term: own for term, own in (self.postings | copies).items() if own}

    def _grades(self, taxonomy: Taxonomy, class_id: int) -> dict[str, float]:
        grades: dict[str, float] = {}
        for name in taxonomy[class_id].names if taxonomy.is_learned(class_id) else ():
            terms = telling_terms(name, self._analyser, self._language)
            for term in terms:
                # A one-word name has grade 1; the words of a long one are barely keywords.
                grades[term] = max(0.5 + 0.5 / len(terms), grades.get(term, 0))
        return grades


def match_classes(
    terms: Sequence[str],
    sources: Sequence[Postings],
    taxonomy: Taxonomy,
    advice: Sequence[AdvisedKeyword] = (),
) -> ClassMatches:
    """Grade the classes by the query's terms. A term that is a keyword of few counts for more."""
    grades: dict[str, dict[int, float]] = {term: {} for term in terms}
    for key in keyword_keys(terms):
        for found in (postings[key] for postings in sources if key in postings):
            for term in key.split(" "):
                _keep_higher(grades[term], found)
    for own in grades.values():
        for class_id in set(own).difference(_learned_ids(taxonomy)):
            del own[class_id]

    heeded = [each for each in advice if each.terms <= grades.keys()]
    pins = [each for each in heeded if each.pinned]
    for pin in pins:
        for term in pin.terms:
            grades[term][pin.class_id] = 1.0
    pinned = {pin.class_id for pin in pins}
    banning = {each.class_id for each in heeded if not each.pinned}
    banned = _under_bans(banning, pinned, taxonomy)

    rarities = {
        term: math.log(1 + len(taxonomy) / max(1, len(own))) for term, own in grades.items()
    }
    total = sum(rarities.values()) or 1
    shares = {term: rarity / total for term, rarity in rarities.items()}
    return ClassMatches(grades, shares, pinned, banned, banning)


@lru_cache(maxsize=1)
def _learned_ids(taxonomy: Taxonomy) -> set[int]:
    return {each.id for each in taxonomy if taxonomy.is_learned(each.id)}


def _keep_higher(best: dict[int, float], found: Mapping[int, float]) -> None:
    higher = {each: best[each] for each in best.keys() & found.keys() if best[each] > found[each]}
    best.update(found)
    best.update(higher)


def _under_bans(banning: set[int], pinned: set[int], taxonomy: Taxonomy) -> frozenset[int]:
    """A pin on a class, or above it but below the ban, outranks the ban."""
    banned: set[int] = set()
    for class_id in banning:
        under = taxonomy.subtree(class_id)
        banned |= under.difference(*map(taxonomy.subtree, pinned & under))
    return frozenset(banned)
