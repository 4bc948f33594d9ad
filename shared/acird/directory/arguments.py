"""Check the arguments that the command line and the gateway leave to their frameworks."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import TypeVar

from acird.errors import InputError
from acird.formats.records import validated
from acird.storage.catalog.submissions import Scope

Choice = TypeVar("Choice", bound=StrEnum)
FilePath = str | PathLike[str]
Fields = Mapping[str, object]
# A page's address, or its id.
PageName = str | int
Strings = str | Iterable[str]


def chosen(choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name)
    except ValueError:
        raise InputError(f"{name!r} is not one of {', '.join(choices)}") from None


def listed(strings: Strings) -> list[str]:
    """Take a lone string for a list of one, and not of its letters."""
    return [strings] if isinstance(strings, str) else list(strings)


def local_path(path: FilePath) -> Path:
    return Path(path).expanduser()


def crawl_scope(options: Fields) -> Scope:
    if unknown := options.keys() - Scope.model_fields.keys():
        raise InputError(f"{min(unknown)} is not one of {', '.join(Scope.model_fields)}")
    return validated(Scope, options)
