"""Everything that one learning run learns from, frozen so that its parts can run anywhere."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from sqlalchemy import Connection, select

from acird.catalog.analyses import stored_sizes
from acird.catalog.filings import Source
from acird.catalog.tables import advice as advice_table
from acird.catalog.tables import filings, pages
from acird.catalog.terms import KeywordAdvice, get_keyword_advice
from acird.filing.examples import Examples, fileable_classes, name_pages
from acird.knowledge.corpus import Corpus
from acird.knowledge.taxonomy import Class, Taxonomy
from acird.packing import pack, unpack
from acird.pipeline.embedding import embedder_identity, load_embedder
from acird.pipeline.suggesting import corpus_of, stored_pages
from acird.system import Current, System

# Raise this when the same filings would give another model.
_LEARNING_VERSION = 1
# Training's memory follows the number of features, which is estimated from each page's size.
_FEATURE_BUDGET, _FEATURES_PER_PAGE, _MOST_FEATURES = 10_000_000, 100, 4_000
_ALWAYS_LEARNED = 20


@dataclass(frozen=True)
class FiledPage:
    id: int
    key: str

    words_digest: str
    content_digest: str
    labels: list[int]
    rejections: list[int]


@dataclass(frozen=True)
class Snapshot:
    examples: Examples
    names: Corpus
    classes: list[Class]
    advice: list[tuple[int, list[KeywordAdvice]]]
    target_precision: float

    def pack(self) -> bytes:
        return pack(self)

    @staticmethod
    def unpack(packed: bytes) -> "Snapshot":
        snapshot: Snapshot = unpack(packed, (Snapshot, Examples, Corpus, Class, KeywordAdvice))
        return snapshot


def filed_pages(db: Connection, taxonomy: Taxonomy) -> list[FiledPage]:
    """Pages with people's filings or rejections, in an order that does not depend on their ids."""
    labels: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    given = select(*filings.c["page_id", "class_id", "rejected"]).where(
        filings.c.source != Source.MODEL
    )
    for page_id, class_id, rejected in db.execute(given.order_by(filings.c.class_id)):
        if taxonomy.is_learned(class_id):
            labels[page_id][rejected].append(class_id)
    facts = select(*pages.c["id", "key", "words_digest", "content_digest"])
    rows = db.execute(
        facts.where(pages.c.visible, pages.c.id.in_(given.with_only_columns(filings.c.page_id)))
    )
    found = (
        FiledPage(row.id, row.key, row.words_digest, row.content_digest, *labels[row.id])
        for row in rows
        if row.id in labels
    )
    return sorted(found, key=lambda page: page.key)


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
    filed = _within_budget(db, filed)
    ids = [page.id for page in filed]
    return Examples(
        corpus=corpus_of(system, current, stored_pages(system, db, ids)),
        page_ids=np.array(ids, np.int64),
        labels=[page.labels for page in filed],
        rejections=[page.rejections for page in filed],
    )


def _within_budget(db: Connection, filed: Sequence[FiledPage]) -> Sequence[FiledPage]:
    """Past the budget, every class keeps its first few pages and an equal share of the rest."""
    sizes = stored_sizes(db, [page.id for page in filed])
    costs = [_FEATURES_PER_PAGE + min(sizes.get(page.id, 0) / 4, _MOST_FEATURES) for page in filed]
    if sum(costs) <= _FEATURE_BUDGET:
        return filed
    advised = set(db.scalars(select(advice_table.c.page_id)))
    turns: dict[tuple[int, ...], count[int]] = defaultdict(count)
    # The pages are in the order of their keys, which is as good as random.
    ranks = [
        (min(next(turns[tuple(page.labels[:1])]), _ALWAYS_LEARNED), page.id not in advised)
        for page in filed
    ]
    order = sorted(range(len(filed)), key=ranks.__getitem__)
    affordable = np.searchsorted(np.cumsum([costs[each] for each in order]), _FEATURE_BUDGET)
    return [filed[each] for each in sorted(order[:affordable])]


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
