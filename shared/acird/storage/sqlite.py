"""How ACIRD opens an SQLite file."""

import sqlite3

from filelock import FileLock

WAIT_SECONDS = 60


def prepare_sqlite(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        # Two processes that switch a new file to WAL at once fail instead of waiting.
        with FileLock(connection.execute("PRAGMA database_list").fetchone()[2] + ".lock"):
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA journal_size_limit = 67108864")
