"""Which files are read as pages, by content type and by name, and why the others are not."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from acird import limits
from acird.errors import LimitError
from acird.messages import Message

HTML = (".html", ".htm", ".xhtml")
TEXT = (".txt", ".text", ".rst")
MARKDOWN = (".md", ".markdown")
TABLES = (".csv", ".tsv")
OFFICE = tuple(
    ".doc .docx .docm .dotx .rtf .odt .ott .xls .xlsx .xlsm .xlsb .ods .ots "
    ".ppt .pps .pptx .pptm .ppsx .odp .otp .epub".split()
)
BINARY = (*OFFICE, ".pdf")
DOCUMENTS = (*HTML, *TEXT, *MARKDOWN, *TABLES, *BINARY)
# Links to these are not worth a request. Any other name may be a page's.
NEVER_PAGES = frozenset(
    ".7z .avi .avif .bin .bmp .bz2 .css .deb .dmg .eot .exe .flac .gif .ico .iso .jar .jpeg .jpg "
    ".json .m4a .m4v .mkv .mov .mp3 .mp4 .mpg .msi .ogg .png .rar .rpm .svg .tar .tgz .tif .tiff "
    ".ttf .wav .webm .webp .whl .woff .woff2 .xz .zip".split()
)
# Servers that do not know a document's type call it a download, or the zip archive that it is.
_READABLE = re.compile(
    r"text/|$|.*(?:xml|pdf|rss|atom|csv|markdown|rtf|epub|opendocument|ms-?(?:word|excel|powerpoint)"
    r"|zip|octet-stream|download)"
)
_NOT_PROSE = re.compile(r"text/(?:css|javascript|calendar)|image/")
# By a telling part of the media type. The standard library's table lacks most of these.
_TYPE_BY_PART = {
    "wordprocessingml": "docx",
    "spreadsheetml": "xlsx",
    "presentationml": "pptx",
    "document.text": "odt",
    "document.spreadsheet": "ods",
    "document.presentation": "odp",
    "msword": "doc",
    "ms-excel": "xls",
    "ms-powerpoint": "ppt",
    "epub": "epub",
    "rtf": "rtf",
    "markdown": "md",
    "csv": "csv",
    "text/plain": "txt",
}

PDF_MAGIC = b"%PDF-"
ZIP_MAGIC = b"PK\x03\x04"
# The container of old Office files, and of encrypted new ones.
OLE_MAGIC = b"\xd0\xcf\x11\xe0"
OFFICE_MAGIC = (ZIP_MAGIC, OLE_MAGIC, b"{\\rtf")

CUT_SHORT = Message("the file is cut short; copy or download it again")
ENCRYPTED = Message("the file is encrypted; it opens only with a password")
PASSWORDS = Message("this is a list of passwords, which must not be made searchable")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_readable(content_type: str) -> bool:
    kind = media_type(content_type)
    return bool(_READABLE.match(kind)) and not _NOT_PROSE.match(kind)


def suffix_of(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def file_type_of(content: bytes, content_type: str, url: str) -> str:
    """A download's usual suffix, without the dot. An address need not have one, or the right one."""
    kind, suffix = media_type(content_type), suffix_of(urlsplit(url).path)
    if content[:1_000].lstrip().startswith(PDF_MAGIC):
        return "pdf"
    if "html" in kind and not content.startswith(OFFICE_MAGIC):
        return "html"
    if suffix in DOCUMENTS:
        return suffix[1:]
    return next((name for part, name in _TYPE_BY_PART.items() if part in kind), "")


def unknown_type(kind: str) -> str:
    """Say that a content type, or a file name's suffix, is not read."""
    if kind:
        return Message("{0} is not a type of file that ACIRD reads", kind)
    return Message("this is not a type of file that ACIRD reads")


def refuse_oversized(size: int) -> None:
    if size > limits.PAGE_BYTES:
        raise LimitError("the page is past the limit of {0} MB", limits.PAGE_BYTES // 10**6)
