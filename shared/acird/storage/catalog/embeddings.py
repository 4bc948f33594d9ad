"""Pages' embeddings, and their sketches packed in blocks, which a process can read all at once."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from acird.storage.catalog.bulk import among, update_rows, upsert
from acird.storage.catalog.locks import Busy, change_last, is_shared, lock_names
from acird.storage.catalog.pages import PAGE_RANGE
from acird.storage.catalog.tables import analyses, pages, sketch_blocks


class StoredEmbedding(NamedTuple):
    """`embedding` has the page's own, and then those of its passages."""

    page_id: int
    embedder: str
    embedding: bytes
    sketch: bytes


class SketchBlock(NamedTuple):
    """The visible pages of one range of ids that a model has embedded.

    `page_ids` are little-endian 64-bit numbers, and `sketches` are joined in the same order.
    Each write gives the block a `serial` above all earlier ones.
    """

    embedder: str
    number: int
    serial: int
    page_ids: bytes
    sketches: bytes


_EMBEDDINGS = select(*analyses.c["page_id", "embedding"]).where(
    among(analyses.c.page_id), analyses.c.embedder == bindparam("embedder")
)
_BLOCKS = select(*sketch_blocks.c[SketchBlock._fields])
# Not by embedder, or the planner would go through all of its blocks.
_BLOCKS_SINCE = _BLOCKS.where(sketch_blocks.c.serial > bindparam("serial"))


def get_embeddings(db: Connection, page_ids: Collection[int], embedder: str) -> dict[int, bytes]:
    return dict(db.execute(_EMBEDDINGS, {"among": list(page_ids), "embedder": embedder}).all())


def get_stored_embeddings(
    db: Connection, page_ids: Collection[int], embedder: str
) -> dict[int, StoredEmbedding]:
    query = select(*analyses.c[StoredEmbedding._fields]).where(
        among(analyses.c.page_id, page_ids), analyses.c.embedder == embedder
    )
    return {row.page_id: StoredEmbedding._make(row) for row in db.execute(query)}


def unembedded_ids(db: Connection, page_ids: Collection[int], embedder: str) -> list[int]:
    """Those of the pages that are analysed, but not embedded by this model."""
    query = select(analyses.c.page_id).where(
        among(analyses.c.page_id, page_ids), analyses.c.embedder.is_distinct_from(embedder)
    )
    return sorted(db.scalars(query))


def store_embeddings(db: Connection, embeddings: Collection[StoredEmbedding]) -> None:
    update_rows(db, analyses, [each._asdict() for each in embeddings])
    refresh_sketch_blocks(db, [each.page_id for each in embeddings])


def sketch_blocks_since(db: Connection, serial: int) -> list[SketchBlock]:
    return list(map(SketchBlock._make, db.execute(_BLOCKS_SINCE, {"serial": serial})))


def refresh_sketch_blocks(db: Connection, page_ids: Collection[int]) -> None:
    """Bring the blocks into line with these pages, which may have changed, appeared or gone."""

    def refresh() -> None:
        # Readers ask for the blocks after the last serial that they saw, so serials commit in order.
        lock_names(db, ["sketches"])
        if changed := _changed_blocks(db, page_ids):
            serial = (db.scalar(select(func.max(sketch_blocks.c.serial))) or 0) + 1
            blocks = [SketchBlock(*key, serial, *_packed(own)) for key, own in changed.items()]
            upsert(db, sketch_blocks, [block._asdict() for block in blocks])

    # Without embeddings nothing ever changes, and so nothing is locked.
    if not is_shared(db) or _changed_blocks(db, page_ids):
        change_last(db, Busy.SKETCHES, refresh)


def _changed_blocks(
    db: Connection, page_ids: Collection[int]
) -> dict[tuple[str, int], dict[int, bytes]]:
    numbers = {page_id // PAGE_RANGE for page_id in page_ids}
    stored = db.execute(_BLOCKS.where(among(sketch_blocks.c.number, numbers)))
    before = {(row.embedder, row.number): _unpacked(SketchBlock._make(row)) for row in stored}
    after: dict[tuple[str, int], dict[int, bytes]] = defaultdict(dict)
    outdated = set(page_ids)
    for key, sketches in before.items():
        after[key] = {each: sketch for each, sketch in sketches.items() if each not in outdated}
    for page_id, embedder, sketch in _visible_sketches(db, page_ids):
        after[embedder, page_id // PAGE_RANGE][page_id] = sketch
    # An emptied block stays, so that those who have read it learn of that.
    return {key: sketches for key, sketches in after.items() if sketches != before.get(key)}


def _visible_sketches(
    db: Connection, page_ids: Collection[int]
) -> Iterable[tuple[int, str, bytes]]:
    query = select(*analyses.c["page_id", "embedder", "sketch"]).join(pages)
    is_sketched = analyses.c.embedder.is_not(None) & (func.length(analyses.c.sketch) > 0)
    return db.execute(query.where(among(pages.c.id, page_ids), is_sketched, pages.c.visible))


def _packed(sketches: Mapping[int, bytes]) -> tuple[bytes, bytes]:
    page_ids = sorted(sketches)
    return struct.pack(f"<{len(page_ids)}q", *page_ids), b"".join(sketches[i] for i in page_ids)


def _unpacked(block: SketchBlock) -> dict[int, bytes]:
    page_ids = [page_id for (page_id,) in struct.iter_unpack("<q", block.page_ids)]
    size = len(block.sketches) // max(1, len(page_ids))
    return {each: block.sketches[at * size : (at + 1) * size] for at, each in enumerate(page_ids)}
