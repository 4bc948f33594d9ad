"""Bookmarks as browsers export them (the Netscape format). Folders are classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborNode

from acird import limits
from acird.errors import LimitError
from acird.formats.documents import decode
from acird.formats.input_file import InputFile
from acird.formats.items import Exported, Item, folder_items, page_item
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
Folder = tuple[str, ...]


@dataclass
class _Link:
    url: str
    title: str
    folder: Folder
    tags: list[str]
    description: str = ""


def read_bookmarks(file: InputFile) -> Iterator[Item]:
    tree = parse_html(decode(file.read_whole()))
    links, folders = _walk(tree.css("h3, dl, a, dd"))
    yield from folder_items(folder for folder in folders if folder[:1] != (MODEL_FOLDER,))
    for link in links:
        classes = [format_path(link.folder)] if link.folder[:1] not in ((), (MODEL_FOLDER,)) else []
        # Where there are no folders, tags are how people filed; elsewhere they describe.
        classes += [] if folders else [format_path([tag]) for tag in link.tags]
        description = " ".join([link.description, ", ".join(link.tags if folders else [])])
        fields = {
            "url": link.url,
            "title": link.title,
            "description": description,
            "classes": classes,
        }
        yield page_item(None, fields)


def _walk(nodes: list[LexborNode]) -> tuple[list[_Link], list[Folder]]:
    links: list[_Link] = []
    folders: list[Folder] = []
    lists: dict[int, Folder] = {}
    heading: Folder | None = None
    previous = None
    for node in nodes:
        inside = _enclosing_folder(node, lists)
        if node.tag == "h3":
            heading = _folder_of(node, inside)
            folders += [heading] if heading else []
        elif node.tag == "dl":
            lists[node.mem_id], heading = (inside or ()) if heading is None else heading, None
        elif node.tag == "dd" and previous == "a" and links:
            links[-1].description = node.text(deep=False)
        elif node.tag == "a" and "href" in node.attributes:
            tags = [tag.strip() for tag in (node.attributes.get("tags") or "").split(",")]
            links.append(
                _Link(
                    node.attributes["href"] or "", node.text(), inside or (), [*filter(None, tags)]
                )
            )
            heading = None
        previous = node.tag
    return links, folders


def _enclosing_folder(node: LexborNode, lists: dict[int, Folder]) -> Folder | None:
    parent = node.parent
    while parent is not None and parent.mem_id not in lists:
        parent = parent.parent
    return None if parent is None else lists[parent.mem_id]


def _folder_of(heading: LexborNode, inside: Folder | None) -> Folder:
    name = clean_name(heading.text()[: limits.CLASS_NAME_CHARACTERS])
    # Only Safari puts folders outside every list.
    is_container = _CONTAINER_MARKS & heading.attributes.keys() or (
        inside is None and name in _SAFARI_CONTAINERS
    )
    folder = (*(inside or ()), *([] if is_container or not name else [name]))
    if len(folder) > limits.CLASS_LEVELS + (folder[:1] == (MODEL_FOLDER,)):
        raise LimitError(f"the folders are past the limit of {limits.CLASS_LEVELS} levels")
    return folder


def write_bookmarks(pages: Iterable[Exported], taxonomy: Taxonomy) -> Iterator[str]:
    links: dict[Folder, list[str]] = defaultdict(list)
    links |= {parse_path(taxonomy.path(each.id)): [] for each in taxonomy}
    for page in pages:
        link = f'<DT><A HREF="{escape(page.url)}">{escape(page.shown_title)}</A>\n'
        link += f"<DD>{escape(page.description)}\n" if page.description else ""
        folders = [
            *map(parse_path, page.classes),
            *((MODEL_FOLDER, *parse_path(p)) for p in page.model_classes),
        ]
        for folder in folders or [()]:
            links[folder].append(link)
    yield "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
    yield '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">\n'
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
