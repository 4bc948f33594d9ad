"""The base of everything that a command prints as JSON and the gateway returns."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

ClassPath = Annotated[
    str, Field(serialization_alias="class", validation_alias=AliasChoices("class", "path"))
]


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
