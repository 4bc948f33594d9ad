"""Files with no header: addresses, class paths, and Annif's vocabularies and corpora."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from acird.errors import InputError
from acird.formats.items import Item, Row, Skip, page_item, path_items
from acird.formats.page_tables import level_names
from acird.urls import is_browser_link, is_web, with_scheme

_SAMPLE_ROWS = 200
_TITLE_CHARACTERS = 120
_URI = re.compile(r"<([^<>\s]+:[^<>\s]+)>")
_NUMBERED = re.compile(r"(\d+) - (.+)")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_PROSE = re.compile(r"[.!?。！？]$|: |.{120}")
# A comma before a digit is more likely part of the address.
_SEPARATOR = re.compile(r"[;|]|,\D")
_NEEDS_HEADER = (
    "the columns have no headings that ACIRD knows; add a first row such as: url, title, class"
)


class _ListKind(NamedTuple):
    """How to tell one kind of list's rows from a title above them, and how to read them."""

    is_row: Callable[[Row], object]
    read_row: Callable[[Row], Iterator[Item]]


def read_list(rows: Iterable[Row]) -> Iterator[Item]:
    filled = _filled(rows)
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        return
    kind = _kind_of(sample)
    first = next(number for number, row in enumerate(sample) if kind.is_row(row))
    for row in sample[:first]:
        yield Skip(row.line, f"a heading, not a row: {row.cells[0][:80]}", is_error=False)
    for row in chain(sample[first:], filled):
        yield from kind.read_row(row)


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Drop comments, empty rows and empty cells."""
    for row in rows:
        if any(row.cells) and not row.is_comment:
            yield Row(row.line, [cell for cell in row.cells if cell])


def _kind_of(sample: list[Row]) -> _ListKind:
    def mostly(test: Callable[[Row], object]) -> bool:
        return 2 * sum(bool(test(row)) for row in sample) >= len(sample)

    if mostly(_is_subject):
        return _ListKind(_is_subject, _read_subject)
    if mostly(_is_filed_text):
        return _ListKind(_is_filed_text, _read_filed_text)
    a_row_starts_with_address = any(is_web(row.cells[0]) for row in sample)
    if a_row_starts_with_address or mostly(_holds_address):
        if mostly(_has_columns):
            raise InputError(_NEEDS_HEADER)
        if a_row_starts_with_address or mostly(_address_of):
            return _ListKind(_address_of, _read_address)
    class_paths = _ListKind(lambda _: True, _read_path)
    if any(">" in row.cells[-1] for row in sample):
        return class_paths
    # A few names, such as "U.S.", look like prose.
    is_prose = 3 * sum(bool(_PROSE.search(row.cells[0])) for row in sample) > len(sample)
    if is_prose or any(map(_has_tabs, sample)):
        unknown = "the file is not in a format that ACIRD reads"
        raise InputError(_NEEDS_HEADER if mostly(_has_tabs) else unknown)
    if mostly(lambda row: re.search("[,;]", row.cells[0])):
        raise InputError(_NEEDS_HEADER)
    return class_paths


def _has_tabs(row: Row) -> bool:
    return len(row.cells) > 1


def _has_columns(row: Row) -> bool:
    before_query = row.cells[0].partition("?")[0]
    return _has_tabs(row) or bool(_SEPARATOR.search(before_query))


def _holds_address(row: Row) -> bool:
    parts = (part for cell in row.cells for part in re.split("[,;|]", cell))
    return any(is_web(with_scheme(part)) for part in parts)


def _is_subject(row: Row) -> bool:
    return _has_tabs(row) and bool(_URI.fullmatch(row.cells[0]))


def _read_subject(row: Row) -> Iterator[Item]:
    """Read a row of an Annif vocabulary: a URI, a label, and perhaps a notation."""
    if not _is_subject(row):
        yield Skip(row.line, "a subject is <URI>, a tab, and its label")
        return
    uri, label, *rest = row.cells
    yield from path_items(row.line, [label], uri=uri.strip("<>"), code=rest[0] if rest else None)


def _is_filed_text(row: Row) -> bool:
    return _has_tabs(row) and bool(_URI.match(row.cells[1]))


def _read_filed_text(row: Row) -> Iterator[Item]:
    """Read a row of an Annif corpus: a text, and its subjects' URIs."""
    if not (uris := _URI.findall(" ".join(row.cells[1:]))):
        yield Skip(row.line, "a document is its text, a tab, and its subjects as <URI>")
        return
    text = row.cells[0]
    url = f"urn:text:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    title = text if len(text) <= _TITLE_CHARACTERS else ""
    yield page_item(row.line, {"url": url, "title": title, "text": text}, uris)


def _first_word_and_rest(row: Row) -> tuple[str, str]:
    first_word, _, rest = _BULLET.sub("", row.cells[0], count=1).partition(" ")
    return first_word, " ".join([rest, *row.cells[1:]])


def _address_of(row: Row) -> str | None:
    first_word, _ = _first_word_and_rest(row)
    url = with_scheme(first_word.strip("<>").rstrip(",;"))
    is_address = is_web(url) or is_browser_link(url) or url.startswith(("urn:", "file:", "ftp:"))
    return url if is_address else None


def _read_address(row: Row) -> Iterator[Item]:
    if url := _address_of(row):
        _, title = _first_word_and_rest(row)
        yield page_item(row.line, {"url": url, "title": title.strip(" -|")})
    else:
        yield Skip(row.line, f"{row.cells[0][:80]} is not an address")


def _read_path(row: Row) -> Iterator[Item]:
    """Read a class path, which may follow an id and a tab or a dash."""
    code = row.cells[0] if _has_tabs(row) else None
    written = row.cells[-1]
    if numbered := _NUMBERED.fullmatch(written):
        code, written = numbered.groups()
    yield from path_items(row.line, level_names(written), code=code)
