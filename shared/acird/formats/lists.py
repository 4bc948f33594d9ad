"""Files with no header: addresses, class paths, and Annif's vocabularies and corpora."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from acird.errors import InputError
from acird.formats.items import Item, Row, Skip, page_item, path_items
from acird.formats.page_tables import level_names
from acird.urls import is_browser_link, is_web, with_scheme

_SAMPLE_ROWS = 200
_URI = re.compile(r"<([^<>\s]+:[^<>\s]+)>")
_NUMBERED = re.compile(r"(\d+) - (.+)")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_PROSE = re.compile(r"[.!?。！？]$|: |.{120}")
_NEEDS_HEADER = (
    "the columns have no headings that ACIRD knows; add a first row such as: url, title, class"
)


def read_list(rows: Iterable[Row]) -> Iterator[Item]:
    filled = (
        Row(r.line, [*filter(None, r.cells)]) for r in rows if any(r.cells) and not r.is_comment
    )
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        return
    fits, read_row = _kind(sample)
    first = next(number for number, row in enumerate(sample) if fits(row))
    # Whatever stands above the first address or URI is a title.
    for row in sample[:first] if read_row is not _path else ():
        yield Skip(row.line, f"a heading, not a row: {row.cells[0][:80]}", is_error=False)
    for row in chain(sample[first if read_row is not _path else 0 :], filled):
        yield from read_row(row)


def _kind(sample: list[Row]) -> tuple[Callable[[Row], object], Callable[[Row], Iterator[Item]]]:
    def mostly(test: Callable[[Row], object]) -> bool:
        return 2 * sum(bool(test(row)) for row in sample) >= len(sample)

    def is_concept(row: Row) -> object:
        return len(row.cells) > 1 and _URI.fullmatch(row.cells[0])

    def is_document(row: Row) -> object:
        return len(row.cells) > 1 and _URI.match(row.cells[1])

    def has_address(row: Row) -> bool:
        return any(
            is_web(with_scheme(part)) for cell in row.cells for part in re.split(r"[,;|]", cell)
        )

    if mostly(is_concept):
        return is_concept, _concept
    if mostly(is_document):
        return is_document, _document
    if mostly(has_address) or any(is_web(row.cells[0]) for row in sample):
        if mostly(
            lambda row: len(row.cells) > 1 or re.search(r"[;|]|,\D", row.cells[0].partition("?")[0])
        ):
            raise InputError(_NEEDS_HEADER)
        if mostly(_address_of) or any(is_web(row.cells[0]) for row in sample):
            return _address_of, _address
    has_levels = any(">" in row.cells[-1] for row in sample)
    # A few names, such as "U.S.", look like prose.
    is_prose = 3 * sum(bool(_PROSE.search(row.cells[0])) for row in sample) > len(sample)
    if has_levels or not (is_prose or any(len(row.cells) > 1 for row in sample)):
        if not has_levels and mostly(lambda row: re.search("[,;]", row.cells[0])):
            raise InputError(_NEEDS_HEADER)
        return bool, _path
    is_table = mostly(lambda row: len(row.cells) > 1)
    raise InputError(_NEEDS_HEADER if is_table else "the file is not in a format that ACIRD reads")


def _concept(row: Row) -> Iterator[Item]:
    uri = _URI.fullmatch(row.cells[0])
    if not uri or len(row.cells) < 2:
        yield Skip(row.line, "a subject is <URI>, a tab, and its label")
    else:
        yield from path_items(
            row.line, row.cells[1:2], uri=uri[1], code=next(iter(row.cells[2:]), None)
        )


def _document(row: Row) -> Iterator[Item]:
    if not (uris := _URI.findall(" ".join(row.cells[1:]))):
        yield Skip(row.line, "a document is its text, a tab, and its subjects as <URI>")
        return
    text = row.cells[0]
    url = f"urn:text:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    yield page_item(
        row.line, {"url": url, "title": text[:120] * (len(text) <= 120), "text": text}, uris
    )


def _address_of(row: Row) -> str | None:
    url = with_scheme(_BULLET.sub("", row.cells[0], 1).partition(" ")[0].strip("<>").rstrip(",;"))
    return (
        url
        if is_web(url) or is_browser_link(url) or url.startswith(("urn:", "file:", "ftp:"))
        else None
    )


def _address(row: Row) -> Iterator[Item]:
    if url := _address_of(row):
        title = " ".join([_BULLET.sub("", row.cells[0], 1).partition(" ")[2], *row.cells[1:]])
        yield page_item(row.line, {"url": url, "title": title.strip(" -|")})
    else:
        yield Skip(row.line, f"{row.cells[0][:80]} is not an address")


def _path(row: Row) -> Iterator[Item]:
    code, written = (row.cells[0] if len(row.cells) > 1 else None), row.cells[-1]
    if numbered := _NUMBERED.fullmatch(written):
        code, written = numbered.groups()
    yield from path_items(row.line, level_names(written), code=code)
