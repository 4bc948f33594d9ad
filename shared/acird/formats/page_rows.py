"""Make pages of a table's rows. JSON records with other products' keys are read as rows too."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from acird.formats.class_cells import class_references
from acird.formats.columns import ADDRESS_ROLES, TEXT_ROLES, Columns
from acird.formats.dates import DateOrder
from acird.formats.items import Item, Row, Skip, page_with_remarks
from acird.formats.tag_lists import read_tags
from acird.messages import Message
from acird.method.knowledge.paths import format_path
from acird.method.text.spans import plain_text
from acird.urls import text_address, with_scheme

_NOTE_ROLES = ("note", "description", "highlights")
_READ_ROLES = (
    *(*ADDRESS_ROLES, *TEXT_ROLES, *_NOTE_ROLES, "title", "name", "label"),
    *("tags", "keywords", "classes", "rejected", "model_classes"),
)
_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]*:\S")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_HTML = re.compile(r"^<(?:!doctype|\w+[\s/>])|</(?:p|div|h[1-6]|li|a)>|<br\s?/?>", re.IGNORECASE)
# What Wallabag stores for a page that it could not fetch.
_NO_CONTENT = "wallabag can't retrieve contents for this article"
_TITLE_CHARACTERS = 120
# For each role, a row's filled cells.
_Cells = dict[str, list[str]]


class PageRows:
    """Reads the rows under one header. Where no column names classes, tags may stand in."""

    def __init__(
        self, columns: Columns, find_date_order: Callable[[], DateOrder], *, tags_may_file: bool
    ) -> None:
        self._columns, self._product = columns, columns.product
        self._find_date_order = find_date_order
        self._tags_are_classes = tags_may_file and not columns.names_classes
        # Few cells of classes differ.
        self._class_references = lru_cache(maxsize=2_000)(class_references)
        self._passed_over: set[int] = set()
        self.own_folders: set[str] = set()

    def items(self, row: Row) -> list[Item]:
        fields, references = self.fields(row)
        if not fields["url"] and (written := self._columns.cell(row.cells, "url")):
            return [Skip(row.line, Message("{0} is not an address", written[:80]))]
        return self.page(row, fields, references)

    def page(self, row: Row, fields: dict[str, Any], references: Sequence[str]) -> list[Item]:
        if not fields.get("url") and (self._columns.is_corpus or self._product.has_unlinked_items):
            fields = unlinked_page(fields, self._columns.cell(row.cells, "id"))
            if not fields.get("url"):
                reason = Message("the row has neither an address nor a text")
                return [Skip(row.line or None, reason)]
        return page_with_remarks(row.line or None, fields, references, self._date_order)

    def fields(self, row: Row) -> tuple[dict[str, Any], list[str]]:
        """Give a row as the fields of a record, and the classes that it refers to."""
        columns, width = self._columns, len(row.cells)
        cells = {
            role: filled
            for role, places in columns.roles.items()
            if (filled := [row.cells[at] for at in places if at < width and row.cells[at]])
        }
        tags = self._tags(cells["tags"]) if "tags" in cells else []
        keywords = self._tags(cells["keywords"]) if "keywords" in cells else []
        fields: dict[str, Any] = {
            "url": self._address(row, cells),
            "title": self._first(row, cells, "title", "name", "label"),
            "description": self._note(cells),
            "saved": date_cell(columns, row.cells),
        }
        if tags or keywords:
            fields["tags"] = tags + keywords
        if columns.tiers:
            fields["classes"] = format_path(filter(None, columns.tier_names(row.cells)))
        if "rejected" in cells:
            fields["rejected"] = class_references(cells["rejected"][0])
        if "html" in cells:
            fields["html"] = self._first(row, cells, "html")
        text = self._first(row, cells, "text", "content")
        if text and not text.startswith(_NO_CONTENT):
            is_html = not cells.keys() & {"text", "html"} and _HTML.search(text)
            fields["html" if is_html else "text"] = text
        classes = tags if self._tags_are_classes else cells.get("classes", [])
        return fields, self._references(classes)

    def unread_headings(self) -> list[str]:
        """Name the columns whose values, in the rows so far, were left out."""
        columns = self._columns
        read = columns.places(*_READ_ROLES) + _date_places(columns)
        if columns.is_corpus:
            read += columns.places("id")
        return columns.headings_outside([at for at in read if at not in self._passed_over])

    def _date_order(self) -> DateOrder:
        shown = self._find_date_order()
        return self._product.date_order if shown is DateOrder.UNKNOWN else shown

    def _address(self, row: Row, cells: _Cells) -> str:
        if "model_classes" in self._columns.roles and "url" in cells:
            # ACIRD's own export has identifiers, and `doc:1` is not a host with its port.
            return cells["url"][0]
        # "Address" may be a street, beside a "Website".
        places = self._columns.roles.get("url", [])
        for number, at in enumerate(places, 1):
            address = with_scheme(row.links.get(at) or "".join(row.cells[at : at + 1]))
            if _ADDRESS.match(address):
                if places[number:] or "doi" in cells or "isbn" in cells:
                    others = places[number:] + self._columns.places("doi", "isbn")
                    self._pass_over(row, others, kept=address)
                return address
        if "doi" in cells and (doi := _DOI.search(cells["doi"][0])):
            return f"https://doi.org/{doi[0]}"
        return f"urn:isbn:{cells['isbn'][0].split()[0]}" if "isbn" in cells else ""

    def _first(self, row: Row, cells: _Cells, *roles: str) -> str:
        """Give the first filled cell with one of the roles. A page has room for only one."""
        filled = [cell for role in roles for cell in cells.get(role, ())]
        if len(filled) > 1:
            self._pass_over(row, self._columns.places(*roles), kept=filled[0])
        return filled[0] if filled else ""

    def _pass_over(self, row: Row, places: Sequence[int], kept: str) -> None:
        for at in places:
            if at < len(row.cells) and row.cells[at] not in ("", kept):
                self._passed_over.add(at)

    def _note(self, cells: _Cells) -> str:
        """Join the note, the excerpt and the highlights. As text, they would stop the page's fetch."""
        if self._product.has_html_notes and "note" in cells:
            cells["note"] = [plain_text(note) for note in cells["note"]]
        paragraphs = dict.fromkeys(cell for role in _NOTE_ROLES for cell in cells.get(role, ()))
        return "\n\n".join(paragraphs)

    def _tags(self, cells: list[str]) -> list[str]:
        separator = self._product.tag_separator
        return [tag for cell in cells for tag in read_tags(cell, separator)]

    def _references(self, cells: list[str]) -> list[str]:
        references = [each for cell in cells for each in self._class_references(cell)]
        if own := self._product.own_folders:
            self.own_folders.update(each for each in references if each in own)
            return [each for each in references if each not in own]
        return references


def date_cell(columns: Columns, cells: Sequence[str]) -> str:
    places = _date_places(columns)
    return cells[places[0]] if places and places[0] < len(cells) else ""


def _date_places(columns: Columns) -> list[int]:
    """Find the saved date's column. Beside "Date added", a plain "Date" is the page's own."""
    roles = columns.roles
    return (roles.get("saved") or roles.get("created") or roles.get("date") or [])[:1]


def unlinked_page(fields: dict[str, Any], given_id: str = "") -> dict[str, Any]:
    """Give an address to a page that has words but none. A short text is its title too."""
    title = str(fields.get("title") or "").strip()
    text = str(fields.get("text") or fields.get("html") or fields.get("description") or "").strip()
    if not title and not text:
        return fields
    url = f"{text_address(title, text)}:{given_id[:200]}".removesuffix(":")
    if not title and "text" in fields and len(text) <= _TITLE_CHARACTERS:
        title = text
    return fields | {"url": url, "title": title}
