"""CSV, TSV and plain lists: find the separator and the header, and hand over the rows."""

import csv
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from itertools import chain, islice

from acird import limits
from acird.errors import InputError
from acird.formats.columns import Columns, find_header, holds_address
from acird.formats.dates import DateOrder, order_of
from acird.formats.input_file import InputFile, bounded_lines
from acird.formats.items import Item, Row, Skip
from acird.formats.lists import read_list
from acird.formats.page_rows import date_cell
from acird.formats.page_tables import read_page_rows
from acird.formats.scheme_tables import read_scheme_rows
from acird.messages import Message

_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 50
_BROKEN_LINE = Message("a quotation mark is out of place")
_TOO_WIDE = Message("the row has more cells than the header; is a separator unquoted?")
csv.field_size_limit(limits.PAGE_BYTES)
# Each call reads the table from its top.
RowReader = Callable[[], Iterator[Row | Skip]]


def read_delimited(file: InputFile) -> Iterator[Item]:
    with closing(_lines(file)) as lines:
        first_filled = list(islice(filter(str.strip, lines), _SAMPLE_ROWS))
    if separator := _find_separator(first_filled):
        yield from read_table(lambda: _delimited_rows(_lines(file), separator))
    elif _is_csv_in_one_column(list(_tabbed_rows(first_filled))):
        yield from read_table(lambda: _tabbed_rows(_lines(file)))
    else:
        yield from read_list(_tabbed_rows(map(_indented_by_tabs, _lines(file))), file.suffix)


def _lines(file: InputFile) -> Generator[str]:
    with file.open_text() as stream:
        for line in bounded_lines(stream, 2 * limits.PAGE_BYTES):
            yield line.lstrip("\ufeff")


def _indented_by_tabs(line: str) -> str:
    """Turn each two leading spaces into a tab, so that an outline keeps its levels."""
    words = line.lstrip(" ")
    return "\t" * ((len(line) - len(words)) // 2) + words


def _find_separator(lines: list[str]) -> str | None:
    """Find the separator under which a header shows most columns. None if there is no header."""
    counts = {separator: _count_known_columns(lines, separator) for separator in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else None


def _count_known_columns(lines: list[str], separator: str) -> int:
    rows = _delimited_rows(lines, separator)
    header = find_header([row for row in rows if isinstance(row, Row) and any(row.cells)])
    return len(header[1].known_places) if header else 0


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
                yield from _tabbed_rows(taken, first)
            else:
                reason = Message("{0}, up to line {1}: {2}", _BROKEN_LINE, reader.line_num, error)
                yield Skip(first, reason)


def _tabbed_rows(lines: Iterable[str], first: int = 1) -> Iterator[Row]:
    """Split each line at its tabs, whatever quotation marks it holds."""
    for number, line in enumerate(lines, first):
        yield Row(number, [_unquoted(cell.strip()) for cell in line.split("\t")])


def _unquoted(cell: str) -> str:
    inside = cell[1:-1]
    is_quoted = cell == f'"{inside}"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else cell


def read_table(read_rows: RowReader, *, needs_paths: bool = False) -> Iterator[Item]:
    """Find the header, and read the rows under it. With no header, read the rows as a list."""
    filled = (row for row in read_rows() if isinstance(row, Skip) or any(row.cells))
    first = list(islice(filled, _SAMPLE_ROWS))
    sound = [row for row in first if isinstance(row, Row)]
    if _is_csv_in_one_column(sound):
        return read_table(lambda: map(_split_at_commas, read_rows()))
    if not (found := find_header(sound)):
        listed = (row for row in chain(first, filled) if isinstance(row, Row))
        return read_list(listed, needs_paths=needs_paths)
    place, columns = found
    header = sound[place]
    at = first.index(header)
    rows = (_unwrapped(row, header) for row in chain(first[at + 1 :], filled))
    below = _within_header(rows, header)
    body = chain(_addresses_above_header(sound[:place]), below)
    if not columns.lists_pages:
        return read_scheme_rows(columns, body)
    find_date_order = cache(partial(_find_date_order, read_rows, columns, header))
    return read_page_rows(columns, body, find_date_order)


def _is_csv_in_one_column(rows: list[Row]) -> bool:
    """A spreadsheet that expects semicolons puts each line of a CSV file into one cell."""
    if not rows or any(any(row.cells[1:]) for row in rows):
        return False
    return _count_known_columns([row.cells[0] for row in rows], ",") > 1


def _split_at_commas(row: Row | Skip) -> Row | Skip:
    if isinstance(row, Skip) or any(row.cells[1:]):
        return row
    split = next(_delimited_rows(["".join(row.cells)], ","))
    return Row(row.line, split.cells) if isinstance(split, Row) else Skip(row.line, _BROKEN_LINE)


def _unwrapped(row: Row | Skip, header: Row) -> Row | Skip:
    """Saved as CSV again, such a line is quoted as a whole if it holds a quotation mark."""
    if isinstance(row, Row) and len(row.cells) == 1 and '"' in row.cells[0]:
        split = _split_at_commas(row)
        if isinstance(split, Row) and len(split.cells) == len(header.cells) > 1:
            return split
    return row


def _addresses_above_header(rows: list[Row]) -> Iterator[Skip]:
    for row in rows:
        if holds_address(row):
            yield Skip(row.line, Message("the row stands above the header"), is_error=False)


def _find_date_order(read_rows: RowReader, columns: Columns, header: Row) -> DateOrder:
    """Read the table a second time, for its dates alone, so that no rows need be held back."""

    def dates() -> Iterator[str]:
        # If the file breaks off, the first reading will say so when it gets there.
        with suppress(InputError):
            for row in read_rows():
                if isinstance(row, Row) and row.line > header.line:
                    yield date_cell(columns, row.cells)

    return order_of(dates())


def _within_header(rows: Iterable[Row | Skip], header: Row) -> Iterator[Row | Skip]:
    """Skip rows that are wider than the header, and drop comments and repeats of the header."""
    for row in rows:
        if isinstance(row, Skip):
            yield row
        elif any(row.cells[len(header.cells) :]):
            yield Skip(row.line, _TOO_WIDE)
        elif row.cells != header.cells and not row.is_comment:
            yield row
