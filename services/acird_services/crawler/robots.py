"""robots.txt, as RFC 9309 has it: missing means allowed, and failing means wait."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from protego import Protego
from yarl import URL

from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.client import Response
from acird_services.crawler.failures import PATIENTLY, FetchError

# The RFC asks that at least 500 KiB be read, and that rules be kept for a day at most.
ROBOTS_BYTES = 512_000
_KEPT_SECONDS = 3_600
# Just under the first pause before a retry, so that the retry asks the site again.
_FAILURE_KEPT_SECONDS = 0.9
# Bounds the memory of a wide crawl. The site that was used longest ago goes first.
_MOST_SITES = 2_000
# In seconds. A site that asks for a day between requests would never be finished.
_LONGEST_DELAY = 600


@dataclass(frozen=True)
class _Entry:
    expires_at: float
    rules: Protego | FetchError


class Robots:
    def __init__(self, user_agent: str, fetch: Callable[[URL], Awaitable[Response]]) -> None:
        self._name, self._fetch = user_agent.partition("/")[0], fetch
        self._sites: dict[URL, asyncio.Future[_Entry]] = {}

    async def check(self, url: URL) -> float:
        """Return the site's crawl delay, or raise if the address may not be fetched now."""
        rules = (await asyncio.shield(self._entry(url.origin()))).rules
        if isinstance(rules, FetchError):
            raise replace(rules)
        if not rules.can_fetch(str(url), self._name):
            raise FetchError(
                "robots", "the site's robots.txt disallows this address", LinkState.BLOCKED
            )
        return min(rules.crawl_delay(self._name) or 0, _LONGEST_DELAY)

    def _entry(self, origin: URL) -> asyncio.Future[_Entry]:
        known = self._sites.pop(origin, None)
        if known is None or (known.done() and _is_stale(known)):
            known = asyncio.ensure_future(self._load(origin))
        self._sites[origin] = known
        if len(self._sites) > _MOST_SITES:
            del self._sites[next(iter(self._sites))]
        return known

    async def _load(self, origin: URL) -> _Entry:
        try:
            rules = read_robots(await self._fetch(origin.with_path("/robots.txt")))
        except FetchError as error:
            if error.code != "redirects":
                return _Entry(time.monotonic() + _FAILURE_KEPT_SECONDS, error)
            rules = Protego.parse("")
        return _Entry(time.monotonic() + _KEPT_SECONDS, rules)


def read_robots(response: Response) -> Protego:
    if response.status >= 500 or response.status == 429:
        message = f"postponed, because robots.txt answered {response.status}"
        raise FetchError("robots-unavailable", message, retries=PATIENTLY)
    if response.status >= 300:
        return Protego.parse("")
    return Protego.parse(response.body.decode("utf-8-sig", "replace"))


def _is_stale(known: asyncio.Future[_Entry]) -> bool:
    if known.cancelled() or known.exception():
        return True
    return known.result().expires_at < time.monotonic()
