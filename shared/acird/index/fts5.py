"""The embedded index: SQLite's FTS5, in a file of its own that can be deleted and rebuilt."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from acird.errors import AcirdError, BackendDownError
from acird.index.fts5_queries import search_statements
from acird.index.port import (
    Condition,
    Document,
    Matches,
    Postings,
    Ranking,
    decode_placement,
    encode_placement,
)
from acird.sqlite import WAIT_SECONDS, prepare_sqlite

_SCHEMA = (
    """CREATE VIRTUAL TABLE IF NOT EXISTS texts
       USING fts5(text, title, tokenize = "ascii tokenchars '+#.'")""",
    """CREATE TABLE IF NOT EXISTS pages
       (id INTEGER PRIMARY KEY, placement TEXT, site TEXT, language TEXT)""",
    # A removed page keeps its row here, so that a late write cannot bring it back.
    """CREATE TABLE IF NOT EXISTS revisions
       (id INTEGER PRIMARY KEY, revision INTEGER, checksum INTEGER, stale INTEGER)""",
    """CREATE TABLE IF NOT EXISTS keywords (model INTEGER, kind TEXT, term TEXT, grades TEXT,
       PRIMARY KEY (model, kind, term)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS owner (id INTEGER PRIMARY KEY, directory TEXT)",
)
_LISTED = "(SELECT value FROM json_each(?))"


class Fts5Index:
    name = "SQLite index"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()

    def owner(self) -> str | None:
        if not self._path.exists():
            self.close()
            return None
        with self._transaction() as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'owner'").fetchone():
                return None
            return str(db.execute("SELECT directory FROM owner").fetchone()[0])

    def create(self, owner: str) -> None:
        with self._transaction("IMMEDIATE") as db:
            for statement in _SCHEMA:
                db.execute(statement)
            db.execute("INSERT OR IGNORE INTO owner VALUES (1, ?)", [owner])

    def put(self, documents: Sequence[Document]) -> None:
        with self._transaction("IMMEDIATE") as db:
            # FTS5 writes a new segment whenever the ids step back.
            for document in sorted(documents, key=lambda each: each.id):
                _put(db, document)

    def search(self, condition: Condition, ranked_by: Ranking, depth: int) -> Matches:
        best, counts, parameters = search_statements(condition, ranked_by)
        with self._transaction() as db:
            rows = db.execute(best, {**parameters, "depth": depth}).fetchall() if depth else []
            if len(rows) < depth:
                placements = list(Counter(placement for _, _, placement in rows).items())
            else:
                placements = db.execute(counts, parameters).fetchall()
        return Matches(
            hits=[(page_id, score) for page_id, score, _ in rows],
            placements={decode_placement(placement): count for placement, count in placements},
        )

    @contextmanager
    def rebuild(self, owner: str) -> Iterator[Callable[[Sequence[Document]], None]]:
        self.create(owner)
        with self._transaction("IMMEDIATE") as db:
            db.execute("UPDATE revisions SET stale = 1, checksum = NULL")
        yield self.put
        with self._transaction("IMMEDIATE") as db:
            for table in ("texts", "pages", "revisions"):
                db.execute(
                    f"DELETE FROM {table} WHERE rowid IN (SELECT id FROM revisions WHERE stale)"
                )
            db.execute("UPDATE owner SET directory = ?", [owner])
            db.execute("INSERT INTO texts(texts) VALUES ('optimize')")

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None:
        rows = [(model, kind, term, json.dumps([*each.items()])) for term, each in postings.items()]
        with self._transaction("IMMEDIATE") as db:
            db.execute("DELETE FROM keywords WHERE model = ? AND kind = ?", [model, kind])
            db.executemany("INSERT INTO keywords VALUES (?, ?, ?, ?)", rows)

    def match_keywords(self, model: int, kind: str, terms: Collection[str]) -> Postings:
        query = (
            f"SELECT term, grades FROM keywords WHERE model = ? AND kind = ? AND term IN {_LISTED}"
        )
        with self._transaction() as db:
            rows = db.execute(query, [model, kind, json.dumps(list(terms))]).fetchall()
        return {term: dict(json.loads(grades)) for term, grades in rows}

    def keep_keywords(self, models: Collection[int]) -> None:
        with self._transaction("IMMEDIATE") as db:
            db.execute(
                f"DELETE FROM keywords WHERE model NOT IN {_LISTED}", [json.dumps([*models])]
            )

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        db = None
        try:
            db = self._connection()
            with db:
                db.execute(f"BEGIN {mode}")
                yield db
        except sqlite3.OperationalError as error:
            raise BackendDownError(self.name, str(error)) from error
        except sqlite3.DatabaseError as error:
            raise AcirdError(
                f"the index is damaged ({error}); delete {self._path} to rebuild it"
            ) from error
        finally:
            if db is not None:
                self._idle.put(db)

    def _connection(self) -> sqlite3.Connection:
        try:
            return self._idle.get_nowait()
        except Empty:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            db = sqlite3.connect(
                self._path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            prepare_sqlite(db)
            return db


def _put(db: sqlite3.Connection, document: Document) -> None:
    query = "SELECT revision, checksum, stale FROM revisions WHERE id = ?"
    stored = db.execute(query, [document.id]).fetchone()
    revision, old_checksum, is_stale = stored or (0, None, False)
    if document.revision < revision and not is_stale:
        return
    checksum = None if document.text is None else _checksum(f"{document.text}\n{document.title}")
    # Refiling changes only the classes, and then the costly text can stay as it is.
    if checksum is None or checksum != old_checksum:
        if stored:
            db.execute("DELETE FROM texts WHERE rowid = ?", [document.id])
        if document.text is not None:
            text = (document.id, document.text, document.title)
            db.execute("INSERT INTO texts (rowid, text, title) VALUES (?, ?, ?)", text)
    if document.text is None:
        db.execute("DELETE FROM pages WHERE id = ?", [document.id])
    else:
        facts = (document.id, encode_placement(document.classes), document.site, document.language)
        db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?)", facts)
    row = (document.id, document.revision, checksum)
    db.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, 0)", row)


def _checksum(text: str) -> int:
    encoded = text.encode()
    return zlib.crc32(encoded) << 31 ^ zlib.adler32(encoded)
