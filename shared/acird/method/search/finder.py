"""Find and rank pages for a query, in each of the three modes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.class_phase import ClassMatches
from acird.method.search.engine import (
    AllOf,
    AnyOf,
    Condition,
    InClasses,
    Matches,
    Not,
    Search,
)
from acird.method.search.lexicon import Lexicon
from acird.method.search.meaning import Meaning
from acird.method.search.page_phase import (
    EXACT_RAISE,
    POOL,
    Candidate,
    lower_by_side_text,
    raise_by_feedback,
    raise_by_keywords,
    raise_by_votes,
)
from acird.method.search.placements import UNFILED, Placements
from acird.method.search.query import Query
from acird.method.search.results import Mode, Sort
from acird.method.search.tree import class_counts
from acird.method.text.words import term_of

# As printed, `paper` searches in this many classes.
_PAPER_CLASSES = 10
# The engine adds this for a page that holds the query as typed. No BM25 score comes near it.
_EXACT_BONUS = 10_000


class Way(Enum):
    """How a page was found. No page is found in two ways."""

    WORDS = auto()
    MEANING = auto()
    CLASS = auto()


class Counting(Enum):
    """What a search counts. With many classes, that takes most of a broad search's time."""

    TREE = auto()
    TOTALS = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Found:
    """The ranked pages, whose first `POOL` are the same however deep the search went.

    `totals` and `unfiled` are of the narrowed search; `counts`, by class id, of the whole.
    """

    ranked: list[Candidate]
    totals: Mapping[Way, int]
    unfiled: int
    counts: Sequence[int]


@dataclass(frozen=True)
class Finder:
    """Says what to ask the index for the best `depth` pages, and ranks what it answers.

    `describe` fills in the engine's hits from the catalog, and drops those deleted since. There is a
    `meaning` if an embedding model has read the query.
    """

    query: Query
    classes: ClassMatches
    mode: Mode
    sort: Sort
    within: int | None
    depth: int
    taxonomy: Taxonomy
    lexicon: Lexicon
    describe: Callable[[Sequence[tuple[int, float]]], list[Candidate]]
    meaning: Meaning | None
    counting: Counting

    @property
    def _listed(self) -> int:
        """How many pages the index is asked for."""
        return max(self.depth, POOL)

    def searches(self) -> dict[Way, list[Search]]:
        """For each way, the search that lists pages comes first, and the one that counts them last."""
        query, depth = self.query, self._listed
        condition = self._in_best_classes() if self.mode is Mode.PAPER else query.condition
        weights = dict(query.weights) if self.sort is Sort.RELEVANCE else {}
        if weights and query.exact and self.mode is Mode.BLENDED:
            weights[AllOf((query.exact,))] = _EXACT_BONUS
        is_counted = self.counting is not Counting.NOTHING
        searches = {Way.WORDS: self._narrowed(Search(condition, weights, depth, is_counted))}
        may_widen = self.mode is Mode.BLENDED and not query.is_strict
        if may_widen and (class_ids := self.classes.widening(self.taxonomy)):
            in_classes = (InClasses(class_ids), *query.filters)
            others = Search(AllOf((*in_classes, Not(query.loose))), depth=depth, fills_up=True)
            # It is quicker to count all their pages, and take away those found in other ways.
            all_in_classes = Search(AllOf(in_classes), is_counted=is_counted)
            searches[Way.CLASS] = [self._narrowed(others)[0], all_in_classes]
        if self.meaning and self.meaning.shortlist:
            # Never narrowed, so that the same pages are found within a class as the tree counted.
            searches[Way.MEANING] = self.meaning.searches(query, weights)
        return searches

    def rank(self, answers: Mapping[Way, Sequence[Matches]]) -> Found:
        """`answers` are the index's, to `searches`."""
        hits = answers[Way.WORDS][0].hits
        pool, rest = self.describe(hits[:POOL]), self.describe(hits[POOL:])
        placements = {way: own[-1].placements for way, own in answers.items()}
        is_ranked = self.sort is Sort.RELEVANCE and bool(self.query.weights)
        near: list[Candidate] = []
        if self.meaning and Way.MEANING in answers:
            nearest = self.meaning.nearest(answers[Way.MEANING])
            near = self.describe(nearest.without_words)
            placements[Way.MEANING] = Placements.of(Counter(page.classes for page in near))
            if is_ranked:
                pool, rest = self._promoted(nearest.with_words, pool, rest)
        near = self._within(near)
        for page in near:
            page.found_by_meaning = True
        if is_ranked:
            self._score_texts(pool, rest)
            ranked = self._reordered(pool, near) + rest
        else:
            ranked = pool + rest + (near if len(hits) < self._listed else [])
        if Way.CLASS in answers and (room := self._listed - len(hits)):
            by_class = self.describe(answers[Way.CLASS][0].hits[:room])
            for page in _without(by_class, near):
                page.found_by_class = True
                ranked.append(page)
        return self._counted(ranked, placements)

    def _promoted(
        self, hits: Sequence[tuple[int, float]], pool: list[Candidate], rest: list[Candidate]
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Move these word matches into the pool, however far down the engine has them."""
        pooled = {page.id for page in pool}
        joining = self._within(self.describe([hit for hit in hits if hit[0] not in pooled]))
        return pool + joining, _without(rest, joining)

    def _within(self, pages: list[Candidate]) -> list[Candidate]:
        if self.within is None:
            return pages
        return [page for page in pages if self.within in self.taxonomy.covering(page.classes)]

    def _narrowed(self, search: Search) -> list[Search]:
        """For a tree the whole search is still counted, so that each count is what its link gives."""
        if self.within is None:
            return [search]
        narrow = AllOf((search.condition, self._under([self.within])))
        if self.counting is not Counting.TREE:
            return [replace(search, condition=narrow)]
        listing = replace(search, condition=narrow, is_counted=False)
        return [listing, Search(search.condition, is_counted=True)]

    def _score_texts(self, pool: list[Candidate], rest: list[Candidate]) -> None:
        """Turn the engine's scores into shares of the best, and put the pool in their order."""
        query = self.query
        for page in pool + rest if query.exact else ():
            if page.text >= _EXACT_BONUS:
                page.text, page.exact = page.text - _EXACT_BONUS, EXACT_RAISE
        if self.mode is Mode.BLENDED:
            token_of = query.languages.likeliest.token
            lower_by_side_text(pool, [{term_of(word), token_of(word)} for word in query.words])
        best = max([page.text for page in pool], default=0) or 1
        for page in pool + rest:
            page.text /= best
        pool.sort(key=lambda page: (-page.exact - page.text, page.id))

    def _reordered(self, pool: list[Candidate], near: list[Candidate]) -> list[Candidate]:
        """The word matches and the pages found by meaning, in one order."""
        if self.mode is not Mode.FLAT:
            raise_by_keywords(pool, self.classes, self.taxonomy)
        pool = pool + near
        if self.meaning:
            self.meaning.raise_pages(pool)
            self._raise_by_words_and_meaning(pool)
        elif self.mode is Mode.BLENDED:
            self._raise_by_each_other(pool)
        return sorted(pool, key=lambda page: -page.score)

    def _raise_by_each_other(self, pool: list[Candidate]) -> None:
        raise_by_votes(pool, self.taxonomy)
        raise_by_feedback(pool, self.lexicon)

    def _raise_by_words_and_meaning(self, pool: list[Candidate]) -> None:
        """Votes and feedback go by `text`, so they are given copies where it holds both scores."""
        best = max([1, *(page.text + page.meaning for page in pool)])
        pool.sort(key=lambda page: (-page.exact - page.text - page.meaning, page.id))
        copies = [replace(page, text=(page.text + page.meaning) / best) for page in pool]
        self._raise_by_each_other(copies)
        for page, copy in zip(pool, copies, strict=True):
            page.votes, page.feedback = copy.votes, copy.feedback

    def _counted(self, ranked: list[Candidate], placements: dict[Way, Placements]) -> Found:
        if Way.CLASS in placements:
            for way in placements.keys() - {Way.CLASS}:
                placements[Way.CLASS] = placements[Way.CLASS].less(placements[way])
        totals: Counter[Way] = Counter()
        unfiled = 0
        for way, own in placements.items():
            if self.within is None:
                totals[way] = own.total
                unfiled += own.alone.get(UNFILED, 0)
            else:
                totals[way] = class_counts([own], self.taxonomy)[self.within]
        return Found(ranked, totals, unfiled, class_counts(placements.values(), self.taxonomy))

    def _in_best_classes(self) -> Condition:
        """The papers' condition: in each matched class, seek the terms that it did not match."""
        query, best = self.query, self.classes.best(_PAPER_CLASSES)
        if not query.terms:
            return query.condition
        if query.is_strict:
            return AllOf((query.condition, self._under(best)))
        each_class: list[Condition] = []
        for class_id in best:
            rest = tuple(
                query.languages.phrase([word])
                for term, word in query.word_of_term.items()
                if class_id not in self.classes.grades[term]
            )
            under = self._under([class_id])
            each_class.append(AllOf((under, AnyOf(rest))) if rest else under)
        return AllOf((AnyOf(tuple(each_class)), *query.filters))

    def _under(self, class_ids: Sequence[int]) -> InClasses:
        return InClasses(frozenset().union(*map(self.taxonomy.subtree, class_ids)))


def _without(pages: list[Candidate], others: Sequence[Candidate]) -> list[Candidate]:
    other_ids = {page.id for page in others}
    return [page for page in pages if page.id not in other_ids]
