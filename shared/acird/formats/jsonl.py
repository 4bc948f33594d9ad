"""JSON Lines, one page a line; and the same records as one JSON array."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from acird import limits
from acird.errors import InputError
from acird.formats.dates import order_of
from acird.formats.input_file import InputFile, bounded_lines
from acird.formats.items import Exported, Item, Skip, page_with_remarks
from acird.formats.records import with_plain_keys

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def read_json_lines(file: InputFile) -> Iterator[Item]:
    find_date_order = cache(lambda: order_of(_dates(value for _, value in json_lines(file))))
    for number, value in json_lines(file):
        if isinstance(value, Skip):
            yield value
        else:
            yield from page_with_remarks(number, value, find_date_order=find_date_order)


def _dates(records: Iterable[object]) -> Iterator[str]:
    """Yield the records' saved dates as they are written, as far as the file can be read."""
    with suppress(InputError):
        for fields in records:
            if isinstance(fields, dict):
                yield str(with_plain_keys(fields).get("saved"))


def json_lines(file: InputFile) -> Iterator[tuple[int, object]]:
    """Yield each line's number with its value, or with a `Skip` that says why it has none."""
    encoding = json.detect_encoding(file.head)
    with file.open() as stream:
        # Bad UTF-8 is kept as it is, so that its line can be named.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        text = io.TextIOWrapper(stream, encoding, errors)
        for number, line in enumerate(bounded_lines(text, limits.LINE_BYTES), 1):
            # Files joined with `cat` carry their byte order marks into the middle.
            if line := line.strip().lstrip("\ufeff"):
                yield number, _decode_line(number, line)


def read_json(file: InputFile) -> Iterator[Item]:
    try:
        value = json.loads(file.read_whole())
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at line {error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON in UTF-8") from None
    if isinstance(value, dict) and value.keys() & {"roots", "children"}:
        raise InputError("this is a browser's own backup; export your bookmarks as HTML")
    records = value if isinstance(value, list) else [value]
    find_date_order = cache(lambda: order_of(_dates(records)))
    for fields in records:
        yield from page_with_remarks(None, fields, find_date_order=find_date_order)


def write_json_lines(pages: Iterable[Exported]) -> Iterator[str]:
    for page in pages:
        yield one_line(json.dumps(_fields_of(page), ensure_ascii=False)) + "\n"


def _fields_of(page: Exported) -> dict[str, object]:
    """Give a page's keys, without those that say nothing. An empty text says "do not fetch"."""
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


def _decode_line(number: int, line: str) -> object:
    try:
        line.encode()
        return json.loads(line)
    except UnicodeEncodeError:
        return Skip(number, "the line is not UTF-8, which JSON must be")
    except json.JSONDecodeError as error:
        return Skip(
            number, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        )
    except MemoryError:
        return Skip(number, "reading the line is past the limit on memory")
    except (ValueError, RecursionError):
        return Skip(number, "the JSON is nested too deeply, or holds too long a number")
