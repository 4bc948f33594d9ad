"""Read an answer's body within its limit of size, which is larger for a sitemap."""

import asyncio
import re
import zlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from aiohttp import ClientPayloadError, ClientResponse

from acird import limits
from acird.formats.codings import GZIP_MAGIC, narrowed, unpack
from acird.formats.file_types import is_readable
from acird.messages import Message
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.failures import FetchError

_CHUNK_BYTES = 2**16
_GZIP = 16 + zlib.MAX_WBITS
# A longer body is looked at: it is refused if it says that it is too large, or packed if a sitemap.
_SMALL_BYTES = 1_000_000
_BEGINNING_BYTES = 4_000
# In XML, after any declaration and comments, or as plain text with an address on each line.
_SITEMAP = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:https?://|(?:(?:<!--.*?-->|<[?!].*?>)\s*+)*+<(?:\w+:)?(?:urlset|sitemapindex)[\s>])",
    re.DOTALL,
)
# What a script may ask for in vain. The last one never ends.
_NEVER_TEXT = ("image/", "font/", "audio/", "video/", "text/event-stream")


class Body(NamedTuple):
    """`is_cut` says that there was more than `content`."""

    content: bytes = b""
    is_cut: bool = False


BodyReader = Callable[[ClientResponse], Awaitable[Body]]


async def read_page(reply: ClientResponse) -> Body:
    """Read a page or a sitemap whole, or raise. The bodies of errors and pictures are left unread."""
    if reply.status >= 300 or not is_readable(reply.headers.get("content-type", "")):
        return Body()
    body = await _read_more(reply, b"", _SMALL_BYTES)
    if len(body) > _SMALL_BYTES and _is_sitemap(body):
        return Body(await _read_sitemap(reply, body))
    return await _read_rest(reply, body)


async def read_part(reply: ClientResponse) -> Body:
    """Read whole what a page's scripts ask for, or raise."""
    return Body() if reply.content_type.startswith(_NEVER_TEXT) else await _read_rest(reply, b"")


async def read_up_to(most_bytes: int, reply: ClientResponse, beginning: bytes = b"") -> Body:
    content = await _read_more(reply, beginning, most_bytes)
    is_cut = len(content) > most_bytes
    for _ in _codings_left(reply):
        try:
            content = await asyncio.to_thread(unpack, content, most_bytes + 1)
        except zlib.error as error:
            raise ClientPayloadError(str(error)) from None
        is_cut |= len(content) > most_bytes
    return Body(content[:most_bytes], is_cut)


async def _read_rest(reply: ClientResponse, beginning: bytes) -> Body:
    if (reply.content_length or 0) <= limits.PAGE_BYTES:
        body = await read_up_to(limits.PAGE_BYTES, reply, beginning)
        if not body.is_cut:
            return body
    raise _too_large(Message("the page is past the limit of {0} MB", limits.PAGE_BYTES // 10**6))


async def _read_more(reply: ClientResponse, beginning: bytes, most_bytes: int) -> bytes:
    """Read on until the body ends or is past `most_bytes`."""
    chunks, size = [beginning], len(beginning)
    while size <= most_bytes and (chunk := await reply.content.read(_CHUNK_BYTES)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


async def _read_sitemap(reply: ClientResponse, beginning: bytes) -> bytes:
    """Read a long sitemap as gzip. It is packed as it comes, so that it is never held whole."""
    packer = None if beginning.startswith(GZIP_MAGIC) else zlib.compressobj(level=1, wbits=_GZIP)
    packed, size, chunk = [], 0, beginning
    while chunk:
        size += len(chunk)
        if size > limits.SITEMAP_BYTES:
            megabytes = limits.SITEMAP_BYTES // 2**20
            raise _too_large(Message("the sitemap is past the limit of {0} MB", megabytes))
        packed.append(packer.compress(chunk) if packer else chunk)
        chunk = await reply.content.read(_CHUNK_BYTES)
    return b"".join([*packed, packer.flush() if packer else b""])


def _is_sitemap(content: bytes) -> bool:
    beginning = content[:_BEGINNING_BYTES]
    if beginning.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            beginning = unpack(beginning, _BEGINNING_BYTES)
    return bool(_SITEMAP.match(narrowed(beginning)))


def _codings_left(reply: ClientResponse) -> list[str]:
    """List the content codings that aiohttp has not undone: it knows no alias and no list."""
    header = reply.headers.get("content-encoding", "").lower()
    if header in ("gzip", "deflate"):
        return []
    return re.findall(r"gzip|deflate", header)


def _too_large(message: Message) -> FetchError:
    return FetchError("too-large", message, LinkState.LIVE)
