"""robots.txt, as RFC 9309 has it: missing means allowed, and failing means wait."""

import asyncio
import re
import string
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import quote

from protego import Protego
from yarl import URL

from acird.messages import Message
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.answers import asked_to_wait, pause_asked
from acird_services.crawler.client import Response
from acird_services.crawler.failures import PATIENTLY, FetchError

# The RFC asks that at least 500 KiB be read, and that rules be kept for a day at most.
ROBOTS_BYTES = 512_000
_KEPT_SECONDS = 3_600
# Just under the first pause before a retry, so that the retry asks the site again.
_FAILURE_KEPT_SECONDS = 0.9
# Bounds the memory of a wide crawl. The site that was used longest ago goes first.
_MOST_CHARACTERS = 5_000_000
# Counted for each site besides its file.
_SITE_CHARACTERS = 200
# In seconds. A site that asks for a day between requests would never be finished.
_LONGEST_DELAY = 600
# Redirects that lead to no file count as a missing one.
_LEADS_NOWHERE = ("redirects", "bad-address", "scheme")
_TOKEN = re.compile(r"(?:.*compatible;\s*)?([\w-]*)")
_AGENT_LINE = re.compile(r"^\s*user[- ]?agent\s*[:\s]\s*([\w-]+).*", re.IGNORECASE)
_HIGH_BYTE = re.compile(r"%[89a-f][0-9a-f]", re.IGNORECASE)
_US = "us"


@dataclass(frozen=True)
class _Entry:
    expires_at: float
    rules: Protego | FetchError
    size: int = _SITE_CHARACTERS


class Robots:
    def __init__(self, user_agent: str, fetch: Callable[[URL], Awaitable[Response]]) -> None:
        self._token, self._fetch = _TOKEN.findall(user_agent)[0].lower(), fetch
        self._sites: dict[URL, _Entry] = {}
        self._size = 0
        self._loading: dict[URL, asyncio.Task[_Entry]] = {}

    async def check(self, url: URL) -> float:
        """Return the site's crawl delay, or raise if the address may not be fetched now."""
        rules = (await self._entry(url.origin())).rules
        if isinstance(rules, FetchError):
            raise replace(rules)
        if not rules.can_fetch(_by_bytes(str(url)), _US):
            raise FetchError(
                "robots", Message("the site's robots.txt disallows this address"), LinkState.BLOCKED
            )
        return min(rules.crawl_delay(_US) or 0, _LONGEST_DELAY)

    async def _entry(self, origin: URL) -> _Entry:
        entry = self._sites.get(origin)
        if entry is None or entry.expires_at < time.monotonic():
            if origin not in self._loading:
                self._loading[origin] = asyncio.create_task(self._load(origin))
            entry = await asyncio.shield(self._loading[origin])
        self._keep(origin, entry)
        return entry

    def _keep(self, origin: URL, entry: _Entry) -> None:
        if former := self._sites.pop(origin, None):
            self._size -= former.size
        self._sites[origin] = entry
        self._size += entry.size
        while self._size > _MOST_CHARACTERS:
            self._size -= self._sites.pop(next(iter(self._sites))).size

    async def _load(self, origin: URL) -> _Entry:
        try:
            response = await self._fetch(origin.with_path("/robots.txt"))
        except FetchError as error:
            if error.code in _LEADS_NOWHERE:
                return _allowing("")
            return _Entry(time.monotonic() + _FAILURE_KEPT_SECONDS, error)
        finally:
            del self._loading[origin]
        if response.status >= 500 or response.status == 429:
            return _postponing(response)
        return _allowing("" if response.status >= 300 else _rules_text(response, self._token))


def _allowing(text: str) -> _Entry:
    size = _SITE_CHARACTERS + len(text)
    return _Entry(time.monotonic() + _KEPT_SECONDS, Protego.parse(text), size)


def _postponing(response: Response) -> _Entry:
    code = "robots-unavailable"
    if seconds := pause_asked(response):
        message = Message(
            "postponed, because robots.txt answered {0} and asked to wait {1:.0f} s",
            response.status,
            seconds,
        )
        # Not kept: the host's pause keeps other fetches away, and a person may end that early.
        return _Entry(0, replace(asked_to_wait(response, seconds), code=code, message=message))
    message = Message("postponed, because robots.txt answered {0}", response.status)
    error = FetchError(code, message, retries=PATIENTLY)
    return _Entry(time.monotonic() + _FAILURE_KEPT_SECONDS, error)


def _rules_text(response: Response, token: str) -> str:
    """Spell the file so that Protego reads it as the RFC does."""
    lines = response.body.removeprefix(b"\xef\xbb\xbf").splitlines()
    if response.is_cut:
        # Half a rule says something else than the whole.
        lines.pop()

    def name_group(line: re.Match[str]) -> str:
        # Protego would take "AC" for ACIRD, and not "ACIRD/1.0".
        return f"User-agent: {_US if line[1].lower() == token else 'other'}"

    in_ascii = (quote(line, safe=string.printable) for line in lines)
    return _by_bytes("\n".join(_AGENT_LINE.sub(name_group, line) for line in in_ascii))


def _by_bytes(text: str) -> str:
    """Keep escaped bytes from being decoded, since all that are not UTF-8 would then be equal."""
    return _HIGH_BYTE.sub(lambda escape: "%25" + escape[0][1:].upper(), text)
