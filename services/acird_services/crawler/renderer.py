"""Fetch a shell, and have a browser run its scripts. Browsers start when they are first needed."""

import asyncio
import shutil
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from acird import limits
from acird.formats import cap
from acird.formats.pointers import Served, shell_words
from acird.messages import Message, joined
from acird.settings import Settings
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.page_parts import RENDERED, Download
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.browser.relay import Relay
from acird_services.crawler.browser.script_cache import ScriptCache
from acird_services.crawler.browser.views import Departure, wait_for_view
from acird_services.crawler.failures import BusyError, FetchError
from acird_services.crawler.fetcher import Fetched, Fetcher, Request

if TYPE_CHECKING:
    from acird_services.crawler.browser.chromium import Chromium

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# A browser shows one page at a time, so that a crash or a limit costs that page alone.
_BULK_BROWSERS = 2
_URGENT_BROWSERS = 1
# More pages than this wait in the catalog, and leave the crawler's places to ordinary pages.
_LONGEST_LINE = 40
_PUT_OFF_SECONDS = 10.0
_IDLE_SECONDS = 60
# A browser grows as it is used.
_PAGES_PER_BROWSER = 200


def find_chromium() -> str:
    """Return Chromium's path, or raise an error that says what to install."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    missing = []
    if not find_spec("playwright"):
        missing.append(Message("the browser extra (pip install 'acird[browser]')"))
    if not program:
        missing.append(Message("Chromium (on the crawler's PATH)"))
    if missing or not program:
        message = Message(
            "the page needs JavaScript; to read it, install {0}", joined("{0} and {1}", missing)
        )
        raise FetchError("needs-browser", message, LinkState.SUSPECT)
    return program


class Renderer:
    def __init__(self, fetcher: Fetcher, settings: Settings) -> None:
        self._fetcher, self._settings, self._scripts = fetcher, settings, ScriptCache()
        self._bulk_turns = asyncio.Semaphore(_BULK_BROWSERS)
        self._urgent_turns = asyncio.Semaphore(_URGENT_BROWSERS)
        self._lines: Counter[Priority] = Counter()
        # Each with the time at which it was last used, the latest last.
        self._idle: list[tuple[Chromium, float]] = []

    async def fetch(self, url: str, priority: Priority, asked_at: float) -> Fetched:
        """Fetch a page as its reader sees it. Nothing that was loaded before `asked_at` is used."""
        program = find_chromium()
        with self._place_in_line(priority):
            first = fetched = await self._fetcher.fetch(Request(url, priority))
            for _ in range(limits.REDIRECTS):
                seen = await self._render(program, fetched, priority, asked_at)
                if isinstance(seen, Download):
                    download = replace(seen, headers={**seen.headers, RENDERED: "yes"})
                    return Fetched(fetched.url, first.has_moved, download)
                fetched = await self._fetcher.fetch(Request(seen.url, priority))
        message = Message("its scripts are past the limit of {0} redirects", limits.REDIRECTS)
        raise FetchError("redirects", message, LinkState.DEAD)

    async def close_idle_browsers(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        while self._idle and self._idle[0][1] <= time.monotonic() - idle_seconds:
            browser, _ = self._idle.pop(0)
            await browser.close()

    async def aclose(self) -> None:
        await self.close_idle_browsers(0)

    async def _render(
        self, program: str, fetched: Fetched, priority: Priority, asked_at: float
    ) -> Download | Departure:
        shell = fetched.download
        assert shell, "a request without conditions gets a body"
        served = Served(shell.url, shell.headers.get("content-type", ""), shell.content)
        before = await asyncio.to_thread(cap.call, shell_words, served)
        if before is None:
            return shell
        relay = Relay(self._fetcher, self._scripts, fetched, served, priority, asked_at)
        async with self._browser(program, priority) as browser, browser.open(relay) as tab:
            view = await wait_for_view(tab, relay, before)
        if isinstance(view, Departure):
            return view
        # What scripts load can change while the shell does not, so its validators are not kept.
        headers = {
            "content-type": "text/html; charset=utf-8",
            "x-robots-tag": shell.headers.get("x-robots-tag", ""),
        }
        return Download(shell.url, headers, view.encode(), time.time())

    @contextmanager
    def _place_in_line(self, priority: Priority) -> Iterator[None]:
        if self._lines[priority] >= _LONGEST_LINE:
            raise BusyError(_PUT_OFF_SECONDS)
        self._lines[priority] += 1
        try:
            yield
        finally:
            self._lines[priority] -= 1

    @asynccontextmanager
    async def _browser(self, program: str, priority: Priority) -> AsyncIterator["Chromium"]:
        # Imported late, since it needs the extra.
        from acird_services.crawler.browser.chromium import Chromium

        async with self._urgent_turns if priority is Priority.URGENT else self._bulk_turns:
            browser = await self._idle_browser() or await Chromium.start(program, self._settings)
            try:
                yield browser
            finally:
                if browser.is_sound and browser.pages_shown < _PAGES_PER_BROWSER:
                    self._idle.append((browser, time.monotonic()))
                else:
                    await browser.close()

    async def _idle_browser(self) -> "Chromium | None":
        while self._idle:
            browser, _ = self._idle.pop()
            if browser.is_sound:
                return browser
            await browser.close()
        return None
