"""JSON Lines, one page a line; and the same records as one JSON array."""

import io
import json
import re
from collections.abc import Iterable, Iterator

from acird import limits
from acird.errors import InputError
from acird.formats.input_file import InputFile, bounded_lines
from acird.formats.items import Exported, Item, Skip, page_item

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def read_json_lines(file: InputFile) -> Iterator[Item]:
    for number, value in json_lines(file):
        yield value if isinstance(value, Skip) else page_item(number, value)


def json_lines(file: InputFile) -> Iterator[tuple[int, object]]:
    """Each line's value, or a `Skip` that says why it has none."""
    encoding = json.detect_encoding(file.head)
    with file.open() as stream:
        text = io.TextIOWrapper(
            stream, encoding, errors="surrogateescape" if "8" in encoding else "replace"
        )
        for number, line in enumerate(bounded_lines(text, limits.LINE_BYTES), 1):
            # Files joined with `cat` carry their byte order marks into the middle.
            if line := line.strip().lstrip("\ufeff"):
                yield number, _value(number, line)


def read_json(file: InputFile) -> Iterator[Item]:
    try:
        value = json.loads(file.read_whole())
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at line {error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON in UTF-8") from None
    if isinstance(value, dict) and value.keys() & {"roots", "children"}:
        raise InputError("this is a browser's own backup; export your bookmarks as HTML")
    yield from (page_item(None, each) for each in (value if isinstance(value, list) else [value]))


def write_json_lines(pages: Iterable[Exported]) -> Iterator[str]:
    for page in pages:
        yield one_line(json.dumps(_fields_of(page), ensure_ascii=False)) + "\n"


def _fields_of(page: Exported) -> dict[str, object]:
    """A page's keys, without those that say nothing. An empty text says "do not fetch"."""
    fields = {
        "url": page.url,
        "title": page.shown_title,
        # Holding the title itself, this mark lapses when someone edits the title in the file.
        "page_title": None if page.title else page.page_title or None,
        "description": page.description or None,
        "saved": page.saved and page.saved.isoformat(),
        "tags": page.tags or None,
        "text": page.text,
        "html": page.html,
        "classes": page.classes,
        "rejected": page.rejected or None,
        "model_classes": page.model_classes or None,
        "fetched": page.fetched or None,
        "found": page.found or None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def one_line(encoded: str) -> str:
    """Escape what JSON allows, but would break a line for many readers or drive a terminal."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded)


def _value(number: int, line: str) -> object:
    try:
        line.encode()
        return json.loads(line)
    except UnicodeEncodeError:
        return Skip(number, "the line is not UTF-8, which JSON must be")
    except json.JSONDecodeError as error:
        return Skip(
            number, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        )
    except (ValueError, RecursionError):
        return Skip(number, "the JSON is nested too deeply, or holds too long a number")
