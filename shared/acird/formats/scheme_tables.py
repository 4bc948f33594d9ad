"""A table of classes: by id and parent, by tiers, by depth, or by path."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from acird.formats.class_cells import is_uri, level_names
from acird.formats.columns import Columns
from acird.formats.items import ClassItem, Item, Row, Skip, UnreadFields, path_items
from acird.formats.records import ClassRecord
from acird.messages import Message

_NO_PARENT = {"0", "-1", "-", "null", "none", "n/a", "nan", "root"}
_NAME_ROLES = ("name", "label", "title", "classes")
_WHOLE_NUMBER = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d{1,30})(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"\d(?:\.\d{1,15})?e\+\d\d?")


def read_scheme_rows(columns: Columns, rows: Iterable[Row | Skip]) -> Iterator[Item]:
    read = columns.places(*_NAME_ROLES, "description", "note", "id", "uri", "parent", "depth")
    yield UnreadFields(columns.headings_outside([*read, *columns.labels.values()]))
    listed = list(rows)
    yield from (row for row in listed if isinstance(row, Skip))
    sound = [row for row in listed if isinstance(row, Row)]
    # Tiers spell out each path, so they are trusted over parent ids, in which published tables err.
    if "parent" in columns.roles and not columns.tiers:
        yield from _by_parent(columns, sound)
        return
    paths = _paths(columns, sound)
    for row, names in zip(sound, paths, strict=True):
        if names and is_uri(_name(columns, row.cells)):
            yield Skip(row.line, Message("the row has a URI, but no name for its class"))
        elif names:
            yield from path_items(row.line, names, **_facts(columns, row.cells))
        else:
            yield Skip(row.line, Message("the row names no class"))


def _paths(columns: Columns, rows: list[Row]) -> list[list[str]]:
    """Find each row's path. One with a name but no tiers goes under its parent, or at the top."""
    paths: list[list[str]] = []
    above: list[str] = []
    for row in rows:
        paths.append(_path(columns, row.cells, above))
        above = paths[-1] or above
    ids = (_plain_id(columns.cell(row.cells, "id")) for row in rows)
    by_id = {row_id: path for row_id, path in zip(ids, paths, strict=True) if row_id}
    for row, path in zip(rows, paths, strict=True):
        if not path and (name := _name(columns, row.cells)):
            path += [*by_id.get(_plain_id(columns.cell(row.cells, "parent")), []), name]
    return paths


def _plain_id(written: str) -> str:
    """Spell a whole number in one way. Spreadsheets turn 1 into 1.0, 01 or １."""
    if _EXPONENT.fullmatch(written):
        written = str(float(written))
    number = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", written))
    return str(int(number[1].replace(",", ""))) if number else written


def _name(columns: Columns, cells: list[str]) -> str:
    """Choose a row's name: its own, its English or first label, or else its description."""
    if name := columns.cell(cells, *_NAME_ROLES):
        return name
    if labels := _labels(columns, cells):
        first_language = next(iter(labels))
        return labels.get("en", labels[first_language])[0]
    return columns.cell(cells, "description")


def _labels(columns: Columns, cells: list[str]) -> dict[str, list[str]]:
    places = columns.labels.items()
    return {language: [cells[at]] for language, at in places if at < len(cells) and cells[at]}


def _facts(columns: Columns, cells: list[str]) -> dict[str, Any]:
    # In a table with no names, the description serves as the name.
    has_names = columns.labels or columns.tiers or columns.has_any(*_NAME_ROLES)
    return {
        "labels": _labels(columns, cells),
        "description": columns.cell(cells, "description", "note") if has_names else "",
        "uri": columns.cell(cells, "uri").strip("<>") or None,
        "code": columns.cell(cells, "id") or None,
    }


def _path(columns: Columns, cells: list[str], above: list[str]) -> list[str]:
    """Find a row's path. An indented row continues `above`, the path of the row before."""
    if columns.tiers:
        tiers = columns.tier_names(cells)
        names = [name for name in tiers if name]
        if not names:
            return []
        indent = tiers.index(names[0])
        return above[:indent] + names
    name = _name(columns, cells)
    if not name:
        return []
    if depth := re.search(r"\d{1,3}", columns.cell(cells, "depth")):
        indent = max(0, int(depth[0]) - 1)
        return [*above[:indent], name]
    is_one_name = ">" not in name and (columns.cell(cells, "name", "label") or columns.labels)
    return [name] if is_one_name else level_names(name)


def _by_parent(columns: Columns, rows: list[Row]) -> Iterator[Item]:
    items = []
    for row in rows:
        if not (name := _name(columns, row.cells)):
            yield Skip(row.line, Message("the row names no class"))
            continue
        parents = re.split(r"\s*[|;]\s*", columns.cell(row.cells, "parent").casefold())
        key = (columns.cell(row.cells, "id", "uri").strip("<>") or name).casefold()
        record = ClassRecord(key, name, parents, **_facts(columns, row.cells))
        items.append(ClassItem(row.line, record))
    _turn_parents_into_keys([item.record for item in items])
    yield from items


def _turn_parents_into_keys(records: list[ClassRecord]) -> None:
    """Name each parent by its key, whether the table gave its id, its URI or its name."""
    keys = {}
    for record in records:
        keys[record.name.casefold()] = record.key
        keys[(record.uri or "").casefold()] = record.key
    keys |= {_plain_id(record.key): record.key for record in records}
    keys |= {record.key: record.key for record in records}
    for record in records:
        given = [parent.strip("<>") for parent in record.parents if parent]
        given = [parent if parent in keys else _plain_id(parent) for parent in given]
        meant = [parent for parent in given if parent in keys or parent not in _NO_PARENT]
        record.parents = [keys.get(parent, parent) for parent in meant]
