"""Bookmarks as browsers export them (the Netscape format). Folders are classes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from html import escape

from selectolax.lexbor import LexborNode

from acird import limits
from acird.errors import LimitError
from acird.formats.dates import read_unix_time
from acird.formats.documents import decode
from acird.formats.input_file import InputFile
from acird.formats.items import Exported, Item, folder_items, page_with_remarks
from acird.formats.tag_lists import read_json_tags
from acird.method.knowledge.paths import clean_name, format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.spans import parse_html

MODEL_FOLDER = "Filed by ACIRD"
# The browser's own containers say where a link is shown, not what it is about.
_CONTAINER_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_SAFARI_CONTAINERS = {
    "Favorites",
    "Favourites",
    "Bookmarks Menu",
    "BookmarksBar",
    "BookmarksMenu",
    "Reading List",
}
_GENERATOR = "ACIRD"
Folder = tuple[str, ...]


@dataclass
class _Link:
    url: str
    title: str
    folder: Folder
    tags: list[str]
    saved: datetime | str | None
    note: str = ""


def read_bookmarks(file: InputFile) -> Iterator[Item]:
    tree = parse_html(decode(file.read_whole()))
    links, folders = _links_and_folders(tree.css("h3, dl, a, dd"))
    yield from folder_items(folder for folder in folders if _is_class(folder))
    # Where there are no folders, tags are how people filed. In an export, they are only tags.
    is_export = tree.css_first(f'meta[name="generator"][content="{_GENERATOR}"]') is not None
    tags_are_classes = not folders and not is_export
    for link in links:
        if tags_are_classes:
            classes = [format_path([tag]) for tag in link.tags]
        else:
            classes = [format_path(link.folder)] if _is_class(link.folder) else []
        fields = {
            "url": link.url,
            "title": link.title,
            "description": link.note,
            "saved": link.saved,
            "tags": link.tags,
            "classes": classes,
        }
        yield from page_with_remarks(None, fields)


def _is_class(folder: Folder) -> bool:
    return bool(folder) and folder[0] != MODEL_FOLDER


def _links_and_folders(nodes: list[LexborNode]) -> tuple[list[_Link], list[Folder]]:
    """Follow the file's nodes in order. A heading names the folder that the next list holds."""
    links: list[_Link] = []
    folders: list[Folder] = []
    lists: dict[int, Folder] = {}
    heading: Folder | None = None
    previous = None
    for node in nodes:
        inside = _enclosing_folder(node, lists)
        if node.tag == "h3":
            heading = _folder_of(node, inside)
            if heading:
                folders.append(heading)
        elif node.tag == "dl":
            lists[node.mem_id] = (inside or ()) if heading is None else heading
            heading = None
        elif node.tag == "dd" and previous == "a" and links:
            links[-1].note = _note_of(node)
        elif node.tag == "a" and "href" in node.attributes:
            links.append(_link_of(node, inside or ()))
            heading = None
        previous = node.tag
    return links, folders


def _link_of(anchor: LexborNode, folder: Folder) -> _Link:
    attributes = {name: value or "" for name, value in anchor.attributes.items()}
    tags = read_json_tags(attributes.get("acird_tags", "")) or attributes.get("tags", "").split(",")
    return _Link(
        url=attributes["href"],
        title=anchor.text(),
        folder=folder,
        tags=[tag for tag in tags if tag.strip()],
        saved=attributes.get("acird_saved") or read_unix_time(attributes.get("add_date", "")),
    )


def _note_of(definition: LexborNode) -> str:
    note = ""
    for child in definition.iter(include_text=True):
        # The format leaves its tags open, so what follows the note may be parsed as inside it.
        if child.tag in ("dl", "dt", "h3", "script", "style"):
            break
        if child.tag == "br":
            note += "\n"
        elif child.prev and child.prev.tag == "br":
            note += child.text().removeprefix("\n")
        else:
            note += child.text()
    return note


def _enclosing_folder(node: LexborNode, lists: dict[int, Folder]) -> Folder | None:
    parent = node.parent
    while parent is not None and parent.mem_id not in lists:
        parent = parent.parent
    return None if parent is None else lists[parent.mem_id]


def _folder_of(heading: LexborNode, inside: Folder | None) -> Folder:
    name = clean_name(heading.text()[: limits.CLASS_NAME_CHARACTERS])
    # Only Safari puts folders outside every list.
    is_safaris = inside is None and name in _SAFARI_CONTAINERS
    is_container = is_safaris or not _CONTAINER_MARKS.isdisjoint(heading.attributes)
    folder = inside or ()
    if name and not is_container:
        folder = (*folder, name)
    levels = len(folder) if _is_class(folder) else len(folder) - 1
    if levels > limits.CLASS_LEVELS:
        raise LimitError(f"the folders are past the limit of {limits.CLASS_LEVELS} levels")
    return folder


def write_bookmarks(pages: Iterable[Exported], taxonomy: Taxonomy) -> Iterator[str]:
    links: dict[Folder, list[str]] = defaultdict(list)
    links |= {parse_path(taxonomy.path(each.id)): [] for each in taxonomy}
    for page in pages:
        link = _written_link(page)
        folders = [
            *map(parse_path, page.classes),
            *((MODEL_FOLDER, *parse_path(path)) for path in page.model_classes),
        ]
        for folder in folders or [()]:
            links[folder].append(link)
    yield "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
    yield '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">\n'
    yield f'<META NAME="generator" CONTENT="{_GENERATOR}">\n'
    yield "<TITLE>Bookmarks</TITLE>\n<H1>Bookmarks</H1>\n<DL><p>\n"
    opened: Folder = ()
    for folder in sorted(links):
        while folder[: len(opened)] != opened:
            opened = opened[:-1]
            yield "</DL><p>\n"
        for name in folder[len(opened) :]:
            yield f"<DT><H3>{escape(name)}</H3>\n<DL><p>\n"
        opened = folder
        yield from links[folder]
    yield "</DL><p>\n" * (len(opened) + 1)


def _written_link(page: Exported) -> str:
    """Write one link. What ADD_DATE and TAGS cannot hold is also in attributes that browsers skip."""
    attributes = {"HREF": page.url}
    if page.saved:
        attributes["ADD_DATE"] = str(max(0, int(page.saved.timestamp())))
        if read_unix_time(attributes["ADD_DATE"]) != page.saved:
            attributes["ACIRD_SAVED"] = page.saved.isoformat()
    if page.tags:
        attributes["TAGS"] = ",".join(tag.replace(",", "，") for tag in page.tags)
        if any("," in tag for tag in page.tags):
            attributes["ACIRD_TAGS"] = json.dumps(page.tags, ensure_ascii=False)
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    link = f"<DT><A {written}>{escape(page.shown_title)}</A>\n"
    return f"{link}<DD>{escape(page.description)}\n" if page.description else link
