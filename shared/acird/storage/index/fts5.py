"""The embedded index: SQLite's FTS5, in a file of its own that can be deleted and rebuilt."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, LifoQueue

from filelock import FileLock

from acird.errors import BackendDownError
from acird.method.search.engine import Condition, IndexedPage, Matches, Postings, Ranking
from acird.storage.index.fts5_counts import CountingConnection
from acird.storage.index.fts5_queries import search_statements, without_absent_readings
from acird.storage.index.fts5_writes import write_documents
from acird.storage.sqlite import (
    EMPTY_THE_LOG,
    PRIVATE,
    WAIT_SECONDS,
    companion_files,
    make_private,
    prepare_sqlite,
)

_SCHEMA = (
    """CREATE VIRTUAL TABLE IF NOT EXISTS texts
       USING fts5(text, title, tokenize = "ascii tokenchars '+#.'")""",
    """CREATE TABLE IF NOT EXISTS pages
       (id INTEGER PRIMARY KEY, placement TEXT, site TEXT, language TEXT, write INTEGER)""",
    "CREATE INDEX IF NOT EXISTS pages_by_write ON pages (write)",
    """CREATE TABLE IF NOT EXISTS members
       (class INTEGER, id INTEGER, PRIMARY KEY (class, id)) WITHOUT ROWID""",
    # A removed page keeps its row here, so that a late write cannot bring it back.
    """CREATE TABLE IF NOT EXISTS revisions
       (id INTEGER PRIMARY KEY, revision INTEGER, checksum INTEGER, stale INTEGER)""",
    """CREATE TABLE IF NOT EXISTS keywords (model INTEGER, kind TEXT, term TEXT, grades TEXT,
       PRIMARY KEY (model, kind, term)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS owner (id INTEGER PRIMARY KEY, directory TEXT, last_write INTEGER)",
)
_PAGE_TABLES = {"texts": "rowid", "pages": "id", "members": "id", "revisions": "id"}
# Enough for the length of every page, which BM25 reads for each match.
CACHE_KIB = 16_000
_LISTED = "(SELECT value FROM json_each(?))"


class _MissingError(BackendDownError):
    """There is no index at the path."""


class Fts5Index:
    name = "SQLite index"
    is_shared = False

    def __init__(self, path: Path) -> None:
        self._path = path
        # More at once would be no quicker, and each would fill a cache of its own.
        self._searches = threading.Semaphore(2 * (os.cpu_count() or 1))
        # The last connection used has the warmest cache.
        self._idle: LifoQueue[tuple[int, CountingConnection]] = LifoQueue()

    def owner(self) -> str | None:
        with suppress(_MissingError), self._transaction() as db:
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'owner'").fetchone():
                return str(db.execute("SELECT directory FROM owner").fetchone()[0])
        return None

    def create(self, owner: str) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._file_lock():
            # Those of a deleted index may still be in use, and would corrupt the new one.
            for stale in [] if self._path.exists() else companion_files(self._path):
                stale.unlink(missing_ok=True)
            make_private(self._path)
        with self._transaction("IMMEDIATE") as db:
            for statement in _SCHEMA:
                db.execute(statement)
            db.execute("INSERT OR IGNORE INTO owner VALUES (1, ?, 0)", [owner])

    def drop(self) -> None:
        self.close()
        with self._file_lock():
            self._path.unlink(missing_ok=True)

    def scrub(self) -> None:
        # FTS5 only marks a removed page's words, until its segments are merged.
        with self._transaction("IMMEDIATE") as db:
            db.execute("INSERT INTO texts(texts) VALUES ('optimize')")
            db.commit()
            db.execute(EMPTY_THE_LOG)

    def put(self, documents: Sequence[IndexedPage]) -> None:
        with self._transaction("IMMEDIATE") as db:
            write_documents(db, documents)

    def search(
        self, condition: Condition, ranked_by: Ranking, depth: int, beyond: Condition | None = None
    ) -> Matches:
        with self._searches, self._transaction() as db:
            condition, ranked_by = without_absent_readings(db, condition, ranked_by)
            statements = search_statements(condition, ranked_by, beyond)
            parameters = {**statements.parameters, "depth": depth}
            hits = db.execute(statements.best, parameters).fetchall()
            placements = db.count(statements.ids, parameters)
            if beyond:
                placements |= db.count(statements.ids_beyond, parameters)
            if beyond and len(hits) < depth:
                found = dict(hits)
                others = db.execute(statements.first_beyond, parameters)
                hits += [(each, 0.0) for (each,) in others if each not in found]
        return Matches(hits[:depth], placements)

    @contextmanager
    def rebuild(self, owner: str) -> Iterator[Callable[[Sequence[IndexedPage]], None]]:
        self.create(owner)
        with self._transaction("IMMEDIATE") as db:
            db.execute("UPDATE revisions SET stale = 1, checksum = NULL")
        yield self.put
        with self._transaction("IMMEDIATE") as db:
            for table, key in _PAGE_TABLES.items():
                db.execute(
                    f"DELETE FROM {table} WHERE {key} IN (SELECT id FROM revisions WHERE stale)"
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
        with suppress(Empty):
            while True:
                _, db = self._idle.get_nowait()
                db.close()

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[CountingConnection]:
        db, file_id = None, self._file_id()
        try:
            db = self._connection(file_id)
            with db:
                db.execute(f"BEGIN {mode}")
                yield db
        except sqlite3.OperationalError as error:
            raise BackendDownError(self.name, str(error)) from error
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                self._discard(file_id)
                raise _MissingError(self.name, "it is damaged, and will be rebuilt") from error
            raise
        finally:
            if db is not None:
                self._idle.put((file_id, db))

    def _connection(self, file_id: int) -> CountingConnection:
        """A connection to the file that is at the path now, not to one that was deleted."""
        with suppress(Empty):
            while True:
                opened_id, db = self._idle.get_nowait()
                if opened_id == file_id:
                    return db
                db.close()
        make_private(self._path)
        db = sqlite3.connect(
            self._path,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=CountingConnection,
        )
        prepare_sqlite(db)
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        return db

    def _file_id(self) -> int:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            self.close()
            raise _MissingError(self.name, "it is missing, and will be rebuilt") from None

    def _discard(self, file_id: int) -> None:
        """Delete a damaged file, unless another process has already replaced it."""
        with self._file_lock():
            if self._file_id() == file_id:
                self._path.unlink()

    def _file_lock(self) -> FileLock:
        return FileLock(f"{self._path}.create.lock", mode=PRIVATE)
