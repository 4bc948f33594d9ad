"""Find and rank pages for a query, in each of the three modes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.class_phase import ClassMatch
from acird.method.search.engine import AllOf, AnyOf, Condition, InClasses, Index
from acird.method.search.lexicon import Lexicon
from acird.method.search.page_phase import (
    POOL,
    Candidate,
    lower_by_side_text,
    raise_by_feedback,
    raise_by_keywords,
    raise_by_meaning,
    raise_by_votes,
)
from acird.method.search.query import Query
from acird.method.search.results import Mode
from acird.method.text.words import term_of

# Chosen bounds: the classes that `paper` searches in, and those whose pages need not have the words.
_PAPER_CLASSES = 10
_WIDENING_CLASSES = 3


@dataclass(frozen=True)
class Found:
    """The ranked pages, and how many of all matches each set of classes holds.

    The first `POOL` of `ranked` are the same however deep the search went.
    """

    ranked: list[Candidate]
    placements: Mapping[tuple[int, ...], int]


@dataclass(frozen=True)
class Finder:
    """Asks the index for pages, and ranks them.

    `describe` fills in candidates from the catalog, and drops those deleted since. `cosines`
    compares pages' embeddings with the query's, where there are any.
    """

    index: Index
    taxonomy: Taxonomy
    lexicon: Lexicon
    describe: Callable[[list[Candidate]], list[Candidate]]
    cosines: Callable[[list[int]], Mapping[int, float]]

    def find(self, query: Query, classes: Sequence[ClassMatch], mode: Mode, depth: int) -> Found:
        """Find the best `depth` pages, given the `classes` that the query matched."""
        depth = max(depth, POOL)
        condition = self._in_best_classes(query, classes) if mode is Mode.PAPER else query.condition
        wider = self._by_class_alone(query, classes) if mode is Mode.BLENDED else None
        matches = self.index.search(condition, query.ranked_by, depth, wider)
        best = max((score for _, score in matches.hits), default=0) or 1
        hits = [
            Candidate(page_id, score / best, found_by_class=bool(wider) and not score)
            for page_id, score in matches.hits
        ]
        ranked = self.describe(hits)
        pool = [page for page in ranked[:POOL] if not page.found_by_class]
        if mode is Mode.BLENDED:
            token_of = query.languages.likeliest.token
            lower_by_side_text(pool, [{term_of(word), token_of(word)} for word in query.words])
        if mode is not Mode.FLAT:
            raise_by_keywords(pool, classes, self.taxonomy)
        if mode is Mode.BLENDED and query.ranked_by.words:
            raise_by_votes(pool, self.taxonomy)
            raise_by_feedback(pool, self.lexicon)
            raise_by_meaning(pool, self.cosines([page.id for page in pool]))
        ranked[: len(pool)] = sorted(pool, key=lambda page: -page.score)
        return Found(ranked, matches.placements)

    def _by_class_alone(self, query: Query, classes: Sequence[ClassMatch]) -> Condition | None:
        """The pages of the most specific classes that have every term as a keyword."""
        term_count = len(query.terms)
        whole = [match.class_id for match in classes if len(match.terms) == term_count]
        above = self.taxonomy.covering(up for each in whole for up in self.taxonomy[each].parents)
        specific = [each for each in whole if each not in above][:_WIDENING_CLASSES]
        if query.is_strict or not specific:
            return None
        return AllOf((self._under(specific), *query.filters))

    def _in_best_classes(self, query: Query, classes: Sequence[ClassMatch]) -> Condition:
        """The papers' condition: in each matched class, seek the terms that it did not match."""
        best = classes[:_PAPER_CLASSES]
        if query.is_strict or not query.terms:
            conditions = [query.condition]
            if query.terms:
                conditions.append(self._under([match.class_id for match in best]))
            return AllOf(tuple(conditions))
        each_class: list[Condition] = []
        for match in best:
            unmatched = (w for term, w in query.word_of_term.items() if term not in match.terms)
            rest = tuple(query.languages.phrase([word]) for word in unmatched)
            under = self._under([match.class_id])
            each_class.append(AllOf((under, AnyOf(rest))) if rest else under)
        return AllOf((AnyOf(tuple(each_class)), *query.filters))

    def _under(self, class_ids: Sequence[int]) -> InClasses:
        return InClasses(frozenset().union(*map(self.taxonomy.subtree, class_ids)))
