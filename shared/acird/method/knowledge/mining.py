"""Mine a class's keywords: supports, then associations, then promotion."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from acird.method.arrays import Array, stored_places
from acird.method.knowledge.associations import mine_confidences, pages_needed
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.keywords import KEYWORD_GRADE, ChainStep, Keyword, Method
from acird.method.knowledge.promotion import promote
from acird.method.knowledge.siblings import Siblings, TermUse
from acird.method.knowledge.supports import class_supports, page_supports
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.knowledge.term_table import TermTable

# The rules of a class form a square table, so only its best-supported terms enter. A chosen bound.
NETWORK_TERMS = 2_000
# The best terms that a class keeps however few pages have them. One page can prove no term at all.
_FEWEST_TERMS = 3
_TERMS_OF_ONE_PAGE = 10


@dataclass(frozen=True)
class MiningSettings:
    """What counts as a term and as a rule. The defaults here are the method as printed."""

    page_threshold: float = 0.2
    rule_share: float = 0.1
    rule_pages: int = 1
    shrinkage: float = 0.0
    over_representation: float = 0.0
    term_share: float = 0.0
    standard_errors: float = 0.0
    support_power: float = 1.0
    apart_from_siblings: bool = False
    damped: bool = False
    subjects_only: bool = False


SETTINGS = {
    Method.PAPER: MiningSettings(),
    # Tuned on the training pages of the keyword benchmark. docs/learning.md gives each reason.
    Method.DEFAULT: MiningSettings(
        page_threshold=0.0,
        rule_share=0.07,
        rule_pages=2,
        shrinkage=1.0,
        over_representation=3.0,
        term_share=0.09,
        standard_errors=0.75,
        support_power=1 / 3,
        apart_from_siblings=True,
        damped=True,
        subjects_only=True,
    ),
}


@dataclass(frozen=True)
class Network:
    """A class's term semantic network: supports to the class, and confidences between terms."""

    table: TermTable
    pages: Array
    terms: Array
    supports: Array
    confidences: Array

    @cached_property
    def keys(self) -> list[str]:
        return [self.table.keys[term] for term in self.terms.tolist()]

    @cached_property
    def spellings(self) -> list[str]:
        return self.table.spell(self.terms, self.pages)

    def keywords(self, floor: float = KEYWORD_GRADE, most: int | None = None) -> list[Keyword]:
        """The terms whose grade reaches `floor`, best first."""
        promotion = promote(self.supports, self.confidences, floor)
        return [
            Keyword(
                term=self.spellings[term],
                key=self.keys[term],
                support=float(self.supports[term]),
                grade=float(promotion.grades[term]),
                chain=[self._link(*rule) for rule in pairwise([term, *promotion.chain(term)])],
            )
            for term in promotion.settled[:most]
        ]

    def _link(self, source: int, target: int) -> ChainStep:
        confidence = float(self.confidences[source, target])
        return ChainStep(self.spellings[target], confidence, float(self.supports[target]))


def read_terms(corpus: Corpus, settings: MiningSettings) -> TermTable:
    return TermTable.of_subjects(corpus) if settings.subjects_only else TermTable.of_words(corpus)


class Miner:
    """Builds the term network of any set of the pages, given as words or by `read_terms`."""

    def __init__(self, pages: Corpus | TermTable, settings: MiningSettings) -> None:
        self._settings = settings
        self.table = pages if isinstance(pages, TermTable) else read_terms(pages, settings)
        self.supports = page_supports(
            self.table.term_weights(), settings.page_threshold, damped=settings.damped
        )
        self._page_counts = np.bincount(self.supports.indices, minlength=len(self.table.keys))
        self._numbers = {key: number for number, key in enumerate(self.table.keys)}

    def network(
        self,
        pages: Array,
        banned: Iterable[str] = (),
        shared: Callable[[TermUse], Array] | None = None,
    ) -> Network:
        """The network of the class that holds `pages`.

        It leaves out the terms whose keys are banned, and those that `shared` marks.
        """
        settings = self._settings
        stored, lengths = stored_places(self.supports, pages)
        terms, sightings = np.unique(self.supports.indices[stored], return_inverse=True)
        counts = np.bincount(sightings)
        least_pages = pages_needed(len(pages), settings.rule_share, settings.rule_pages)
        allowed = self._over_represented(terms, counts, len(pages))
        allowed &= counts >= min(settings.rule_pages, len(pages))
        for key in banned:
            allowed &= terms != self._numbers.get(key, -1)
        sums = np.bincount(sightings, self.supports.data[stored])
        if shared:
            [kept] = allowed.nonzero()
            allowed[kept] = ~shared(TermUse(terms[kept], counts[kept], sums[kept]))
        if settings.term_share:
            allowed &= self._well_attested(counts, sums * allowed, len(pages))
        supports = class_supports(sums * allowed) ** settings.support_power
        # A term too rare for any rule can be a keyword only by its own support.
        could_be_keyword = (counts >= least_pages) | (supports >= KEYWORD_GRADE)
        [chosen] = (allowed & could_be_keyword).nonzero()
        best_first = (-supports[chosen]).argsort(kind="stable")
        chosen = chosen[best_first[:NETWORK_TERMS]]
        present = _presence(chosen, len(terms), sightings, lengths)
        confidences = mine_confidences(present, least_pages, settings.shrinkage)
        return Network(self.table, pages, terms[chosen], supports[chosen], confidences)

    def _over_represented(self, terms: Array, counts: Array, page_count: int) -> Array:
        """Mark the terms that are enough times as frequent in the class as elsewhere."""
        other_pages = max(1, self.supports.shape[0] - page_count)
        share_elsewhere = (self._page_counts[terms] - counts) / other_pages
        needed: Array = self._settings.over_representation * share_elsewhere * page_count
        return counts >= needed

    def _well_attested(self, counts: Array, sums: Array, page_count: int) -> Array:
        """Mark the terms that are on enough pages even after allowing for chance, and the best few."""
        at_least = counts - self._settings.standard_errors * np.sqrt(counts)
        attested: Array = at_least >= self._settings.term_share * page_count
        if page_count == 1:
            attested[:] = False
        fewest = _TERMS_OF_ONE_PAGE if page_count == 1 else _FEWEST_TERMS
        [candidates] = sums.nonzero()
        best_first = candidates[(-sums[candidates]).argsort(kind="stable")]
        attested[best_first[:fewest]] = True
        return attested


def _presence(chosen: Array, term_count: int, sightings: Array, lengths: Array) -> Array:
    """Pages by `chosen` terms, with 1 where the page has the term.

    `sightings` has the terms of each page in turn, and `lengths` how many each page has.
    """
    # The terms that were not chosen share one more column, which is then cut off.
    columns = np.full(term_count, len(chosen))
    columns[chosen] = np.arange(len(chosen))
    present = np.zeros((len(lengths), len(chosen) + 1), np.float32)
    present[np.arange(len(lengths)).repeat(lengths), columns[sightings]] = 1
    return present[:, :-1]


class ClassMiner:
    """Builds the term networks of a directory's classes. `members` gives each class's pages."""

    def __init__(
        self,
        pages: Corpus | TermTable,
        method: Method,
        members: Mapping[int, Array],
        taxonomy: Taxonomy,
    ) -> None:
        self._miner = Miner(pages, SETTINGS[method])
        self._members = members
        self._siblings = None
        if SETTINGS[method].apart_from_siblings:
            self._siblings = Siblings(self._miner.supports, members, taxonomy)

    def network(self, class_id: int, banned: Iterable[str] = ()) -> Network:
        shared = partial(self._siblings.shared, class_id) if self._siblings else None
        return self._miner.network(self._members[class_id], banned, shared)


def pages_under_classes(labels: Sequence[Iterable[int]], taxonomy: Taxonomy) -> dict[int, Array]:
    """For each class, the pages filed in it or below it, each once."""
    members = defaultdict(list)
    for page, classes in enumerate(labels):
        for class_id in taxonomy.covering(classes):
            members[class_id].append(page)
    return {each: np.array(members[each]) for each in sorted(members) if taxonomy.is_learned(each)}
