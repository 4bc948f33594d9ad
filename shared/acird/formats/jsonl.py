"""JSON Lines, one page a line."""

import io
import json
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice

from acird import limits
from acird.errors import InputError
from acird.formats.input_file import InputFile, bounded_lines
from acird.formats.items import Exported, Item, Skip
from acird.formats.json_exports import is_container, read_export
from acird.formats.json_records import SAMPLE_RECORDS, JsonRecords
from acird.formats.records import Page
from acird.messages import Foreign, Message

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")
_SAMPLE_CHARACTERS = 1_000_000
_Lines = Iterator[tuple[int, object]]


def read_json_lines(file: InputFile) -> Iterator[Item]:
    sample, lines = _sampled(file)
    if len(sample) == 1 and (file.suffix == ".json" or is_container(sample[0])):
        # A whole export on one line, or a stream of them.
        for _, value in lines:
            yield from [value] if isinstance(value, Skip) else read_export(value)
        return
    reader = JsonRecords(sample, lambda: (value for _, value in json_lines(file)), is_export=False)
    for number, value in lines:
        yield from [value] if isinstance(value, Skip) else reader.items(number, value)
    yield from reader.remarks()


def read_lone_pages(file: InputFile) -> Iterator[Page | Skip]:
    """Read each line as a page to classify, which needs no address."""
    sample, lines = _sampled(file)
    reader = JsonRecords(sample, list, is_export=False)
    for number, value in lines:
        try:
            fields = reader.fields(number, value)[1] if isinstance(value, dict) else value
            yield value if isinstance(value, Skip) else Page.read(fields)
        except InputError as error:
            yield Skip(number, str(error))


def _sampled(file: InputFile) -> tuple[list[object], _Lines]:
    """Give the first lines' values, which show the file's fields, and then all of its lines."""
    sample: list[object] = []
    size = 0
    # If the file breaks off, the second reading will say so when it gets there.
    with suppress(InputError), closing(json_lines(file)) as lines:
        for _, value in islice(lines, SAMPLE_RECORDS):
            sample.append(value)
            if (size := size + len(str(value))) > _SAMPLE_CHARACTERS:
                break
    return sample, json_lines(file)


def json_lines(file: InputFile) -> Generator[tuple[int, object]]:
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
        return Skip(number, Message("the line is not UTF-8, which JSON must be"))
    except json.JSONDecodeError as error:
        problem = Foreign(error.msg.removesuffix(" at"))
        return Skip(number, Message("not valid JSON: {0} at column {1}", problem, error.colno))
    except MemoryError:
        return Skip(number, Message("reading the line is past the limit on memory"))
    except (ValueError, RecursionError):
        return Skip(number, Message("the JSON is nested too deeply, or holds too long a number"))
