"""Search: classes, then pages, with a tree and snippets."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial

from acird import limits
from acird.errors import InputError, LimitError
from acird.method.knowledge.keywords import Method
from acird.method.search.class_phase import (
    ClassMatch,
    keyword_postings,
    match_classes,
    name_postings,
)
from acird.method.search.engine import InClasses, Index, Ranking
from acird.method.search.finder import Finder
from acird.method.search.lexicon import Lexicon
from acird.method.search.page_phase import POOL, Candidate
from acird.method.search.query import Query, read_query
from acird.method.search.results import ClassBranch, Hit, Mode, ScoreParts, SearchResult
from acird.method.search.snippets import Highlighter
from acird.method.search.tree import Branch, build_tree
from acird.method.text.languages import Language, get_language
from acird.method.text.words import is_unspaced, term_of
from acird.runtime.embeddings import query_cosines
from acird.runtime.index_sync import ensure_index
from acird.runtime.lexicon import load_lexicon
from acird.runtime.system import SearchCounts, System
from acird.stages.retrieve.page_facts import FoundPages
from acird.stages.retrieve.twin_hits import TwinHit, choose_twins
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.database import Catalog, Current
from acird.storage.catalog.listings import PageFacts
from acird.storage.catalog.page_values import LinkState
from acird.urls import shown

_POSSIBLE_TERM = re.compile("[\u4e00-\u9fff]{2,6}")
_MOST_CORRECTIONS = 3


def search_pages(
    system: System,
    text: str,
    *,
    limit: int = 10,
    offset: int = 0,
    mode: Mode = Mode.BLENDED,
    within: int | None = None,
) -> SearchResult:
    if limit < 0 or offset < 0:
        raise InputError("the limit and the offset cannot be negative")
    if limit + offset > limits.SEARCH_RESULTS:
        raise LimitError(f"a search goes no deeper than {limits.SEARCH_RESULTS:,} pages")
    with system.catalog.read() as db:
        current = system.catalog.current(db)
        _check_index(system.catalog, system.index, current.state.index_owner)
        if mode is Mode.PAPER and not current.state.model:
            mode = Mode.FLAT
        lexicon = load_lexicon(system.catalog, db, current.state)
        query = read_query(
            text, current.analyser, current.taxonomy, current.state.languages, lexicon
        )
        if within is not None:
            query.narrow(
                InClasses(frozenset(current.taxonomy.subtree(current.taxonomy[within].id)))
            )
        rows = FoundPages(db)
        finder = Finder(
            system.index,
            current.taxonomy,
            lexicon,
            rows.describe,
            partial(query_cosines, system.embedder, db, text),
        )
        found = finder.find(
            query,
            _match_classes(system.catalog, system.index, current, query, mode),
            mode,
            offset + limit,
        )
        window = found.ranked[offset : offset + limit]
        highlighter_for = cache(partial(Highlighter, [*query.words, *query.spellings]))
        with_twins = [page.id for page in window if rows[page.id].has_twins]
        twins = choose_twins(db, with_twins, query, highlighter_for(query.languages.likeliest))
        texts = get_texts(db, [*(p.id for p in window), *(t.page.id for t in twins.values())])
    tree = build_tree(found.ranked[:POOL], found.placements, current.taxonomy)
    return SearchResult(
        total=sum(found.placements.values()),
        unfiled=found.placements.get((), 0),
        pages=[
            _hit(page, rows[page.id], twins.get(page.id), texts, highlighter_for, current)
            for page in window
        ],
        classes=_branches(tree, rows, current),
        did_you_mean=_corrected(system.index, text, query, lexicon),
    )


def _check_index(catalog: Catalog, index: Index, owner: str) -> None:
    """Make sure, once after each restore, that the index is not the overwritten catalog's."""
    catalog.cache.get("index owner", owner, lambda: ensure_index(catalog, index))


@contextmanager
def counting(counts: SearchCounts, text: str, offset: int) -> Iterator[None]:
    """Time a person's search, and count its Chinese words as possible terms. No more is kept."""
    started = time.perf_counter()
    yield
    counts.latencies.append(time.perf_counter() - started)
    if not offset:
        words = text.replace('"', " ").split()
        counts.queries.update(filter(_POSSIBLE_TERM.fullmatch, words))


def _match_classes(
    catalog: Catalog, index: Index, current: Current, query: Query, mode: Mode
) -> list[ClassMatch]:
    if mode is Mode.FLAT or not query.terms:
        return []
    state, sources = current.state, []
    if state.model:
        method = Method.PAPER if mode is Mode.PAPER else Method.DEFAULT
        look_up = partial(index.match_keywords, state.model, method)
        sources += keyword_postings(query.word_of_term, look_up)
    if mode is Mode.BLENDED:
        language = query.languages.likeliest
        stamps = (state.classes_stamp, state.analyser_stamp)
        load = partial(name_postings, current.taxonomy, current.analyser, language)
        sources.append(catalog.cache.get(f"names {language.code}", stamps, load))
    return match_classes(query.terms, sources, current.taxonomy)


def _hit(
    page: Candidate,
    facts: PageFacts,
    twin: TwinHit | None,
    texts: Mapping[int, str],
    highlighter_for: Callable[[Language], Highlighter],
    current: Current,
) -> Hit:
    row = twin.page if twin else facts
    highlighter = highlighter_for(get_language(facts.language))
    snippet = highlighter.snippet(texts.get(row.id, ""))
    return Hit(
        id=row.id,
        url=shown(row.url),
        title=row.title,
        duplicates=twin.others if twin else [],
        suspect=row.link == LinkState.SUSPECT,
        score=page.score,
        snippet=snippet.text,
        classes=current.taxonomy.paths(page.classes),
        highlights=snippet.highlights,
        title_highlights=highlighter.places(row.title),
        found_by_class=page.found_by_class,
        why=ScoreParts(
            text=page.text,
            keywords=page.keywords,
            votes=page.votes,
            feedback=page.feedback,
            meaning=page.meaning,
        ),
    )


def _branches(tree: Sequence[Branch], rows: FoundPages, current: Current) -> list[ClassBranch]:
    return [
        ClassBranch(
            id=branch.class_id,
            path=current.taxonomy.path(branch.class_id),
            name=current.taxonomy[branch.class_id].name,
            probability=min(1.0, branch.probability),
            count=branch.count,
            pages=list(map(rows.link, branch.page_ids)),
            children=_branches(branch.children, rows, current),
        )
        for branch in tree
    ]


def _corrected(index: Index, text: str, query: Query, lexicon: Lexicon) -> str | None:
    unknown = [
        w for w in query.words if term_of(w) not in lexicon.pages_with and not is_unspaced(w)
    ]
    corrected = text
    for word in unknown[:_MOST_CORRECTIONS]:
        better = lexicon.correct(word)
        # The lexicon lags the index, so ask whether the word really is nowhere.
        any_form = query.languages.phrase([word], or_compounds=True)
        if better and not index.search(any_form, Ranking(), 1).hits:
            corrected = re.sub(rf"\b{re.escape(word)}\b", better.replace("\\", ""), corrected)
    return None if corrected == text else corrected
