"""Fetch one page: through redirects, refreshes and frames, to its content."""

import asyncio
import time
from dataclasses import dataclass, field
from functools import partial

from yarl import URL

from acird import limits
from acird.formats import cap
from acird.formats.pointers import Served, frames_of, with_frames
from acird.messages import Message
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import LinkState
from acird.urls import as_requested, loose_form
from acird_services.crawler import answers
from acird_services.crawler.bodies import read_page, read_part, read_up_to
from acird_services.crawler.client import Client, Response, host_of
from acird_services.crawler.cookies import Cookies
from acird_services.crawler.failures import BusyError, FetchError
from acird_services.crawler.pacer import Pacer
from acird_services.crawler.robots import ROBOTS_BYTES, Robots

# Enough for a banner, menus and content. Each frame costs a request and a turn at its host.
_MOST_FRAMES = 6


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
    cookie_header: str = ""
    is_inside: bool = False


@dataclass
class _Visit:
    """What one fetch carries through its redirects and frames."""

    request: Request
    is_robots: bool = False
    seconds_used: float = 0
    # Where the address leads for good: the end of the permanent redirects that it starts with.
    moved_to: URL | None = None
    has_started: bool = False
    fragment: str = ""
    frames_left: int = _MOST_FRAMES
    cookies: Cookies = field(default_factory=Cookies)

    @property
    def has_moved(self) -> bool:
        if not self.moved_to:
            return False
        return loose_form(str(self.moved_to)) != loose_form(self.request.url)

    def conditions_for(self, url: URL) -> dict[str, str]:
        return self.request.conditions if str(url) == self.request.final_url else {}


class Fetcher:
    def __init__(self, client: Client, pacer: Pacer, user_agent: str) -> None:
        self._client, self._pacer = client, pacer
        self._robots = Robots(user_agent, self._fetch_robots)

    async def fetch(self, request: Request) -> Fetched:
        visit = _Visit(request)
        response = await self._follow(as_requested(request.url), visit)
        if response.status == answers.NOT_MODIFIED and visit.conditions_for(response.url):
            return Fetched(str(response.url), visit.has_moved, None)
        answers.refuse_failure(response)
        has_moved, fragment, content = visit.has_moved, visit.fragment, response.body
        headers = answers.kept_headers(response)
        if joined := await self._with_frames(response, visit):
            # The frames can change while the frameset does not, so it gets no validators.
            content = joined.content
            headers = {
                "content-type": joined.content_type,
                "x-robots-tag": headers.get("x-robots-tag", ""),
            }
        download = Download(str(response.url), headers, content, time.time())
        cookies = visit.cookies.header(response.url)
        return Fetched(download.url, has_moved, download, fragment, cookies, response.is_inside)

    async def fetch_part(
        self, url: URL, headers: dict[str, str], priority: Priority, *, is_inside: bool
    ) -> Response:
        """Send one request of a page's scripts, and follow no redirect.

        Only a page from inside may reach private hosts, or have a host's headers sent for it.
        """
        host = host_of(url)
        client = self._client if is_inside else self._client.for_strangers()
        try:
            self._pacer.set_crawl_delay(host, await self._robots.check(url))
        except BusyError as busy:
            message = Message("{0} may not be asked for {1:.0f} s", host, busy.seconds)
            raise FetchError("host-paused", message, retries=(busy.seconds,)) from None
        async with self._pacer.turn(host, priority):
            response = await client.get(url, headers, limits.FETCH_SECONDS, read_part)
            await self._pacer.note_answer(host, response.round_trip, answers.pause_asked(response))
        answers.refuse_overload(response)
        return response

    async def _fetch_robots(self, url: URL) -> Response:
        return await self._follow(url, _Visit(Request(str(url), Priority.URGENT), is_robots=True))

    async def _follow(self, url: URL, visit: _Visit) -> Response:
        """Follow redirects and refreshes, with the cookies that are set on the way."""
        path: list[tuple[URL, str]] = []
        is_for_good = True
        for _ in range(limits.REDIRECTS + 1):
            visit.fragment = url.raw_fragment or visit.fragment
            url = url.with_fragment(None)
            cookie = visit.cookies.header(url)
            if (url, state := visit.cookies.state()) in path:
                raise _redirect_loop([*(each for each, _ in path), url])
            path.append((url, state))
            response = await self._ask(url, {"Cookie": cookie} if cookie else {}, visit)
            visit.cookies.keep(response)
            target = answers.redirect_target(response)
            if target is None and not visit.is_robots:
                target = await answers.refreshed_to(response)
            if target is None:
                return response
            await _wait_before_redirect(response)
            is_for_good = is_for_good and answers.leads_on_for_good(response)
            if is_for_good:
                visit.moved_to = target
            url = target
        raise FetchError(
            "redirects",
            Message("past the limit of {0} redirects", limits.REDIRECTS),
            LinkState.DEAD,
        )

    async def _ask(self, url: URL, headers: dict[str, str], visit: _Visit) -> Response:
        """Ask for one address if robots.txt allows it, and only if it has changed."""
        if not visit.is_robots:
            delay = await self._robots.check(url)
            self._pacer.set_crawl_delay(host_of(url), delay)
        conditions = visit.conditions_for(url)
        response = await self._send(url, headers | conditions, visit)
        if conditions and response.status == answers.PRECONDITION_FAILED:
            return await self._send(url, headers, visit)
        return response

    async def _send(self, url: URL, headers: dict[str, str], visit: _Visit) -> Response:
        host = host_of(url)
        read = partial(read_up_to, ROBOTS_BYTES) if visit.is_robots else read_page
        patience = self._pacer.patience(host, has_started=visit.has_started or visit.is_robots)
        async with self._pacer.turn(host, visit.request.priority, patience):
            visit.has_started, started = True, time.monotonic()
            seconds_left = limits.FETCH_SECONDS - visit.seconds_used
            response = await self._client.get(url, headers, seconds_left, read)
            visit.seconds_used += time.monotonic() - started
            # Before the turn ends, so that the next in line finds the host closed.
            await self._pacer.note_answer(host, response.round_trip, answers.pause_asked(response))
        return response

    async def _with_frames(self, response: Response, visit: _Visit) -> Served | None:
        """Fetch a frameset's frames and join them into one page. Other pages give None."""
        if not answers.may_be_frameset(response):
            return None
        frameset = answers.as_served(response)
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
            response = await self._follow(as_requested(address), visit)
            answers.refuse_failure(response)
        except ValueError:
            return None
        except FetchError as error:
            # A frame that is down for now must not replace the page's text with less.
            if error.retries:
                raise
            return None
        return await self._with_frames(response, visit) or answers.as_served(response)


def _redirect_loop(urls: list[URL]) -> FetchError:
    loop = " → ".join(str(url.with_user(None)) for url in urls)
    return FetchError("redirects", Message("redirect loop: {0}", loop[:1_000]), LinkState.DEAD)


async def _wait_before_redirect(response: Response) -> None:
    """Obey a redirect's Retry-After: here if it is short, and otherwise by a later attempt."""
    seconds = answers.retry_after(response)
    if seconds > limits.FETCH_SECONDS:
        raise answers.asked_to_wait(response, seconds)
    await asyncio.sleep(seconds)
