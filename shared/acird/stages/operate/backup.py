"""Back up and restore the whole catalog, in a form that either database can read."""

import base64
import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    LargeBinary,
    Table,
    delete,
    func,
    select,
    text,
    type_coerce,
    update,
)

from acird.errors import ConflictError, InputError
from acird.runtime.index_sync import rebuild_index
from acird.runtime.system import System
from acird.storage.catalog.compression import CompressedText
from acird.storage.catalog.database import SCHEMA_REVISION
from acird.storage.catalog.job_kinds import JobState
from acird.storage.catalog.pages import update_pages
from acird.storage.catalog.state import new_stamp, read_state, set_state
from acird.storage.catalog.tables import classes, jobs, metadata, pages

_FORMAT = "acird-backup"
_PASSING = {"workers", "host_turns", "sessions"}
_TABLES = {table.name: table for table in metadata.sorted_tables if table.name not in _PASSING}
_BATCH_ROWS, _BATCH_BYTES = 1_000, 8_000_000


def back_up(system: System, path: Path, on_row: Callable[[], object] = int) -> int:
    """One moment's state, while work goes on. Returns the number of rows written."""
    partial, count = path.with_name(path.name + ".partial"), 0
    try:
        partial.touch(mode=0o600)
        with system.catalog.read(snapshot=True) as db, gzip.open(partial, "wt", 1, "utf-8") as out:
            print(json.dumps({"format": _FORMAT, "schema": SCHEMA_REVISION}), file=out)
            for name, table in _TABLES.items():
                for row in _rows(db, table):
                    print(json.dumps([name, row], default=_encode), file=out)
                    count += 1
                    on_row()
            print(json.dumps(["end", count]), file=out)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return count


def restore(
    system: System, path: Path, *, replace: bool = False, on_row: Callable[[], object] = int
) -> int:
    """All or nothing. The index is then rebuilt. Returns the number of pages indexed."""
    with system.catalog.write() as db:
        if not replace and (
            db.scalar(select(pages.c.id).limit(1)) or db.scalar(select(classes.c.id).limit(1))
        ):
            raise ConflictError(
                "the directory is not empty; restore with --replace to overwrite it"
            )
        directory = read_state(db).directory_id
        for table in reversed(_TABLES.values()):
            db.execute(delete(table))
        duplicates = {}
        for name, rows in groupby(_read(path), key=lambda entry: entry[0]):
            for batch in _batches(_TABLES[name], rows, on_row):
                # A duplicate may come before the page that it points to.
                for row in batch if name == pages.name else ():
                    duplicates[row["id"]], row["duplicate_of"] = row["duplicate_of"], None
                db.execute(_TABLES[name].insert(), batch)
        update_pages(
            db, {each: {"duplicate_of": kept} for each, kept in duplicates.items() if kept}
        )
        running = update(jobs).where(jobs.c.state == JobState.RUNNING)
        db.execute(running.values(state=JobState.WAITING, worker=None, lease=None))
        set_state(db, directory_id=directory or new_stamp(), restored_stamp=new_stamp())
        _continue_numbering(db)
    return rebuild_index(system, is_restored=True)


def _rows(db: Connection, table: Table) -> Iterator[dict[str, Any]]:
    columns = [type_coerce(c, LargeBinary).label(c.name) if _is_binary(c) else c for c in table.c]
    query = select(*columns).order_by(*table.primary_key)
    is_large = table.name in ("model_parts", "downloads")
    for row in db.execute(query, execution_options={"yield_per": 1 if is_large else 100}):
        yield dict(zip(table.c.keys(), row, strict=True))


def _is_binary(column: Any) -> bool:
    return isinstance(column.type, LargeBinary | CompressedText)


def _encode(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _read(path: Path) -> Iterator[tuple[str, dict[str, Any], int]]:
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            header = json.loads(lines.readline(1_000))
            if not isinstance(header, dict) or header.get("format") != _FORMAT:
                raise ValueError("it does not start like one")
            if header["schema"] != SCHEMA_REVISION:
                raise ValueError(f"it has schema {header['schema']}, from another version of ACIRD")
            for count, line in enumerate(lines):
                name, row = json.loads(line)
                if name == "end" and row == count and not lines.read(1):
                    return
                yield _TABLES[name].name, row, len(line)
        raise ValueError("it is cut short")
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError) as error:
        raise InputError(f"{path} is not a whole ACIRD backup: {error}") from None


def _batches(
    table: Table, rows: Iterator[tuple[str, dict[str, Any], int]], on_row: Callable[[], object]
) -> Iterator[list[dict[str, Any]]]:
    binary, batch, total = [column.name for column in table.c if _is_binary(column)], [], 0
    for _, row, size in rows:
        batch.append(
            row | {name: base64.b64decode(row[name]) for name in binary if row[name] is not None}
        )
        on_row()
        if len(batch) >= _BATCH_ROWS or (total := total + size) >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _continue_numbering(db: Connection) -> None:
    """SQLite does this itself."""
    for table in _TABLES.values() if db.dialect.name == "postgresql" else ():
        if table.autoincrement_column is not None and (
            last := db.scalar(select(func.max(table.c.id)))
        ):
            sequence = "pg_get_serial_sequence(:table, 'id')"
            statement = text(f"SELECT setval({sequence}, greatest(:last, nextval({sequence})))")
            db.execute(statement, {"table": table.name, "last": last})
