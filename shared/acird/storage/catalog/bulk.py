"""Statements over many rows.

A parameter for each value costs the drivers more than the rows cost the database. So lists, and on
PostgreSQL whole batches of rows, travel as one parameter.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib import import_module
from itertools import islice, repeat
from operator import itemgetter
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
# Before a parameter that each row gives. No column's name starts so.
_GIVEN = "in_row_"


def among(column: ColumnElement[Any], values: Iterable[int | str] | None = None) -> Any:
    """`column IN values`, for any number of ids or digests. Without `values`, pass `among=` later."""
    listed = None if values is None else list(values)
    name = "among" if values is None else None
    return _Among(column, bindparam(name, listed, type_=_List())).as_comparison(1, 2)


def plain_rows(db: Connection, query: Any, ids: Sequence[int | str] | None = None) -> list[Any]:
    """The driver's own rows, for a constant query whose only parameter is `among` these `ids`.

    A search reads a hundred rows in less time than SQLAlchemy takes to wrap them.
    """
    parameters: Any = ()
    if ids is not None:
        listed = _List().bind_processor(db.dialect)(ids)
        parameters = (listed,) if db.dialect.positional else {"among": listed}
    return run_on_driver(db, _compiled(query, db.dialect).string, parameters)


def run_on_driver(db: Connection, statement: str, parameters: Any = ()) -> list[Any]:
    driver: Any = db.connection.driver_connection
    try:
        return driver.execute(statement, parameters).fetchall()  # type: ignore[no-any-return]
    except db.dialect.loaded_dbapi.Error as error:
        raise _as_sqlalchemy_error(db, error) from error


def insert_rows(db: Connection, table: Table, rows: Rows, then: OnConflict | None = None) -> None:
    """Insert rows that all have the same columns. Text for a compressed column comes compressed."""
    if rows:
        _run_on_rows(db, _inserting(db.dialect.name, table, tuple(rows[0]), then), rows)


def copy_rows(db: Connection, table: Table, rows: Rows) -> None:
    """Insert whole rows. Unlike `insert_rows`, it takes whatever a column can hold, such as any JSON."""
    if db.dialect.name == "sqlite":
        db.execute(table.insert(), rows)
        return
    columns = []
    for name in rows[0]:
        convert = table.c[name].type.dialect_impl(db.dialect).bind_processor(db.dialect)
        columns.append([convert(row[name]) if convert else row[name] for row in rows])
    names = ", ".join(map(db.dialect.identifier_preparer.quote, rows[0]))
    driver: Any = db.connection.driver_connection
    try:
        with driver.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)
    except db.dialect.loaded_dbapi.Error as error:
        raise _as_sqlalchemy_error(db, error) from error


def insert_new_rows(db: Connection, table: Table, rows: Rows) -> None:
    """Insert rows, leaving those that exist as they are."""
    insert_rows(db, table, rows, _keeping)


def upsert(db: Connection, table: Table, rows: Rows, *, add: bool = False) -> None:
    """Insert rows. In those that exist, replace the given columns, or with `add` add to them."""
    insert_rows(db, table, rows, _adding if add else _replacing)


def update_rows(db: Connection, table: Table, rows: Rows) -> None:
    """Update rows, each given by its primary key and the same other columns."""
    if rows:
        _run_on_rows(db, _updating(db.dialect.name, table, tuple(rows[0])), rows)


def batches(items: Iterable[Item], size: int = 2_000) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _as_sqlalchemy_error(db: Connection, error: Any) -> Exception:
    if db.dialect.is_disconnect(error, db.connection.driver_connection, None):
        db.invalidate(error)
    failure = db.dialect.loaded_dbapi.Error
    wrapped: Exception = DBAPIError.instance(None, None, error, failure, dialect=db.dialect)
    return wrapped


@lru_cache
def _compiled(statement: Any, dialect: Dialect) -> Any:
    return statement.compile(dialect=dialect)


def _run_on_rows(db: Connection, statement: Any, rows: Rows) -> None:
    if db.dialect.name != "sqlite":
        db.execute(statement, _as_one(statement.table, rows))
        return
    # SQLAlchemy would take longer over each row's parameters than SQLite takes to write the row.
    compiled = _compiled(statement, db.dialect)
    columns: list[Iterable[object]] = []
    for name in compiled.positiontup:
        parameter = compiled.binds[name]
        convert = parameter.type.dialect_impl(db.dialect).bind_processor(db.dialect)
        if name.startswith(_GIVEN):
            values = map(itemgetter(name.removeprefix(_GIVEN)), rows)
            columns.append(map(convert, values) if convert else values)
        else:
            columns.append(repeat(convert(parameter.value) if convert else parameter.value))
    db.exec_driver_sql(compiled.string, list(zip(*columns, strict=False)))


@cache
def _inserting(dialect: str, table: Table, names: tuple[str, ...], then: OnConflict | None) -> Any:
    given = _given(dialect, table, names)
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if dialect == "sqlite":
        defaults = {each.name: _default_of(each) for each in table.c if each.default is not None}
        statement = statement.inline().values(defaults | given)
    else:
        statement = statement.from_select(names, select(*given.values()))
    return then(statement, names) if then else statement


@cache
def _updating(dialect: str, table: Table, names: tuple[str, ...]) -> Any:
    given = _given(dialect, table, names)
    which = [column == given.pop(column.name) for column in table.primary_key]
    return update(table).where(*which).values(given)


def _default_of(column: Any) -> object:
    return column.default.arg(None) if column.default.is_callable else column.default.arg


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


def _given(dialect: str, table: Table, names: tuple[str, ...]) -> dict[str, Any]:
    """What stands in a statement for each of the rows' columns."""
    if dialect == "sqlite":
        return {name: bindparam(_GIVEN + name, type_=table.c[name].type) for name in names}
    rows = cast(bindparam("rows", type_=Text), JSON)
    shape: ColumnElement[Any] = literal_column(f"NULL::{table.name}")
    return dict(func.json_populate_recordset(shape, rows).table_valued(*names).c.items())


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
