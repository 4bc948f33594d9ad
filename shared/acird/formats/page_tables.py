"""A table of pages, in and out."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from acird.formats.columns import Columns
from acird.formats.items import Exported, Item, Row, Skip, page_item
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
_COLUMNS = ("url", "title", "description", "classes", "rejected", "model_classes")


def read_page_rows(columns: Columns, rows: Iterable[Row | Skip]) -> Iterator[Item]:
    for row in rows:
        yield row if isinstance(row, Skip) else _item(columns, row)


def _item(columns: Columns, row: Row) -> Item:
    cells = [
        cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in row.cells
    ]
    # "Address" may be a street, beside a "Website".
    addresses = [with_scheme(cell) for cell in columns.cells(cells, "url")]
    url = next(filter(_ADDRESS.match, addresses), "")
    if addresses and not url:
        return Skip(row.line, f"{addresses[0][:80]} is not an address")
    fields: dict[str, object] = {
        "url": url,
        "title": columns.cell(cells, "title", "name"),
        "description": columns.cell(cells, "description"),
        "classes": format_path(filter(None, columns.tier_names(cells))),
        "rejected": class_references(columns.cell(cells, "rejected")),
    }
    fields |= {role: cell for role in ("text", "html") if (cell := columns.cell(cells, role))}
    references = [
        each for cell in columns.cells(cells, "classes") for each in class_references(cell)
    ]
    if "classes" not in columns.roles and not columns.tiers:
        references = class_references(columns.cell(cells, "tags").replace(",", ";"))

    return page_item(row.line, fields, references)


def class_references(cell: str) -> list[str]:
    """Classes are parted by `|`, `;` or a line break, and levels by `>` or else by `/`."""
    references = []
    for written in filter(None, map(str.strip, _REFERENCE.findall(cell))):
        if _URIS.fullmatch(written):
            references += [uri.strip("<>,") for uri in written.split()]
        elif names := level_names(written):
            references.append(format_path(names))
    return references


def level_names(written: str) -> list[str]:
    between_levels = ">›»" if _ARROW.search(written) else "/"
    names = [""]
    for piece in _PIECES.finditer(written):
        if piece[0] in between_levels:
            names.append("")
        else:
            names[-1] += piece[1] if piece[1] and _SPECIAL.match(piece[1]) else piece[0]
    return [name.strip() for name in names if name.strip()]


def write_csv(pages: Iterable[Exported]) -> Iterator[str]:
    # Without the byte order mark, Excel misreads all but ASCII.
    yield "\ufeff" + _line(_COLUMNS)
    for page in pages:
        listed = (
            " | ".join(map(_written, own))
            for own in (page.classes, page.rejected, page.model_classes)
        )
        yield _line((page.url, page.shown_title, page.description, *listed))


def _written(path: str) -> str:
    return "/".join(_SPECIAL.sub(r"\\\g<0>", name) for name in parse_path(path))


def _line(cells: Iterable[str]) -> str:
    buffer = io.StringIO()
    safe = ("'" + cell if _FORMULA.match(cell) else cell for cell in cells)
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerow(safe)
    return buffer.getvalue()
