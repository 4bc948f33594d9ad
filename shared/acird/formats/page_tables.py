"""A table of pages, in and out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

from acird.formats.class_cells import written_path
from acird.formats.columns import Columns
from acird.formats.dates import DateOrder
from acird.formats.items import Exported, Item, Row, Skip, UnreadFields, own_folder_remarks
from acird.formats.page_rows import PageRows
from acird.formats.tag_lists import write_tags
from acird.method.knowledge.paths import parse_path

# A spreadsheet would run a cell that starts like this.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_HEADER = ("url", "title", "description", "classes", "rejected", "model_classes", "saved", "tags")


def read_page_rows(
    columns: Columns, rows: Iterable[Row | Skip], find_date_order: Callable[[], DateOrder]
) -> Iterator[Item]:
    pages = PageRows(columns, find_date_order, tags_may_file=True)
    for row in rows:
        if isinstance(row, Skip):
            yield row
        else:
            yield from pages.items(Row(row.line, list(map(_unguarded, row.cells)), row.links))
    yield UnreadFields(pages.unread_headings())
    yield from own_folder_remarks(pages.own_folders)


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
    return " | ".join(written_path(parse_path(path)) for path in paths)


def _csv_line(cells: Iterable[str]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerow(map(_guarded, cells))
    return buffer.getvalue()


def _guarded(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
