"""Files with no header: addresses, class paths, and Annif's vocabularies and corpora."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from acird.errors import InputError
from acird.formats.class_lists import lists_classes, read_class_list
from acird.formats.items import Item, Row, Skip, page_item, path_items
from acird.formats.page_rows import unlinked_page
from acird.messages import Message
from acird.urls import is_browser_link, is_web, with_scheme

_SAMPLE_ROWS = 200
_URI = re.compile(r"<([^<>\s]+:[^<>\s]+)>")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_NUMBER = re.compile(r"\d+(?:\.\d+){1,2}[a-z]*$")
# A comma before a digit is more likely part of the address.
_SEPARATOR = re.compile(r"[;|]|,(?!\d)")
_NEEDS_HEADER = Message(
    "the columns have no headings that ACIRD knows; add a first row such as: url, title, class"
)
_UNKNOWN_TABLE = Message(
    "the table has no header of pages or of classes; "
    "add a first row such as: url, title, class; or: text, class; or: id, parent, name"
)
_UNKNOWN = Message(
    "the file is not in a format that ACIRD reads; "
    "if its lines are classes, add a first line that says: class"
)


class _ListKind(NamedTuple):
    """How to tell one kind of list's rows from a title above them, and how to read them."""

    is_row: Callable[[Row], object]
    read_row: Callable[[Row], Iterator[Item]]


def read_list(
    rows: Iterable[Row], suffix: str = "", *, needs_paths: bool = False
) -> Iterator[Item]:
    """Read rows that have no header. With `needs_paths`, lone names are not taken for classes."""
    filled = (row for row in rows if any(row.cells) and not row.is_comment)
    first_rows = list(islice(filled, _SAMPLE_ROWS))
    if not first_rows:
        return
    sample = list(map(_without_gaps, first_rows))
    if kind := _kind_of(sample):
        first = next(number for number, row in enumerate(sample) if kind.is_row(row))
        for row in sample[:first]:
            yield Skip(
                row.line, Message("a heading, not a row: {0}", row.cells[0][:80]), is_error=False
            )
        for row in chain(sample[first:], map(_without_gaps, filled)):
            yield from kind.read_row(row)
    elif lists_classes(sample, suffix, needs_paths=needs_paths):
        yield from read_class_list(chain(first_rows, filled))
    else:
        is_table = suffix in (".csv", ".tsv") or _mostly(_has_tabs, sample)
        raise InputError(_UNKNOWN_TABLE if is_table else _UNKNOWN)


def _without_gaps(row: Row) -> Row:
    """Drop a row's empty cells. A workbook's lone link becomes its address and its title."""
    cells = [cell for cell in row.cells if cell]
    if len(cells) == len(row.links) == 1:
        [target] = row.links.values()
        cells = [target if is_web(with_scheme(cells[0])) else f"{target} {cells[0]}"]
    return Row(row.line, cells)


def _mostly(test: Callable[[Row], object], sample: list[Row], share: float = 0.5) -> bool:
    return sum(bool(test(row)) for row in sample) >= share * len(sample)


def _kind_of(sample: list[Row]) -> _ListKind | None:
    if _mostly(_is_subject, sample):
        return _ListKind(_is_subject, _read_subject)
    if _mostly(_is_filed_text, sample):
        return _ListKind(_is_filed_text, _read_filed_text)
    # People put headings and remarks among their addresses.
    has_addresses = _mostly(lambda row: is_web(row.cells[0]), sample, share=0.2)
    if has_addresses or _mostly(_holds_address, sample):
        if _mostly(_has_columns, sample):
            raise InputError(_NEEDS_HEADER)
        if has_addresses or _mostly(_address_of, sample):
            return _ListKind(_address_of, _read_address)
    return None


def _has_tabs(row: Row) -> bool:
    return len(row.cells) > 1


def _has_columns(row: Row) -> bool:
    """Tell whether a separator ends the first word. One further on is part of a title."""
    first_word, _ = _first_word_and_rest(row)
    return _has_tabs(row) or bool(_SEPARATOR.search(first_word.partition("?")[0]))


def _holds_address(row: Row) -> bool:
    parts = (part for cell in row.cells for part in re.split("[,;|]", cell))
    return bool(_address_of(row)) or any(is_web(with_scheme(part)) for part in parts)


def _is_subject(row: Row) -> bool:
    return _has_tabs(row) and bool(_URI.fullmatch(row.cells[0]))


def _read_subject(row: Row) -> Iterator[Item]:
    """Read a row of an Annif vocabulary: a URI, a label, and perhaps a notation."""
    if not _is_subject(row):
        yield Skip(row.line, Message("a subject is <URI>, a tab, and its label"))
        return
    uri, label, *rest = row.cells
    yield from path_items(row.line, [label], uri=uri.strip("<>"), code=rest[0] if rest else None)


def _is_filed_text(row: Row) -> bool:
    return _has_tabs(row) and bool(_URI.match(row.cells[1]))


def _read_filed_text(row: Row) -> Iterator[Item]:
    """Read a row of an Annif corpus: a text, and its subjects' URIs."""
    if not (uris := _URI.findall(" ".join(row.cells[1:]))):
        yield Skip(row.line, Message("a document is its text, a tab, and its subjects as <URI>"))
        return
    yield page_item(row.line, unlinked_page({"text": row.cells[0]}), uris)


def _first_word_and_rest(row: Row) -> tuple[str, str]:
    first_word, *rest = _BULLET.sub("", row.cells[0], count=1).split(maxsplit=1) or [""]
    return first_word, " ".join([*rest, *row.cells[1:]])


def _address_of(row: Row) -> str | None:
    first_word, _ = _first_word_and_rest(row)
    url = with_scheme(first_word.strip("<>").rstrip(",;"))
    is_address = is_web(url) or is_browser_link(url) or url.startswith(("urn:", "file:", "ftp:"))
    # A host ends in letters, so "1.2" and "3.5kg" are no addresses.
    is_address = is_address and not _NUMBER.match(first_word)
    return url if is_address else None


def _read_address(row: Row) -> Iterator[Item]:
    if url := _address_of(row):
        _, title = _first_word_and_rest(row)
        yield page_item(row.line, {"url": url, "title": title.strip(" -|")})
    else:
        yield Skip(row.line, Message("{0} is not an address", row.cells[0][:80]))
