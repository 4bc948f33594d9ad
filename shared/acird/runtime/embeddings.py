"""Pages' embeddings: made once by the parser, and stored with the model's identity."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from acird.runtime.system import System
from acird.storage.catalog.analyses import get_embeddings, get_texts
from acird.storage.catalog.pages import get_pages

if TYPE_CHECKING:
    from acird.method.arrays import Array
    from acird.method.semantic.embedder import Embedder


def load_embedder(system: System) -> "Embedder | None":
    if not (name := system.settings.embedding_model):
        return None
    from acird.method.semantic.embedder import Embedder

    return system.cached("embedder", name, lambda: Embedder(name))


def embedder_identity(system: System) -> str:
    embedder = load_embedder(system)
    return embedder.identity if embedder else ""


def stored_embeddings(
    system: System, db: Connection, page_ids: Collection[int]
) -> "dict[int, Array]":
    if not (embedder := load_embedder(system)):
        return {}
    import numpy as np

    stored = get_embeddings(db, page_ids, embedder.identity)
    return {page_id: np.frombuffer(packed, np.float16) for page_id, packed in stored.items()}


def all_embeddings(
    system: System, db: Connection, page_ids: Collection[int]
) -> "Mapping[int, Array]":
    """Also of pages that the parser has yet to embed with this model."""
    found = stored_embeddings(system, db, page_ids)
    if (embedder := load_embedder(system)) and (missing := set(page_ids) - found.keys()):
        rows = get_pages(db, missing)
        for page_id, text in get_texts(db, rows.keys()).items():
            found[page_id] = embedder.embed_page(rows[page_id].title, text)
    return found


def query_cosines(
    system: System, db: Connection, query: str, page_ids: Collection[int]
) -> dict[int, float]:
    if not ((embedder := load_embedder(system)) and page_ids):
        return {}
    asked = embedder.embed_query(query).astype(float)
    return {
        each: float(own @ asked)
        for each, own in stored_embeddings(system, db, page_ids).items()
        if own.any()
    }
