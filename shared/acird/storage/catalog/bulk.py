"""Statements over many rows.

A parameter for each value costs the drivers more than the rows cost the database. So lists, and on
PostgreSQL whole batches of rows, travel as one parameter.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib import import_module
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import (
    JSON,
    Connection,
    Dialect,
    Table,
    Text,
    bindparam,
    cast,
    func,
    literal_column,
    select,
    update,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.elements import ColumnElement
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

from acird.storage.catalog.stored_messages import MessageText, as_stored

Item = TypeVar("Item")
Rows: TypeAlias = Sequence[Mapping[str, object]]
# Given an INSERT and the names of its columns, adds what to do about rows that exist.
OnConflict: TypeAlias = Callable[[Any, tuple[str, ...]], Any]


def among(column: ColumnElement[Any], values: Iterable[int | str] | None = None) -> Any:
    """`column IN values`, for any number of ids or digests. Without `values`, pass `among=` later."""
    listed = None if values is None else list(values)
    name = "among" if values is None else None
    return _Among(column, bindparam(name, listed, type_=_List())).as_comparison(1, 2)


def plain_rows(db: Connection, query: Any, ids: Sequence[int] | None = None) -> list[Any]:
    """The driver's own rows, for a constant query whose only parameter is `among` these `ids`.

    A search reads a hundred rows in less time than SQLAlchemy takes to wrap them.
    """
    parameters: Any = ()
    if ids is not None:
        listed = _List().bind_processor(db.dialect)(ids)
        parameters = (listed,) if db.dialect.positional else {"among": listed}
    return run_on_driver(db, _spelled(query, db.dialect), parameters)


def run_on_driver(db: Connection, statement: str, parameters: Any = ()) -> list[Any]:
    driver: Any = db.connection.driver_connection
    failure = db.dialect.loaded_dbapi.Error
    try:
        return driver.execute(statement, parameters).fetchall()  # type: ignore[no-any-return]
    except failure as error:
        if db.dialect.is_disconnect(error, driver, None):
            db.invalidate(error)
        raise DBAPIError.instance(None, None, error, failure) from error


def insert_rows(db: Connection, table: Table, rows: Rows, then: OnConflict | None = None) -> None:
    """Insert rows that all have the same columns. Text for a compressed column comes compressed."""
    if rows:
        statement = _inserting(db.dialect.name, table, tuple(rows[0]), then)
        db.execute(statement, rows if db.dialect.name == "sqlite" else _as_one(table, rows))


def insert_new_rows(db: Connection, table: Table, rows: Rows) -> None:
    """Insert rows, leaving those that exist as they are."""
    insert_rows(db, table, rows, _keeping)


def upsert(db: Connection, table: Table, rows: Rows, *, add: bool = False) -> None:
    """Insert rows. In those that exist, replace the given columns, or with `add` add to them."""
    insert_rows(db, table, rows, _adding if add else _replacing)


def update_rows(db: Connection, table: Table, rows: Rows) -> None:
    """Update rows, each given by its primary key and the same other columns."""
    if not rows:
        return
    key = table.primary_key.columns.keys()
    if db.dialect.name == "sqlite":
        which = (table.c[name] == bindparam(f"old_{name}") for name in key)
        names = [f"old_{name}" if name in key else name for name in rows[0]]
        renamed = [dict(zip(names, row.values(), strict=True)) for row in rows]
        db.execute(update(table).where(*which), renamed)
    else:
        given = _given(table, tuple(rows[0])).c
        changes = {name: given[name] for name in rows[0] if name not in key}
        statement = update(table).where(*(table.c[name] == given[name] for name in key))
        db.execute(statement.values(changes), _as_one(table, rows))


def batches(items: Iterable[Item], size: int = 2_000) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@lru_cache
def _spelled(query: Any, dialect: Dialect) -> str:
    return str(query.compile(dialect=dialect))


@cache
def _inserting(dialect: str, table: Table, names: tuple[str, ...], then: OnConflict | None) -> Any:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if dialect != "sqlite":
        statement = statement.from_select(names, select(*_given(table, names).c))
    return then(statement, names) if then else statement


def _replacing(statement: Any, names: tuple[str, ...], *, add: bool = False) -> Any:
    table, key = statement.table, statement.table.primary_key.columns.keys()
    changes = {name: statement.excluded[name] for name in names if name not in key}
    if add:
        changes = {name: table.c[name] + given for name, given in changes.items()}
    return statement.on_conflict_do_update(index_elements=key, set_=changes)


def _keeping(statement: Any, _: tuple[str, ...]) -> Any:
    return statement.on_conflict_do_nothing()


def _adding(statement: Any, names: tuple[str, ...]) -> Any:
    return _replacing(statement, names, add=True)


def _given(table: Table, names: tuple[str, ...]) -> Any:
    rows = cast(bindparam("rows", type_=Text), JSON)
    shape: ColumnElement[Any] = literal_column(f"NULL::{table.name}")
    return func.json_populate_recordset(shape, rows).table_valued(*names)


def _as_one(table: Table, rows: Rows) -> dict[str, str]:
    # Inside one parameter, no column's type gets to prepare its values.
    for name in [name for name in rows[0] if isinstance(table.c[name].type, MessageText)]:
        rows = [{**row, name: as_stored(row[name])} for row in rows]  # type: ignore[arg-type]
    return {"rows": json.dumps(rows, default=lambda content: "\\x" + content.hex())}


class _List(UserDefinedType[Any]):
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        if dialect.name == "sqlite":
            return json.dumps
        return lambda values: f"{{{json.dumps(values)[1:-1]}}}"


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _spell_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"
