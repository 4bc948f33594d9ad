"""What one learning run learns from: its fingerprint, its pages and the names of its classes."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from acird.method.filing.examples import Examples, fileable_classes, name_pages
from acird.method.knowledge.classes import Class
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.embeddings import identity_of
from acird.stages.learn.filed_pages import FiledPage, read_corpus
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.keyword_advice import KeywordAdvice, get_keyword_advice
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


def load_examples(
    embedder: "Embedder | None", db: Connection, current: Current, filed: Sequence[FiledPage]
) -> Examples:
    ids = [page.id for page in filed]
    return Examples(
        corpus=read_corpus(embedder, db, current, ids),
        page_ids=np.array(ids, np.int64),
        labels=[page.labels for page in filed],
        rejections=[page.rejections for page in filed],
    )


def class_names(
    embedder: "Embedder | None",
    current: Current,
    labels: Sequence[Sequence[int]],
    language: str,
    advice: dict[int, list[KeywordAdvice]],
) -> Corpus:
    """Each class as a page of its names. A pinned keyword counts as one more name."""

    def with_pins(each: Class) -> Class:
        pins = [given.term for given in advice.get(each.id, []) if given.pinned]
        return replace(each, labels={**each.labels, "pinned": pins})

    taxonomy = Taxonomy(map(with_pins, current.taxonomy))
    classes = fileable_classes(labels, taxonomy)
    embed = embedder.embed_query if embedder else None
    pages = name_pages(classes, taxonomy, current.analyser, embed, language)
    return Corpus.of(pages, identity_of(embedder))
