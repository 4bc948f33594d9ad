"""Twins are one search result. Choose the one to show, and list the others beside it."""

from collections.abc import Collection
from typing import NamedTuple

from acird.method.search.engine import Marked
from acird.method.search.query import Query
from acird.method.search.snippets import Highlighter
from acird.results import PageLink
from acird.runtime.index_pages import marks_of
from acird.runtime.page_links import link_to
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.database import Connection
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.twins import get_duplicates

_LISTED_TWINS = 20


class TwinHit(NamedTuple):
    page_id: int
    others: list[PageLink]


def choose_twins(
    db: Connection, shown_ids: Collection[int], query: Query, highlighter: Highlighter
) -> dict[int, TwinHit]:
    """For each of these pages, the twin whose own title, note and tags fit the query best."""
    if not shown_ids:
        return {}
    hits = {}
    duplicates = get_duplicates(db, shown_ids)
    for page in get_pages(db, shown_ids).values():
        twins = [page, *duplicates[page.id]]
        best = _best_fit(db, twins, query, highlighter)
        others = [each for each in twins if each is not best][:_LISTED_TWINS]
        hits[page.id] = TwinHit(best.id, list(map(link_to, others)))
    return hits


def _best_fit(
    db: Connection, twins: list[StoredPage], query: Query, highlighter: Highlighter
) -> StoredPage:
    marks = {each.mark for each in query.filters if isinstance(each, Marked)}
    # Copies that name a canonical page may differ from it by a few words.
    by_text = {page.text_digest: page.id for page in reversed(twins[:_LISTED_TWINS])}
    texts = get_texts(db, by_text.values()) if len(by_text) > 1 else {}
    in_text = {
        digest: _matched(highlighter, texts.get(each, "")) for digest, each in by_text.items()
    }

    def fit(page: StoredPage) -> tuple[int, int, int, int]:
        own_words = "\n".join([page.given_title, page.description, *page.tags])
        return (
            len(marks.intersection(marks_of(page))) if marks else 0,
            _matched(highlighter, own_words),
            in_text.get(page.text_digest, 0),
            _matched(highlighter, page.url),
        )

    return max(twins, key=fit)


def _matched(highlighter: Highlighter, text: str) -> int:
    """How many characters of different words of the query stand in the text."""
    return sum(map(len, {text[start:end].casefold() for start, end in highlighter.places(text)}))
