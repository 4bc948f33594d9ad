"""Everything that one learning run learns from, frozen so that its parts can run anywhere."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from acird.method.filing.examples import Examples, fileable_classes, name_pages
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Class, Taxonomy
from acird.runtime.embeddings import identity_of
from acird.runtime.suggestions import corpus_of, stored_pages
from acird.stages.learn.sample import FiledPage
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.keyword_advice import KeywordAdvice, get_keyword_advice
from acird.storage.packing import Layout, pack, unpack

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


# Raise this when the same filings would give another model.
_LEARNING_VERSION = 2


@dataclass(frozen=True)
class Snapshot:
    examples: Examples
    names: Corpus
    classes: list[Class]
    advice: list[tuple[int, list[KeywordAdvice]]]
    target_precision: float

    def pack(self) -> bytes:
        return pack(self, _FORMAT)

    @staticmethod
    def unpack(packed: bytes) -> "Snapshot":
        snapshot: Snapshot = unpack(packed, _FORMAT)
        return snapshot


# A run that an earlier release began is finished from its snapshot, so these names stay.
_FORMAT = (
    Layout("Snapshot", Snapshot, "examples names classes advice target_precision".split()),
    Layout("Examples", Examples, "corpus page_ids labels rejections".split()),
    Layout(
        "Corpus",
        Corpus,
        "words tokens weights starts title_lengths sites embeddings embedder word_languages".split(),
    ),
    Layout("Class", Class, "id name parents labels description uri code manual_only inbox".split()),
    Layout("KeywordAdvice", KeywordAdvice, "key term pinned".split()),
)


def fingerprint(
    embedder: "Embedder | None", db: Connection, current: Current, filed: Sequence[FiledPage]
) -> str:
    """A digest that is equal whenever learning would give the same model."""
    settings = (
        _LEARNING_VERSION,
        current.analyser.version,
        current.state.target_precision,
        identity_of(embedder),
    )
    classes = sorted(repr(each) for each in current.taxonomy)
    digest = hashlib.sha256(repr((settings, classes, dict(get_keyword_advice(db)))).encode())
    for page in filed:
        digest.update(f"{page.id} {page.words_digest} {page.labels} {page.rejections}".encode())
    return digest.hexdigest()


def load_examples(
    embedder: "Embedder | None", db: Connection, current: Current, filed: Sequence[FiledPage]
) -> Examples:
    ids = [page.id for page in filed]
    return Examples(
        corpus=corpus_of(embedder, current, stored_pages(embedder, db, ids)),
        page_ids=np.array(ids, np.int64),
        labels=[page.labels for page in filed],
        rejections=[page.rejections for page in filed],
    )


def take_snapshot(
    embedder: "Embedder | None", db: Connection, current: Current, examples: Examples
) -> Snapshot:
    advice = get_keyword_advice(db)
    return Snapshot(
        examples=examples,
        names=class_names(embedder, current, examples, advice),
        classes=list(current.taxonomy),
        advice=list(advice.items()),
        target_precision=current.state.target_precision,
    )


def class_names(
    embedder: "Embedder | None",
    current: Current,
    examples: Examples,
    advice: dict[int, list[KeywordAdvice]],
) -> Corpus:
    """Each class as a page of its names. A pinned keyword counts as one more name."""

    def with_pins(each: Class) -> Class:
        pins = [given.term for given in advice.get(each.id, []) if given.pinned]
        return replace(each, labels={**each.labels, "pinned": pins})

    taxonomy = Taxonomy(map(with_pins, current.taxonomy))
    classes = fileable_classes(examples.labels, taxonomy)
    embed = embedder.embed_query if embedder else None
    pages = name_pages(classes, taxonomy, current.analyser, embed, examples.corpus.main_language())
    return Corpus.of(pages, identity_of(embedder))
