"""Take turns at each host: within this process in line, and with other crawlers through the broker."""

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
from acird.storage.queues.port import Broker, booking_seconds
from acird_services.crawler.batches import InBatches
from acird_services.crawler.failures import BusyError

# With no delay asked for, a host still gets no more requests than this at once.
UNPACED_REQUESTS = 8
# A job that must wait longer goes back to the catalog, and frees its place for another host's.
LONGEST_WAIT_SECONDS = 5.0
# How soon a crawler hears that an unpaced host has asked another crawler for a pause.
_NEWS_SECONDS = 0.25
# Bulk work asks for a turn this late, while another crawler has an urgent job at the host.
_HEAD_START_SECONDS = 0.1
# Only this share of a gap may pass before the answer, so that a slow server gets its rest too.
_MOST_IN_FLIGHT = 0.1


@dataclass
class _Host:
    gap: float
    last_request_seconds: float = 0.0
    quickest_trip: float | None = None
    active: int = 0
    rests_until: float = 0.0
    is_open_until: float = 0.0
    line: list[tuple[int, int, asyncio.Future[None]]] = field(default_factory=list)

    @property
    def width(self) -> int:
        """How many requests may be under way at once."""
        return 1 if self.gap else UNPACED_REQUESTS


class Pacer:
    def __init__(self, broker: Broker, delay: float) -> None:
        self._broker, self._delay = broker, delay
        self._take_turn = InBatches(self._take_turns)
        self._hold_until: InBatches[tuple[str, float], None] = InBatches(self._hold_all)
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(delay))
        self._tickets = count()
        # At these hosts another crawler waits with an urgent job.
        self.urgent_elsewhere: set[str] = set()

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

    async def note_answer(self, host: str, round_trip: float, pause: float) -> None:
        """Keep every crawler away for the host's gap, or for the `pause` that it has asked for.

        The gap is counted from the answer, so that a slow connection cannot narrow it. A request
        is a round trip older than its answer, so the quickest so far counts as part of the gap.
        """
        state = self._hosts[host]
        already_past = min(state.quickest_trip or 0, round_trip, state.gap * _MOST_IN_FLIGHT)
        state.quickest_trip = min(state.quickest_trip or math.inf, round_trip)
        if rest := max(state.gap - already_past, pause):
            state.rests_until = time.monotonic() + rest
            await self._hold_until((host, state.rests_until))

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
            await self._wait_for_turn(host, priority, patience)
            started = time.monotonic()
            try:
                yield
            finally:
                state.last_request_seconds = time.monotonic() - started
        finally:
            state.active -= 1
            _call_next(state)

    async def _wait_for_turn(self, host: str, priority: Priority, patience: float) -> None:
        state = self._hosts[host]
        if not state.gap and state.rests_until < time.monotonic() < state.is_open_until:
            return
        early = booking_seconds(state.gap)
        rest = state.rests_until - time.monotonic()
        if rest <= LONGEST_WAIT_SECONDS:
            await asyncio.sleep(rest - early)
        while True:
            if state.gap and priority is not Priority.URGENT and host in self.urgent_elsewhere:
                await asyncio.sleep(early + _HEAD_START_SECONDS)
            free_at, is_taken = await self._take_turn((host, state.gap))
            wait = free_at - time.monotonic()
            if is_taken:
                await asyncio.sleep(wait)
                state.is_open_until = time.monotonic() + _NEWS_SECONDS
                return
            if wait > patience:
                is_pause = wait > min(state.gap + LONGEST_WAIT_SECONDS, POSTPONED_SECONDS)
                raise BusyError(wait, host if is_pause else "")
            await asyncio.sleep(wait - early if wait > early else wait)

    def _take_turns(self, gaps: list[tuple[str, float]]) -> list[tuple[float, bool]]:
        """Say when each host is free. Moments, unlike seconds, stay true while they wait in a batch."""
        turns, now = self._broker.take_turns(gaps), time.monotonic()
        return [(now + turn.wait, turn.is_taken) for turn in turns]

    def _hold_all(self, moments: list[tuple[str, float]]) -> list[None]:
        now = time.monotonic()
        self._broker.hold([(host, until - now) for host, until in moments])
        return [None] * len(moments)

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
