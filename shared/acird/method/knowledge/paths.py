r"""A class is written as its path, `Arts/Photography`; a `/` inside a name is `\/`."""

import re
import unicodedata
from collections.abc import Iterable

from acird import limits
from acird.errors import InputError, LimitError
from acird.messages import joined

_LEVEL = re.compile(r"(?:\\[\\/]|[^/])+")
_ESCAPED = re.compile(r"\\([\\/])")
_NEEDS_ESCAPE = re.compile(r"/|\\(?=[\\/]|$)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_name(name: str) -> str:
    cleaned = " ".join(_CONTROLS.sub(" ", unicodedata.normalize("NFC", name)).split())
    if len(cleaned) > limits.CLASS_NAME_CHARACTERS:
        raise LimitError(
            "a class name is past the limit of {0} characters", limits.CLASS_NAME_CHARACTERS
        )
    return cleaned


def parse_path(path: str) -> tuple[str, ...]:
    levels = path.split("/")
    if "\\" in path:
        levels = [_ESCAPED.sub(r"\1", level) for level in _LEVEL.findall(path)]
    cleaned = [clean_name(level) for level in levels if level]
    names = tuple(filter(None, cleaned))
    if not names:
        raise InputError("a class path needs a name, such as Arts/Photography")
    if len(names) > limits.CLASS_LEVELS:
        raise LimitError("a class path is past the limit of {0} levels", limits.CLASS_LEVELS)
    return names


def format_path(names: Iterable[str]) -> str:
    return "/".join([_NEEDS_ESCAPE.sub(_escaped, name) for name in names])


class ShownPath(str):
    """It keeps its `path`, so that a message can name the class in the reader's language."""

    path: str


def shown_path(path: str) -> str:
    """Write a path as screens show it: `Arts › Photography`."""
    shown = ShownPath(" › ".join(parse_path(path)))
    shown.path = path
    return shown


def shown_paths(paths: Iterable[str]) -> str:
    return joined("{0}, {1}", [shown_path(path) for path in paths])


def _escaped(found: re.Match[str]) -> str:
    return "\\" + found[0]
