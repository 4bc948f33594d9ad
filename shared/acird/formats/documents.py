"""The bytes of one web document, as text or HTML."""

import re
import threading
import zlib
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.feeds import read_feed
from acird.formats.input_file import GZIP_MAGIC
from acird.formats.sitemaps import read_sitemap

_TITLE_CHARACTERS = 120
_READABLE = re.compile(r"text/|.*(?:xml|pdf|gzip|octet-stream|rss|atom)|$")
_NOT_PROSE = re.compile(r"text/(?:css|javascript|calendar)|image/|.*openxml")
_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title|p|div|h1)\b", re.IGNORECASE)
_XML_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]")
# PDFium is not thread-safe.
_PDF_LOCK = threading.Lock()


@dataclass(frozen=True)
class Document:
    """A sitemap or feed has `entries`, the addresses that it lists."""

    text: str | None = None
    html: str | None = None
    entries: list[str] | None = None
    lists_sitemaps: bool = False
    is_feed: bool = False


def is_readable(content_type: str) -> bool:
    media_type = content_type.partition(";")[0].strip().lower()
    return bool(_READABLE.match(media_type)) and not _NOT_PROSE.match(media_type)


def read_document(content: bytes, content_type: str = "") -> Document:
    if content.startswith(GZIP_MAGIC):
        content, content_type = _gunzip(content), ""
    if content.startswith(b"%PDF-"):
        return Document(text=_pdf_text(content))
    root = (
        _XML_ROOT.search(content[:4000])
        if content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<"
        else None
    )
    if root and root[1] in (b"urlset", b"sitemapindex"):
        return Document(entries=read_sitemap(content), lists_sitemaps=root[1] == b"sitemapindex")
    if root and root[1] != b"html" and not _LOOKS_LIKE_HTML.search(content[: root.start()]):
        feed = read_feed(content)
        return Document(html=feed.as_html(), entries=[e.url for e in feed.entries], is_feed=True)
    text = decode(content, content_type)
    if "\x00" in text[:2000] and "html" not in content_type.lower():
        raise InputError("the content is not HTML, text or PDF")
    declares_text = content_type.lower().startswith(("text/plain", "text/markdown"))
    if "html" in content_type.lower() or (
        not declares_text and _LOOKS_LIKE_HTML.search(content[:4000])
    ):
        return Document(html=text)
    lines = text.split()
    if lines and all(line.startswith(("http://", "https://")) for line in lines):
        return Document(text=text, entries=lines)
    return Document(text=text)


def first_line(text: str) -> str:
    """What serves as the title of a document that has none."""
    lines = (line.strip("#=- \t\r") for line in text[:2_000].split("\n"))
    return next(filter(None, lines), "").removeprefix("title:").strip()[:_TITLE_CHARACTERS]


def decode(content: bytes, content_type: str = "") -> str:
    return html_to_unicode(content_type, content)[1]


def _gunzip(content: bytes) -> bytes:
    try:
        unpacked = zlib.decompressobj(wbits=31).decompress(content, limits.PAGE_BYTES + 1)
    except zlib.error as error:
        raise InputError(f"the gzip data is damaged: {error}") from None
    refuse_oversized(len(unpacked))
    return unpacked


def refuse_oversized(size: int) -> None:
    if size > limits.PAGE_BYTES:
        raise LimitError(f"the page is past the limit of {limits.PAGE_BYTES // 10**6} MB")


def _pdf_text(content: bytes) -> str:
    import pypdfium2

    sheets, size = [], 0
    with _PDF_LOCK:
        try:
            with pypdfium2.PdfDocument(content) as document:
                sheets.append(document.get_metadata_value("Title"))
                for sheet in document:
                    sheets.append(sheet.get_textpage().get_text_bounded())
                    refuse_oversized(size := size + len(sheets[-1]))
        except pypdfium2.PdfiumError as error:
            raise InputError(f"the PDF cannot be read: {error}") from None
    return "\n\n".join(filter(None, sheets)).replace("\r\n", "\n")
