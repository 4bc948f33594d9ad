"""Pages and classes as they come in from files and requests."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from types import MappingProxyType
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.dates import in_utc
from acird.formats.file_types import refuse_oversized
from acird.formats.validation import explain
from acird.messages import Message
from acird.method.knowledge.paths import format_path, parse_path
from acird.urls import check_identifier

Model = TypeVar("Model", bound=BaseModel)


def _storable(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can spell but no encoding can store."""
    return text.encode(errors="replace").decode()


def _clean_line(text: str) -> str:
    return " ".join(_storable(text).replace("\x00", " ").split())


def _clean_note(text: str) -> str:
    text = _storable(text).replace("\x00", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _none_as_empty(value: object) -> object:
    return "" if value is None else value


def with_plain_keys(fields: dict[Any, Any]) -> dict[str, Any]:
    """Put a record's keys in lower case, with no space around them."""
    return {str(key).strip().lower(): value for key, value in fields.items()}


def _as_list(value: object) -> object:
    """Make a list of a lone string or of nothing, and drop its blank strings."""
    listed = [value] if isinstance(value, str) else value or []
    if not isinstance(listed, list):
        return listed
    return [each for each in listed if not isinstance(each, str) or each.strip()]


def distinct_paths(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(_clean_path, paths)))


@lru_cache(maxsize=2_000)
def _clean_path(path: str) -> str:
    return format_path(parse_path(path))


def split_tags(typed: str) -> list[str]:
    return re.split("[,，]", typed)


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return split_tags(value)
    return [] if value is None else value


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """Clean tags, and drop the empty and the repeated. The first spelling of each is kept."""
    spellings: dict[str, str] = {}
    for tag in filter(None, map(_clean_line, tags)):
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())


def _check_tag_limits(tags: list[str]) -> list[str]:
    if len(tags) > limits.TAGS_PER_PAGE:
        raise LimitError("the tags are past the limit of {0:,} a page", limits.TAGS_PER_PAGE)
    if any(len(tag) > limits.TAG_CHARACTERS for tag in tags):
        raise LimitError("a tag is past the limit of {0} characters", limits.TAG_CHARACTERS)
    return tags


def _moment_in_utc(value: object) -> datetime | None:
    """Read an ISO 8601 date or time. With no zone it is in UTC, and a date alone is midnight."""
    if isinstance(value, datetime) and value.tzinfo is UTC:
        return value
    written = str(_none_as_empty(value)).strip()
    if not written:
        return None
    try:
        return in_utc(datetime.fromisoformat(written.upper()))
    except (ValueError, OverflowError):
        shown = _clean_line(written[:80])
        raise ValueError(
            Message(
                "{0} is not an ISO 8601 date, such as 2024-01-31 or 2024-01-31T09:30:00Z", shown
            )
        ) from None


Line = Annotated[str, BeforeValidator(_none_as_empty), AfterValidator(_clean_line)]
Note = Annotated[str, BeforeValidator(_none_as_empty), AfterValidator(_clean_note)]
Content = Annotated[str, AfterValidator(_storable)]
Paths = Annotated[list[str], BeforeValidator(_as_list), AfterValidator(distinct_paths)]
Tags = Annotated[
    list[str],
    BeforeValidator(_split_at_commas),
    AfterValidator(distinct_tags),
    AfterValidator(_check_tag_limits),
]
Saved = Annotated[datetime | None, BeforeValidator(_moment_in_utc)]


def validated(
    model: type[Model], fields: object, labels: Mapping[str, str] = MappingProxyType({})
) -> Model:
    """Check the fields, and raise one plain sentence for the first thing wrong."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(explain(problem, next(iter(problem["loc"]), None), labels)) from None


class Page(BaseModel):
    """A page to classify. All of it is optional."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: Annotated[Line, AfterValidator(lambda url: url and check_identifier(url))] = ""
    title: Line = ""
    description: Note = ""
    text: Content | None = None
    html: Content | None = None

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        folded = with_plain_keys(value)
        if "class" in folded:
            folded.setdefault("classes", folded["class"])
        # The key alone says "do not fetch", whatever it holds.
        for key in folded.keys() & {"text", "html"}:
            folded[key] = "" if folded[key] is None else folded[key]
        return folded

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        parts = (self.title, self.description, self.text or "", self.html or "")
        # A character takes at most four bytes, so most pages need no encoding to tell.
        if 4 * self.size > limits.PAGE_BYTES:
            refuse_oversized(sum(len(part.encode(errors="replace")) for part in parts))
        return self

    @property
    def has_content(self) -> bool:
        return self.text is not None or self.html is not None

    @property
    def has_words(self) -> bool:
        return bool(self.title or self.description or (self.text or self.html or "").strip())

    @property
    def content_size(self) -> int:
        return len(self.text or "") + len(self.html or "")

    @property
    def size(self) -> int:
        return self.content_size + len(self.title) + len(self.description)

    @classmethod
    def read(cls, fields: object) -> Self:
        return validated(cls, fields)


class Record(Page):
    """A page to store. With `text` or `html`, even empty, it is not fetched.

    Exports add two marks. `fetched`: a crawl fetched the text or HTML, so the page goes on being
    recrawled. `found`: only a crawl found the page, and no person entered it.
    """

    url: Annotated[str, AfterValidator(check_identifier)]
    classes: Paths = Field(default_factory=list)
    rejected: Paths = Field(default_factory=list)
    saved: Saved = None
    tags: Tags = Field(default_factory=list)
    fetched: bool = False
    found: bool = False

    @model_validator(mode="before")
    @classmethod
    def _drop_own_title(cls, value: Any) -> Any:
        """Drop a title that an export marked as the page's own: the content gives it again."""
        if not isinstance(value, dict) or "page_title" not in value:
            return value
        is_own = value.get("title") == value["page_title"]
        has_words = value.get("text") or value.get("html")
        return value | {"title": ""} if is_own and has_words else value


@dataclass
class ClassRecord:
    """A class in a scheme. `key` is what the scheme's other rows call it."""

    key: str
    name: str
    parents: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    description: str = ""
    uri: str | None = None
    code: str | None = None
    manual_only: bool | None = None
    inbox: bool | None = None
    hidden_labels: list[str] = field(default_factory=list)
    # None where the format cannot say.
    deprecated: bool | None = None
    # Keys, or the URIs of another scheme's classes.
    replaced_by: list[str] = field(default_factory=list)
    # The file only mentions it, so `name` is a makeshift.
    is_unnamed: bool = False
    # Though deprecated, it was a class in the directory that exported it.
    is_kept: bool = False
