"""JSON records as pages. Keys that are not ACIRD's own are read as a table's headings are."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from acird.errors import InputError
from acird.formats.columns import Columns, look_at_values
from acird.formats.dates import order_of
from acird.formats.items import Item, Row, UnreadFields, own_folder_remarks, page_item
from acird.formats.page_rows import PageRows, date_cell
from acird.formats.tag_lists import names_in

SAMPLE_RECORDS = 50
Json = dict[str, Any]
# These go to the record as they are, so that a path is a path and an empty text still counts.
_EXACT_KEYS = frozenset("url text html classes class rejected fetched found page_title".split())
_OWN_KEYS = _EXACT_KEYS | {"title", "description", "tags", "saved", "model_classes"}
# Some products keep a record's fields one level down.
_WRAPPERS = ("content", "data", "metadata", "link")
# In a table this is a class's path, but in JSON a file's.
_NEVER_READ = "path"
_QUOTE_KEYS = ("quote", "highlight", "text", "note", "comment")
_MOST_KEYS = 1_000


class JsonRecords:
    """Reads one file's records. `read_all` gives them all again, should their dates be in doubt."""

    def __init__(
        self, sample: Sequence[object], read_all: Callable[[], Iterable[object]], *, is_export: bool
    ) -> None:
        records = [flattened(each) for each in sample if isinstance(each, dict)]
        keys = list(dict.fromkeys(key for record in records for key in record))[:_MOST_KEYS]
        self._columns = Columns([key for key in keys if key != _NEVER_READ])
        self._places = {key: at for at, key in enumerate(self._columns.headings)}
        self._unread: dict[str, None] = {}
        look_at_values(self._columns, [self._row(0, each, every_key=True) for each in records])
        # What ACIRD's own keys mean does not depend on what else is in the file.
        is_foreign = is_export and not _OWN_KEYS.issuperset(key.lower() for key in keys)
        self._pages = PageRows(
            self._columns,
            cache(lambda: order_of(self._dates(read_all()))),
            tags_may_file=is_foreign or self._columns.is_corpus,
        )
        self._needs_row = cache(self._has_foreign_keys)
        self._unread.clear()

    @property
    def lists_pages(self) -> bool:
        return self._columns.lists_pages

    def items(self, line: int | None, record: object) -> list[Item]:
        if not isinstance(record, dict):
            return [page_item(line, record)]
        row, fields, references = self.fields(line or 0, record)
        return self._pages.page(row, fields, references)

    def fields(self, line: int, given: Json) -> tuple[Row, Json, list[str]]:
        """Give a record as a row, as ACIRD's fields, and the classes that it refers to."""
        record = flattened(given)
        has_plain_lists = _is_plain(record.get("tags")) and _is_plain(record.get("classes"))
        if has_plain_lists and not self._needs_row(tuple(record)):
            return Row(line, []), record, []
        row = self._row(line, record)
        fields, references = self._pages.fields(row)
        if not fields["url"]:
            del fields["url"]
        for key, value in record.items():
            if key.lower() in _EXACT_KEYS and (value or key.lower() not in fields):
                fields[key.lower()] = value
        if record.get("classes") and isinstance(listed := fields["classes"], list):
            fields["classes"] = names_in(listed) or listed
        return row, fields, references

    def remarks(self) -> Iterator[Item]:
        unread = [key for key in self._pages.unread_headings() if key.lower() not in _EXACT_KEYS]
        yield UnreadFields([*unread, *self._unread])
        yield from own_folder_remarks(self._pages.own_folders)

    def _has_foreign_keys(self, keys: tuple[str, ...]) -> bool:
        """Tell whether a record with these keys has more to be read than ACIRD's own."""
        foreign = {self._place(key) for key in keys if key not in _OWN_KEYS}
        return self._columns.is_corpus or bool(foreign & self._columns.known_places)

    def _place(self, key: str) -> int | None:
        """Give a key's column. The first records may not have had it."""
        if key not in self._places:
            if key == _NEVER_READ:
                self._unread[key] = None
            elif len(self._places) < _MOST_KEYS:
                self._places[key] = len(self._columns.headings)
                self._columns.add(key)
        return self._places.get(key)

    def _row(self, line: int, record: Json, *, every_key: bool = False) -> Row:
        places = {key: self._place(key) for key in record}
        cells = [""] * len(self._columns.headings)
        known, classes = self._columns.known_places, self._columns.places("classes")
        notes = self._columns.places("note", "description", "highlights")
        titles = self._columns.places("title", "name")
        has_own_classes = any(key.lower() in ("classes", "class") for key in record)
        for key, at in places.items():
            if at is None or not (every_key or at in known):
                continue
            value = record[key]
            if at in titles and isinstance(value, list) and len(value) == 1:
                # Crossref gives a title as a list.
                [value] = value
            cell = _note_cell(value) if at in notes else _cell(value)
            if at in classes and has_own_classes:
                # Beside ACIRD's own classes, "subjects" are of some other scheme.
                cell = "" if key.lower() in _OWN_KEYS else None
            if cell is None:
                self._unread[key] = None
            cells[at] = cell or ""
        return Row(line, cells)

    def _dates(self, records: Iterable[object]) -> Iterator[str]:
        """Yield the saved dates as they are written, as far as the file can be read."""
        with suppress(InputError):
            for record in records:
                if isinstance(record, dict):
                    yield date_cell(self._columns, self._row(0, flattened(record)).cells)


def _is_plain(listed: object) -> bool:
    return not listed or (isinstance(listed, list) and isinstance(listed[0], str))


def flattened(record: Json) -> Json:
    """Bring a record's wrapped fields up beside its others."""
    for key in _WRAPPERS:
        if isinstance(inside := record.get(key), dict):
            outside = {name: value for name, value in record.items() if name != key}
            record = outside | {
                name: value for name, value in inside.items() if not outside.get(name)
            }
    return record


def _cell(value: object) -> str | None:
    """Write a value as a table would have it. None if no cell could hold it."""
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, bool):
        return ""
    if isinstance(value, dict):
        is_keyed_list = all(isinstance(each, dict) for each in value.values())
        value = list(value.values()) if is_keyed_list else [value]
    if not isinstance(value, list):
        return str(value)
    if (names := names_in(value)) is None:
        return None
    return json.dumps(names, ensure_ascii=False) if names else ""


def _note_cell(value: object) -> str | None:
    """Write a note, or a list of highlights with their comments, as paragraphs."""
    if not value:
        return ""
    paragraphs: list[object] = []
    for each in value if isinstance(value, list) else [value]:
        paragraphs += map(each.get, _QUOTE_KEYS) if isinstance(each, dict) else [each]
    return "\n\n".join(each for each in paragraphs if each and isinstance(each, str)) or None
