"""An Excel workbook, each of whose sheets is a table."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils.cell import range_boundaries

from acird.errors import InputError
from acird.formats.file_types import CUT_SHORT
from acird.formats.input_file import InputFile
from acird.formats.items import Item, Remark, Row
from acird.formats.office import is_cut_short
from acird.formats.tables import read_table
from acird.messages import Message
from acird.urls import is_web

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"((?:[^"]|"")+)"\s*[,;)]', re.IGNORECASE)
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_DAMAGED = Message("the workbook or zip archive is damaged; save or pack it again")
# What the zip library, and then openpyxl, raise for a damaged file.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(LookupError, ValueError, TypeError, SyntaxError),
)
# By row number, and then by the cell's place in its row.
_Links = Mapping[int, Mapping[int, str]]


def read_workbook(file: InputFile) -> Iterator[Item]:
    content = file.read_whole()
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets: list[Any] = list(workbook.worksheets)
        if not sheets:
            raise InputError("the workbook has no sheet that can be read")
        # A cover sheet's few lines look like the names of classes.
        may_have_cover = sum(map(_is_filled, sheets)) > 1
        for sheet in sheets:
            # When it streams, openpyxl gives no links, and no other way to the sheet's XML.
            links = _links(archive, sheet._worksheet_path)
            try:
                yield from read_table(
                    partial(_sheet_rows, sheet, links), needs_paths=may_have_cover
                )
            except InputError as error:
                if len(sheets) == 1:
                    raise
                yield Remark(Message("the sheet {0} was left out: {1}", sheet.title, error))
    except _DAMAGE:
        raise InputError(CUT_SHORT if is_cut_short(content) else _DAMAGED) from None


def _is_filled(sheet: Any) -> bool:
    return any(any(row.cells) for row in _sheet_rows(sheet, {}))


def _sheet_rows(sheet: Any, links: _Links) -> Iterator[Row]:
    # Some programs state a sheet's size wrongly.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells, targets = list(map(_cell_text, values)), links.get(number, {})
        for at in targets.keys() & range(len(cells)):
            # A formula that no spreadsheet has run shows nothing.
            cells[at] = cells[at] or targets[at]
        yield Row(number, cells, targets)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _links(archive: zipfile.ZipFile, sheet_path: str) -> _Links:
    """Find the web addresses that a sheet's cells lead to, as links or by the HYPERLINK formula."""
    targets = {}
    folder, _, name = sheet_path.rpartition("/")
    if (relations := f"{folder}/_rels/{name}.rels") in archive.namelist():
        targets = {each.id: each.Target for each in get_dependents(archive, relations)}
    links: dict[int, dict[int, str]] = defaultdict(dict)
    tags = ("{*}hyperlink", "{*}f", "{*}row")
    for _, element in etree.iterparse(archive.open(sheet_path), tag=tags, resolve_entities=False):
        if formula := _LINK_FORMULA.match(element.text or ""):
            cell, target = element.getparent().get("r"), formula[1].replace('""', '"')
        else:
            cell, target = element.get("ref"), targets.get(element.get(_RELATION), "")
            # Excel keeps an address's fragment apart.
            target += f"#{fragment}" if (fragment := element.get("location")) else ""
        if cell and is_web(target):
            column, row, _, _ = range_boundaries(cell)
            links[row or 0][(column or 0) - 1] = target
        element.clear()
    return links
