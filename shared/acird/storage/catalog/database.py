"""Connections and transactions. On PostgreSQL most writers run side by side; SQLite has one at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url

from acird.errors import BackendDownError, InputError
from acird.logs import log
from acird.messages import Message
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Analyser
from acird.storage.catalog.bulk import run_on_driver
from acird.storage.catalog.cache import Cache
from acird.storage.catalog.classes import load_taxonomy
from acird.storage.catalog.failures import explained, is_collision, is_read_only
from acird.storage.catalog.locks import NotExclusiveError, run_shared
from acird.storage.catalog.state import State, read_state
from acird.storage.catalog.terms import get_terms
from acird.storage.catalog.upgrades import SCHEMA_REVISION, Report, stored_revision, upgrade
from acird.storage.sqlite import (
    EMPTY_THE_LOG,
    PRIVATE,
    WAIT_SECONDS,
    check_version,
    make_private,
    prepare_sqlite,
)

__all__ = ["Catalog", "Connection", "Current"]

Given = ParamSpec("Given")
Value = TypeVar("Value")

_DIRECTORY_LOCK = 0xAC12D
_SHARED_TRIES = 3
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
    def read_briefly(self) -> Iterator[Connection]:
        """Like `read`, but with two round trips fewer to PostgreSQL. Results cannot be streamed."""
        with self.read() as db:
            yield db if self.is_sqlite else db.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """An exclusive write. No other runs meanwhile, so it is safe whatever it does.

        It stops every worker for as long as it lasts, so it is only for what they all rely on.
        """
        with self._connect() as db:
            self._lock(db)
            yield db
            db.commit()

    def write_shared(
        self,
        work: Callable[Concatenate[Connection, Given], Value],
        *arguments: Given.args,
        **options: Given.kwargs,
    ) -> Value:
        """Call `work(db, ...)` in a write that runs beside others, and return what it returns.

        The classes, the analyser and the model stay as they are, and so does each page that it has
        read; `locks.py` says how to keep anything else. If another writer is in its way it is rolled
        back and called again, in the end as an exclusive write. So it must change only the catalog.
        """
        for _ in range(0 if self.is_sqlite else _SHARED_TRIES):
            with self._connect() as db:
                try:
                    db.exec_driver_sql(f"SELECT pg_advisory_xact_lock_shared({_DIRECTORY_LOCK})")
                    result = run_shared(db, lambda db: work(db, *arguments, **options))
                    db.commit()
                    return result
                except NotExclusiveError:
                    break
                except exc.DBAPIError as error:
                    if not is_collision(error):
                        raise
                    log.info("a write met another", extra={"cause": type(error.orig).__name__})
        with self.write() as db:
            return work(db, *arguments, **options)

    @contextmanager
    def write_unlocked(self) -> Iterator[Connection]:
        """A write of one row that does not wait even for an exclusive one, such as a heartbeat."""
        with self._connect() as db:
            if self.is_sqlite:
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
        lock = f"SELECT pg_advisory_xact_lock({_DIRECTORY_LOCK})"
        db.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                if not self._is_current:
                    self._migrate(db)
                yield db
        except exc.TimeoutError as error:
            raise BackendDownError(self.name, Message("every connection is in use")) from error
        except exc.DBAPIError as error:
            if is_read_only(error):
                # New connections may reach the server that has taken over.
                self._engine.dispose()
            if told := explained(self.name, error):
                raise told from error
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
        check_version()
        make_private(Path(url.database))
        options = {"timeout": WAIT_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", lambda connection, _: prepare_sqlite(connection))
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("ACIRD_DATABASE_URL must start with postgresql:// or sqlite:///")
    from acird.storage.catalog.postgresql import create_postgresql_engine

    return create_postgresql_engine(url)
