"""A table of classes: by id and parent, by tiers, by depth, or by path."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from acird.formats.columns import Columns
from acird.formats.items import ClassItem, Item, Row, Skip, path_items
from acird.formats.page_tables import level_names
from acird.formats.records import ClassRecord

_NO_PARENT = {"0", "-1", "-", "null", "none", "n/a", "root"}


def read_scheme_rows(columns: Columns, rows: Iterable[Row | Skip]) -> Iterator[Item]:
    listed = list(rows)
    yield from (row for row in listed if isinstance(row, Skip))
    sound = [row for row in listed if isinstance(row, Row)]
    # Tiers spell out each path, so they are trusted over parent ids, in which published tables err.
    if "parent" in columns.roles and not columns.tiers:
        yield from _by_parent(columns, sound)
        return
    above: list[str] = []
    for row in sound:
        if names := _path(columns, row.cells, above):
            above = names
            yield from path_items(row.line, names, **_facts(columns, row.cells))
        else:
            yield Skip(row.line, "the row names no class")


def _name(columns: Columns, cells: list[str]) -> str:
    labels = _labels(columns, cells)
    label = next(iter(labels.get("en", []) + [own[0] for own in labels.values()]), "")
    return (
        columns.cell(cells, "name", "title", "classes")
        or label
        or columns.cell(cells, "description")
    )


def _labels(columns: Columns, cells: list[str]) -> dict[str, list[str]]:
    return {tag: [cells[at]] for tag, at in columns.labels.items() if at < len(cells) and cells[at]}


def _facts(columns: Columns, cells: list[str]) -> dict[str, Any]:
    names_by_description = not (
        columns.labels or columns.tiers or columns.roles.keys() & {"name", "title", "classes"}
    )
    return {
        "labels": _labels(columns, cells),
        "description": "" if names_by_description else columns.cell(cells, "description"),
        "uri": columns.cell(cells, "uri").strip("<>") or None,
        "code": columns.cell(cells, "id") or None,
    }


def _path(columns: Columns, cells: list[str], above: list[str]) -> list[str]:
    """`above` is the path of the row before, which an indented row continues."""
    if columns.tiers:
        tiers = columns.tier_names(cells)
        first = next((at for at, name in enumerate(tiers) if name), None)
        return [] if first is None else above[:first] + [name for name in tiers if name]
    name = _name(columns, cells)
    if name and (depth := re.search(r"\d{1,3}", columns.cell(cells, "depth"))):
        return [*above[: max(0, int(depth[0]) - 1)], name]
    is_path = ">" in name or (not columns.cell(cells, "name") and not columns.labels)
    return level_names(name) if is_path else [name] * bool(name)


def _by_parent(columns: Columns, rows: list[Row]) -> Iterator[Item]:
    items = []
    for row in rows:
        if not (name := _name(columns, row.cells)):
            yield Skip(row.line, "the row names no class")
            continue
        parents = re.split(r"\s*[|;]\s*", columns.cell(row.cells, "parent").casefold())
        key = (columns.cell(row.cells, "id", "uri").strip("<>") or name).casefold()
        items.append(
            ClassItem(row.line, ClassRecord(key, name, parents, **_facts(columns, row.cells)))
        )
    # A parent may be given by its id, its URI or its name.
    keys = {
        (alias or "").casefold(): e.record.key
        for e in items
        for alias in (e.record.name, e.record.uri)
    }
    keys |= {item.record.key: item.record.key for item in items}
    for item in items:
        given = [each.strip("<>") for each in item.record.parents if each]
        item.record.parents = [
            keys.get(each, each) for each in given if each in keys or each not in _NO_PARENT
        ]
    yield from items
