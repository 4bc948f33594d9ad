"""The terms that a class shares with the rest of its branch, and so leaves to a class above it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from acird.method.arrays import Array, Matrix, stored_places
from acird.method.knowledge.taxonomy import Taxonomy

# All tuned on the training pages of the keyword benchmark, alone and beside unrelated pages.
# A term sets a class apart when it supports its pages this many times as much as the others.
_APART = 2
# Fewer other pages than this prove nothing.
_LEAST_OTHER_PAGES = 5
# A term on this much of some pages is an everyday word there. Close siblings may share any other.
_EVERYDAY_SHARE = 0.5
# A branch this wide is a directory in itself, so every keyword must stand out in it.
_WIDE_CLASSES = 10
_WIDE_PAGES = 100
# An everyday word that this many top classes have is the language of their pages, not a subject.
_WIDESPREAD_CLASSES = 3


class TermUse(NamedTuple):
    """The terms of some pages, in order, each with its number of pages and its summed support."""

    terms: Array
    counts: Array
    sums: Array

    @classmethod
    def of(cls, supports: Matrix, pages: Array) -> Self:
        stored, _ = stored_places(supports, pages)
        terms, sightings = np.unique(supports.indices[stored], return_inverse=True)
        return cls(terms, np.bincount(sightings), np.bincount(sightings, supports.data[stored]))


class Siblings:
    """Compares a class with the other pages under each of its ancestors."""

    def __init__(self, supports: Matrix, members: Mapping[int, Array], taxonomy: Taxonomy) -> None:
        self._supports = supports
        self._members = members
        self._taxonomy = taxonomy
        self._branch_sizes = Counter(above for each in members for above in taxonomy.lineage(each))
        self._uses: dict[int, TermUse] = {}
        self._widespread = self._widespread_terms()

    def shared(self, class_id: int, own: TermUse) -> Array:
        """Mark those of the class's terms that do not set it apart."""
        own_pages = len(self._members[class_id])
        shared = np.zeros(len(own.terms), bool)
        for holder, terms in self._widespread.items():
            if holder != class_id:
                shared |= np.isin(own.terms, terms)
        for ancestor in self._taxonomy.lineage(class_id):
            other_pages = len(self._members.get(ancestor, ())) - own_pages
            if other_pages < _LEAST_OTHER_PAGES:
                continue
            branch = self._use(ancestor)
            places = branch.terms.searchsorted(own.terms)
            is_everyday = branch.counts[places] - own.counts >= _EVERYDAY_SHARE * other_pages
            others_support = (branch.sums[places] - own.sums) / other_pages
            is_alike = own.sums / own_pages < _APART * others_support
            other_classes = self._branch_sizes[ancestor] - self._branch_sizes[class_id]
            if _is_wide(other_classes, other_pages):
                shared |= is_alike | is_everyday
            else:
                shared |= is_alike & is_everyday
        return shared

    def _widespread_terms(self) -> dict[int, Array]:
        """The everyday words that several top classes have, under the largest wide one of them.

        Top classes have no parent to leave such words to.
        """
        sizes = {top: len(self._members.get(top, ())) for top in self._taxonomy.children(None)}
        tops = [top for top, size in sizes.items() if size >= _LEAST_OTHER_PAGES]
        wide = [top for top in tops if _is_wide(self._branch_sizes[top], sizes[top])]
        if not wide:
            return {}
        everyday = {top: self._everyday_terms(top) for top in tops}
        terms, classes = np.unique(np.concatenate(list(everyday.values())), return_counts=True)
        unclaimed = terms[classes >= _WIDESPREAD_CLASSES]
        held = {}
        for top in sorted(wide, key=lambda top: -sizes[top]):
            if len(claimed := np.intersect1d(everyday[top], unclaimed)):
                held[top] = claimed
                unclaimed = np.setdiff1d(unclaimed, claimed)
        return held

    def _everyday_terms(self, class_id: int) -> Array:
        use = self._use(class_id)
        terms: Array = use.terms[use.counts >= _EVERYDAY_SHARE * len(self._members[class_id])]
        return terms

    def _use(self, class_id: int) -> TermUse:
        if class_id not in self._uses:
            self._uses[class_id] = TermUse.of(self._supports, self._members[class_id])
        return self._uses[class_id]


def _is_wide(classes: int, pages: int) -> bool:
    return classes > _WIDE_CLASSES and pages >= _WIDE_PAGES
