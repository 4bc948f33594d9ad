"""The sketches of all pages, held in each process that searches and kept up with the catalog."""

import threading

import numpy as np

from acird.method.semantic.sketches import Block, Sketches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.embeddings import SketchBlock, sketch_blocks_since
from acird.storage.catalog.pages import PAGE_RANGE
from acird.storage.catalog.state import State


def load_sketches(catalog: Catalog, db: Connection, state: State, embedder: str) -> Sketches:
    """One model's sketches. Only the blocks written since this process last looked are read."""
    held = catalog.cache.get("sketches", (embedder, state.restored_stamp), lambda: _Held(embedder))
    return held.brought_up_to_date(db)


class _Held:
    def __init__(self, embedder: str) -> None:
        self._embedder, self._serial, self._sketches = embedder, 0, Sketches()
        self._reading = threading.Lock()

    def brought_up_to_date(self, db: Connection) -> Sketches:
        with self._reading:
            if written := sketch_blocks_since(db, self._serial):
                own = (_unpacked(block) for block in written if block.embedder == self._embedder)
                self._sketches = self._sketches.with_blocks(own)
                self._serial = max(block.serial for block in written)
            return self._sketches


def _unpacked(block: SketchBlock) -> Block:
    id_range = range(block.number * PAGE_RANGE, (block.number + 1) * PAGE_RANGE)
    return Block(id_range, np.frombuffer(block.page_ids, "<i8"), block.sketches)
