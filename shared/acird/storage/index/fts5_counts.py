"""Count a search's matches by their classes, from memory: a join would cost five times as much."""

import json
import sqlite3
import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

from acird.method.search.engine import decode_placement


class CountingConnection(sqlite3.Connection):
    """Keeps every page's classes, by its id, and reads only those written since it last looked."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._placements: list[str] = []
        self._last_write = 0

    def count(self, listing: str, parameters: Mapping[str, object]) -> dict[tuple[int, ...], int]:
        """`listing` gives the pages' ids, joined by commas. Call this inside a transaction."""
        self._catch_up()
        ids = json.loads(f"[{self.execute(listing, parameters).fetchone()[0] or ''}]")
        counts = Counter(map(self._placements.__getitem__, ids))
        return dict(zip(map(decode_placement, counts), counts.values(), strict=True))

    def _catch_up(self) -> None:
        [(last_write,)] = self.execute("SELECT last_write FROM owner")
        if last_write == self._last_write:
            return
        [(last_id,)] = self.execute("SELECT coalesce(max(id), 0) FROM pages")
        self._placements += [""] * (last_id + 1 - len(self._placements))
        newer = "SELECT id, placement FROM pages WHERE write > ?"
        for page_id, placement in self.execute(newer, [self._last_write]):
            self._placements[page_id] = sys.intern(placement)
        self._last_write = last_write
