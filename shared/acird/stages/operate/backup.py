"""Back up and restore the whole catalog, in a form that either database can read."""

import base64
import gzip
import json
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO

from acird.errors import ConflictError, InputError
from acird.runtime.index_sync import INDEX_HANDLERS, ensure_index
from acird.runtime.system import System
from acird.runtime.worker import work_here
from acird.storage.catalog import dumps
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.dumps import DumpedRow
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.selections import visible_ids
from acird.storage.catalog.state import new_stamp, read_state, set_state
from acird.storage.catalog.upgrades import SCHEMA_REVISION, refuse_newer
from acird.storage.sqlite import PRIVATE

_FORMAT = "acird-backup"


def back_up(catalog: Catalog, path: Path, on_row: Callable[[], object] = lambda: None) -> int:
    """Save one moment's state, while work goes on. Returns the number of rows written."""
    partial, count = path.with_name(path.name + ".partial"), 0
    try:
        partial.unlink(missing_ok=True)
        partial.touch(PRIVATE)
        with catalog.read(snapshot=True) as db, gzip.open(partial, "wt", 1, "utf-8") as out:
            print(json.dumps({"format": _FORMAT, "schema": SCHEMA_REVISION}), file=out)
            for row in dumps.dump_rows(db):
                print(json.dumps(row, default=_encode), file=out)
                count += 1
                on_row()
            print(json.dumps(["end", count]), file=out)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return count


def restore(
    system: System,
    path: Path,
    *,
    replace: bool = False,
    on_row: Callable[[], object] = lambda: None,
) -> int:
    """Put a backup in the catalog's place, all or nothing. Returns the number of pages."""
    catalog = system.catalog
    with _present_rows(path, on_row, catalog.report) as rows, catalog.write() as db:
        if not (replace or dumps.is_empty(db)):
            raise ConflictError(
                "the directory is not empty; restore with --replace to overwrite it"
            )
        directory_id = read_state(db).directory_id or new_stamp()
        dumps.replace_rows(db, rows)
        # With this commit the old index is another catalog's, and whoever sees it replaces it.
        set_state(db, directory_id=directory_id, restored_stamp=new_stamp())
        count = len(visible_ids(db))
    ensure_index(catalog, system.index, force=True)
    work_here(system, QueueName.PARSE, INDEX_HANDLERS)
    return count


@contextmanager
def _present_rows(
    path: Path, on_row: Callable[[], object], report: Callable[[str], object]
) -> Iterator[Iterator[DumpedRow]]:
    """A backup's rows in today's format. An older one is upgraded in a scratch catalog."""
    with ExitStack() as stack:
        lines = stack.enter_context(gzip.open(path, "rt", encoding="utf-8"))
        with _refusing_damage(path):
            revision = _read_header(lines)
        rows = _read_rows(path, lines, revision, on_row)
        if revision != SCHEMA_REVISION:
            scratch = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/catalog"
            dumps.write_old_catalog(scratch, revision, rows)
            upgraded = stack.enter_context(closing(Catalog(scratch, report)))
            rows = dumps.dump_rows(stack.enter_context(upgraded.read()))
        yield rows


def _read_header(lines: IO[str]) -> str:
    header = json.loads(lines.readline(1_000))
    if not isinstance(header, dict) or header.get("format") != _FORMAT:
        raise ValueError("it does not start like one")
    refuse_newer(header["schema"], "backup")
    return str(header["schema"])


def _read_rows(
    path: Path, lines: IO[str], revision: str, on_row: Callable[[], object]
) -> Iterator[DumpedRow]:
    binary_columns = dumps.binary_columns(revision)
    with _refusing_damage(path):
        for count, line in enumerate(lines):
            table, values = json.loads(line)
            if table == "end" and values == count and not lines.read(1):
                return
            for name in binary_columns[table]:
                if values[name] is not None:
                    values[name] = base64.b64decode(values[name])
            on_row()
            yield DumpedRow(table, values)
        raise ValueError("it is cut short")


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise InputError("{0} is not a whole ACIRD backup: {1}", path, error) from None


def _encode(content: bytes) -> str:
    return base64.b64encode(content).decode()
