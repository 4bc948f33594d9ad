"""What a server's answer means, as RFC 9110 has it: a failure, a pause, or another address."""

import asyncio
import re
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from yarl import URL

from acird.formats import cap
from acird.formats.file_types import is_readable, unknown_type
from acird.formats.pointers import Served, refresh_target
from acird.messages import Foreign, Message
from acird.method.text.links import refresh_reference
from acird.storage.catalog.page_values import LinkState
from acird.urls import as_requested
from acird_services.crawler.client import Response
from acird_services.crawler.failures import PATIENTLY, SOON, FetchError

NOT_MODIFIED = 304
PRECONDITION_FAILED = 412
_REDIRECTS = (300, 301, 302, 303, 307, 308)
_PERMANENT = (301, 308)
_GONE = (404, 410)
# Request Timeout, Misdirected Request and Too Early: each asks for the request to be sent again.
_TRY_AGAIN = (408, 421, 425)
_KEPT_HEADERS = ("content-type", "etag", "last-modified", "x-robots-tag")
# Pages that only point elsewhere are small, so larger ones are left to the parser.
_POINTER_BYTES = 50_000
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh")
_REFRESH_WITHOUT_SCRIPTS = re.compile(rb"<noscript>\s*<meta[^<>]*>")
# In seconds. A longer wait is more likely a mistake than a wish.
_LONGEST_RETRY_AFTER = 24 * 3600


def pause_asked(response: Response) -> float:
    """For how many seconds the server asks to be left alone."""
    return retry_after(response) if response.status in (429, 503) else 0


def retry_after(response: Response) -> float:
    """Read Retry-After as seconds from now, or 0 if it is missing or makes no sense."""
    header = response.headers.get("retry-after", "").strip()
    if header.isdecimal():
        seconds = float(header)
    else:
        # A date is by the server's clock, which may differ from ours.
        now = _moment(response.headers.get("date", "")) or time.time()
        seconds = (_moment(header) or now) - now
    return min(max(0, seconds), _LONGEST_RETRY_AFTER)


def asked_to_wait(response: Response, seconds: float) -> FetchError:
    return FetchError(
        f"http-{response.status}",
        Message("{0}; asked to wait {1:.0f} s", _status_line(response), seconds),
        retries=(seconds,) * len(PATIENTLY),
        paused_host=response.host if pause_asked(response) else "",
    )


def refuse_overload(response: Response) -> None:
    """Raise if the server cannot answer now, and may later."""
    status = response.status
    if seconds := pause_asked(response):
        raise asked_to_wait(response, seconds)
    if status >= 500 or status in (429, *_TRY_AGAIN):
        retries = PATIENTLY if status == 429 else SOON
        raise FetchError(f"http-{status}", _status_line(response), retries=retries)


def refuse_failure(response: Response) -> None:
    """Raise unless the answer is a page."""
    refuse_overload(response)
    status, content_type = response.status, response.headers.get("content-type", "")
    if status >= 300:
        raise FetchError(f"http-{status}", _status_line(response), _link_state(status))
    if not is_readable(content_type):
        kind = _storable(content_type.partition(";")[0][:80])
        raise FetchError("unsupported-type", unknown_type(kind), LinkState.LIVE)


def redirect_target(response: Response) -> URL | None:
    location = response.headers.get("location") if response.status in _REDIRECTS else None
    return _resolve(response.url, location) if location else None


async def refreshed_to(response: Response) -> URL | None:
    """Find where a page sends its reader at once, by its Refresh header or its `meta` tag."""
    if response.status >= 300:
        return None
    reference = refresh_reference(response.headers.get("refresh", ""))
    if not reference and _may_refresh(_small_html(response)):
        reference = await asyncio.to_thread(cap.call, refresh_target, as_served(response))
    with suppress(FetchError):
        if reference and (target := _resolve(response.url, reference)):
            return None if target.with_fragment(None) == response.url else target
    return None


def leads_on_for_good(response: Response) -> bool:
    """Whether an answer that leads elsewhere is a permanent redirect, or a refresh."""
    return response.status in _PERMANENT or response.status < 300


def may_be_frameset(response: Response) -> bool:
    return b"<frameset" in _small_html(response)


def as_served(response: Response) -> Served:
    return Served(str(response.url), response.headers.get("content-type", ""), response.body)


def kept_headers(response: Response) -> dict[str, str]:
    """Pick the headers that are stored with a page."""
    return {
        name: _storable("\n".join(response.headers.getall(name)))
        for name in _KEPT_HEADERS
        if name in response.headers
    }


def _link_state(status: int) -> LinkState:
    """Only a server that says so has lost the page. Other 4xx refuse the crawler, not the reader."""
    if status in _GONE:
        return LinkState.DEAD
    return LinkState.BLOCKED if status >= 400 else LinkState.UNREACHABLE


def _resolve(base: URL, reference: str) -> URL:
    try:
        target = as_requested(reference, base)
    except ValueError:
        message = Message("it redirects to an invalid address")
        raise FetchError("bad-address", message, LinkState.DEAD) from None
    if target.scheme not in ("http", "https") or not target.raw_host:
        message = Message(
            "it redirects to a {0}: address; only http and https are crawled", target.scheme
        )
        raise FetchError("scheme", message, LinkState.BLOCKED)
    return target


def _small_html(response: Response) -> bytes:
    """The body in lower case, if it could be a page that only points elsewhere."""
    is_html = "html" in response.headers.get("content-type", "html").lower()
    return response.body.lower() if is_html and len(response.body) < _POINTER_BYTES else b""


def _may_refresh(html: bytes) -> bool:
    """Whether parsing is worth a trip to a child. Whole sites have a refresh inside `noscript`."""
    return bool(_REFRESH.search(_REFRESH_WITHOUT_SCRIPTS.sub(b"", html)))


def _moment(http_date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(http_date):
            return mktime_tz(date)
    return None


def _status_line(response: Response) -> str:
    if reason := _storable(response.reason[:80]).strip():
        return Message("HTTP {0} {1}", response.status, Foreign(reason))
    return Message("HTTP {0}", response.status)


def _storable(text: str) -> str:
    """Leave out the characters that a database refuses."""
    return text.replace("\x00", "").encode(errors="replace").decode()
