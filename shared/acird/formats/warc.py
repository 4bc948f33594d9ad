"""WARC archives, and the WET files of their text."""

from collections.abc import Iterator
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from acird import limits
from acird.errors import InputError
from acird.formats.documents import first_line, is_readable, read_document, refuse_oversized
from acird.formats.input_file import InputFile
from acird.formats.items import Item, Skip, page_item


def read_warc(file: InputFile) -> Iterator[Item]:
    with file.open() as stream:
        try:
            for record in ArchiveIterator(stream):
                # The other kinds of record describe the crawl, and are not rows.
                if record.rec_type in ("response", "resource", "conversion", "revisit"):
                    yield _item(record)
        except (ArchiveLoadFailed, AttributeError) as error:
            raise InputError(f"the WARC is damaged: {' '.join(str(error).split())[:100]}") from None


def _item(record: Any) -> Item:
    url = (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
    headers = record.http_headers or record.rec_headers
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    content_type = headers.get_header("Content-Type") or ""
    if record.rec_type == "revisit":
        return Skip(None, f"{url}: a revisit has no content of its own", is_error=False)
    if status != "200" or not is_readable(content_type) or url.startswith(("dns:", "metadata:")):
        return Skip(None, f"{url}: not a page (HTTP {status}, {content_type})", is_error=False)
    try:
        content = record.content_stream().read(limits.PAGE_BYTES + 1)
        refuse_oversized(len(content))
        if getattr(record.raw_stream, "limit", 0) > 0 and record.raw_stream.read(1) == b"":
            raise InputError("the record is cut short")
        document = read_document(content, content_type)
    except InputError as error:
        return Skip(None, f"{url}: {error}")
    if document.html is not None:
        return page_item(None, {"url": url, "html": document.html})
    return page_item(
        None, {"url": url, "title": first_line(document.text or ""), "text": document.text}
    )
