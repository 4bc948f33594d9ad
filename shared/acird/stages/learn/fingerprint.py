"""Tell whether learning would give another model than the one that serves."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from acird.runtime.embeddings import identity_of
from acird.stages.learn.filed_pages import FiledPage
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.keyword_advice import get_keyword_advice
from acird.storage.catalog.models import published_models
from acird.storage.catalog.state import State

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


# Raise this when the same filings would give another model, or a run would store other things.
LEARNING_VERSION = 5


def fingerprint(
    embedder: "Embedder | None", db: Connection, current: Current, filed: Sequence[FiledPage]
) -> str:
    """Two digests, which are equal whenever learning would give the same model.

    The first is of what people have taught, and the second of how the pages read.
    """
    classes = sorted(repr(each) for each in current.taxonomy)
    wishes = (current.state.target_precision, classes, dict(get_keyword_advice(db)))
    taught = hashlib.sha256(repr(wishes).encode())
    read = hashlib.sha256(
        repr((LEARNING_VERSION, current.analyser.version, identity_of(embedder))).encode()
    )
    for page in filed:
        taught.update(f"{page.id} {page.labels} {page.rejections}".encode())
        read.update(f"{page.words_digest} ".encode())
    return f"{taught.hexdigest()} {read.hexdigest()}"


def calls_for_learning(db: Connection, state: State, learned_from: str) -> bool:
    """Whether to learn from pages with this fingerprint. A rollback holds until people teach more."""
    is_rolled_back = any(model.version > (state.model or 0) for model in published_models(db))
    if is_rolled_back:
        return learned_from.split()[:1] != state.learned_from.split()[:1]
    return learned_from != state.learned_from
