"""Classes as a table's cell names them: by path, name, id or URI, and several at once."""

import re
from collections.abc import Iterable

from acird.formats.tag_lists import read_bracketed
from acird.method.knowledge.paths import format_path

_REFERENCE = re.compile(r"(?:\\.|[^|;\n])+")
_ARROW = re.compile(r"(?<!\\)[>›»]")
_PIECES = re.compile(r"\\(.)|[/>›»]|[^\\/>›»]+|\\")
_SPECIAL = re.compile(r"[\\/|;>›»]|^\[")
_URIS = re.compile(r"(?:<[a-z][\w+.-]*:[^\s<>]++>[\s,]*+|(?:https?://|urn:)[^\s<>]++\s*+)++")


def class_references(cell: str) -> list[str]:
    """Split a cell into its classes: parted by `|`, `;` or a line break, or listed in brackets."""
    # A name may stand in brackets too, as in `[Drafts]`.
    listed = read_bracketed(cell) if cell[1:2] in "\"']{" or "," in cell else None
    references = []
    for written in map(str.strip, _REFERENCE.findall(cell) if listed is None else listed):
        if is_uri(written):
            references += re.findall(r"[^\s<>]*[^\s<>,]", written)
        elif names := level_names(written):
            references.append(format_path(names))
    return references


def is_uri(written: str) -> bool:
    """Tell whether this is a URI, or several."""
    return bool(_URIS.fullmatch(written))


def level_names(written: str) -> list[str]:
    """Split a path into its levels, which are parted by `>` or else by `/`."""
    between_levels = ">›»" if _ARROW.search(written) else "/"
    names = [""]
    for found in _PIECES.finditer(written):
        piece, escaped = found[0], found[1]
        if piece in between_levels:
            names.append("")
        elif escaped and _SPECIAL.match(escaped):
            names[-1] += escaped
        else:
            names[-1] += piece
    return [name.strip() for name in names if name.strip()]


def written_path(names: Iterable[str]) -> str:
    """Write a path so that `class_references` reads the same names back."""
    return "/".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names)
