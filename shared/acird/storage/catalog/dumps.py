"""Read and replace all of a catalog's rows, in a form that either database takes."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    MetaData,
    Table,
    create_engine,
    delete,
    exc,
    func,
    select,
    text,
    type_coerce,
    update,
)

from acird.errors import InputError
from acird.storage.catalog import (  # noqa: F401  (their tables join `metadata`)
    access_tables,
    learning_tables,
    locks,
    review_claims,
    source_tables,
    vocabulary_tables,
)
from acird.storage.catalog.actions import forget_ended_actions
from acird.storage.catalog.bulk import copy_rows
from acird.storage.catalog.job_kinds import JobState
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.schema import CompressedText, metadata
from acird.storage.catalog.stored_messages import MessageText
from acird.storage.catalog.tables import class_successors, classes, pages
from acird.storage.catalog.upgrades import SCHEMA_REVISION, upgrade

# These hold only what lasts as long as a process or a sign-in.
_PASSING = {
    "workers",
    "host_turns",
    "locks",
    "sessions",
    "actions",
    "return_paths",
    "review_claims",
}
_TABLES = [table for table in metadata.sorted_tables if table.name not in _PASSING]
_BATCH_ROWS = 1_000
_BATCH_BYTES = 8_000_000


class DumpedRow(NamedTuple):
    """A row of any table, in any format. Compressed text stays compressed."""

    table: str
    values: dict[str, object]


def is_empty(db: Connection) -> bool:
    return not any(db.scalar(select(table.c.id).limit(1)) for table in (pages, classes))


def dump_rows(db: Connection) -> Iterator[DumpedRow]:
    for table in _TABLES:
        columns = map(_as_stored, table.c)
        at_once = 1 if table.name in ("model_parts", "downloads") else 100
        query = select(*columns).order_by(*table.primary_key)
        for row in db.execute(query, execution_options={"yield_per": at_once}):
            yield DumpedRow(table.name, row._asdict())


def binary_columns(revision: str) -> dict[str, list[str]]:
    """For each table of a stored format, the columns that hold bytes."""
    tables = metadata
    if revision != SCHEMA_REVISION:
        engine = create_engine("sqlite://")
        with engine.begin() as db:
            tables = _create_tables(db, revision)
        engine.dispose()
    return {name: _binary_columns(table) for name, table in tables.tables.items()}


def replace_rows(db: Connection, rows: Iterable[DumpedRow]) -> None:
    """Put these rows in place of all that the catalog holds."""
    forget_ended_actions(db)
    for table in reversed(_TABLES):
        db.execute(delete(table))
    _insert(db, metadata, rows)
    running = update(jobs).where(jobs.c.state == JobState.RUNNING)
    db.execute(running.values(state=JobState.WAITING, worker=None, lease=None))
    _continue_numbering(db)
    if db.dialect.name == "postgresql":
        # Else its plans suit the former rows until autovacuum comes by.
        db.exec_driver_sql("ANALYZE " + ", ".join(table.name for table in _TABLES))


def write_old_catalog(url: str, revision: str, rows: Iterable[DumpedRow]) -> None:
    """Make a catalog of an earlier format, which is then upgraded like any other."""
    engine = create_engine(url)
    try:
        with engine.begin() as db:
            _insert(db, _create_tables(db, revision), rows)
    finally:
        engine.dispose()


def _create_tables(db: Connection, revision: str) -> MetaData:
    upgrade(db, print, to=revision)
    tables = MetaData()
    tables.reflect(db)
    return tables


def _as_stored(column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, CompressedText | MessageText):
        return type_coerce(column, column.type.impl_instance).label(column.name)
    return column


def _binary_columns(table: Table) -> list[str]:
    return [each.name for each in table.c if isinstance(each.type, LargeBinary | CompressedText)]


def _insert(db: Connection, tables: MetaData, rows: Iterable[DumpedRow]) -> None:
    for name, own in groupby(rows, key=lambda row: row.table):
        for batch in _batches(own):
            try:
                copy_rows(db, tables.tables[name], batch)
            except (exc.IntegrityError, exc.DataError):
                raise InputError("the backup's {0} do not fit its other rows", name) from None


def _batches(rows: Iterable[DumpedRow]) -> Iterator[list[dict[str, object]]]:
    batch, size = [], 0
    for _, values in rows:
        batch.append(values)
        size += sum(len(each) for each in values.values() if isinstance(each, bytes | str))
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _continue_numbering(db: Connection) -> None:
    """Make new ids follow the restored ones, those of merged classes among them."""
    for table in _TABLES:
        if table.autoincrement_column is None:
            continue
        used = [table.c.id, class_successors.c.class_id] if table is classes else [table.c.id]
        last = max(db.scalar(select(func.max(column))) or 0 for column in used)
        values = {"table": table.name, "last": last}
        if db.dialect.name == "sqlite":
            counted = db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :table"), values)
            values["last"] = max(last, counted or 0)
            db.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
            db.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
        elif last:
            sequence = "pg_get_serial_sequence(:table, 'id')"
            db.execute(
                text(f"SELECT setval({sequence}, greatest(:last, nextval({sequence})))"), values
            )
