"""Choose the jobs that a crawler takes next: a few for each host that can use them.

The rest stay in the catalog untouched. So a long queue costs other hosts nothing, and a cancelled
crawl leaves nothing behind.
"""

import random
import time
from typing import NamedTuple

from acird.errors import BackendDownError
from acird.runtime.worker import Worker
from acird.storage.catalog import fetch_queue, job_kinds
from acird.storage.catalog.job_kinds import Job, Priority, QueueName
from acird.storage.catalog.jobs import due_jobs
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird_services.crawler.places import LOOK_AHEAD_SECONDS, Places

# Further hosts are looked at the next time.
_HOSTS_AT_ONCE = 1_000


class Taken(NamedTuple):
    job: Job
    host: str
    page: StoredPage | None


class _Lane(NamedTuple):
    """A host's jobs of one priority."""

    priority: Priority
    host: str


class Scheduler:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._catalog, self._broker = worker.system.catalog, worker.system.broker
        self._last_host = dict.fromkeys(Priority, "")
        # The hosts at which another crawler had an urgent job, at the last look.
        self.urgent_elsewhere: set[str] = set()

    def take(self, places: Places) -> list[Taken]:
        """Lease jobs for the free places, urgent ones first."""
        lanes = self._open_lanes(self._due_lanes(places))
        if not lanes:
            return []
        hosts: dict[int, str] = {}
        with self._catalog.read() as db:
            for priority, host in lanes:
                if room := places.room(host, priority):
                    job_ids = fetch_queue.first_jobs(db, priority, host, room)
                    places.give(host, priority, len(job_ids))
                    hosts |= dict.fromkeys(job_ids, host)
        if not hosts:
            return []
        batch = self._worker.claim(hosts)
        try:
            with self._catalog.read() as db:
                pages = get_pages(db, [job.subject for job in batch])
        except BackendDownError:
            self._worker.let_go(batch)
            raise
        return [Taken(job, hosts[job.id], pages.get(job.subject)) for job in batch]

    def _due_lanes(self, places: Places) -> list[_Lane]:
        """List the lanes that have both due jobs and room for them."""
        lanes: list[_Lane] = []
        with self._catalog.read() as db:
            self.urgent_elsewhere = fetch_queue.hosts_urgent_elsewhere(db, self._worker.id)
            if not due_jobs(db, QueueName.FETCH, 1):
                return []
            # A paced host's next turn is kept for the urgent job.
            reserved = {host for host in self.urgent_elsewhere if places.gap(host)}
            for priority in Priority:
                after = self._last_host[priority]
                hosts = fetch_queue.due_hosts(db, priority, after, _HOSTS_AT_ONCE)
                self._last_host[priority] = hosts[-1] if len(hosts) == _HOSTS_AT_ONCE else ""
                # When places are short, no host is always last.
                random.shuffle(hosts)
                lanes += [
                    _Lane(priority, host)
                    for host in hosts
                    if places.room(host, priority)
                    and (priority is Priority.URGENT or host not in reserved)
                ]
        return lanes

    def _open_lanes(self, lanes: list[_Lane]) -> list[_Lane]:
        """Keep the lanes whose host's turn is near, and hold the jobs whose turn is far off."""
        if not lanes:
            return []
        turns = self._broker.take_turns([(lane.host, 0) for lane in lanes])
        now, open_lanes, pauses = time.time(), [], {}
        for lane, (wait, _) in zip(lanes, turns, strict=True):
            if wait <= LOOK_AHEAD_SECONDS:
                open_lanes.append(lane)
            elif wait > job_kinds.POSTPONED_SECONDS:
                pauses[lane.host] = now + wait
        if pauses:
            self._catalog.write_shared(fetch_queue.hold_jobs, pauses)
        return open_lanes
