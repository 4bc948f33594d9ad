"""WARC archives, and the WET files of their text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from acird import limits
from acird.errors import InputError
from acird.formats import cap
from acird.formats.documents import read_document
from acird.formats.file_types import is_readable, media_type, refuse_oversized, unknown_type
from acird.formats.folders import document_fields
from acird.formats.input_file import InputFile
from acird.formats.items import Item, Skip, page_item, unread_item
from acird.messages import Foreign, Message


class _Response(NamedTuple):
    url: str
    content_type: str
    content: bytes


def read_warc(file: InputFile) -> Iterator[Item]:
    """Read each response under the cap, so that one past it costs only itself."""
    for response, item in cap.each(_item, _responses(file)):
        if not isinstance(item, InputError):
            yield item
        elif isinstance(response, _Response):
            yield unread_item(response.url, response.url, item)


def _responses(file: InputFile) -> Iterator[_Response | Skip]:
    with file.open() as stream:
        try:
            for record in ArchiveIterator(stream):
                # The other kinds of record describe the crawl, and are not rows.
                if record.rec_type in ("response", "resource", "conversion", "revisit"):
                    yield _response(record)
        except (ArchiveLoadFailed, AttributeError) as error:
            raise InputError(
                "the WARC is damaged: {0}", Foreign(" ".join(str(error).split())[:100])
            ) from None


def _response(record: Any) -> _Response | Skip:
    url = (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
    headers = record.http_headers or record.rec_headers
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    content_type = headers.get_header("Content-Type") or ""
    if record.rec_type == "revisit":
        return Skip(None, Message("{0}: a revisit has no content of its own", url), is_error=False)
    if status != "200" or url.startswith(("dns:", "metadata:")):
        return Skip(
            None,
            Message("{0}: not a page (HTTP {1}, {2})", url, status, content_type),
            is_error=False,
        )
    if not is_readable(content_type):
        return unread_item(url, url, unknown_type(media_type(content_type)), is_error=False)
    try:
        content = record.content_stream().read(limits.PAGE_BYTES + 1)
        refuse_oversized(len(content))
        if getattr(record.raw_stream, "limit", 0) > 0 and record.raw_stream.read(1) == b"":
            raise InputError("the record is cut short")
    except InputError as error:
        return unread_item(url, url, error)
    return _Response(url, content_type, content)


def _item(response: _Response | Skip) -> Item:
    if isinstance(response, Skip):
        return response
    document = read_document(response.content, response.content_type, response.url)
    return page_item(None, {"url": response.url, **document_fields(document)})
