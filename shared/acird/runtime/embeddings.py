"""Pages' embeddings: made once by the parser, and stored with the model's identity."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from acird.storage.catalog.analyses import get_embeddings, get_texts
from acird.storage.catalog.database import Connection
from acird.storage.catalog.pages import get_pages

if TYPE_CHECKING:
    from acird.method.arrays import Array
    from acird.method.semantic.embedder import Embedder


def identity_of(embedder: "Embedder | None") -> str:
    return embedder.identity if embedder else ""


def stored_embeddings(
    embedder: "Embedder | None", db: Connection, page_ids: Collection[int]
) -> "dict[int, Array]":
    if not embedder:
        return {}
    import numpy as np

    stored = get_embeddings(db, page_ids, embedder.identity)
    return {page_id: np.frombuffer(packed, np.float16) for page_id, packed in stored.items()}


def all_embeddings(
    embedder: "Embedder | None", db: Connection, page_ids: Collection[int]
) -> "Mapping[int, Array]":
    """The stored embeddings, and new ones of pages that the parser has yet to embed."""
    found = stored_embeddings(embedder, db, page_ids)
    if embedder and (missing := set(page_ids) - found.keys()):
        pages = get_pages(db, missing)
        for page_id, text in get_texts(db, pages.keys()).items():
            found[page_id] = embedder.embed_page(pages[page_id].title, text)
    return found


def query_cosines(
    embedder: "Embedder | None", db: Connection, query: str, page_ids: Collection[int]
) -> dict[int, float]:
    """How near each page is to the query, leaving out those that the model cannot read."""
    if not (embedder and page_ids):
        return {}
    asked = embedder.embed_query(query).astype(float)
    stored = stored_embeddings(embedder, db, page_ids)
    return {page_id: float(own @ asked) for page_id, own in stored.items() if own.any()}
