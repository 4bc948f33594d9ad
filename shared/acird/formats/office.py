"""Office and OpenDocument text, spreadsheets and slides, RTF and EPUB, as simple HTML.

Only anydoc's `to_document` is called, which has no way to the network.
"""

import io
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from html import escape

import anydoc
from lxml import etree

from acird.errors import InputError, LimitError
from acird.formats.file_types import CUT_SHORT, ENCRYPTED, OLE_MAGIC, ZIP_MAGIC, refuse_oversized
from acird.formats.titles import real_title
from acird.messages import Foreign

_SPREADSHEETS = ("xlsx", "ods")
_PROPERTIES = ("docProps/core.xml", "meta.xml")
_PROPERTIES_BYTES = 100_000
_FIRST_LINES = 5
_OLE_SECTOR_BYTES = 512


def office_format(content: bytes) -> anydoc.Format | None:
    """Return "docx", "ods" and so on. An old .xls counts as "xlsx"."""
    return anydoc.format_from_bytes(content)


def is_cut_short(content: bytes) -> bool:
    """Tell whether a file that cannot be read lacks its end."""
    if content.startswith(ZIP_MAGIC):
        return not zipfile.is_zipfile(io.BytesIO(content))
    if content.startswith(OLE_MAGIC):
        return len(content) % _OLE_SECTOR_BYTES > 0
    return not content.rstrip(b"\0 \r\n").endswith(b"}")


def read_office(content: bytes, file_title: str) -> str:
    """Return the document as HTML. `file_title` is the title that its file's name gives."""
    kind = office_format(content)
    document, writer = _convert(content, kind), _Writer()
    body = writer.blocks(document.blocks)
    body += "".join(writer.blocks(note.blocks) for note in document.notes)
    if not writer.first_lines:
        if is_cut_short(content):
            raise InputError(CUT_SHORT)
        raise InputError("the document has no text; if it holds scans, they need OCR first")
    # A spreadsheet's headings are only the names of its sheets.
    own = [file_title] if kind in _SPREADSHEETS else writer.headings
    title = real_title([_stated_title(content), *own, *writer.first_lines, file_title])
    html = f"<!doctype html><title>{escape(title)}</title>{body}"
    refuse_oversized(len(html.encode()))
    return html


def _convert(content: bytes, kind: anydoc.Format | None) -> anydoc.Document:
    try:
        # Encryption hides a new Office file's kind, but any kind's reader sees that it is encrypted.
        return anydoc.to_document(content, kind or "docx")
    except anydoc.EncryptedError:
        raise InputError(ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        raise LimitError("the document is past a limit: {0}", error) from None
    except anydoc.ConvertError as error:
        raise _why_unreadable(content, kind, error) from None


def _why_unreadable(content: bytes, kind: anydoc.Format | None, error: Exception) -> InputError:
    if is_cut_short(content):
        return InputError(CUT_SHORT)
    if kind:
        detail = str(error).removeprefix("malformed document: ")
        return InputError("the document is damaged: {0}", Foreign(detail[:275]))
    if content.startswith(ZIP_MAGIC):
        return InputError("this is a zip archive, and not a document that ACIRD reads")
    return InputError("this is an Office file, but ACIRD finds no text, sheets or slides in it")


def _stated_title(content: bytes) -> str:
    """Return the title in the file's properties, which anydoc leaves out."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    # Damaged properties cost only the title.
    with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, etree.XMLSyntaxError):
        archive = zipfile.ZipFile(io.BytesIO(content))
        if name := next((each for each in _PROPERTIES if each in archive.namelist()), None):
            properties = etree.fromstring(archive.open(name).read(_PROPERTIES_BYTES), parser)
            return str(properties.findtext(".//{http://purl.org/dc/elements/1.1/}title", ""))
    return ""


class _Writer:
    """Writes the tags that carry weight, and notes what might serve as a title."""

    def __init__(self) -> None:
        self.headings: list[str] = []
        self.first_lines: list[str] = []

    def blocks(self, blocks: Iterable[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: anydoc.Block) -> str:
        if table := block.table:
            return "".join(f"<p>{self._row(row)}</p>" for row in table.grid)
        if listed := block.list:
            items = (f"<li>{self.blocks(item.blocks)}</li>" for item in listed.items)
            return f"<ul>{''.join(items)}</ul>"
        if quoted := block.blocks:
            return f"<blockquote>{self.blocks(quoted)}</blockquote>"
        tag = f"h{block.level}" if block.kind == "heading" else "p"
        return f"<{tag}>{self._line(block)}</{tag}>"

    def _row(self, row: Iterable[anydoc.CellSlot]) -> str:
        """Write a row as one line, which reads better in a snippet and is smaller than its cells."""
        blocks = (block for slot in row if slot.cell for block in slot.cell.blocks)
        cells = (self._line(b) if b.kind == "paragraph" else self._block(b) for b in blocks)
        return " | ".join(filter(None, cells))

    def _line(self, block: anydoc.Block) -> str:
        content = block.content or []
        is_heading = block.kind == "heading"
        if is_heading or len(self.first_lines) < _FIRST_LINES:
            text = (block.text or _plain(content)).strip()
            self.first_lines += [text] if text else []
            self.headings += [text] if is_heading else []
        return escape(block.text or "", quote=False) + _inlines(content)


def _plain(inlines: Iterable[anydoc.Inline]) -> str:
    return "".join(
        " " if each.kind == "line_break" else each.text or _plain(each.content or [])
        for each in inlines
    )


def _inlines(inlines: Iterable[anydoc.Inline]) -> str:
    return "".join(map(_inline, inlines))


def _inline(inline: anydoc.Inline) -> str:
    if inline.kind == "line_break":
        return "<br>"
    if inline.kind == "image":
        return f'<img alt="{escape(inline.alt or "")}">'
    if target := inline.target:
        shown = _inlines(inline.content or [])
        is_web = target.kind == "external"
        return f'<a href="{escape(target.value)}">{shown}</a>' if is_web else shown
    text, style = escape(inline.text or "", quote=False), inline.style
    if style and style.bold:
        return f"<b>{text}</b>"
    return f"<i>{text}</i>" if style and style.italic else text
