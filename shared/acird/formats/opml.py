"""OPML outlines. Published ones hold bare ampersands, quotes and markup, so no XML parser will do."""

import re
from collections.abc import Iterator

from acird import limits
from acird.errors import LimitError
from acird.formats.documents import decode
from acird.formats.input_file import InputFile
from acird.formats.items import Item, folder_items, page_item
from acird.formats.link_markup import unescaped
from acird.method.knowledge.paths import clean_name, format_path
from acird.method.text.spans import plain_text

# One that starts inside a tag, or never ends, is part of some title.
_COMMENT = re.compile(r"(?:^|(?<=>))\s*+<!--.*?-->", re.DOTALL)
_BOUNDARY = re.compile(r"(<outline\b|</outline\s*>|</body\s*>)", re.IGNORECASE)
_ATTRIBUTE_START = re.compile(r"""(?:^|["'])\s{1,200}([\w:]{1,40})\s?=\s?["']""")


def read_opml(file: InputFile) -> Iterator[Item]:
    parts = _BOUNDARY.split(_without_comments(decode(file.read_whole())))
    # The names of the outlines that are open. A link's is empty, since it is no class.
    enclosing: list[str] = []
    folders, links = [], []
    for boundary, rest in zip(parts[1::2], parts[2::2], strict=True):
        if boundary.startswith("</"):
            del enclosing[-1:]
            continue
        attributes = _attributes(rest)
        title = attributes.get("text") or attributes.get("title", "")
        url = attributes.get("htmlurl") or attributes.get("url") or attributes.get("xmlurl")
        folder = [name for name in enclosing if name]
        class_name = "" if url else clean_name(title[: limits.CLASS_NAME_CHARACTERS])
        if url:
            description = plain_text(attributes.get("description", ""))
            classes = [format_path(folder)] if folder else []
            links.append(
                {"url": url, "title": title, "description": description, "classes": classes}
            )
        elif class_name:
            folders.append([*folder, class_name])
        if not rest.rstrip().endswith("/>"):
            enclosing.append(class_name)
        levels = len(enclosing) - 1 if url else len(enclosing)
        if levels > limits.CLASS_LEVELS:
            raise LimitError("the outline is past the limit of {0} levels", limits.CLASS_LEVELS)
    yield from folder_items(folders)
    yield from (page_item(None, link) for link in links)


def _without_comments(text: str) -> str:
    # Past the last end, each comment that is left open would be searched to the end of the file.
    commented, last_end, rest = text.rpartition("-->")
    return _COMMENT.sub("", commented + last_end) + rest


def _attributes(tag: str) -> dict[str, str]:
    """Read a tag's attributes. A value runs until the next attribute starts, whatever it holds."""
    inside = tag.rstrip().removesuffix(">").removesuffix("/").rstrip()
    without_last_quote = inside[:-1]
    parts = _ATTRIBUTE_START.split(without_last_quote)
    attributes: dict[str, str] = {}
    for name, value in zip(parts[1::2], parts[2::2], strict=True):
        attributes.setdefault(name.lower(), unescaped(value))
    return attributes
