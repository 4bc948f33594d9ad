"""What a database's error means. Only an outage is waited out: any other would come again for ever."""

import sqlite3

from sqlalchemy import exc

from acird.errors import AcirdError, BackendDownError, LimitError
from acird.messages import Foreign

# PostgreSQL's codes, or their beginnings, from the appendix "PostgreSQL Error Codes" of its manual.
_READ_ONLY = "25006"
_POSTGRESQL_OUTAGES = (
    "08",  # The connection failed.
    _READ_ONLY,  # It is a standby, as the old primary is after a failover.
    "25P03",  # The session was ended for being idle.
    "28",  # It refuses the password.
    "3D",  # It has no such database yet.
    "40",  # Another session, such as a standby's replay, was in the way.
    "53100",  # The disk is full.
    "53300",  # It has too many connections.
    "55P03",  # A lock was not free in time.
    "57P",  # It is starting or stopping.
    "58",  # Its files cannot be read.
)
# A deadlock, or a row that another writer created or deleted first.
_COLLISIONS = ("40001", "40P01", "23505", "23503")
_POSTGRESQL_LIMITS = "54"
_POSTGRESQL_DAMAGE = ("XX001", "XX002")

_SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)
_SQLITE_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_collision(error: exc.DBAPIError) -> bool:
    """Whether another writer was in the way, so that the same write may work if it is run again."""
    return _postgresql_code(error) in _COLLISIONS


def is_read_only(error: exc.DBAPIError) -> bool:
    return _postgresql_code(error) == _READ_ONLY


def explained(backend: str, error: exc.DBAPIError) -> AcirdError | None:
    """The error as it is told to the user, or None if it can only be a fault of ACIRD's."""
    cause = Foreign(str(error.orig).partition("\n")[0])
    code, is_operational = _postgresql_code(error), isinstance(error, exc.OperationalError)
    # The higher bits of SQLite's code give details.
    number = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    # The driver gives no code when the server never answered.
    is_unanswered = not (code or number) and (is_operational or error.connection_invalidated)
    if is_unanswered or code.startswith(_POSTGRESQL_OUTAGES) or number in _SQLITE_OUTAGES:
        return BackendDownError(backend, cause)
    if code in _POSTGRESQL_DAMAGE or number in _SQLITE_DAMAGE:
        return AcirdError("the catalog is damaged: {0}", cause)
    if code.startswith(_POSTGRESQL_LIMITS) or number == sqlite3.SQLITE_TOOBIG:
        return LimitError("that is more than {0} can store: {1}", backend, cause)
    if is_operational:
        return AcirdError("{0} refused the request: {1}", backend, cause)
    return None


def _postgresql_code(error: exc.DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or ""
