"""The highest revision of each page that the embedded index has been given.

A removed page keeps its row, so that a late write cannot bring it back. Rows are committed before
the pages themselves, and a revision may be given again, so a write that was cut off can be redone.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from acird.method.search.engine import IndexedPage
from acird.storage.sqlite import make_private

_STORED = "SELECT id, revision, stale FROM revisions WHERE id IN (SELECT value FROM json_each(?))"


class Revisions:
    """Use it under the index's write lock. A page is stale from the start of a rebuild until it is written."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        make_private(self.path)
        with self._transaction() as db:
            db.execute("CREATE TABLE revisions (id INTEGER PRIMARY KEY, revision INT, stale INT)")

    def admit(self, pages: Sequence[IndexedPage]) -> tuple[list[IndexedPage], set[int]]:
        """Record and return the pages that no later revision outdates; and which ids were stale."""
        latest = {page.id: page for page in sorted(pages, key=lambda p: (p.id, p.revision))}
        with self._transaction() as db:
            stored = db.execute(_STORED, [json.dumps(list(latest))]).fetchall()
            stale = {page_id for page_id, _, is_stale in stored if is_stale}
            for page_id, revision, is_stale in stored:
                if latest[page_id].revision < revision and not is_stale:
                    del latest[page_id]
            rows = [(page.id, page.revision) for page in latest.values()]
            db.executemany("INSERT OR REPLACE INTO revisions VALUES (?, ?, 0)", rows)
        return list(latest.values()), stale

    def mark_all_stale(self) -> None:
        with self._transaction() as db:
            db.execute("UPDATE revisions SET stale = 1")

    def stale_ids(self) -> list[int]:
        with self._transaction() as db:
            return [page_id for (page_id,) in db.execute("SELECT id FROM revisions WHERE stale")]

    def forget_stale(self) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM revisions WHERE stale")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path)) as db, db:
            yield db
