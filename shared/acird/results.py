"""The base of everything that a command prints as JSON and the gateway returns."""

from datetime import UTC, datetime
from enum import Enum, auto
from typing import Annotated

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, SkipValidation

from acird.errors import InputError


class Holds(Enum):
    """Marks a field that names classes, so that it can be shown in the reader's language."""

    PATHS = auto()
    # The last level of the result's `path`, which is declared before it.
    NAME = auto()


_AS_CLASS = Field(serialization_alias="class", validation_alias=AliasChoices("class", "path"))
ClassPath = Annotated[str, Holds.PATHS, _AS_CLASS]
# A path that is never translated, such as one that an edit is about to change.
OwnPath = Annotated[str, _AS_CLASS]
ClassPaths = Annotated[list[str], Holds.PATHS]
ClassName = Annotated[str, Holds.NAME]
# Keeps a `Message`, of which a plain `str` field would keep only the English.
Sentence = SkipValidation[str]


class Result(BaseModel):
    model_config = ConfigDict(
        serialize_by_alias=True, defer_build=True, json_schema_serialization_defaults_required=True
    )


class PageLink(Result):
    id: int
    url: str
    title: str


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds), UTC)


def check_window(limit: int, offset: int) -> None:
    if limit < 0 or offset < 0:
        raise InputError("the limit and the offset cannot be negative")
