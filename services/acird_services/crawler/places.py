"""How many jobs a crawler takes on for each host, so that slow hosts cannot fill its hands."""

import time
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from acird.storage.catalog.job_kinds import Priority
from acird_services.crawler.pacer import UNPACED_REQUESTS, Pacer

# Hosts that are getting their jobs done share these places. No slow host can take one.
_QUICK_PLACES = 800
# Slow and unknown hosts get one place each, up to this many hosts, and share the spare places.
_SLOW_HOSTS = 600
_SPARE_PLACES = 400
# Beyond all those, this many hosts get a place for an urgent job.
_URGENT_HOSTS = 400
# A host is quick while its requests take less than this, and jobs keep being settled.
_QUICK_SECONDS = 3.0
# A paced host has in hand the jobs that start within this time.
LOOK_AHEAD_SECONDS = 2.0
# A host also has in hand as many as it has just ended, to last until more are taken.
_RECENT_SECONDS = 0.5


class Load(NamedTuple):
    """The jobs that a crawler has in hand for one host, and how many it could use."""

    gap: float
    held: int = 0
    urgent: int = 0
    recent: int = 0
    is_quick: bool = False

    def wanted(self, priority: Priority) -> int:
        """Urgent jobs go to the head of the line, so the others leave them their room."""
        ahead = 1 + int(LOOK_AHEAD_SECONDS / self.gap) if self.gap else UNPACED_REQUESTS
        in_line = self.urgent if priority is Priority.URGENT else self.held
        return min(ahead, UNPACED_REQUESTS) + self.recent - in_line


@dataclass
class _Host:
    held: int = 0
    urgent: int = 0
    quick_until: float = 0.0
    ended_at: deque[float] = field(default_factory=deque)


class Hands:
    """The jobs that a crawler has in hand, counted by host."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    def take(self, host: str, priority: Priority) -> None:
        self._hosts[host].held += 1
        self._hosts[host].urgent += priority is Priority.URGENT

    def drop(self, host: str, priority: Priority, *, is_settled: bool) -> None:
        """Count a job as ended. One that must be tried again is not settled."""
        state, now = self._hosts[host], time.monotonic()
        state.held -= 1
        state.urgent -= priority is Priority.URGENT
        if self._pacer.last_request_seconds(host) < _QUICK_SECONDS:
            state.ended_at.append(now)
            if is_settled:
                state.quick_until = now + _QUICK_SECONDS + self._pacer.gap(host)

    def loads(self) -> dict[str, Load]:
        """Describe each host that is in use, and forget the others."""
        loads, now = {}, time.monotonic()
        for host, state in list(self._hosts.items()):
            while state.ended_at and state.ended_at[0] < now - _RECENT_SECONDS:
                state.ended_at.popleft()
            is_quick = state.quick_until > now
            if state.held or state.ended_at or is_quick:
                gap, recent = self._pacer.gap(host), len(state.ended_at)
                loads[host] = Load(gap, state.held, state.urgent, recent, is_quick)
            else:
                del self._hosts[host]
        self._pacer.forget_idle_hosts(loads)
        return loads


class Places:
    """The places that are free at one moment, to be given out host by host."""

    def __init__(self, loads: Mapping[str, Load], delay: float) -> None:
        self._loads, self._unknown = dict(loads), Load(delay)
        self._quick, self._hosts = _QUICK_PLACES, _SLOW_HOSTS
        self._spare, self._urgent = _SPARE_PLACES, _URGENT_HOSTS
        for load in loads.values():
            self._charge(load, 1)

    def gap(self, host: str) -> float:
        return self._load(host).gap

    def room(self, host: str, priority: Priority) -> int:
        """How many more jobs of this priority the host may have."""
        load = self._load(host)
        if load.is_quick:
            free = self._quick
        elif load.held:
            free = self._spare
        else:
            free = 1 + max(0, self._spare) if self._hosts > 0 else 0
        if priority is Priority.URGENT and not load.urgent and self._urgent > 0:
            free = max(free, 1)
        return max(0, min(free, load.wanted(priority)))

    def give(self, host: str, priority: Priority, count: int) -> None:
        before = self._load(host)
        urgent = before.urgent + (count if priority is Priority.URGENT else 0)
        self._loads[host] = before._replace(held=before.held + count, urgent=urgent)
        self._charge(before, -1)
        self._charge(self._loads[host], 1)

    def _load(self, host: str) -> Load:
        return self._loads.get(host, self._unknown)

    def _charge(self, load: Load, sign: int) -> None:
        if load.is_quick:
            self._quick -= sign * load.held
        else:
            self._hosts -= sign * min(1, load.held)
            # A host that is down ends jobs as fast as it gets them, so those count for a while too.
            self._spare -= sign * max(0, load.held + load.recent - 1)
        if load.urgent:
            self._urgent -= sign
