"""The filters of a query, and the marks on a page that they look for."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote, urlsplit

from acird.errors import InputError
from acird.method.search.engine import Condition, Marked, Not, SavedSince
from acird.method.text.analyser import WEB_PREFIX
from acird.method.text.language_detection import language_code
from acird.method.text.words import fold_spelling
from acird.urls import is_web, site_of

DEAD_MARK, UNFILED_MARK = "is:dead", "is:unfiled"
# Each type of file, with the others under which it is also found.
FILE_TYPES = {
    **dict.fromkeys(("html", "pdf", "txt", "md", "csv", "tsv", "rtf", "epub"), ""),
    **dict.fromkeys(("doc", "odt", "xls", "ods", "ppt", "odp"), ""),
    "htm": "html",
    "xhtml": "html",
    "text": "txt",
    "rst": "txt",
    "markdown": "md",
    "docx": "doc",
    "docm": "doc",
    "dotx": "doc",
    "ott": "odt",
    "ots": "ods",
    "otp": "odp",
    "xlsx": "xls",
    "xlsm": "xls",
    "xlsb": "xls",
    "pptx": "ppt",
    "pptm": "ppt",
    "ppsx": "ppt",
    "pps": "ppt",
}
# Chosen bounds on a page's marks. A filter past them is cut in the same way.
_MOST_LABELS, _MOST_FOLDERS, _LONGEST_MARK = 8, 12, 600
_QUOTES = re.compile('["“”„「」『』＂｢｣]')
_DATE = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2}))?)?")


def is_filter(name: str, value: str) -> bool:
    """Whether `name:value` is meant as a filter. `type:int` and `after:lunch` are only text."""
    match name:
        case "is":
            return f"is:{value.lower()}" in (DEAD_MARK, UNFILED_MARK)
        case "type":
            return value.lower().lstrip(".") in FILE_TYPES
        case "after" | "before":
            return value[:1].isdigit()
    return name in ("site", "lang", "tag", "class")


def read_filter(name: str, value: str) -> Condition:
    """The condition that any filter but `class:` sets."""
    match name:
        case "site":
            return Marked(_typed_site(value))
        case "lang":
            return Marked(f"lang:{language_code(value) or value}")
        case "tag":
            return Marked(tag_mark(value))
        case "after":
            return SavedSince(_start_of(name, value))
        case "before":
            return Not(SavedSince(_start_of(name, value)))
    return Marked(f"{name}:{value.lower().lstrip('.')}")


def page_marks(
    url: str, site: str, language: str, tags: Iterable[str], file_type: str
) -> list[str]:
    """`file_type` is what a crawl found the page to be. Failing that, its address says."""
    path = urlsplit(url).path if site or url.startswith("file:") else ""
    marks = [f"lang:{language}", f"lang:{language.partition('-')[0]}", *map(tag_mark, tags)]
    if file_type := file_type or _type_by_address(site, path):
        marks += [f"type:{each}" for each in (file_type, FILE_TYPES.get(file_type)) if each]
    return marks + _site_marks(site, path) if site else marks


def _type_by_address(site: str, path: str) -> str:
    suffix = path.rpartition(".")[2].lower()
    if suffix in FILE_TYPES:
        return suffix
    return "html" if site else ""


def _site_marks(site: str, path: str) -> list[str]:
    """One for the host and each domain above it, and one for each folder of the path under those."""
    marks, labels, folders = [], site.split(".")[-_MOST_LABELS:], _folders(path)
    for start in range(len(labels)):
        mark = "site:" + ".".join(labels[start:])
        marks.append(mark)
        # Nobody asks for a path under a whole top-level domain.
        if start == 0 or start < len(labels) - 1:
            for folder in folders:
                mark += "/" + folder
                marks.append(mark[:_LONGEST_MARK])
    return marks


def host_in(mark: str) -> str:
    """The host that a `site:` mark names. Other marks name none."""
    return mark.removeprefix("site:").partition("/")[0] if mark.startswith("site:") else ""


def _typed_site(typed: str) -> str:
    url = typed if WEB_PREFIX.match(typed) else f"https://{typed.lstrip('*.')}"
    try:
        site, path = site_of(url) if is_web(url) else "", urlsplit(url).path
    except (ValueError, IndexError, InputError):
        return f"site:{typed}"[:_LONGEST_MARK]
    host = ".".join(site.split(".")[-_MOST_LABELS:])
    return "/".join([f"site:{host}", *_folders(path.removesuffix("*"))])[:_LONGEST_MARK]


def _folders(path: str) -> list[str]:
    return [each for each in fold_spelling(unquote(path)).split("/") if each][:_MOST_FOLDERS]


def tag_filter(tag: str) -> str:
    """The query that finds a tag's pages."""
    return f'tag:"{_without_quotes(tag)}"'


def tag_mark(tag: str) -> str:
    """The mark that all spellings of a tag share."""
    return f"tag:{_without_quotes(fold_spelling(tag))}"[:_LONGEST_MARK]


def _without_quotes(tag: str) -> str:
    """A query has no way to write them inside a value."""
    return " ".join(_QUOTES.sub(" ", tag).split())


def _start_of(name: str, typed: str) -> int:
    """When a year, a month or a day begins, in UTC."""
    with suppress(ValueError):
        if found := _DATE.fullmatch(typed):
            year, month, day = map(int, found.groups("1"))
            return int(datetime(year, month, day, tzinfo=UTC).timestamp())
    raise InputError("{0}:{1} is not a date; write it as {0}:2024-01-31", name, typed)
