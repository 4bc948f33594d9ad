"""A page's tags, written as one piece of text."""

import json
import re
from contextlib import suppress

_SEPARATOR = re.compile(r"(?<!\\)[,，;；|、\n]")
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\[['\"].*['\"]\]", re.DOTALL)
_ENTRY = re.compile(r"""\s*(?:'((?:\\.|[^'\\])*+)'|"((?:\\.|[^"\\])*+)"|([^,]+))""")
# The keys under which a JSON object gives a tag's or a class's name.
_NAME_KEYS = ("uri", "name", "label", "tag", "title", "term", "value")


def read_tags(written: str, separator: str = "") -> list[str]:
    """Read tags that are listed in brackets, or parted by commas, semicolons, bars or lines."""
    if (listed := read_bracketed(written)) is not None:
        return listed
    return written.split(separator) if separator else _SEPARATOR.split(written)


def read_bracketed(written: str) -> list[str] | None:
    """Read a list as JSON, Python or a person writes it. None if the text is anything else."""
    if not written.startswith("["):
        return None
    with suppress(ValueError, RecursionError):
        return names_in(json.loads(written))
    if not _BRACKETED.fullmatch(written):
        return None
    entries = ("".join(parts) for parts in _ENTRY.findall(written[1:-1]))
    return [re.sub(r"\\(['\"\\])", r"\1", entry) for entry in entries]


def names_in(listed: list[object]) -> list[str] | None:
    """Give the names in a JSON list of strings, numbers or objects. None if one has no name."""
    names = []
    for entry in listed:
        name = entry
        if isinstance(entry, dict):
            name = next(filter(None, map(entry.get, _NAME_KEYS)), None)
        if isinstance(name, str | int | float):
            names.append(str(name))
        elif entry is not None:
            return None
    return names


def write_tags(tags: list[str]) -> str:
    """Part tags by commas, or list them in JSON if they would not be read back the same."""
    plain = ", ".join(tags)
    if not tags or [tag.strip() for tag in read_tags(plain)] == tags:
        return plain
    return json.dumps(tags, ensure_ascii=False)
