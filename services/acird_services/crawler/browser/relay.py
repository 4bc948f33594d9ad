"""A browser's only way out: answer one page's requests through the crawler, or refuse them."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

from frostwork.encoding import detect_encoding
from yarl import URL

from acird import limits
from acird.formats.pointers import Served
from acird.messages import Message
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.page_values import LinkState
from acird.urls import is_web, shown
from acird_services.crawler.browser.script_cache import ScriptCache, ScriptKey
from acird_services.crawler.client import Response
from acird_services.crawler.failures import FetchError
from acird_services.crawler.fetcher import Fetched, Fetcher

# Kinds of request, as Chromium names them. A worker's script is "Other".
_CODE = ("Script", "Stylesheet")
_RELAYED = (*_CODE, "XHR", "Fetch", "Other")
# No sockets, frames or plugins; and by the sandbox no popups, downloads, dialogs or forms.
PAGE_POLICY = (
    "sandbox allow-scripts allow-same-origin; connect-src http: https: data: blob:; "
    "frame-src 'none'; object-src 'none'"
)
# The crawler speaks for itself in these, and wants whole answers.
_UNSENT_HEADERS = ("user-agent", "host", "accept-encoding", "if-", "range", "sec-", "proxy-")
# The first three no longer describe the body. The others would send the browser somewhere.
_UNRETURNED_HEADERS = frozenset(
    "content-encoding content-length transfer-encoding alt-svc link nel report-to "
    "reporting-endpoints".split()
)
# Each may hold a whole answer before it counts towards the limit on bytes.
_REQUESTS_AT_ONCE = 6


@dataclass(frozen=True)
class Question:
    """A request that the browser would send. Its headers' names are in lower case."""

    url: str
    method: str
    kind: str
    headers: dict[str, str]
    # Whether it would load a document in place of the page.
    replaces_page: bool


@dataclass(frozen=True)
class Answer:
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""


class Relay:
    def __init__(
        self,
        fetcher: Fetcher,
        scripts: ScriptCache,
        page: Fetched,
        shell: Served,
        priority: Priority,
        asked_at: float,
    ) -> None:
        self._fetcher, self._scripts, self._page, self._shell = fetcher, scripts, page, shell
        self._priority, self._asked_at = priority, asked_at
        self._url = URL(page.url, encoded=True)
        self._turns = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._requests = self._bytes = 0
        self._answered: Counter[URL] = Counter()
        self._paths: set[URL] = set()
        # Requests under way, leaving out those that only ask again.
        self.awaited = 0
        # When something was last answered for the first time, and last from a new path.
        self.answered_at = self.progressed_at = time.monotonic()
        # Where a script has sent the reader.
        self.departure: str | None = None
        self.past_limit: FetchError | None = None
        self.failures: list[FetchError] = []

    @property
    def start_url(self) -> str:
        fragment = self._page.fragment
        return str(self._url.with_user(None)) + (fragment and f"#{fragment}")

    async def answer(self, question: Question) -> Answer | None:
        """Answer a request, or refuse it with None."""
        if not is_web(question.url) or len(question.url) > limits.URL_CHARACTERS:
            return None
        try:
            url = URL(question.url, encoded=True).with_fragment(None)
            if question.replaces_page:
                return self._navigate(question)
            if question.method == "OPTIONS":
                return _allow_reading(question)
            return await self._load(url, question) if _is_wanted(question) else None
        except FetchError as error:
            self._note_failure(question.url, error)
        except ValueError:
            self._note_failure(
                question.url, FetchError("bad-address", Message("it is no valid address"))
            )
        return None

    def _navigate(self, question: Question) -> Answer:
        """Show the shell. A move to another address is left to the crawler, like any redirect."""
        self._count_request()
        headers = [("Content-Security-Policy", PAGE_POLICY)]
        if self._requests == 1:
            cookies = self._page.cookie_header.split("; ")
            headers += [("Set-Cookie", f"{each}; Path=/") for each in cookies if each]
        elif URL(question.url).with_fragment(None) != URL(self.start_url).with_fragment(None):
            self.departure = question.url
            return Answer(204, [])
        self.answered_at = time.monotonic()
        headers.append(("Content-Type", _html_type(self._shell)))
        return Answer(200, headers, self._shell.content)

    async def _load(self, url: URL, question: Question) -> Answer:
        if question.method not in ("GET", "HEAD"):
            raise FetchError("method", Message("the crawler sends no {0}", question.method[:20]))
        self._count_request()
        is_awaited = not self._answered[url]
        self.awaited += is_awaited
        try:
            response = await self._response(url, question)
        finally:
            self.awaited -= is_awaited
            self._note_answered(url)
        if response.status >= 400:
            self._note_failure(
                question.url, FetchError("http", Message("HTTP {0}", response.status))
            )
        headers = [
            (name, value.encode(errors="replace").decode())
            for name, value in response.headers.items()
            if name.lower() not in _UNRETURNED_HEADERS
        ]
        # A worker takes its policy from its own script.
        headers.append(("Content-Security-Policy", PAGE_POLICY))
        return Answer(response.status, headers, response.body)

    async def _response(self, url: URL, question: Question) -> Response:
        is_inside, is_code = self._page.is_inside, question.kind in _CODE
        key = ScriptKey(self._url.origin(), is_inside, url)
        headers = {
            name: value
            for name, value in question.headers.items()
            if not name.startswith(_UNSENT_HEADERS)
        }
        if self._url.user and url.origin() == key.origin and "authorization" not in headers:
            url = url.with_user(self._url.user).with_password(self._url.password)
        async with self._turns:
            if self.past_limit:
                raise self.past_limit
            response = self._scripts.get(key, self._asked_at) if is_code else None
            if response is None:
                started = time.time()
                response = await self._fetcher.fetch_part(
                    url, headers, self._priority, is_inside=is_inside
                )
                if is_code:
                    self._scripts.put(key, started, response)
            self._bytes += len(response.body)
            if self._bytes > limits.RENDER_BYTES:
                raise self._pass_limit(Message("{0} MB", limits.RENDER_BYTES // 10**6))
        return response

    def _count_request(self) -> None:
        self._requests += 1
        if self._requests > limits.RENDER_REQUESTS:
            raise self._pass_limit(Message("{0} requests", limits.RENDER_REQUESTS))

    def _pass_limit(self, limit: str) -> FetchError:
        message = Message("what its scripts load is past the limit of {0}", limit)
        self.past_limit = FetchError("render-limit", message, LinkState.LIVE)
        return self.past_limit

    def _note_answered(self, url: URL) -> None:
        if not self._answered[url]:
            self.answered_at = time.monotonic()
        self._answered[url] += 1
        if (path := url.with_query(None)) not in self._paths:
            self._paths.add(path)
            self.progressed_at = time.monotonic()

    def _note_failure(self, url: str, error: FetchError) -> None:
        """Remember a failed request. Only the page's own host is worth trying again for."""
        if len(self.failures) < limits.RENDER_REQUESTS:
            is_own = url.startswith(f"{self._url.origin()}/")
            message = Message("{0} was not loaded: {1}", shown(url)[:200], error.message)
            self.failures.append(
                FetchError(error.code, message, retries=error.retries if is_own else ())
            )


def _is_wanted(question: Question) -> bool:
    """Whether a request may add to the page's text: no picture, font, beacon, prefetch or frame."""
    headers = question.headers
    is_icon_or_stream = headers.get("accept", "").startswith(("image/", "text/event-stream"))
    is_for_later = "sec-purpose" in headers or "service-worker" in headers
    return question.kind in _RELAYED and not (is_icon_or_stream or is_for_later)


def _allow_reading(question: Question) -> Answer:
    """Pass a preflight. The browser still hides an answer that does not itself allow the origin."""
    asked = question.headers
    headers = [
        ("Access-Control-Allow-Origin", asked.get("origin", "*")),
        ("Access-Control-Allow-Headers", asked.get("access-control-request-headers", "*")),
        ("Access-Control-Allow-Credentials", "true"),
    ]
    return Answer(204, headers)


def _html_type(shell: Served) -> str:
    """The shell's type, with the encoding in which ACIRD reads it. Chromium might guess another."""
    if "charset" in shell.content_type.lower():
        return shell.content_type.partition("\n")[0]
    return f"text/html; charset={detect_encoding(shell.content)}"
