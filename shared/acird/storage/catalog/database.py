"""Connections and transactions. Writers take turns, on PostgreSQL as on SQLite."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url

from acird.errors import AcirdError, BackendDownError, InputError
from acird.logs import log
from acird.messages import Foreign, Message
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Analyser
from acird.storage.catalog.bulk import run_on_driver
from acird.storage.catalog.cache import Cache
from acird.storage.catalog.classes import load_taxonomy
from acird.storage.catalog.state import State, read_state
from acird.storage.catalog.terms import get_terms
from acird.storage.catalog.upgrades import SCHEMA_REVISION, Report, stored_revision, upgrade
from acird.storage.sqlite import EMPTY_THE_LOG, PRIVATE, WAIT_SECONDS, make_private, prepare_sqlite

__all__ = ["Catalog", "Connection", "Current"]

_WRITE_LOCK = 0xAC12D
# A writer that waits for SQLite tries again this often.
_SQLITE_RETRY_SECONDS = 0.1


@dataclass(frozen=True)
class Current:
    """What nearly every action needs of the catalog, as it is in one transaction."""

    state: State
    taxonomy: Taxonomy
    analyser: Analyser


class Catalog:
    """The database. It is upgraded on first use, and `report` hears how far that has got."""

    def __init__(self, url: str, report: Report = log.info) -> None:
        self._engine = _create_engine(url)
        self.report = report
        self._is_current = False
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        self.name = Message("SQLite catalog") if self.is_sqlite else "PostgreSQL"
        self.cache = Cache()

    def current(self, db: Connection) -> Current:
        state = read_state(db)
        # After a restore, a model version may no longer mean the model that is loaded.
        self.cache.get("restored", state.restored_stamp, self.cache.clear)

        def load_analyser() -> Analyser:
            terms = (key for key, term in get_terms(db).items() if not term.banned)
            return Analyser(state.tags, terms)

        return Current(
            state,
            self.cache.get(
                "taxonomy", state.classes_stamp, partial(load_taxonomy, db, state.classes_stamp)
            ),
            self.cache.get("analyser", state.analyser_stamp, load_analyser),
        )

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[Connection]:
        """A reading transaction. With `snapshot` it sees one moment, as it always does on SQLite."""
        with self._connect() as db:
            if self.is_sqlite:
                run_on_driver(db, "BEGIN")
            elif snapshot:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield db

    @contextmanager
    def write(self, *, exclusive: bool = True) -> Iterator[Connection]:
        """A writing transaction. There is one at a time, so what it has read stays true."""
        with self._connect() as db:
            if exclusive or self.is_sqlite:
                self._lock(db)
            yield db
            db.commit()

    def give_way(self) -> None:
        """Between two writes, let a waiting writer in. PostgreSQL queues them, but SQLite does not."""
        if self.is_sqlite:
            time.sleep(_SQLITE_RETRY_SECONDS)

    def scrub(self) -> None:
        """Leave no deleted text in the files. PostgreSQL reuses the space in its own time."""
        if self.is_sqlite:
            with self._connect() as db:
                db.exec_driver_sql(EMPTY_THE_LOG)

    def close(self) -> None:
        self._engine.dispose()

    def _lock(self, db: Connection) -> None:
        lock = f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        db.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                if not self._is_current:
                    self._migrate(db)
                yield db
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise BackendDownError(self.name, Foreign(cause)) from error
        except exc.DatabaseError as error:
            if type(error.orig) is sqlite3.DatabaseError:
                raise AcirdError("the catalog is damaged: {0}", error.orig) from error
            raise

    def _migrate(self, db: Connection) -> None:
        """Upgrade in one transaction. A process that has waited for another finds nothing to do."""
        if stored_revision(db) != SCHEMA_REVISION:
            with _rebuilding_tables(db) if self.is_sqlite else nullcontext():
                self._lock(db)
                upgrade(db, self.report)
                db.commit()
        db.commit()
        self._is_current = True


@contextmanager
def _rebuilding_tables(db: Connection) -> Iterator[None]:
    """Let a migration replace an SQLite table, without its deletion spreading to the others."""
    # Unlike SQLite's own lock, this one is waited for however long the upgrade takes.
    with FileLock(f"{db.engine.url.database}.upgrade.lock", mode=PRIVATE):
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")
        try:
            yield
        finally:
            db.rollback()
            db.exec_driver_sql("PRAGMA foreign_keys = ON")


def _create_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise InputError("ACIRD_DATABASE_URL is not a database URL") from None
    if url.get_backend_name() == "sqlite" and url.database:
        make_private(Path(url.database))
        options = {"timeout": WAIT_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", lambda connection, _: prepare_sqlite(connection))
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("ACIRD_DATABASE_URL must start with postgresql:// or sqlite:///")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10},
        pool_pre_ping=True,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _prepare_postgresql)
    return engine


def _prepare_postgresql(connection: Any, _: object) -> None:
    # A frozen process must not keep the write lock for ever.
    connection.execute("SET idle_in_transaction_session_timeout = '60s'")
    # Statements here look up a batch of ids, for which a scan or helper processes never pay.
    connection.execute("SET random_page_cost = 1.1")
    connection.execute("SET max_parallel_workers_per_gather = 0")
    connection.execute("SET jit = off")
    # A plan kept from when a table was empty would read all of it for every batch.
    connection.prepare_threshold = None
    connection.commit()
