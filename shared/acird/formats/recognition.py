"""Tell a file's format from its content."""

import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import takewhile
from pkgutil import resolve_name

from acird.errors import InputError
from acird.formats import file_types
from acird.formats.columns import Columns
from acird.formats.input_file import MOST_NULS, InputFile
from acird.formats.items import Item
from acird.messages import Message

# Readers are named, so that a file costs the import of its own reader alone.
ARCHIVE = "archives:read_archive"
DOCUMENT = "folders:read_file"
JSON_LINES = "jsonl:read_json_lines"
_JSON = "json_exports:read_json"
_TABLE = "tables:read_delimited"
_WORKBOOK = "workbooks:read_workbook"
_BY_BYTES = {b"WARC/": "warc:read_warc", file_types.PDF_MAGIC: DOCUMENT, b"{\\rtf": DOCUMENT}
# What the start of the text looks like, and the reader for it. The first that fits is taken.
_BY_START = {
    # An Annif vocabulary, whatever markup its labels hold. In Turtle, a URI would follow the tab.
    r"<\w+:[^\s>]*>\t(?![<\s]|(?:a\s+)?\S*:)": _TABLE,
    r"\s*<(?s:.*?)doctype\s+netscape-bookmark": "bookmarks:read_bookmarks",
    r"\s*(?=<)(?s:.*?)<dt>\s*<(?:a|h3)\s[^>]*add_date": "bookmarks:read_bookmarks",
    r"\s*(?=<)(?s:.*?)<title>(?:pocket export|instapaper: export)<": "bookmarks:read_read_later",
    r"\s*(?=<)(?s:.*?)<li>\s*<a\s[^>]*time_added=": "bookmarks:read_read_later",
    r"\s*(?>(?s:<\?.*?>|<!--.*?-->)\s*)*<(?:!doctype\s+)?html[\s>]": DOCUMENT,
    r"\s*(?=<)(?s:.*?)<opml[\s>]": "opml:read_opml",
    r"\s*(?=<)(?s:.*?)<RDF\s[^>]*dmoz\.org": "dmoz:read_dmoz",
    r"\s*(?=<)(?s:.*?)<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|channel)[\s>]": "link_lists:read_link_list",
    r"\s*(?=<)(?s:.*?)<(?:\w+:)?RDF[\s>]": "skos:read_rdf_xml",
    r"(?:\s*#.*\n)*\s*(?:@prefix\s|@base\s|prefix\s+\w*:\s*<|base\s+<)": "skos:read_turtle",
    r"(?:\s*#.*\n)*\s*(?:<\S+>|_:\S+|\[\s*\]?)\s+(?:a\s|<\S+>\s*[<\"_\[])": "skos:read_turtle",
    r"\s*(?:\[\s*)?\{\s*\"(?!url)(?s:.*?)(?<![\\\w\"])\"?@(?:context|graph|id)\"\s*:": "skos:read_json_ld",
    r"\s*(?=<)(?s:.*?)<dt>\s*<h3": "bookmarks:read_bookmarks",
    r"\s*<(?:\?xml\s(?!(?s:.*?)<html)|(?:posts|entries)[\s>])": "xml_exports:read_xml_export",
    # Rows, of which the first happens to start with a tag.
    r"<(?:.*\n){1,5}(?:(?:https?://|<\S+>\t|[^\t\n]*\t<\w+:).*\n){2}": _TABLE,
    r"<(?:.*\n){1,5}(?:\{\".*\}\s*\n){2}": JSON_LINES,
    r"\s*<(?:[!?]|[a-z]\w*[\s>])": DOCUMENT,
    r"\s*(?:\[\s*(?:[{\]]|\"http)|\{[ \t]*\n)": _JSON,
    # A first line that leaves its object open, and no object of its own below it.
    r"\s*\{.*(?:[\[{][ \t]*\n|,[ \t]*\n(?!\{))": _JSON,
    r"(?:.*\n){0,20}?\s*\{\s*[\"']": JSON_LINES,
}

_BY_SUFFIX = {".ttl": "skos:read_turtle", ".nt": "skos:read_turtle", ".json": _JSON}
_UNREADABLE = {
    b"SQLite format": Message("this is a database; export your bookmarks from the browser as HTML"),
    b"bplist": Message("this is a property list; export your bookmarks from Safari as HTML"),
    b"mozLz40": Message("this is Firefox's packed backup; export your bookmarks as HTML or JSON"),
    b"7z\xbc\xaf": Message("this is a 7-Zip archive; unpack it, or pack it as zip"),
    b"Rar!": Message("this is a RAR archive; unpack it, or pack it as zip"),
    b"PK\x05\x06": Message("the archive holds no files"),
}
_OTHER_FORMATS = {
    r"\s*TY  - ": Message("ACIRD does not read RIS; export the references as CSV or CSL JSON"),
    r"(?:%.*\n)*\s*@\w+\s*\{": Message(
        "ACIRD does not read BibTeX; export the references as CSV or CSL JSON"
    ),
}
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "META-INF/manifest.xml"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def reader_called(name: str) -> Callable[[InputFile], Iterator[Item]]:
    reader: Callable[[InputFile], Iterator[Item]] = resolve_name(f"acird.formats.{name}")
    return reader


def reader_name(file: InputFile) -> str:
    """Name the reader for a file, or raise an InputError that says why there is none."""
    head = file.head
    if not head and file.suffix in file_types.BINARY:
        return DOCUMENT
    for magic, advice in _UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(advice)
    if head.startswith(file_types.ZIP_MAGIC) and _is_plain_archive(file):
        return ARCHIVE
    if head.startswith((file_types.ZIP_MAGIC, file_types.OLE_MAGIC)):
        return _office_reader_name(file)
    for magic, reader in _BY_BYTES.items():
        if head.startswith(magic):
            return reader
    return _text_reader_name(file)


def _text_reader_name(file: InputFile) -> str:
    start = file.head_text
    is_binary = len(_CONTROL.findall(start)) > max(1, MOST_NULS * len(start))
    if is_binary and not start.lstrip().startswith("{"):
        raise InputError("the file is not in a format that ACIRD reads: it is not text")
    start = "\n".join(filter(str.strip, start.splitlines())) + "\n"
    if file.suffix in file_types.MARKDOWN:
        return DOCUMENT
    for pattern, advice in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise InputError(advice)
    # One bad first line must not make a file of JSON Lines look like something else.
    if file.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*\{", start):
        return JSON_LINES
    for pattern, reader in _BY_START.items():
        if re.match(pattern, start, re.IGNORECASE):
            return _TABLE if reader == JSON_LINES and _has_header_above_json(start) else reader
    # So that a damaged file is refused for what is wrong with it.
    return _BY_SUFFIX.get(file.suffix, _TABLE) if start.strip() else _TABLE


def _has_header_above_json(start: str) -> bool:
    """Tell whether what looks like JSON is only a line of a cell, in a table of pages."""
    above = takewhile(lambda line: not line.lstrip().startswith("{"), start.splitlines())
    headers = (Columns(re.split("[,;|\t]", line)) for line in above)
    return any(len(header.known_places) > 1 for header in headers)


def _is_plain_archive(file: InputFile) -> bool:
    """Tell a whole zip archive from an Office file, which is one too."""
    if file.suffix in file_types.OFFICE:
        return False
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            return _OFFICE_PARTS.isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _office_reader_name(file: InputFile) -> str:
    """An Excel workbook is a table of pages or classes. Any other Office file is itself a page."""
    from acird.formats.office import office_format

    kind, is_old = office_format(file.read_whole()), file.head.startswith(file_types.OLE_MAGIC)
    if kind == "xlsx":
        if is_old or file.suffix == ".xlsb":
            raise InputError("this is a binary Excel file; save it as .xlsx or .csv")
        return _WORKBOOK
    # The workbook's reader has the better advice for half a workbook, or half an archive.
    is_named_document = file.suffix in file_types.OFFICE and file.suffix != ".xlsx"
    return DOCUMENT if kind or is_old or is_named_document else _WORKBOOK
