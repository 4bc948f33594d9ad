"""The bytes of one document, of any type that is read, as text or HTML."""

import re
import zlib
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats import file_types
from acird.formats.codings import GZIP_MAGIC, narrowed, unpack
from acird.formats.feeds import read_feed
from acird.formats.file_types import media_type, refuse_oversized, suffix_of
from acird.formats.sitemaps import read_sitemap

_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title|p|div|h1)\b", re.IGNORECASE)
_XML_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>/]")
_SITEMAP_ROOTS = (b"urlset", b"sitemapindex")
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf|\s+|<\?.*?\?>|<!--.*?-->)++", re.DOTALL)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")
# Rendering takes about 3 s a megabyte, so longer Markdown is read as the plain text that it also is.
_RENDERED_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Document:
    """A document's content. A sitemap or feed has `entries`, the addresses that it lists.

    A sitemap may give `dates` for them, and may have been cut off on its way.
    """

    text: str | None = None
    html: str | None = None
    entries: list[str] | None = None
    lists_sitemaps: bool = False
    is_feed: bool = False
    dates: dict[str, str] | None = None
    is_cut_off: bool = False


def read_document(content: bytes, content_type: str = "", url: str = "") -> Document:
    """Read a document, or raise an InputError that says why it cannot be read.

    Its content decides its type. Only kinds of plain text are told apart by `content_type` and `url`.
    """
    if content.startswith(GZIP_MAGIC):
        content, content_type = _gunzip(content), ""
        if len(content) > limits.PAGE_BYTES:
            return _read_large_sitemap(content)
    name = PurePosixPath(unquote(urlsplit(url).path)).name
    if not content.strip() and suffix_of(name) in file_types.BINARY:
        raise InputError("the file is empty")
    # The readers are imported late, since most directories hold only HTML.
    if content.lstrip().startswith(file_types.PDF_MAGIC):
        from acird.formats.pdf import read_pdf

        return Document(text=read_pdf(content))
    if content.startswith(file_types.OFFICE_MAGIC):
        from acird.formats.office import read_office

        return Document(html=read_office(content, _file_title(name)))
    return _read_xml_list(content) or _read_characters(content, content_type, name)


def read_text(text: str, name: str, kind: str = "") -> Document:
    """Read plain text, Markdown or CSV. `name` is its file's, and `kind` its media type."""
    is_markdown = "markdown" in kind or suffix_of(name) in file_types.MARKDOWN
    if is_markdown and len(text) <= _RENDERED_CHARACTERS:
        from acird.formats.markdown import read_markdown

        return Document(html=read_markdown(text, _file_title(name)))
    if _is_table(name, kind):
        # The first line is the title, and a row of column names makes a poor one.
        return Document(text=f"{_file_title(name)}\n\n{text}".lstrip())
    return Document(text=text)


def decode(content: bytes, content_type: str = "") -> str:
    return html_to_unicode(content_type, content)[1]


def _read_xml_list(content: bytes) -> Document | None:
    """Read a sitemap or a feed. Return None for anything else."""
    content = narrowed(content)
    start = _start_of(content)
    root = _XML_ROOT.search(start) if start.startswith(b"<") else None
    if root and root[1] in _SITEMAP_ROOTS:
        entries, dates, is_cut_off = read_sitemap(content)
        is_index = root[1] == b"sitemapindex"
        return Document(
            entries=entries, lists_sitemaps=is_index, dates=dates, is_cut_off=is_cut_off
        )
    if root and root[1] != b"html" and not _LOOKS_LIKE_HTML.search(start[: root.start()]):
        feed = read_feed(content)
        return Document(html=feed.as_html(), entries=[e.url for e in feed.entries], is_feed=True)
    return None


def _start_of(content: bytes) -> bytes:
    """The first bytes after any byte-order mark, XML declarations and comments."""
    prologue = _PROLOGUE.match(content)
    start = prologue.end() if prologue else 0
    return content[start : start + 4000]


def _read_large_sitemap(content: bytes) -> Document:
    """Only a sitemap may be larger than a page."""
    root = _XML_ROOT.search(start := _start_of(narrowed(content)))
    is_xml = root is not None and root[1] in _SITEMAP_ROOTS
    if not (is_xml or start.startswith(b"http")):
        refuse_oversized(len(content))
    if len(content) > limits.SITEMAP_BYTES:
        raise LimitError("the sitemap is past the limit of {0} MB", limits.SITEMAP_BYTES // 2**20)
    document = _read_xml_list(content) or _read_characters(content, "text/plain", "")
    if document.entries is None:
        refuse_oversized(len(content))
    return replace(document, text=None)


def _read_characters(content: bytes, content_type: str, name: str) -> Document:
    text, kind = decode(content, content_type), media_type(content_type)
    if "html" in kind:
        return Document(html=text)
    if "\x00" in text[:2000] or len(_CONTROL_CHARACTER.findall(text[:2000])) > 20:
        raise InputError("this is not a type of file that ACIRD reads, or it is damaged")
    is_declared_text = (
        kind in ("text/plain", "text/markdown", "text/x-markdown")
        or suffix_of(name) in file_types.MARKDOWN
        or _is_table(name, kind)
    )
    if not is_declared_text and _LOOKS_LIKE_HTML.search(content[:4000]):
        return Document(html=text)
    words = (found[0] for found in re.finditer(r"\S+", text))
    if text.strip() and all(word.startswith(("http://", "https://")) for word in words):
        return Document(text=text, entries=text.split())
    return read_text(text, name, kind)


def _is_table(name: str, kind: str) -> bool:
    return kind.endswith(("csv", "separated-values")) or suffix_of(name) in file_types.TABLES


def _file_title(name: str) -> str:
    """Return "staff phones" for "staff_phones.csv", and nothing for a name such as "get.php"."""
    is_own_name = suffix_of(name) in file_types.DOCUMENTS
    return PurePosixPath(name.removesuffix(".gz")).stem.replace("_", " ") if is_own_name else ""


def _gunzip(content: bytes) -> bytes:
    try:
        return unpack(content, limits.SITEMAP_BYTES + 1)
    except zlib.error as error:
        raise InputError("the gzip data is damaged: {0}", error) from None
