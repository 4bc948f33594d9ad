"""One Chromium, which has no network and shows one page at a time, within limits.

It can reach no address (`NO_NETWORK`), which alone keeps it in. Besides, every request is paused and
put to the relay, and pages lose their sockets (`NO_SOCKETS`, and the relay's `PAGE_POLICY`).

Requests are paused for the whole browser. Playwright's own routes would let redirects by, and
would let any origin read any answer.
"""

import asyncio
import base64
import os
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, async_playwright
from playwright.async_api import Error as PlaywrightError

from acird import limits
from acird.errors import BackendDownError
from acird.messages import Foreign, Message
from acird.settings import Settings
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.browser.processes import Processes
from acird_services.crawler.browser.relay import Answer, Question, Relay
from acird_services.crawler.failures import SOON, FetchError

NO_NETWORK = [
    # No name resolves, and no address either.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Everything, loopback included, must go through a proxy that does not exist.
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
# No policy of a page covers WebRTC.
NO_SOCKETS = """
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) {
  delete globalThis[name];
}
"""
_PAUSED_REQUESTS = [{"urlPattern": "*"}]
# The crawler's other variables may hold passwords.
_PASSED_VARIABLES = (
    "PATH",
    "HOME",
    "LANG",
    "TMP",
    "TEMP",
    "XDG_",
    "LD_",
    "FONTCONFIG",
    "SYSTEMROOT",
)
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text(encoding="utf-8")
_WATCH_EVERY_SECONDS = 0.1
_START_SECONDS = 60
_CLOSE_SECONDS = 5


class Tab:
    """A page, seen from a world of its own in which the page's scripts have changed nothing."""

    def __init__(self, session: CDPSession, frame_id: str) -> None:
        self._session, self.frame_id = session, frame_id

    async def go_to(self, url: str) -> None:
        await self._session.send("Page.navigate", {"url": url})

    async def text_length(self) -> int:
        return int(await self._evaluate("document.body?.textContent.length ?? 0") or 0)

    async def html(self) -> str:
        html = str(await self._evaluate(f"({_SNAPSHOT})({limits.PAGE_BYTES + 1})") or "")
        if len(html.encode()) > limits.PAGE_BYTES:
            raise _past_limit(Message("{0} MB of HTML", limits.PAGE_BYTES // 10**6))
        return html

    async def _evaluate(self, expression: str) -> Any:
        """Return an expression's value, or None if the page was just loading itself again."""
        where = {"frameId": self.frame_id, "worldName": "acird"}
        try:
            world = await self._session.send("Page.createIsolatedWorld", where)
            call = {"expression": expression, "contextId": world["executionContextId"]}
            reply = await self._session.send("Runtime.evaluate", {**call, "returnByValue": True})
        except PlaywrightError as error:
            if "closed" in error.message or "crashed" in error.message:
                raise
            return None
        return reply["result"].get("value")


class Chromium:
    def __init__(
        self,
        browser: Browser,
        session: CDPSession,
        processes: Processes,
        cleanup: AsyncExitStack,
        settings: Settings,
    ) -> None:
        self._browser, self._session, self._processes = browser, session, processes
        self._cleanup, self._settings = cleanup, settings
        self._shown: tuple[Tab, Relay] | None = None
        self._answering: set[asyncio.Task[None]] = set()
        self._failure: Exception | None = None
        self.pages_shown = 0

    @classmethod
    async def start(cls, program: str, settings: Settings) -> Self:
        try:
            async with AsyncExitStack() as cleanup, asyncio.timeout(_START_SECONDS):
                playwright = await cleanup.enter_async_context(async_playwright())
                browser = await playwright.chromium.launch(
                    executable_path=program,
                    args=NO_NETWORK,
                    # Chromium refuses to start with its sandbox as root.
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                    env={k: v for k, v in os.environ.items() if k.startswith(_PASSED_VARIABLES)},
                )
                session = await browser.new_browser_cdp_session()
                await session.send("Fetch.enable", {"patterns": _PAUSED_REQUESTS})
                listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
                processes = Processes(next(p["id"] for p in listed if p["type"] == "browser"))
                started = cls(browser, session, processes, cleanup.pop_all(), settings)
        except (PlaywrightError, TimeoutError, ProcessLookupError) as error:
            raise _cannot_start(program, error) from None
        session.on("Fetch.requestPaused", started._on_request)
        return started

    @property
    def is_sound(self) -> bool:
        return self._failure is None and self._processes.are_running

    async def close(self) -> None:
        # It keeps nothing, and one that hangs would not close if it were asked.
        self._processes.kill()
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._cleanup.aclose()

    @asynccontextmanager
    async def open(self, relay: Relay) -> AsyncIterator[Tab]:
        """Show a relay's page in a fresh profile. Past a limit, or at a crash, raise a FetchError."""
        self.pages_shown += 1
        context = None
        try:
            async with asyncio.timeout(limits.RENDER_SECONDS) as deadline:
                context = await self._browser.new_context(
                    user_agent=self._settings.user_agent,
                    service_workers="block",
                    accept_downloads=False,
                )
                tab = await self._new_tab(context)
                self._shown = (tab, relay)
                watch = asyncio.create_task(self._watch(relay, deadline))
                try:
                    await tab.go_to(relay.start_url)
                    yield tab
                finally:
                    watch.cancel()
        except TimeoutError:
            too_long = _past_limit(Message("{0} s, with what they load", limits.RENDER_SECONDS))
            raise self._fail(too_long) from None
        except PlaywrightError:
            raise self._fail(_crash()) from None
        finally:
            await self._leave(context)

    async def _new_tab(self, context: BrowserContext) -> Tab:
        await context.add_init_script(NO_SOCKETS)
        page = await context.new_page()
        page.on("crash", self._on_crash)
        session = await context.new_cdp_session(page)
        frames = await session.send("Page.getFrameTree")
        return Tab(session, frames["frameTree"]["frame"]["id"])

    async def _leave(self, context: BrowserContext | None) -> None:
        self._shown = None
        for task in self._answering:
            task.cancel()
        if context and self.is_sound:
            try:
                await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
            except (PlaywrightError, TimeoutError):
                self._fail(_crash())

    async def _watch(self, relay: Relay, deadline: asyncio.Timeout) -> None:
        """Hold the page to the cap on parsing, and bring its deadline forward at any failure."""
        megabytes, seconds = self._settings.parse_megabytes, self._settings.parse_seconds
        blank_bytes, used_seconds, looked_at = self._processes.memory(), 0.0, time.monotonic()
        while self._failure is None:
            await asyncio.sleep(_WATCH_EVERY_SECONDS)
            # The time that a page waits for its hosts is not its own.
            now = time.monotonic()
            used_seconds += 0 if relay.awaited else now - looked_at
            looked_at = now
            if not self._processes.are_running:
                self._fail(_crash())
            elif self._processes.memory() - blank_bytes > megabytes * 10**6:
                self._fail(_past_limit(Message("{0:,} MB of memory", megabytes)))
            elif used_seconds > seconds:
                self._fail(_past_limit(Message("{0:g} s", seconds)))
        self._processes.kill()
        if not deadline.expired():
            deadline.reschedule(0)

    def _fail(self, failure: Exception) -> Exception:
        """Give the browser up, and return its first failure, which is the cause of any others."""
        self._failure = self._failure or failure
        return self._failure

    def _on_crash(self, _: object) -> None:
        self._fail(_crash())

    def _on_request(self, event: dict[str, Any]) -> None:
        self._answering.add(task := asyncio.create_task(self._answer(event)))
        task.add_done_callback(self._answering.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        answer = None
        if self._shown:
            tab, relay = self._shown
            try:
                answer = await relay.answer(_question(event, tab))
            except BackendDownError as error:
                self._fail(error)
        request = {"requestId": event["requestId"]}
        # The page may have gone, or Chromium may not accept what the server sent.
        if answer:
            with suppress(PlaywrightError):
                await self._session.send("Fetch.fulfillRequest", request | _fulfilment(answer))
                return
        with suppress(PlaywrightError):
            await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})


def _question(event: dict[str, Any], tab: Tab) -> Question:
    request, kind = event["request"], event["resourceType"]
    return Question(
        url=request["url"] + request.get("urlFragment", ""),
        method=request["method"],
        kind=kind,
        headers={name.lower(): value for name, value in request["headers"].items()},
        replaces_page=kind == "Document" and event.get("frameId") == tab.frame_id,
    )


def _fulfilment(answer: Answer) -> dict[str, object]:
    return {
        "responseCode": answer.status,
        "responsePhrase": "Relayed",
        "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
        "body": base64.b64encode(answer.body).decode(),
    }


def _past_limit(limit: str) -> FetchError:
    message = Message("running its scripts is past the limit of {0}", limit)
    return FetchError("render-limit", message, LinkState.LIVE)


def _crash() -> FetchError:
    message = Message("the browser crashed while it ran the page's scripts")
    return FetchError("browser-crash", message, LinkState.LIVE, retries=SOON[:1])


def _cannot_start(program: str, error: Exception) -> FetchError:
    detail: str
    if "sandboxing failed" in str(error) or "No usable sandbox" in str(error):
        detail = Message("its sandbox needs user namespaces, which this system does not allow")
    else:
        detail = Foreign(str(error).partition("\n")[0][:200]) or Message("it did not answer")
    message = Message("the page needs JavaScript, but {0} cannot start: {1}", program, detail)
    return FetchError("needs-browser", message, LinkState.SUSPECT)
