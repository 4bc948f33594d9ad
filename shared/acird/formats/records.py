"""Pages and classes as they come in from files and requests."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from acird import limits
from acird.errors import InputError, LimitError
from acird.method.knowledge.paths import format_path, parse_path
from acird.urls import check_identifier


def _one_line(text: str) -> str:
    return " ".join(text.replace("\x00", " ").encode(errors="replace").decode().split())


def _as_list(value: object) -> object:
    listed = [value] if isinstance(value, str) else value or []
    if not isinstance(listed, list):
        return listed
    return [each for each in listed if not isinstance(each, str) or each.strip()]


def distinct_paths(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(format_path(parse_path(path)) for path in paths))


Line = Annotated[
    str, BeforeValidator(lambda value: "" if value is None else value), AfterValidator(_one_line)
]
# JSON can spell half of a surrogate pair, which no encoding can store.
Content = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
Paths = Annotated[list[str], BeforeValidator(_as_list), AfterValidator(distinct_paths)]


class Page(BaseModel):
    """A page to classify. All of it is optional."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: Annotated[Line, AfterValidator(lambda url: url and check_identifier(url))] = ""
    title: Line = ""
    description: Line = ""
    text: Content | None = None
    html: Content | None = None

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        folded = {str(key).strip().lower(): part for key, part in value.items()}
        if "class" in folded:
            folded.setdefault("classes", folded["class"])
        # The key alone says "do not fetch", whatever it holds.
        for key in folded.keys() & {"text", "html"}:
            folded[key] = "" if folded[key] is None else folded[key]
        return folded

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        parts = (self.title, self.description, self.text or "", self.html or "")
        if sum(len(part.encode(errors="replace")) for part in parts) > limits.PAGE_BYTES:
            raise LimitError(f"the page is past the limit of {limits.PAGE_BYTES // 10**6} MB")
        return self

    @property
    def has_content(self) -> bool:
        return self.text is not None or self.html is not None

    @property
    def content_size(self) -> int:
        return len(self.text or "") + len(self.html or "")

    @property
    def size(self) -> int:
        return self.content_size + len(self.title) + len(self.description)

    @classmethod
    def read(cls, fields: object) -> Self:
        """Validate, with one plain sentence for the first thing wrong."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name = next(iter(problem["loc"]), None)
            if problem["type"] == "missing":
                raise InputError(f'"{name}" is missing') from None
            if problem["type"] == "model_type":
                raise InputError("a record must be a JSON object") from None
            raise InputError((f'"{name}": ' if name else "") + problem["msg"]) from None


class Record(Page):
    """A page to store. With `text` or `html`, even empty, it is never fetched."""

    url: Annotated[str, AfterValidator(check_identifier)]
    classes: Paths = []
    rejected: Paths = []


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
    replaced_by: str | None = None
