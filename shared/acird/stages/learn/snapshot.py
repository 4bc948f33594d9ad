"""Everything that one learning run learns from, frozen so that its parts can run anywhere."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from acird.method.filing.examples import Examples, fileable_classes, name_pages
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Class, Taxonomy
from acird.runtime.embeddings import embedder_identity, load_embedder
from acird.runtime.suggestions import corpus_of, stored_pages
from acird.runtime.system import Current, System
from acird.stages.learn.sample import FiledPage
from acird.storage.catalog.keyword_advice import KeywordAdvice, get_keyword_advice
from acird.storage.packing import Layout, pack, unpack

# Raise this when the same filings would give another model.
_LEARNING_VERSION = 1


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
        "words tokens weights starts title_lengths sites embeddings embedder".split(),
    ),
    Layout("Class", Class, "id name parents labels description uri code manual_only".split()),
    Layout("KeywordAdvice", KeywordAdvice, "key term pinned".split()),
)


def fingerprint(
    system: System, db: Connection, current: Current, filed: Sequence[FiledPage]
) -> str:
    """Equal whenever learning would give the same model."""
    settings = (
        _LEARNING_VERSION,
        current.analyser.version,
        current.state.target_precision,
        embedder_identity(system),
    )
    classes = sorted(repr(each) for each in current.taxonomy)
    digest = hashlib.sha256(repr((settings, classes, dict(get_keyword_advice(db)))).encode())
    for page in filed:
        digest.update(f"{page.id} {page.words_digest} {page.labels} {page.rejections}".encode())
    return digest.hexdigest()


def load_examples(
    system: System, db: Connection, current: Current, filed: Sequence[FiledPage]
) -> Examples:
    ids = [page.id for page in filed]
    return Examples(
        corpus=corpus_of(system, current, stored_pages(system, db, ids)),
        page_ids=np.array(ids, np.int64),
        labels=[page.labels for page in filed],
        rejections=[page.rejections for page in filed],
    )


def take_snapshot(system: System, db: Connection, current: Current, examples: Examples) -> Snapshot:
    advice = get_keyword_advice(db)
    return Snapshot(
        examples=examples,
        names=class_names(system, current, examples, advice),
        classes=list(current.taxonomy),
        advice=list(advice.items()),
        target_precision=current.state.target_precision,
    )


def class_names(
    system: System, current: Current, examples: Examples, advice: dict[int, list[KeywordAdvice]]
) -> Corpus:
    """A pinned keyword counts as one more name of its class."""

    def with_pins(each: Class) -> Class:
        pins = [given.term for given in advice.get(each.id, []) if given.pinned]
        return replace(each, labels={**each.labels, "pinned": pins})

    taxonomy = Taxonomy(map(with_pins, current.taxonomy))
    classes, embedder = fileable_classes(examples.labels, taxonomy), load_embedder(system)
    pages = name_pages(
        classes, taxonomy, current.analyser, embedder.embed_query if embedder else None
    )
    return Corpus.of(pages, embedder_identity(system))
