"""Embed a query, and shortlist the pages that are probably nearest to it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from acird.method.search.engine import Condition, InClasses, Marked
from acird.method.search.filters import host_in
from acird.method.search.meaning import COMPARED, Meaning
from acird.method.search.query import Query
from acird.runtime.embeddings import stored_parts
from acird.runtime.sketches import load_sketches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.selections import shown_ids_in_classes, shown_ids_on_site
from acird.storage.catalog.state import State

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# Chosen bounds. The engine applies filters to the shortlist, which must then be longer.
_FILTERED_SHORTLIST = 1_000
# A site or a class with more pages than this has its share of any shortlist.
_MOST_NARROW_PAGES = 20_000


def meaning_of(
    catalog: Catalog, db: Connection, state: State, embedder: "Embedder", query: Query
) -> Meaning | None:
    """None if the query has no text that the model can read."""
    asked = embedder.embed_query(query.gist).astype(np.float32)
    if not asked.any():
        return None
    shortlist: list[int] = []
    if query.admits_near_pages and embedder.knows_words(query.gist):
        sketches = load_sketches(catalog, db, state, embedder.identity)
        count = _FILTERED_SHORTLIST if query.filters else COMPARED
        shortlist = sketches.nearest(asked, embedder.centre, count, _narrowed(db, query.filters))
    return Meaning(asked, embedder.centre, shortlist, partial(stored_parts, embedder, db))


def _narrowed(db: Connection, filters: Sequence[Condition]) -> set[int] | None:
    """The pages of the small sites and classes that the filters name, if they name any."""
    narrow = []
    for each in filters:
        if isinstance(each, InClasses):
            ids = shown_ids_in_classes(db, each.class_ids, _MOST_NARROW_PAGES)
        elif isinstance(each, Marked) and (host := host_in(each.mark)):
            ids = shown_ids_on_site(db, host, _MOST_NARROW_PAGES)
        else:
            continue
        if len(ids) < _MOST_NARROW_PAGES:
            narrow.append(set(ids))
    return set.intersection(*narrow) if narrow else None
