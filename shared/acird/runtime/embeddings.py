"""Pages' embeddings: made once by a job of the parser, and stored with the model's identity."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from acird.storage.catalog.analyses import get_doubted_runs, get_texts, sized_batches
from acird.storage.catalog.database import Connection
from acird.storage.catalog.embeddings import get_embeddings
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages

if TYPE_CHECKING:
    from acird.method.arrays import Array
    from acird.method.semantic.embedder import Embedder


def identity_of(embedder: "Embedder | None") -> str:
    return embedder.identity if embedder else ""


def unpack_parts(embedder: "Embedder", packed: bytes) -> "Array":
    """The rows that `embed_in_parts` gave."""
    import numpy as np

    return np.frombuffer(packed, np.float16).reshape(-1, embedder.width)


def stored_parts(
    embedder: "Embedder", db: Connection, page_ids: Collection[int]
) -> "dict[int, Array]":
    stored = get_embeddings(db, page_ids, embedder.identity)
    return {page_id: unpack_parts(embedder, packed) for page_id, packed in stored.items()}


def all_embeddings(
    embedder: "Embedder | None", db: Connection, page_ids: Collection[int]
) -> "Mapping[int, Array]":
    """The stored embeddings, and new ones of pages that the parser has yet to embed."""
    if not embedder:
        return {}
    found = stored_parts(embedder, db, page_ids)
    if missing := set(page_ids) - found.keys():
        found.update(embed_stored(embedder, db, get_pages(db, missing)))
    # A copy, so that the passages' rows can be let go.
    return {page_id: parts[0].copy() for page_id, parts in found.items()}


def embed_stored(
    embedder: "Embedder", db: Connection, pages: Mapping[int, StoredPage]
) -> "Iterator[tuple[int, Array]]":
    """Embed analysed pages, each in parts. Of a page in doubt, only people's own words are read."""
    for ids in sized_batches(db, list(pages)):
        doubted = get_doubted_runs(db, ids)
        for page_id, text in get_texts(db, ids).items():
            page = pages[page_id]
            if page_id in doubted:
                yield page_id, embedder.embed_in_parts(page.given_title, page.description)
            else:
                yield page_id, embedder.embed_in_parts(page.title, text)
