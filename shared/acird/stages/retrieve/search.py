"""Search: classes, then pages, with a tree and snippets."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from acird import limits
from acird.errors import InputError, LimitError
from acird.method.knowledge.keywords import Method
from acird.method.search.class_phase import ClassMatch, keyword_keys, match_classes, name_postings
from acird.method.search.engine import InClasses, Phrase, Ranking
from acird.method.search.finder import Finder
from acird.method.search.lexicon import Lexicon
from acird.method.search.page_phase import POOL, Candidate
from acird.method.search.query import Query, read_query
from acird.method.search.results import ClassBranch, Hit, Mode, ScoreParts, SearchResult
from acird.method.search.snippets import Highlighter
from acird.method.search.tree import Branch, build_tree
from acird.method.text.words import is_unspaced, term_of
from acird.runtime.embeddings import query_cosines
from acird.runtime.lexicon import load_lexicon
from acird.runtime.system import Current, System
from acird.stages.retrieve.page_facts import PageFacts
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.pages import PageRow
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
        current = system.current(db)
        if mode is Mode.PAPER and not current.state.model:
            mode = Mode.FLAT
        query = read_query(text, current.analyser, current.taxonomy)
        if within is not None:
            query.narrow(
                InClasses(frozenset(current.taxonomy.subtree(current.taxonomy[within].id)))
            )
        lexicon, rows = load_lexicon(system, db, current.state), PageFacts(db)
        finder = Finder(
            system.index,
            current.taxonomy,
            lexicon,
            rows.describe,
            partial(query_cosines, system, db, text),
        )
        found = finder.find(
            query, _match_classes(system, current, query, mode), mode, offset + limit
        )
        window = found.ranked[offset : offset + limit]
        texts = get_texts(db, [page.id for page in window])
    highlighter = Highlighter([*query.words, *query.spellings])
    tree = build_tree(found.ranked[:POOL], found.placements, current.taxonomy)
    return SearchResult(
        total=sum(found.placements.values()),
        unfiled=found.placements.get((), 0),
        pages=[
            _hit(page, rows[page.id], texts.get(page.id, ""), highlighter, current)
            for page in window
        ],
        classes=_branches(tree, rows, current),
        did_you_mean=_corrected(system, text, query, lexicon),
    )


@contextmanager
def counting(system: System, text: str, offset: int) -> Iterator[None]:
    """Around a person's search. Its Chinese words are counted as possible terms; no more is kept."""
    started = time.perf_counter()
    yield
    system.unsaved_latencies.append(time.perf_counter() - started)
    if not offset:
        words = text.replace('"', " ").split()
        system.unsaved_queries.update(filter(_POSSIBLE_TERM.fullmatch, words))


def _match_classes(system: System, current: Current, query: Query, mode: Mode) -> list[ClassMatch]:
    if mode is Mode.FLAT or not query.terms:
        return []
    state, sources = current.state, []
    if state.model:
        method = Method.PAPER if mode is Mode.PAPER else Method.DEFAULT
        sources.append(system.index.match_keywords(state.model, method, keyword_keys(query.terms)))
    if mode is Mode.BLENDED:
        stamps = (state.classes_stamp, state.analyser_stamp)
        sources.append(
            system.cached(
                "names", stamps, lambda: name_postings(current.taxonomy, current.analyser)
            )
        )
    return match_classes(query.terms, sources, current.taxonomy)


def _hit(
    page: Candidate, row: PageRow, text: str, highlighter: Highlighter, current: Current
) -> Hit:
    snippet = highlighter.snippet(text)
    return Hit(
        id=page.id,
        url=shown(row.url),
        title=row.title,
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


def _branches(tree: Sequence[Branch], rows: PageFacts, current: Current) -> list[ClassBranch]:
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


def _corrected(system: System, text: str, query: Query, lexicon: Lexicon) -> str | None:
    unknown = [
        w for w in query.words if term_of(w) not in lexicon.pages_with and not is_unspaced(w)
    ]
    corrected = text
    for word in unknown[:_MOST_CORRECTIONS]:
        better = lexicon.correct(word)
        # The lexicon lags the index, so ask whether the word really is nowhere.
        if better and not system.index.search(Phrase((term_of(word),)), Ranking(), 1).hits:
            corrected = re.sub(rf"\b{re.escape(word)}\b", better.replace("\\", ""), corrected)
    return None if corrected == text else corrected
