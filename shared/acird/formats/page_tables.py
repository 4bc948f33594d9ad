"""A table of pages, in and out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

from acird.formats.columns import Columns
from acird.formats.dates import DateOrder
from acird.formats.items import Exported, Item, Row, Skip, page_with_remarks
from acird.formats.tag_lists import read_tags, write_tags
from acird.method.knowledge.paths import format_path, parse_path
from acird.urls import with_scheme

_REFERENCE = re.compile(r"(?:\\.|[^|;\n])+")
_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]*:\S")
_ARROW = re.compile(r"(?<!\\)[>›»]")
_PIECES = re.compile(r"\\(.)|[/>›»]|[^\\/>›»]+|\\")
_SPECIAL = re.compile(r"[\\/|;>›»]")
_URIS = re.compile(r"(?:<?(?:https?://|urn:)[^\s>]+>?[\s,]*)+")
# A spreadsheet would run a cell that starts like this.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_HEADER = ("url", "title", "description", "classes", "rejected", "model_classes", "saved", "tags")


def read_page_rows(
    columns: Columns, rows: Iterable[Row | Skip], find_date_order: Callable[[], DateOrder]
) -> Iterator[Item]:
    for row in rows:
        yield from [row] if isinstance(row, Skip) else _read_row(columns, row, find_date_order)


def _read_row(columns: Columns, row: Row, find_date_order: Callable[[], DateOrder]) -> list[Item]:
    cells = list(map(_unguarded, row.cells))
    addresses = [with_scheme(cell) for cell in columns.cells(cells, "url")]
    # "Address" may be a street, beside a "Website".
    url = next(filter(_ADDRESS.match, addresses), "")
    if "model_classes" in columns.roles:
        # ACIRD's own export has identifiers, and `doc:1` is not a host with its port.
        url = columns.cell(cells, "url")
    if addresses and not url:
        return [Skip(row.line, f"{addresses[0][:80]} is not an address")]
    # An excerpt follows the note. As the page's text, it would stop the page being fetched.
    paragraphs = dict.fromkeys(columns.cells(cells, "note", "description"))
    tags = [tag for cell in columns.cells(cells, "tags") for tag in read_tags(cell)]
    fields: dict[str, object] = {
        "url": url,
        "title": columns.cell(cells, "title", "name"),
        "description": "\n\n".join(paragraphs),
        "saved": columns.date_cell(cells),
        "tags": tags,
        "classes": format_path(filter(None, columns.tier_names(cells))),
        "rejected": class_references(columns.cell(cells, "rejected")),
    }
    for role in ("text", "html"):
        if content := columns.cell(cells, role):
            fields[role] = content
    has_class_column = "classes" in columns.roles or columns.tiers
    written_classes = columns.cells(cells, "classes") if has_class_column else tags
    references = [each for written in written_classes for each in class_references(written)]
    return page_with_remarks(row.line, fields, references, find_date_order)


def class_references(cell: str) -> list[str]:
    """Split a cell into its classes, which are parted by `|`, `;` or a line break."""
    references = []
    for written in filter(None, map(str.strip, _REFERENCE.findall(cell))):
        if _URIS.fullmatch(written):
            references += [uri.strip("<>,") for uri in written.split()]
        elif names := level_names(written):
            references.append(format_path(names))
    return references


def level_names(written: str) -> list[str]:
    """Split a path into its levels, which are parted by `>` or else by `/`."""
    between_levels = ">›»" if _ARROW.search(written) else "/"
    names = [""]
    for found in _PIECES.finditer(written):
        piece, escaped = found[0], found[1]
        if piece in between_levels:
            names.append("")
        elif escaped and _SPECIAL.match(escaped):
            names[-1] += escaped
        else:
            names[-1] += piece
    return [name.strip() for name in names if name.strip()]


def write_csv(pages: Iterable[Exported]) -> Iterator[str]:
    # Without the byte order mark, Excel misreads all but ASCII.
    yield "\ufeff" + _csv_line(_HEADER)
    for page in pages:
        cells = (
            page.url,
            page.shown_title,
            page.description,
            _class_cell(page.classes),
            _class_cell(page.rejected),
            _class_cell(page.model_classes),
            page.saved.isoformat() if page.saved else "",
            write_tags(page.tags),
        )
        yield _csv_line(cells)


def _class_cell(paths: list[str]) -> str:
    written = []
    for path in paths:
        escaped_names = [_SPECIAL.sub(r"\\\g<0>", name) for name in parse_path(path)]
        written.append("/".join(escaped_names))
    return " | ".join(written)


def _csv_line(cells: Iterable[str]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerow(map(_guarded, cells))
    return buffer.getvalue()


def _guarded(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
