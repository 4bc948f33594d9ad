"""Classes as pages of their names, by which those with no pages are suggested."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from acird.method.filing.examples import fileable_classes, name_pages
from acird.method.knowledge.classes import Class
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.embeddings import identity_of
from acird.storage.catalog.database import Current
from acird.storage.catalog.keyword_advice import KeywordAdvice

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


def class_pages(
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
