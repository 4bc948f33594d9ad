"""Take turns at each host: within this process in line, and with other crawlers through the queue."""

import asyncio
import heapq
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from acird.storage.catalog.job_kinds import POSTPONED_SECONDS, Priority
from acird.storage.queues.port import Broker
from acird_services.crawler.batches import InBatches

# With no delay asked for, a host still gets no more requests than this at once.
_UNPACED_REQUESTS = 8
# A crawler keeps only as many of a host's jobs as it can start within this time.
_HELD_SECONDS = 4.0
_MOST_HELD = 200
# A job that must wait longer goes back to the catalog, and frees its place for another host's.
_LONGEST_WAIT_SECONDS = 5.0
# The newest request's share in a host's running mean, so that one slow answer changes little.
_SMOOTHING = 0.25


class BusyHostError(Exception):
    """The host's turn is far off, so the job should wait in the catalog and not here."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass
class _Host:
    gap: float
    seconds_per_request: float = 0.0
    held: int = 0
    active: int = 0
    booked_until: float = 0.0
    closed_until: float = 0.0
    rests_until: float = 0.0
    line: list[tuple[int, int, asyncio.Future[None]]] = field(default_factory=list)

    @property
    def width(self) -> int:
        """How many requests may be under way at once."""
        return 1 if self.gap else _UNPACED_REQUESTS

    @property
    def interval(self) -> float:
        """The seconds expected from one request's start to the next one's."""
        return max(self.gap + self.seconds_per_request / self.width, _HELD_SECONDS / _MOST_HELD)


class Pacer:
    def __init__(self, queue: Broker, delay: float) -> None:
        self._delay = delay
        self._take_turn = InBatches(queue.take_turns)
        self._hold: InBatches[tuple[str, float], None] = InBatches(queue.hold)
        self._hosts: dict[str, _Host] = defaultdict(lambda: _Host(delay))
        self._tickets = count()

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._hosts[host].gap = max(self._delay, seconds)

    def admit(self, host: str, priority: Priority) -> float:
        """Take a job on and return 0, or return how long to put it off. Pair it with `dismiss`."""
        state = self._hosts[host]
        if priority is Priority.URGENT or state.held * state.interval <= _HELD_SECONDS:
            state.held += 1
            return 0
        return self.book(host, _HELD_SECONDS / 2 if state.gap else _HELD_SECONDS / 8)

    def book(self, host: str, earliest: float) -> float:
        """Book a later moment for one job, spaced from those before, and return the time until it."""
        state, now = self._hosts[host], time.monotonic()
        spacing = state.interval if state.gap else state.seconds_per_request / state.width
        state.booked_until = max(state.booked_until + spacing, now + earliest)
        return state.booked_until - now

    def is_closed(self, host: str) -> bool:
        """Whether the host has asked for a pause too long for a person to wait out."""
        return self._hosts[host].closed_until > time.monotonic() + POSTPONED_SECONDS

    def dismiss(self, host: str) -> None:
        self._hosts[host].held -= 1

    def forget_idle_hosts(self) -> None:
        now = time.monotonic()
        for host, state in list(self._hosts.items()):
            if not (state.held or state.active or state.booked_until > now):
                del self._hosts[host]

    async def hold(self, host: str, seconds: float) -> None:
        if seconds:
            await self._hold((host, seconds))

    @asynccontextmanager
    async def turn(self, host: str, priority: Priority, *, may_leave: bool) -> AsyncIterator[None]:
        """Wait for a turn at the host. With `may_leave`, a long wait raises `BusyHostError` instead."""
        state = self._hosts[host]
        await self._stand_in_line(state, priority)
        try:
            rest = state.rests_until - time.monotonic()
            if 0 < rest <= _LONGEST_WAIT_SECONDS:
                await asyncio.sleep(rest)
            while wait := await self._take_turn((host, state.gap)):
                if may_leave and wait > _LONGEST_WAIT_SECONDS:
                    state.closed_until = time.monotonic() + wait
                    if priority is not Priority.URGENT:
                        wait = self.book(host, wait + 0.1)
                    raise BusyHostError(wait)
                await asyncio.sleep(wait)
            started = time.monotonic()
            yield
            took = time.monotonic() - started
            state.seconds_per_request += _SMOOTHING * (took - state.seconds_per_request)
            if state.gap:
                # Counted again from the answer, so that a slow connection cannot narrow the gap.
                await self.hold(host, state.gap)
                state.rests_until = time.monotonic() + state.gap
        finally:
            state.active -= 1
            _call_next(state)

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
