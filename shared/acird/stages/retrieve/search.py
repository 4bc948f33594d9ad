"""Search: classes, then pages, with a tree and snippets."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from acird import limits
from acird.errors import LimitError
from acird.method.knowledge.labels import Languages
from acird.method.search.class_phase import ClassMatches
from acird.method.search.finder import Counting, Finder, Found, Way
from acird.method.search.lexicon import Lexicon
from acird.method.search.meaning import Meaning
from acird.method.search.page_phase import POOL
from acird.method.search.query import Query, read_query
from acird.method.search.respelling import Doubt, Mend, find_doubts, mended
from acird.method.search.results import Mode, SearchResult, Sort
from acird.method.search.tree import Branch, build_tree
from acird.results import check_window
from acird.runtime.index_sync import ensure_index
from acird.runtime.lexicon import load_lexicon
from acird.runtime.system import SearchCounts, System
from acird.stages.retrieve.class_matches import classes_for
from acird.stages.retrieve.hits import Plain, show_branches, show_hits
from acird.stages.retrieve.near_pages import meaning_of
from acird.stages.retrieve.page_facts import FoundPages
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.pages import get_pages

SIBLINGS = 100
_POSSIBLE_TERM = re.compile("[\u4e00-\u9fff]{2,6}")
_has_quote = re.compile('["“„「『＂]').search
# Of each page that is read for a word's right spelling. A chosen bound.
_READ_CHARACTERS = 300_000


def search_pages(system: System, text: str, **options: Any) -> SearchResult:
    """Takes the options of `search_answer`."""
    return SearchResult.model_validate(search_answer(system, text, **options))


def search_answer(
    system: System,
    text: str,
    *,
    limit: int = 10,
    offset: int = 0,
    mode: Mode = Mode.BLENDED,
    within: int | None = None,
    sort: Sort = Sort.RELEVANCE,
    siblings: int = SIBLINGS,
    languages: Languages = (),
    counted: Counting = Counting.TREE,
) -> Plain:
    """The plain values of a `SearchResult`, which take half as long to make and send.

    The tree lists up to `siblings` top classes, and as many children of the class `within`. Classes
    are named for a reader of these `languages`. What is not `counted` is left empty.
    """
    check_window(limit, offset)
    if limit + offset > limits.SEARCH_RESULTS:
        raise LimitError("a search goes no deeper than {0:,} pages", limits.SEARCH_RESULTS)
    catalog = system.catalog
    with catalog.read_briefly() as db:
        current = catalog.current(db)
        # Make sure, once after each restore, that the index is not the overwritten catalog's.
        check_index = partial(ensure_index, catalog, system.index)
        catalog.cache.get("index owner", current.state.index_owner, check_index)
        if within is not None:
            within = current.taxonomy[within].id
        if mode is Mode.PAPER and not current.state.model:
            mode = Mode.FLAT
        lexicon, rows = load_lexicon(catalog, db, current.state), FoundPages(db)
        run = _Run(system, db, current, lexicon, rows, mode, sort, within, offset + limit, counted)
        query, found, mends = run.find(text)
        hits = show_hits(
            db, found.ranked[offset : offset + limit], rows, query, current.taxonomy, languages
        )
    tree: list[Branch] = []
    left_out = 0
    if counted is Counting.TREE:
        pool = found.ranked[:POOL]
        tree, left_out = build_tree(pool, found.counts, current.taxonomy, within, siblings)
    return {
        "total": sum(found.totals.values()),
        "by_words": found.totals[Way.WORDS],
        "by_meaning": found.totals[Way.MEANING],
        "by_class": found.totals[Way.CLASS],
        "unfiled": found.unfiled,
        "pages": hits,
        "classes": show_branches(tree, rows, current.taxonomy, languages),
        "more_classes": left_out,
        "rebuilding": current.state.is_refilling,
        "respelled": [mend._asdict() for mend in mends if run.applies_mends(text)],
        "did_you_mean": mended(text, mends) if mends else None,
    }


@contextmanager
def counting(counts: SearchCounts, text: str, offset: int) -> Iterator[None]:
    """Time a person's search, and count its Chinese words as possible terms. No more is kept."""
    started = time.perf_counter()
    yield
    counts.latencies.append(time.perf_counter() - started)
    if not offset and not text.isascii():
        words = text.replace('"', " ").split()
        counts.queries.update(filter(_POSSIBLE_TERM.fullmatch, words))


@dataclass
class _Run:
    """One search, with its connection to the catalog."""

    system: System
    db: Connection
    current: Current
    lexicon: Lexicon
    rows: FoundPages
    mode: Mode
    sort: Sort
    within: int | None
    depth: int
    counted: Counting

    def find(self, text: str) -> tuple[Query, Found, list[Mend]]:
        """Search with the guessed spellings, and again only if the index shows a guess wrong."""
        typed = self._read(text)
        doubts = find_doubts(text, typed, self.lexicon, self.current.analyser)
        if doubts and self._classes(typed).pinned:
            # An editor has given these words a meaning, even if no page has them.
            doubts = []
        guesses = [doubt.guess for doubt in doubts if doubt.guess and self.applies_mends(text)]
        meaning = self._meaning(typed)
        query, found, mends = self._ask(text, typed, meaning, guesses, doubts)
        if mends != guesses and self.applies_mends(text):
            query, found, _ = self._ask(text, typed, meaning, mends, ())
        return query, found, mends

    def applies_mends(self, text: str) -> bool:
        """Otherwise a mend is only offered. Quotation marks ask for the words as they are."""
        return self.mode is Mode.BLENDED and not _has_quote(text)

    def _ask(
        self,
        text: str,
        typed: Query,
        meaning: Meaning | None,
        mends: Sequence[Mend],
        doubts: Sequence[Doubt],
    ) -> tuple[Query, Found, list[Mend]]:
        """Make one request to the index, for the pages and to settle the `doubts`."""
        system, taxonomy = self.system, self.current.taxonomy
        sought = mended(text, mends, keep_starts=True)[: limits.QUERY_CHARACTERS]
        query = self._read(sought) if mends else typed
        finder = Finder(
            query=query,
            classes=self._classes(query),
            mode=self.mode,
            sort=self.sort,
            within=self.within,
            depth=self.depth,
            taxonomy=taxonomy,
            lexicon=self.lexicon,
            describe=self.rows.describe,
            meaning=meaning,
            counting=self.counted,
        )
        ways = finder.searches()
        asked = chain(*ways.values(), *(doubt.searches for doubt in doubts))
        answers = iter(system.index.search(*asked))
        found = finder.rank({way: list(islice(answers, len(own))) for way, own in ways.items()})
        settled = [d.settle(list(islice(answers, len(d.searches))), self._texts) for d in doubts]
        return query, found, list(filter(None, settled))

    def _classes(self, query: Query) -> ClassMatches:
        system = self.system
        return classes_for(system.catalog, system.index, self.db, self.current, query, self.mode)

    def _meaning(self, typed: Query) -> Meaning | None:
        """As typed: a word that is on no page may be a foreign one, and not a mistake."""
        if self.mode is Mode.BLENDED and typed.gist and (embedder := self.system.embedder):
            return meaning_of(self.system.catalog, self.db, self.current.state, embedder, typed)
        return None

    def _read(self, text: str) -> Query:
        state, taxonomy, analyser = self.current.state, self.current.taxonomy, self.current.analyser
        return read_query(text, analyser, taxonomy, state.languages, self.lexicon)

    def _texts(self, page_ids: list[int]) -> Iterator[str]:
        for page in get_pages(self.db, page_ids).values():
            text = get_texts(self.db, [page.id]).get(page.id, "")
            yield "\n".join([page.title, *page.tags, text[:_READ_CHARACTERS]])
