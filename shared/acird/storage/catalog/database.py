"""Connections and transactions. Writers take turns, on PostgreSQL as on SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, exc, inspect, make_url, text

from acird.errors import AcirdError, BackendDownError, InputError
from acird.storage.sqlite import WAIT_SECONDS, prepare_sqlite

SCHEMA_REVISION = "0001"
_WRITE_LOCK = 0xAC12D


class Catalog:
    def __init__(self, url: str) -> None:
        self._engine = _create_engine(url)
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        self.name = "SQLite catalog" if self.is_sqlite else "PostgreSQL"
        self._is_current = False

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[Connection]:
        """With `snapshot`, every statement sees the same moment, as it always does on SQLite."""
        with self._connect() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN")
            elif snapshot:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield db

    @contextmanager
    def write(self, *, exclusive: bool = True) -> Iterator[Connection]:
        """One writer at a time: what a transaction has read stays true until it commits."""
        with self._connect() as db:
            if exclusive or self.is_sqlite:
                self._lock(db)
            yield db
            db.commit()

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
            raise BackendDownError(self.name, cause) from error
        except exc.DatabaseError as error:
            if type(error.orig) is sqlite3.DatabaseError:
                raise AcirdError(f"the catalog is damaged: {error.orig}") from error
            raise

    def _migrate(self, db: Connection) -> None:
        if _revision(db) != SCHEMA_REVISION:
            self._lock(db)
            _upgrade(db)
        db.commit()
        self._is_current = True


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return str(db.scalar(text("SELECT version_num FROM alembic_version")))


def _upgrade(db: Connection) -> None:
    from alembic import command, config, util

    setup = config.Config(attributes={"connection": db})
    setup.set_main_option("script_location", "acird.storage.catalog:migrations")
    try:
        command.upgrade(setup, "head")
    except util.CommandError:
        raise AcirdError("a newer ACIRD wrote this directory; upgrade ACIRD to open it") from None


def _create_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise InputError("ACIRD_DATABASE_URL is not a database URL") from None
    if url.get_backend_name() == "sqlite" and url.database:
        Path(url.database).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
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
