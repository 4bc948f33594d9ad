"""Take turns at each host: within this process in line, and with other crawlers through the queue."""

import asyncio
import heapq
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from acird.storage.catalog.job_kinds import POSTPONED_SECONDS, Priority
from acird.storage.queues.port import Broker
from acird_services.crawler.batches import InBatches
from acird_services.crawler.failures import BusyError

# With no delay asked for, a host still gets no more requests than this at once.
UNPACED_REQUESTS = 8
# A job that must wait longer goes back to the catalog, and frees its place for another host's.
LONGEST_WAIT_SECONDS = 5.0
# How soon a crawler hears that an unpaced host has asked another crawler for a pause.
_NEWS_SECONDS = 0.25


@dataclass
class _Host:
    gap: float
    last_request_seconds: float = 0.0
    active: int = 0
    rests_until: float = 0.0
    is_open_until: float = 0.0
    line: list[tuple[int, int, asyncio.Future[None]]] = field(default_factory=list)

    @property
    def width(self) -> int:
        """How many requests may be under way at once."""
        return 1 if self.gap else UNPACED_REQUESTS


class Pacer:
    def __init__(self, queue: Broker, delay: float) -> None:
        self._take_turn = InBatches(queue.take_turns)
        self._hold: InBatches[tuple[str, float], None] = InBatches(queue.hold)
        self._delay = delay
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(delay))
        self._tickets = count()

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._hosts[host].gap = max(self._delay, seconds)

    def gap(self, host: str) -> float:
        return self._hosts[host].gap

    def last_request_seconds(self, host: str) -> float:
        return self._hosts[host].last_request_seconds

    def forget_idle_hosts(self, in_use: Container[str]) -> None:
        now = time.monotonic()
        for host, state in list(self._hosts.items()):
            if not (state.active or state.rests_until > now or host in in_use):
                del self._hosts[host]

    async def hold(self, host: str, seconds: float) -> None:
        """Keep every crawler away from the host for so long."""
        if seconds:
            self._hosts[host].rests_until = time.monotonic() + seconds
            await self._hold((host, seconds))

    def patience(self, host: str, *, has_started: bool) -> float:
        """How long a fetch waits for a turn. One under way would lose its work by leaving."""
        return LONGEST_WAIT_SECONDS + (self.gap(host) if has_started else 0)

    @asynccontextmanager
    async def turn(
        self, host: str, priority: Priority, patience: float = math.inf
    ) -> AsyncIterator[None]:
        """Wait for a turn at the host. If it is further off than `patience`, raise `BusyError`."""
        state = self._hosts[host]
        await self._stand_in_line(state, priority)
        try:
            await self._wait_for_turn(host, state, patience)
            started = time.monotonic()
            try:
                yield
            finally:
                state.last_request_seconds = time.monotonic() - started
            # Counted again from the answer, so that a slow connection cannot narrow the gap.
            await self.hold(host, state.gap)
        finally:
            state.active -= 1
            _call_next(state)

    async def _wait_for_turn(self, host: str, state: _Host, patience: float) -> None:
        if not state.gap and state.rests_until < time.monotonic() < state.is_open_until:
            return
        rest = state.rests_until - time.monotonic()
        if 0 < rest <= LONGEST_WAIT_SECONDS:
            await asyncio.sleep(rest)
        while wait := await self._take_turn((host, state.gap)):
            if wait > patience:
                is_pause = wait > min(state.gap + LONGEST_WAIT_SECONDS, POSTPONED_SECONDS)
                raise BusyError(wait, host if is_pause else "")
            await asyncio.sleep(wait)
        state.is_open_until = time.monotonic() + _NEWS_SECONDS

    async def _stand_in_line(self, state: _Host, priority: Priority) -> None:
        called: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(state.line, (priority, next(self._tickets), called))
        _call_next(state)
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                state.active -= 1
                _call_next(state)
            raise


def _call_next(state: _Host) -> None:
    while state.line and state.active < state.width:
        _, _, called = heapq.heappop(state.line)
        if not called.cancelled():
            state.active += 1
            called.set_result(None)
