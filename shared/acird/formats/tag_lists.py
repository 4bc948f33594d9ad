"""A page's tags, written as one piece of text."""

import json
import re

_SEPARATOR = re.compile(r"(?<!\\)[,，;；|\n]")


def read_tags(written: str) -> list[str]:
    """Read tags that are parted by commas, semicolons, bars or lines, or listed in brackets."""
    if (listed := read_json_tags(written)) is not None:
        return listed
    # A list as Python prints it.
    if written.startswith("['") and written.endswith("']"):
        return re.split(r"""['"], ?['"]""", written[2:-2])
    return _SEPARATOR.split(written)


def read_json_tags(written: str) -> list[str] | None:
    """Read a JSON list of strings. None if the text is anything else."""
    if not written.startswith("["):
        return None
    try:
        listed: list[str] = json.loads(written)
    except (ValueError, RecursionError):
        return None
    return listed if all(isinstance(tag, str) for tag in listed) else None


def write_tags(tags: list[str]) -> str:
    """Part tags by commas, or list them in JSON if they would not be read back the same."""
    plain = ", ".join(tags)
    if not tags or [tag.strip() for tag in read_tags(plain)] == tags:
        return plain
    return json.dumps(tags, ensure_ascii=False)
