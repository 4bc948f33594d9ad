"""Read a file or a folder in any format that ACIRD knows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from acird.errors import InputError
from acird.formats import cap, file_types
from acird.formats.capped_files import read_under_cap
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, Item, PageItem, Remark, Skip, is_sound_row
from acird.formats.jsonl import read_lone_pages
from acird.formats.recognition import DOCUMENT, JSON_LINES, reader_called, reader_name
from acird.formats.records import Page
from acird.messages import Message

_LIST_OR_PAGE = (*file_types.TEXT, *file_types.TABLES, ".xls", ".xlsx")
_LISTED_REMARKS = 50


def start_reading() -> None:
    """Get ready to read a file, while the caller opens the directory."""
    cap.start_early(__name__)


def read_items(file: InputFile) -> Iterator[Item]:
    """Read a file or a folder, under the cap on memory and time."""
    return read_under_cap(_read_items, file)


def read_pages(file: InputFile) -> Iterator[Page | Skip]:
    """Read pages to classify. They need no address, and a text or table that lists none is the page."""
    return read_under_cap(_read_pages, file)


def is_scheme(file: InputFile) -> bool:
    """Tell whether a file's first row is a class. Why a file cannot be read is left to its import."""
    with suppress(InputError):
        return file.path.is_file() and any(list(read_under_cap(_first_row_is_class, file)))
    return False


def _first_row_is_class(file: InputFile) -> Iterator[bool]:
    reader = reader_name(file)
    if reader == DOCUMENT or reader.startswith("skos:"):
        # These would have to be read whole.
        yield reader != DOCUMENT
        return
    for item in reader_called(reader)(file):
        if is_sound_row(item):
            yield isinstance(item, ClassItem)
            return


def _read_items(file: InputFile) -> Iterator[Item]:
    reader = "folders:read_folder" if file.path.is_dir() else reader_name(file)
    yield from _with_few_remarks(reader_called(reader)(file))


def _with_few_remarks(items: Iterable[Item]) -> Iterator[Item]:
    """Pass on the first remarks and count the rest: a bad column would give one for every row."""
    remarks = 0
    for item in items:
        remarks += isinstance(item, Remark)
        if remarks <= _LISTED_REMARKS or not isinstance(item, Remark):
            yield item
    if remarks > _LISTED_REMARKS:
        yield Remark(Message("{0:,} more remarks are not listed", remarks - _LISTED_REMARKS))


def _read_pages(file: InputFile) -> Iterator[Page | Skip]:
    if _is_json_lines(file):
        yield from read_lone_pages(file)
        return
    items = _read_items(file)
    if file.suffix in _LIST_OR_PAGE and file.path.is_file() and not _lists_pages(file):
        items = reader_called(DOCUMENT)(file)
    for item in items:
        if isinstance(item, PageItem):
            yield item.record
        elif isinstance(item, Skip):
            yield item


def _is_json_lines(file: InputFile) -> bool:
    # A file that is no list may still be a document.
    with suppress(InputError):
        return not file.path.is_dir() and reader_name(file) == JSON_LINES
    return False


def _lists_pages(file: InputFile) -> bool:
    try:
        first = [
            item for item in islice(_read_items(file), 20) if isinstance(item, PageItem | Skip)
        ]
    except InputError:
        return False
    return 2 * sum(isinstance(item, PageItem) for item in first) > len(first)
