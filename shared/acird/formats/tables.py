"""CSV, TSV, xlsx and plain lists: find the separator and the header, and hand over the rows."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.columns import Columns, read_header
from acird.formats.input_file import InputFile, bounded_lines
from acird.formats.items import Item, Remark, Row, Skip
from acird.formats.lists import read_list
from acird.formats.page_tables import read_page_rows
from acird.formats.scheme_tables import read_scheme_rows
from acird.urls import is_web

_SEPARATORS = "\t,;|"
_HEADER_ROWS = 30
csv.field_size_limit(limits.PAGE_BYTES)


def read_delimited(file: InputFile) -> Iterator[Item]:
    with file.open_text() as stream:
        lines = bounded_lines(stream, 2 * limits.PAGE_BYTES)
        first: list[str] = []
        while sum(map(bool, map(str.strip, first))) < _HEADER_ROWS and (
            more := list(islice(lines, 10))
        ):
            first += [line.lstrip("\ufeff") for line in more]
        lines = chain(first, lines)
        if separator := _separator(first):
            yield from _read_rows(_delimited_rows(lines, separator))
        else:
            yield from read_list(_list_rows(lines))


def read_workbook(file: InputFile) -> Iterator[Item]:
    import openpyxl

    try:
        content = io.BytesIO(file.read_whole())
        if (
            sum(each.file_size for each in zipfile.ZipFile(content).infolist())
            > 5 * limits.WHOLE_FILE_BYTES
        ):
            raise LimitError(
                f"the workbook is past the limit of {limits.WHOLE_FILE_BYTES // 200_000} MB unpacked"
            )
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()
            cells = enumerate(sheet.iter_rows(values_only=True), 1)
            try:
                yield from _read_rows(
                    Row(number, list(map(_cell_text, row))) for number, row in cells
                )
            except InputError as error:
                if len(sheets) == 1:
                    raise
                yield Remark(f"the sheet {sheet.title} was left out: {error}")
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise InputError(
            "the file is not a whole .xlsx workbook; if it is a zip archive, unpack it"
        ) from None


def _cell_text(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else str(int(value) if is_whole else value).strip()  # type: ignore[call-overload]


def _separator(lines: list[str]) -> str | None:
    """The one under which a header shows most columns. None if there is no header."""
    best, best_count = None, 0
    for separator in _SEPARATORS:
        rows = (r for r in _delimited_rows(lines, separator) if isinstance(r, Row) and any(r.cells))
        headers = (read_header(row.cells, is_first=not at) for at, row in enumerate(rows))
        columns = next(filter(None, headers), None)
        count = columns and len(columns.roles) + len(columns.tiers) + len(columns.labels)
        if count and count > best_count:
            best, best_count = separator, count
    return best


def _delimited_rows(lines: Iterable[str], separator: str) -> Iterator[Row | Skip]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        taken.clear()
        try:
            yield Row(first, [cell.strip() for cell in next(reader)])
        except StopIteration:
            return
        except csv.Error as error:
            if separator == "\t":
                # Most programs write TSV with no quoting, so the mark is the cell's own.
                yield from _list_rows(taken, first)
            else:
                reason = f"a quotation mark is out of place, up to line {reader.line_num}: {error}"
                yield Skip(first, reason)


def _list_rows(lines: Iterable[str], first: int = 1) -> Iterator[Row]:
    for number, line in enumerate(lines, first):
        cells = [cell.strip() for cell in line.split("\t")]
        is_quoted = [
            len(c) > 1 and c[0] == c[-1] == '"' and '"' not in c[1:-1].replace('""', "")
            for c in cells
        ]
        yield Row(
            number,
            [c[1:-1].replace('""', '"') if q else c for c, q in zip(cells, is_quoted, strict=True)],
        )


def _read_rows(rows: Iterable[Row | Skip]) -> Iterator[Item]:
    filled = (row for row in rows if isinstance(row, Skip) or any(row.cells))
    above: list[Row] = []
    for row in islice(filled, _HEADER_ROWS):
        if isinstance(row, Row) and (columns := read_header(row.cells, is_first=not above)):
            strays = (
                Skip(each.line, "the row stands above the header", is_error=False)
                for each in above
                if any(map(is_web, each.cells))
            )
            body = chain(strays, _within_header(filled, columns, row))
            return (read_page_rows if columns.lists_pages else read_scheme_rows)(columns, body)
        above += [row] if isinstance(row, Row) else []
    return read_list(chain(above, (row for row in filled if isinstance(row, Row))))


def _within_header(
    rows: Iterable[Row | Skip], columns: Columns, header: Row
) -> Iterator[Row | Skip]:
    for row in rows:
        if isinstance(row, Row) and any(row.cells[columns.width :]):
            yield Skip(row.line, "the row has more cells than the header; is a separator unquoted?")
        elif isinstance(row, Skip) or not (row.cells == header.cells or row.is_comment):
            yield row
