"""Read a file under the cap on memory and time, row by row."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from acird import limits
from acird.errors import LimitError
from acird.formats import cap
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, PageItem

_BATCH_ROWS, _BATCH_CHARACTERS = 50, 50_000
Row = TypeVar("Row")
Reader = Callable[[InputFile], Iterator[Row]]


def read_under_cap(reader: Reader[Row], file: InputFile) -> Iterator[Row]:
    """Yield what `reader` yields. A file has one page's time for each megabyte that it stores."""
    if file.path.is_dir():
        # Listing a folder parses nothing, and its reader puts each file under the cap.
        yield from reader(file)
        return
    megabytes = 1 + (file.path.stat().st_size // 10**6 if file.path.is_file() else 0)
    held, most_held = 0, megabytes * limits.WHOLE_FILE_BYTES
    for position, rows in cap.stream(partial(_in_batches, reader, file), pages=megabytes):
        file.progress = position
        for row in rows:
            # Pages are stored as they come, but a scheme is held until it is whole.
            held += len(pickle.dumps(row)) if isinstance(row, ClassItem) else 0
            if held > most_held:
                raise LimitError("its classes are past the limit of {0:,} MB", most_held // 10**6)
            yield row


def _in_batches(reader: Reader[Row], file: InputFile) -> Iterator[tuple[int, list[Row]]]:
    """Send small pages together, since each message to the parent has its cost."""
    rows: list[Row] = []
    size = 0
    try:
        for row in reader(file):
            rows.append(row)
            size += row.record.size if isinstance(row, PageItem) else _BATCH_CHARACTERS
            if size >= _BATCH_CHARACTERS or len(rows) >= _BATCH_ROWS:
                yield file.position, rows
                rows, size = [], 0
    except Exception:
        # The rows before a break are kept.
        yield file.position, rows
        raise
    yield file.position, rows
