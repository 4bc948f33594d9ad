"""Tell a file's format from its content, and read it."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pkgutil import resolve_name

from acird.errors import InputError
from acird.formats import file_types
from acird.formats.capped_files import read_under_cap
from acird.formats.columns import read_header
from acird.formats.input_file import InputFile
from acird.formats.items import Item, PageItem, Remark, Skip
from acird.formats.jsonl import json_lines
from acird.formats.records import Page

_LIST_OR_PAGE = (*file_types.TEXT, *file_types.TABLES, ".xls", ".xlsx")
_JSON_LINES = "jsonl:read_json_lines"
_TABLE = "tables:read_delimited"
_LISTED_REMARKS = 50
# In order: what the first bytes or the start of the text look like, and the reader for it.
_BY_BYTES = {
    b"WARC/": "warc:read_warc",
    b"%PDF-": "folders:read_file",
    b"{\\rtf": "folders:read_file",
}
_BY_START = {
    r"\s*<(?s:.*?)doctype\s+netscape-bookmark": "bookmarks:read_bookmarks",
    r"\s*(?=<)(?s:.*?)<dt>\s*<(?:a|h3)\s[^>]*add_date": "bookmarks:read_bookmarks",
    r"\s*(?>(?s:<\?.*?>|<!--.*?-->)\s*)*<(?:!doctype\s+)?html[\s>]": "folders:read_file",
    r"\s*(?=<)(?s:.*?)<opml[\s>]": "opml:read_opml",
    r"\s*(?=<)(?s:.*?)<RDF\s[^>]*dmoz\.org": "dmoz:read_dmoz",
    r"\s*(?=<)(?s:.*?)<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|channel)[\s>]": "link_lists:read_link_list",
    r"\s*(?=<)(?s:.*?)<(?:\w+:)?RDF[\s>]": "skos:read_rdf_xml",
    r"(?:\s*#.*\n)*\s*(?:@prefix\s|@base\s|prefix\s+\w*:\s*<|<\S+>\s+(?:a\s|<\S+>\s+[<\"]))": "skos:read_turtle",
    r"\s*(?:\[\s*)?\{\s*\"(?!url)(?s:.*?)(?<![\\\w\"])\"?@(?:context|graph|id)\"\s*:": "skos:read_json_ld",
    r"\s*(?=<)(?s:.*?)<dt>\s*<h3": "bookmarks:read_bookmarks",
    r"\s*<(?:[!?]|[a-z]\w*[\s>])": "folders:read_file",
    r"\s*(?:\[\s*[{\]]|\{[ \t]*[\r\n])": "jsonl:read_json",
    r"(?:.*\n){0,20}?\s*\{\s*[\"']": _JSON_LINES,
}

_UNREADABLE = {
    b"SQLite format": "this is a database; export your bookmarks from the browser as HTML",
    b"bplist": "this is a property list; export your bookmarks from Safari as HTML",
}


def read_items(file: InputFile) -> Iterator[Item]:
    """Read a file or a folder, under the cap on memory and time."""
    return read_under_cap(_read_items, file)


def read_pages(file: InputFile) -> Iterator[Page | Skip]:
    """Read pages to classify. They need no address, and a text or table that lists none is the page."""
    return read_under_cap(_read_pages, file)


def _read_items(file: InputFile) -> Iterator[Item]:
    reader = "folders:read_folder" if file.path.is_dir() else _reader_name(file)
    yield from _with_few_remarks(resolve_name(f"acird.formats.{reader}")(file))


def _with_few_remarks(items: Iterable[Item]) -> Iterator[Item]:
    """Pass on the first remarks and count the rest: a bad column would give one for every row."""
    remarks = 0
    for item in items:
        remarks += isinstance(item, Remark)
        if remarks <= _LISTED_REMARKS or not isinstance(item, Remark):
            yield item
    if remarks > _LISTED_REMARKS:
        yield Remark(f"{remarks - _LISTED_REMARKS:,} more remarks are not listed")


def _read_pages(file: InputFile) -> Iterator[Page | Skip]:
    if not file.path.is_dir() and _reader_name(file) == _JSON_LINES:
        for number, value in json_lines(file):
            try:
                yield value if isinstance(value, Skip) else Page.read(value)
            except InputError as error:
                yield Skip(number, str(error))
        return
    items = _read_items(file)
    if file.suffix in _LIST_OR_PAGE and file.path.is_file() and not _lists_pages(file):
        items = resolve_name("acird.formats.folders:read_file")(file)
    for item in items:
        if isinstance(item, PageItem):
            yield item.record
        elif isinstance(item, Skip):
            yield item


def _lists_pages(file: InputFile) -> bool:
    try:
        first = [
            item for item in islice(_read_items(file), 20) if isinstance(item, PageItem | Skip)
        ]
    except InputError:
        return False
    return 2 * sum(isinstance(item, PageItem) for item in first) > len(first)


def _reader_name(file: InputFile) -> str:
    head = file.head
    for magic, advice in _UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(advice)
    if head.startswith((file_types.ZIP_MAGIC, file_types.OLE_MAGIC)):
        return _office_reader_name(file)
    for magic, reader in _BY_BYTES.items():
        if head.startswith(magic):
            return reader
    start = head.decode(json.detect_encoding(head), "replace").lstrip("\ufeff")
    if "\x00" in start[:1_000] and not start.lstrip().startswith("{"):
        raise InputError(
            "the file is not in a format that ACIRD reads, or is text with a NUL in it"
        )
    start = "\n".join(filter(str.strip, start.splitlines(keepends=False))) + "\n"
    if file.suffix in file_types.MARKDOWN:
        return "folders:read_file"
    # One bad first line must not make a file of JSON Lines look like something else.
    if file.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*\{", start):
        return _JSON_LINES
    for pattern, reader in _BY_START.items():
        if re.match(pattern, start, re.IGNORECASE):
            return _TABLE if reader == _JSON_LINES and _has_header_above_json(start) else reader
    return _TABLE


def _has_header_above_json(start: str) -> bool:
    """Tell whether what looks like JSON is only a line of a cell, in a table of pages."""
    above = takewhile(lambda line: not line.lstrip().startswith("{"), start.splitlines())
    headers = (read_header(re.split("[,;|\t]", line), is_first=False) for line in above)
    return any(header and header.lists_pages for header in headers)


def _office_reader_name(file: InputFile) -> str:
    """An Excel workbook is a table of pages or classes. Any other Office file is itself a page."""
    from acird.formats.office import office_format

    kind, is_old = office_format(file.read_whole()), file.head.startswith(file_types.OLE_MAGIC)
    if kind == "xlsx":
        return "readers:_refuse_old_workbook" if is_old else "tables:read_workbook"
    # The workbook's reader has the better advice for a plain zip archive, or half a workbook.
    is_named_document = file.suffix in file_types.OFFICE and file.suffix != ".xlsx"
    return "folders:read_file" if kind or is_old or is_named_document else "tables:read_workbook"


def _refuse_old_workbook(_: InputFile) -> Iterator[Item]:
    raise InputError("this is an old Excel file; save it as .xlsx or .csv")
