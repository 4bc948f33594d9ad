"""How ACIRD opens an SQLite file."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from acird.errors import AcirdError

# The first with `RETURNING`.
_OLDEST = (3, 35)
WAIT_SECONDS = 60
PRIVATE = 0o600
# The write-ahead log holds earlier versions of rows until it is emptied.
EMPTY_THE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)"


def check_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        raise AcirdError(
            "ACIRD needs SQLite {0} or later, and this Python has {1}; install a newer Python, "
            "or set ACIRD_DATABASE_URL to use PostgreSQL",
            ".".join(map(str, _OLDEST)),
            ".".join(map(str, sqlite3.sqlite_version_info)),
        )


def make_private(path: Path) -> None:
    """Create a database's file if need be, and let only its owner read it."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with suppress(FileExistsError):
        path.touch(PRIVATE, exist_ok=False)
    # A new log and its index get the file's own mode.
    for each in (path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")):
        with suppress(FileNotFoundError, PermissionError):
            if each.stat().st_mode & 0o077:
                each.chmod(PRIVATE)


def prepare_sqlite(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        path = connection.execute("PRAGMA database_list").fetchone()[2]
        # Two processes that switch a new file to WAL at once fail instead of waiting.
        with FileLock(f"{path}.lock", mode=PRIVATE):
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA journal_size_limit = 67108864")
    # Otherwise a purged page's text would stay in the file's free space.
    connection.execute("PRAGMA secure_delete = ON")
