"""What a reader yields for each row of a file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.dates import DateOrder, read_date, unknown_order
from acird.formats.records import ClassRecord, Record
from acird.formats.statements import Statements
from acird.messages import Message, printable
from acird.method.knowledge.paths import format_path, parse_path
from acird.urls import check_identifier, is_browser_link

# A file's page is worth more than any of these, so a bad one is left out and the page kept.
_DETAILS = ("saved", "tags", "fetched", "found")
# The names along a folder's path.
Folder = tuple[str, ...]


@dataclass(frozen=True)
class PageItem:
    """A page. Its `references` are classes that only the directory can find: by name, id or URI."""

    line: int | None
    record: Record
    references: Sequence[str] = ()


@dataclass(frozen=True)
class ClassItem:
    """A class. One that is not a row of its own, such as a folder, is not counted."""

    line: int | None
    record: ClassRecord
    is_row: bool = True


@dataclass(frozen=True)
class Skip:
    """A row that was left out. It is no error if it is sound but no page, such as a bookmarklet."""

    line: int | None
    reason: str
    is_error: bool = True
    # The address of a document that could not be read, and the cause.
    unread: tuple[str, str] | None = None
    # The rest of the file is not read.
    ends_file: bool = False

    def at(self, file_name: str) -> str:
        """Say where the row is, and why it was left out."""
        place = f"{file_name}:{self.line}" if self.line else file_name
        return Message("{0}: {1}", place, self.reason)


@dataclass(frozen=True)
class Remark:
    """Something to tell the person who imports, though no row was skipped."""

    message: str


@dataclass(frozen=True)
class StatementsItem:
    """All that a SKOS file says. It comes before the file's classes, and is no row."""

    statements: Statements


@dataclass(frozen=True)
class UnreadFields:
    """The names of columns, keys or attributes whose values were not imported."""

    names: Sequence[str]


@dataclass(frozen=True)
class Member:
    """The items that follow come from the file of this name in an archive."""

    name: str


Item: TypeAlias = PageItem | ClassItem | StatementsItem | Skip | Remark | UnreadFields | Member


class Row(NamedTuple):
    """A table's row, and the line that it starts on."""

    line: int
    cells: list[str]
    # In a workbook, the targets of the cells that are links, by their places.
    links: Mapping[int, str] = {}

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(("#", "```")) and not any(self.cells[1:])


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


def is_sound_row(item: Item) -> TypeGuard[PageItem | ClassItem]:
    return isinstance(item, PageItem) or (isinstance(item, ClassItem) and item.is_row)


def page_item(line: int | None, fields: object, references: Sequence[str] = ()) -> PageItem | Skip:
    """Make a page of a row's fields, or say why the row is skipped."""
    try:
        return PageItem(line, Record.read(fields), references)
    except InputError as error:
        url = str(fields.get("url") or "") if isinstance(fields, dict) else ""
        reason = error.message if line else Message("{0} ({1})", error, url[:80])
        return Skip(line, reason, is_error=not is_browser_link(url))


def unread_item(name: str, url: str, cause: object, *, is_error: bool = True) -> Skip:
    """Skip a document, so that the report gives the cause under `name`, and its address does too."""
    words = printable(str(cause))
    reason = Message("{0}: {1}", name, words) if name else words
    try:
        return Skip(None, reason, is_error, (check_identifier(url), words))
    except InputError:
        return Skip(None, reason, is_error)


def own_folder_remarks(names: Iterable[str]) -> Iterator[Remark]:
    if listed := ", ".join(sorted(names)):
        yield Remark(
            Message("the exporting program's own folders did not become classes: {0}", listed)
        )


def page_with_remarks(
    line: int | None,
    fields: dict[str, Any],
    references: Sequence[str] = (),
    find_date_order: Callable[[], DateOrder] = unknown_order,
) -> list[Item]:
    """Make a page as `page_item` does, with a remark in place of a date or tags that are bad."""
    kept = dict(fields)
    problems: list[Message] = []
    if not isinstance(kept.get("saved"), datetime) and (written := kept.pop("saved", None)):
        try:
            kept["saved"] = read_date(str(written), find_date_order)
        except InputError as error:
            problems.append(Message("the page is kept without its date: {0}", error))
    item = page_item(line, kept, references)
    if isinstance(item, Skip):
        problems += _drop_bad_details(kept)
        item = page_item(line, kept, references)
    if isinstance(item, Skip) or not problems:
        return [item]
    place = Message("line {0}", line) if line else item.record.url[:80]
    return [item, *(Remark(Message("{0}: {1}", place, problem)) for problem in problems)]


def _drop_bad_details(fields: dict[str, Any]) -> list[Message]:
    """Remove the details that a record would refuse, and say what was wrong with each."""
    problems: list[Message] = []
    for key in _DETAILS:
        try:
            if key in fields:
                Record.read({"url": "urn:any", key: fields[key]})
        except InputError as error:
            del fields[key]
            problems.append(Message('the page is kept without "{0}": {1}', key, error))
    return problems


def path_items(
    line: int | None, names: Sequence[str], *, is_row: bool = True, **facts: Any
) -> Iterator[ClassItem | Skip]:
    """Yield the classes along a path, top first. `facts` are about the last."""
    try:
        names = parse_path(format_path(names))
    except InputError as error:
        yield Skip(line, str(error))
        return
    parents: list[str] = []
    for depth, name in enumerate(names, 1):
        is_last = depth == len(names)
        own_facts = facts if is_last else {}
        key = own_facts.get("uri") or format_path(names[:depth]).casefold()
        yield ClassItem(line, ClassRecord(key, name, parents, **own_facts), is_row and is_last)
        parents = [key]


def check_levels(folder: Folder) -> None:
    if len(folder) > limits.CLASS_LEVELS:
        raise LimitError("the folders are past the limit of {0} levels", limits.CLASS_LEVELS)


def folder_items(paths: Iterable[Sequence[str]]) -> Iterator[ClassItem | Skip]:
    """Yield a class for each folder, even an empty one."""
    for names in dict.fromkeys(map(tuple, paths)):
        yield from path_items(None, names, is_row=False)
