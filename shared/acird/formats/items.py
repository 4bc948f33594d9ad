"""What a reader yields for each row of a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

from acird.errors import InputError
from acird.formats.records import ClassRecord, Record
from acird.method.knowledge.paths import format_path, parse_path
from acird.urls import is_browser_link


@dataclass(frozen=True)
class PageItem:
    """`references` name classes in ways that only the directory can resolve: by name, id or URI."""

    line: int | None
    record: Record
    references: Sequence[str] = ()


@dataclass(frozen=True)
class ClassItem:
    """A class that is not a row of its own, such as a folder, is not counted."""

    line: int | None
    record: ClassRecord
    is_row: bool = True


@dataclass(frozen=True)
class Skip:
    """Not an error when the row is sound but is no page, such as a bookmarklet."""

    line: int | None
    reason: str
    is_error: bool = True


@dataclass(frozen=True)
class Remark:
    """Something to tell the person who imports, though no row was skipped."""

    message: str


Item: TypeAlias = PageItem | ClassItem | Skip | Remark


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#") and not any(self.cells[1:])


@dataclass(frozen=True)
class Exported:
    """A page on its way out.

    `title`, `classes` and `rejected` are people's. `page_title` is the page's own, and
    `model_classes` are the model's. `fetched` and `found` are as in a `Record`.
    """

    url: str
    title: str
    description: str
    text: str | None
    html: str | None
    classes: list[str]
    rejected: list[str]
    model_classes: list[str]
    saved: datetime | None = None
    tags: list[str] = field(default_factory=list)
    fetched: bool = False
    found: bool = False
    page_title: str = ""

    @property
    def shown_title(self) -> str:
        return self.title or self.page_title


def page_item(line: int | None, fields: object, references: Sequence[str] = ()) -> PageItem | Skip:
    try:
        return PageItem(line, Record.read(fields), references)
    except InputError as error:
        url = str(fields.get("url") or "") if isinstance(fields, dict) else ""
        place = "" if line else f" ({url[:80]})"
        return Skip(line, f"{error}{place}", is_error=not is_browser_link(url))


def path_items(
    line: int | None, names: Sequence[str], *, is_row: bool = True, **facts: Any
) -> Iterator[ClassItem | Skip]:
    """The classes along a path, top first. `facts` are about the last."""
    try:
        names = parse_path(format_path(names))
    except InputError as error:
        yield Skip(line, str(error))
        return
    parents: list[str] = []
    for depth, name in enumerate(names, 1):
        is_last = depth == len(names)
        key = (is_last and facts.get("uri")) or format_path(names[:depth]).casefold()
        yield ClassItem(
            line, ClassRecord(key, name, parents, **(facts if is_last else {})), is_row and is_last
        )
        parents = [key]


def folder_items(paths: Iterable[Sequence[str]]) -> Iterator[ClassItem | Skip]:
    for names in dict.fromkeys(map(tuple, paths)):
        yield from path_items(None, names, is_row=False)
