"""Bookmarks as browsers export them (the Netscape format), and read-later services' HTML.

Folders are classes. Where there are none, tags are how people filed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from acird import limits
from acird.formats import own_folders
from acird.formats.dates import read_unix_time
from acird.formats.input_file import InputFile
from acird.formats.items import (
    Exported,
    Folder,
    Item,
    UnreadFields,
    check_levels,
    folder_items,
    own_folder_remarks,
    page_with_remarks,
)
from acird.formats.link_markup import Entry, Kind, RawEntry, parsed, raw_entries
from acird.formats.tag_lists import read_bracketed
from acird.method.knowledge.paths import clean_name, format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy

MODEL_FOLDER = "Filed by ACIRD"
_GENERATOR = "ACIRD"
_OWN_EXPORT = re.compile(rf'<meta name="generator" content="{_GENERATOR}">', re.IGNORECASE)
_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)
_READ_ATTRIBUTES = {"href", "add_date", "time_added", "tags", "acird_tags", "acird_saved"}
# Linkding puts its user's note after the page's description.
_LINKDING_NOTE = re.compile(r"(.*?)\[linkding-notes\](.*)\[/linkding-notes\]", re.DOTALL)


def read_bookmarks(file: InputFile) -> Iterator[Item]:
    return _read_links(file, _Outline(file, has_sections=False))


def read_read_later(file: InputFile) -> Iterator[Item]:
    """Read Pocket's or Instapaper's HTML, in which each heading names the folder below it."""
    return _read_links(file, _Outline(file, has_sections=True))


class _Outline:
    """Follows a file's headings and lists, to tell which folder each link is in."""

    def __init__(self, file: InputFile, *, has_sections: bool) -> None:
        start = file.head_text
        title = _TITLE.search(start)
        named = own_folders.service_named_in(title[1] if title else "")
        self._service = named or ("pocket" if has_sections else "")
        self._has_sections = has_sections
        self.is_own_export = bool(_OWN_EXPORT.search(start))
        self.folders: dict[Folder, None] = {}
        self.own_folders: set[str] = set()
        self.unread: dict[str, None] = {}

    def links(self, entries: Iterable[RawEntry]) -> Iterator[tuple[Entry, Folder]]:
        lists: list[Folder] = []
        # The folder that the next list holds.
        announced: Folder | None = None
        for entry in entries:
            inside = lists[-1] if lists else ()
            if entry.kind is Kind.LINK:
                yield parsed(entry), inside
            elif self._has_sections and entry.kind in (Kind.HEADING, Kind.FOLDER):
                lists = [self._folder_of(parsed(entry), (), is_outside_lists=False)]
            elif entry.kind is Kind.FOLDER:
                announced = self._folder_of(parsed(entry), inside, is_outside_lists=not lists)
            elif entry.kind is Kind.LIST_START:
                lists.append(inside if announced is None else announced)
                announced = None
            elif entry.kind is Kind.LIST_END:
                del lists[-1:]
                announced = None

    def _folder_of(self, heading: Entry, inside: Folder, *, is_outside_lists: bool) -> Folder:
        name = clean_name(heading.title[: limits.CLASS_NAME_CHARACTERS])
        if heading.note:
            self.unread["folders' notes"] = None
        # Only Safari puts folders outside every list.
        may_be_safaris = is_outside_lists or "folded" in heading.attributes
        has_own_name = not (inside or self.is_own_export) and own_folders.is_own_top_folder(
            name, self._service, may_be_safaris=may_be_safaris
        )
        if not name or has_own_name or own_folders.is_marked_as_own(heading.attributes):
            if name:
                self.own_folders.add(name)
            return inside
        folder = (*inside, name)
        check_levels(folder if _is_class(folder) else folder[1:])
        self.folders[folder] = None
        return folder


def _read_links(file: InputFile, outline: _Outline) -> Iterator[Item]:
    # A first pass over the folders alone shows whether there are any.
    list(outline.links(each for each in raw_entries(file) if each.kind is not Kind.LINK))
    yield from folder_items(folder for folder in outline.folders if _is_class(folder))
    tags_are_classes = not outline.folders and not outline.is_own_export
    for link, folder in outline.links(raw_entries(file)):
        if not link.attributes.keys() & _READ_ATTRIBUTES:
            continue
        fields = _fields_of(link)
        if not outline.is_own_export:
            outline.own_folders.update(filter(own_folders.is_status_tag, fields["tags"]))
            fields["tags"] = [tag for tag in fields["tags"] if not own_folders.is_status_tag(tag)]
        if tags_are_classes:
            fields["classes"] = [format_path([tag]) for tag in fields["tags"]]
        elif _is_class(folder):
            fields["classes"] = [format_path(folder)]
        outline.unread |= dict.fromkeys(link.attributes)
        yield from page_with_remarks(link.line, fields)
    yield UnreadFields([name for name in outline.unread if name not in _READ_ATTRIBUTES])
    yield from own_folder_remarks(outline.own_folders)


def _is_class(folder: Folder) -> bool:
    return bool(folder) and folder[0] != MODEL_FOLDER


def _fields_of(link: Entry) -> dict[str, Any]:
    attributes, note = link.attributes, link.note
    if note.endswith("[/linkding-notes]") and (parts := _LINKDING_NOTE.fullmatch(note)):
        note = f"{parts[2].strip()}\n\n{parts[1].strip()}"
    tags = read_bracketed(attributes.get("acird_tags", "")) or attributes.get("tags", "").split(",")
    added = attributes.get("add_date") or attributes.get("time_added", "")
    return {
        "url": attributes.get("href", ""),
        "title": link.title,
        "description": note,
        "saved": attributes.get("acird_saved") or read_unix_time(added),
        "tags": [tag for tag in tags if tag.strip()],
    }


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
