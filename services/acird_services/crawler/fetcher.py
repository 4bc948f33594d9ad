"""Fetch one page: through redirects, refreshes and frames, to its content."""

import asyncio
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import partial

import aiohttp
from yarl import URL

from acird import limits
from acird.formats import cap
from acird.formats.file_types import is_readable, unknown_type
from acird.formats.pointers import Served, frames_of, refresh_target, with_frames
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.client import Client, Response
from acird_services.crawler.failures import PATIENTLY, SOON, FetchError
from acird_services.crawler.pacer import Pacer
from acird_services.crawler.robots import ROBOTS_BYTES, Robots

_REDIRECTS = (301, 302, 303, 307, 308)
_PERMANENT = (301, 308)
NOT_MODIFIED = 304
_KEPT_HEADERS = ("content-type", "etag", "last-modified", "x-robots-tag")
# Pages that only point elsewhere are small, so larger ones are left to the parser.
_POINTER_BYTES = 50_000
_FRAMESET = re.compile(b"<frameset")
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh")
# Enough for a banner, menus and content. Each frame costs a request and a turn at its host.
_MOST_FRAMES = 6
# In seconds. A longer wait is more likely a mistake than a wish.
_LONGEST_RETRY_AFTER = 24 * 3600
# What a script may ask for in vain. The last one never ends.
_NEVER_TEXT = ("image/", "font/", "audio/", "video/", "text/event-stream")
_TOO_LARGE = f"the page is past the limit of {limits.PAGE_BYTES // 10**6} MB"


@dataclass(frozen=True)
class Request:
    """A page to fetch. `conditions` ask `final_url` whether it has changed since it was stored."""

    url: str
    priority: Priority = Priority.BULK
    final_url: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Fetched:
    """Where a fetch ended, and what it got. An unchanged page has no `download`."""

    url: str
    has_moved: bool
    download: Download | None
    # For a browser that goes on from here.
    fragment: str = ""
    cookies: dict[str, str] = field(default_factory=dict)
    is_inside: bool = False


@dataclass
class _Visit:
    """What one fetch carries through its redirects and frames."""

    request: Request
    is_robots: bool = False
    seconds_used: float = 0
    has_moved: bool = False
    has_started: bool = False
    fragment: str = ""
    frames_left: int = _MOST_FRAMES
    cookies: dict[str | None, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))


class Fetcher:
    def __init__(self, client: Client, pacer: Pacer, user_agent: str) -> None:
        self._client, self._pacer = client, pacer
        self._robots = Robots(user_agent, self._fetch_robots)

    async def fetch(self, request: Request) -> Fetched:
        visit = _Visit(request)
        response = await self._follow(URL(request.url), visit)
        if response.status == NOT_MODIFIED and request.conditions:
            return Fetched(str(response.url), visit.has_moved, None)
        await self._refuse_failure(response)
        has_moved, fragment, content = visit.has_moved, visit.fragment, response.body
        headers = _kept_headers(response)
        if joined := await self._with_frames(response, visit):
            # The frames can change while the frameset does not, so it gets no validators.
            content = joined.content
            headers = {
                "content-type": joined.content_type,
                "x-robots-tag": headers.get("x-robots-tag", ""),
            }
        download = Download(str(response.url), headers, content, time.time())
        cookies = visit.cookies[response.url.host]
        return Fetched(download.url, has_moved, download, fragment, cookies, response.is_inside)

    async def fetch_part(
        self, url: URL, headers: dict[str, str], priority: Priority, *, is_inside: bool
    ) -> Response:
        """Send one request of a page's scripts, and follow no redirect.

        Only a page from inside may reach private hosts, or have a host's headers sent for it.
        """
        host = url.host_port_subcomponent or ""
        client = self._client if is_inside else self._client.for_strangers()
        self._pacer.set_crawl_delay(host, await self._robots.check(url))
        async with self._pacer.turn(host, priority, may_leave=False):
            response = await client.get(url, headers, limits.FETCH_SECONDS, _part_bytes_wanted)
        await self._refuse_overload(response)
        if response.is_cut:
            raise FetchError("too-large", _TOO_LARGE, LinkState.LIVE)
        return response

    async def _fetch_robots(self, url: URL) -> Response:
        return await self._follow(url, _Visit(Request(str(url), Priority.URGENT), is_robots=True))

    async def _follow(self, url: URL, visit: _Visit) -> Response:
        """Follow redirects and refreshes. Cookies last the visit, for sites that set one on the way."""
        path: list[tuple[URL, str]] = []
        for _ in range(limits.REDIRECTS + 1):
            visit.fragment = url.raw_fragment or visit.fragment
            url = url.with_fragment(None)
            cookie = "; ".join(f"{name}={value}" for name, value in visit.cookies[url.host].items())
            if (url, cookie) in path:
                loop = " → ".join(str(each.with_user(None)) for each, _ in [*path, (url, "")])
                raise FetchError("redirects", f"redirect loop: {loop}"[:1_000], LinkState.DEAD)
            path.append((url, cookie))
            response = await self._request(url, {"Cookie": cookie} if cookie else {}, visit)
            visit.cookies[url.host] |= response.cookies
            if (target := await _target(response, visit)) is None:
                return response
            url = target
        raise FetchError(
            "redirects", f"past the limit of {limits.REDIRECTS} redirects", LinkState.DEAD
        )

    async def _request(self, url: URL, headers: dict[str, str], visit: _Visit) -> Response:
        host, request = url.host_port_subcomponent or "", visit.request
        if not visit.is_robots:
            self._pacer.set_crawl_delay(host, await self._robots.check(url))
        if str(url) == request.final_url:
            headers |= request.conditions

        async with self._pacer.turn(host, request.priority, may_leave=not visit.has_started):
            visit.has_started, started = True, time.monotonic()
            most_bytes = (lambda _: ROBOTS_BYTES) if visit.is_robots else _bytes_wanted
            response = await self._client.get(
                url, headers, limits.FETCH_SECONDS - visit.seconds_used, most_bytes
            )
        visit.seconds_used += time.monotonic() - started
        return response

    async def _refuse_overload(self, response: Response) -> None:
        """Raise if the server cannot answer now, and may later."""
        status, message = response.status, _status_line(response)
        if status in (429, 503) and (wait := _retry_after(response.headers.get("retry-after", ""))):
            await self._pacer.hold(response.url.host_port_subcomponent or "", wait)
            raise FetchError(
                f"http-{status}", f"{message}; asked to wait {wait:.0f} s", retries=(wait,) * 5
            )
        if status >= 500 or status in (408, 429):
            raise FetchError(
                f"http-{status}", message, retries=PATIENTLY if status == 429 else SOON
            )

    async def _refuse_failure(self, response: Response) -> None:
        await self._refuse_overload(response)
        status, content_type = response.status, response.headers.get("content-type", "")
        if status >= 300:
            link = LinkState.BLOCKED if status in (401, 402, 403, 407, 451) else LinkState.DEAD
            raise FetchError(f"http-{status}", _status_line(response), link)
        if not is_readable(content_type):
            kind = content_type.partition(";")[0][:80].encode(errors="replace").decode()
            raise FetchError("unsupported-type", unknown_type(kind), LinkState.LIVE)
        if response.is_cut:
            raise FetchError("too-large", _TOO_LARGE, LinkState.LIVE)

    async def _with_frames(self, response: Response, visit: _Visit) -> Served | None:
        """Fetch a frameset's frames and join them into one page. Other pages give None."""
        if not _may_point_elsewhere(response, _FRAMESET):
            return None
        frameset = _served(response)
        frames = []
        for address in await asyncio.to_thread(cap.call, frames_of, frameset):
            if visit.frames_left > 0 and address != frameset.url:
                visit.frames_left -= 1
                if frame := await self._frame(address, visit):
                    frames.append(frame)
        if not frames:
            return None
        return await asyncio.to_thread(cap.call, partial(with_frames, frames), frameset)

    async def _frame(self, address: str, visit: _Visit) -> Served | None:
        """Fetch one frame, or None if it is gone for good."""
        try:
            response = await self._follow(URL(address), visit)
            await self._refuse_failure(response)
        except FetchError as error:
            # A frame that is down for now must not replace the page's text with less.
            if error.retries:
                raise
            return None
        return await self._with_frames(response, visit) or _served(response)


def _status_line(response: Response) -> str:
    line = f"HTTP {response.status} {response.reason[:80]}"
    return line.strip().encode(errors="replace").decode()


def _kept_headers(response: Response) -> dict[str, str]:
    """Pick the headers that are stored with a page, without characters that a database refuses."""
    kept = {}
    for name in _KEPT_HEADERS:
        if name in response.headers:
            value = "\n".join(response.headers.getall(name))
            kept[name] = value.replace("\x00", "").encode(errors="replace").decode()
    return kept


def _bytes_wanted(reply: aiohttp.ClientResponse) -> int:
    if reply.status >= 300 or not is_readable(reply.headers.get("content-type", "")):
        return 0
    return _whole_page(reply)


def _part_bytes_wanted(reply: aiohttp.ClientResponse) -> int:
    return 0 if reply.content_type.startswith(_NEVER_TEXT) else _whole_page(reply)


def _whole_page(reply: aiohttp.ClientResponse) -> int:
    if (reply.content_length or 0) > limits.PAGE_BYTES:
        raise FetchError("too-large", _TOO_LARGE, LinkState.LIVE)
    return limits.PAGE_BYTES


async def _target(response: Response, visit: _Visit) -> URL | None:
    """Find where a redirect or a refresh leads, if the answer is one."""
    location = response.headers.get("location") if response.status in _REDIRECTS else None
    if not (location or visit.is_robots) and _may_point_elsewhere(response, _REFRESH):
        location = await asyncio.to_thread(cap.call, refresh_target, _served(response))
    if not location:
        return None
    visit.has_moved |= response.status in (*_PERMANENT, 200)
    try:
        target = response.url.join(
            URL(location.encode(errors="surrogateescape").decode(errors="replace"))
        )
    except ValueError:
        raise FetchError(
            "bad-address", "it redirects to an invalid address", LinkState.DEAD
        ) from None
    if target.scheme not in ("http", "https") or not target.host:
        message = f"it redirects to a {target.scheme}: address; only http and https are crawled"
        raise FetchError("scheme", message, LinkState.BLOCKED)
    return target


def _may_point_elsewhere(response: Response, sign: re.Pattern[bytes]) -> bool:
    is_html = "html" in response.headers.get("content-type", "html").lower()
    return (
        is_html and len(response.body) < _POINTER_BYTES and bool(sign.search(response.body.lower()))
    )


def _served(response: Response) -> Served:
    return Served(str(response.url), response.headers.get("content-type", ""), response.body)


def _retry_after(header: str) -> float:
    """Read a Retry-After header as seconds from now, or 0 if it makes no sense."""
    if header.strip().isdecimal():
        return min(float(header), _LONGEST_RETRY_AFTER)
    date = parsedate_tz(header)
    if not date or abs(date[0] - time.gmtime().tm_year) > 1:
        return 0
    return min(max(0, mktime_tz(date) - time.time()), _LONGEST_RETRY_AFTER)
