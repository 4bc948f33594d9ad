"""OPML outlines. Published ones hold bare ampersands, quotes and markup, so no XML parser will do."""

import re
from collections.abc import Iterator
from html import unescape

from acird import limits
from acird.errors import LimitError
from acird.formats.documents import decode
from acird.formats.input_file import InputFile
from acird.formats.items import Item, folder_items, page_item
from acird.method.knowledge.paths import clean_name, format_path
from acird.method.text.spans import plain_text

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BOUNDARY = re.compile(r"(<outline\b|</outline\s*>|</body\s*>)", re.IGNORECASE)
_ATTRIBUTE_START = re.compile(r"""(?:^|["'])\s{1,200}([\w:]{1,40})\s?=\s?["']""")
_REFERENCE = re.compile(r"&(?:#\w{1,8}|\w{1,32});")


def read_opml(file: InputFile) -> Iterator[Item]:
    parts = _BOUNDARY.split(_COMMENT.sub("", decode(file.read_whole())))
    enclosing: list[str] = []
    folders, links = [], []
    for boundary, rest in zip(parts[1::2], parts[2::2], strict=True):
        if boundary.startswith("</"):
            del enclosing[-1:]
            continue
        found = _attributes(rest)
        name = found.get("text") or found.get("title", "")
        folder = [*filter(None, enclosing)]
        if url := found.get("htmlurl") or found.get("url") or found.get("xmlurl"):
            description = plain_text(found.get("description", ""))
            classes = [format_path(folder)] if folder else []
            links.append(
                {"url": url, "title": name, "description": description, "classes": classes}
            )
        name = "" if url else clean_name(name[: limits.CLASS_NAME_CHARACTERS])
        folders += [[*folder, name]] if name else []
        if not rest.rstrip().endswith("/>"):
            enclosing.append(name)
        if len(enclosing) > limits.CLASS_LEVELS + bool(url):
            raise LimitError(f"the outline is past the limit of {limits.CLASS_LEVELS} levels")
    yield from folder_items(folders)
    yield from (page_item(None, link) for link in links)


def _attributes(tag: str) -> dict[str, str]:
    """A value runs until the next attribute starts, whatever it holds."""
    parts = _ATTRIBUTE_START.split(tag.rstrip().removesuffix(">").removesuffix("/").rstrip()[:-1])
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return {name.lower(): _unescape(value) for name, value in reversed(list(pairs))}


def _unescape(value: str) -> str:
    # Only whole references: in an address, `&copy=1` is a parameter.
    return _REFERENCE.sub(lambda found: unescape(found[0]), value)
