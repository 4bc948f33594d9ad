"""The filed pages that a run learns from, and the shards in which it reads them."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from acird.method.filing.examples import Examples
from acird.method.knowledge.corpus import LEARNED_WORDS, Corpus
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Run
from acird.runtime.filing_rules import with_twins
from acird.runtime.suggestions import PageText, corpus_of, stored_pages
from acird.storage.catalog.analyses import unpacked_sizes
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.filings import filed_in, rejected_in
from acird.storage.catalog.listings import filed_texts

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# A job's memory follows the features of its shard, which are estimated from each page's size.
SHARD_FEATURES = 5_000_000
_FEATURES_PER_PAGE = 200
_BYTES_PER_FEATURE = 2.5


class FiledPage(NamedTuple):
    id: int
    words_digest: str
    text_digest: str
    labels: list[int]
    rejections: list[int]


def pages_to_learn(db: Connection, taxonomy: Taxonomy) -> list[FiledPage]:
    """Every page that people filed or rejected. Twins are one page, with the filings of them all."""
    pages = []
    for page in filed_texts(db):
        learned = [filing for filing in page.filings if taxonomy.is_learned(filing.class_id)]
        if len(learned) > 1:
            learned = with_twins([], learned)
        if learned:
            labels, rejections = filed_in(learned), rejected_in(learned)
            pages.append(
                FiledPage(page.id, page.words_digest, page.text_digest, labels, rejections)
            )
    return pages


def shard_starts(db: Connection, pages: Sequence[FiledPage]) -> list[int]:
    """Where to cut the pages into shards of about one size. There is always a first shard."""
    sizes: list[int] = []
    for ids in batches(page.id for page in pages):
        stored = unpacked_sizes(db, ids)
        sizes += [stored.get(each, 0) for each in ids]
    features = _FEATURES_PER_PAGE + np.minimum(np.array(sizes) / _BYTES_PER_FEATURE, LEARNED_WORDS)
    count = max(1, math.ceil(features.sum() / SHARD_FEATURES))
    cuts = np.searchsorted(np.cumsum(features), features.sum() * np.arange(count) / count)
    starts: list[int] = np.unique(cuts).tolist()
    return starts


def read_corpus(
    embedder: "Embedder | None", db: Connection, current: Current, page_ids: Sequence[int]
) -> Corpus:
    """The words of these pages, in order. One that was deleted meanwhile has none."""

    def pages() -> Iterator[PageText]:
        stored = stored_pages(embedder, db, page_ids)
        page = next(stored, None)
        for page_id in page_ids:
            if page and page.id == page_id:
                yield page
                page = next(stored, None)
            else:
                embedding = embedder.embed_page("", "") if embedder else None
                yield PageText("", "", [Run(1, [])], embedding)

    return corpus_of(embedder, current, pages())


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
