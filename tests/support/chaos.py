"""Crawl made-up pages, with edits and advice going on, while processes, servers and links fail."""

import math
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

import httpx
import redis

from acird.errors import BackendDownError
from acird.storage.catalog.database import Catalog
from deploy.local import free_port
from tests.cluster import fragile_parser
from tests.support.commands import eventually
from tests.support.documents import UNCLOSED_FONTS
from tests.support.invariants import breaches
from tests.support.pages import SUBJECTS, html_of, page_on
from tests.support.relay import Relay
from tests.support.sites import Site

SETTING_OF = {
    "opensearch": "ACIRD_OPENSEARCH_URL",
    "postgresql": "ACIRD_DATABASE_URL",
    "redis": "ACIRD_REDIS_URL",
}
# A search lists at most 10,000 pages, so each part of this many has a word of its own.
_PART = 2_000
# A request that takes this long has met a stalled link and no timeout.
_HANGING_SECONDS = 180
_EDITORS = 3
_GATEWAYS = 2
_PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Plan:
    """`rounds` is how often each server is restarted, and its link cut, and its link stalled.

    Between two faults pass `between_seconds`, or as long as the editors need for `between_edits`.
    """

    urls: int
    hosts: int
    kills: int
    flushes: int
    rounds: int
    stall_seconds: float
    between_seconds: float
    between_edits: int = 0

    def faults(self):
        of_servers = [(kind, name) for kind in ("restart", "cut", "stall") for name in SETTING_OF]
        faults = [("kill", "")] * self.kills + [("flush", "")] * self.flushes
        faults += of_servers * self.rounds
        # One stall of each link comes last, so that no kill rescues a process that it hangs.
        last = [("stall", name) for name in SETTING_OF]
        for each in last:
            faults.remove(each)
        random.Random(0).shuffle(faults)
        return faults + last


@dataclass
class Entered:
    """What the gateway has said that it stored, by address."""

    classes: dict = field(default_factory=dict)
    notes: dict = field(default_factory=dict)
    # When each edit was stored.
    edits: list = field(default_factory=list)
    advice: int = 0
    # Advice that was sent again, because the answer to it never came.
    repeated_advice: int = 0
    statuses: Counter = field(default_factory=Counter)
    # The seconds that each request took, and when it began.
    requests: list = field(default_factory=list)


class Chaos(ExitStack):
    """Two of each service, started again when they die, as an orchestrator would."""

    def __init__(self, cluster, servers, plan):
        super().__init__()
        self.cluster, self.servers, self.plan = cluster, servers, plan
        self.entered, self.chance, self.longest_orphan = Entered(), random.Random(0), 0
        # When each fault began, with its kind and its server.
        self.busy_kills, self.caused = 0, []
        self._direct, self._killed = dict(cluster.settings), {}
        self.catalog = self._own(Catalog(self._direct["ACIRD_DATABASE_URL"]))
        self.sites = [self._own(Site()) for _ in range(plan.hosts)]
        self.bad_urls = [self.sites[0] / "bad", self.sites[0] / "huge"]
        self.links = {name: self._own(Relay(self._direct[key])) for name, key in SETTING_OF.items()}
        cluster.settings |= {SETTING_OF[name]: link.url for name, link in self.links.items()}
        # Paced, so that the crawl lasts about as long as the faults do.
        seconds = len(plan.faults()) * plan.between_seconds + 3 * plan.rounds * plan.stall_seconds
        cluster.settings["ACIRD_HOST_DELAY"] = str(seconds * plan.hosts / plan.urls)
        # A kill must end the process that answers, and not only its parent.
        cluster.settings["ACIRD_GATEWAY_PROCESSES"] = "1"
        self._ports = [free_port() for _ in range(_GATEWAYS)]
        self._client = self._own(httpx.Client(timeout=_HANGING_SECONDS, trust_env=False))
        self._commands = [("worker", name) for name in ("crawler", "parser", "miner") * 2]
        self._commands += [("serve", "--port", port) for port in self._ports]
        self._running = list(map(self._start, self._commands))

    def run(self):
        """Submit the pages, go through the faults, and wait until no job is left."""
        self._submit()
        eventually(lambda: self._tend(0.5) or self._ask("SELECT 1 FROM pages WHERE indexed"))
        ended = threading.Event()
        with ThreadPoolExecutor() as pool:
            editors = [pool.submit(self._keep_editing, n, ended) for n in range(_EDITORS)]
            try:
                for kind, name in self.plan.faults():
                    self._cause(kind, name)
                    self._wait_between_faults(editors)
            finally:
                ended.set()
                while not all(each.done() for each in editors):
                    self._tend(0.5)
        for each in editors:
            each.result()
        is_open = "SELECT 1 FROM jobs WHERE state != 'failed' LIMIT 1"
        eventually(lambda: self._tend(0.5) or self._ask(is_open) == [], 900)
        self.cluster.settings |= self._direct

    def problems(self):
        """Whatever is lost, doubled or wrong, by kind."""
        entered, found = self.entered, breaches(self.catalog)
        parts = range(math.ceil(self.plan.urls / _PART))
        searches = (self.cluster.json("search", f'"part{n}q"', "--limit", 10_000) for n in parts)
        hits = [hit for each in searches for hit in each["pages"]]
        exported = self.cluster.lines("export")
        failed = dict(
            self._ask("SELECT url, jobs.cause_code FROM jobs JOIN pages ON pages.id = subject")
        )
        [(advice,)] = self._ask("SELECT count(*) FROM advice")
        filed = {url: own for url, own in entered.classes.items() if own}
        found |= {
            "exported": _differences(
                Counter(each["url"] for each in exported),
                Counter([*entered.classes, *self.bad_urls]),
            ),
            "found": _differences(
                Counter(hit["url"] for hit in hits), Counter(entered.classes.keys())
            ),
            "filed": _differences(
                {e["url"]: e["classes"] for e in exported if e["classes"]}, filed
            ),
            "shown as filed": _differences(
                {hit["url"]: hit["classes"] for hit in hits if hit["url"] in filed}, filed
            ),
            "notes": _differences(
                {e["url"]: e["description"] for e in exported if e.get("description")},
                entered.notes,
            ),
            "found by their notes": _differences(
                Counter(
                    h["url"]
                    for h in self.cluster.json("search", '"noted"', "--limit", 10_000)["pages"]
                ),
                Counter(entered.notes.keys()),
            ),
            "advice": not 0 <= advice - entered.advice <= entered.repeated_advice,
            "failed": _differences(
                failed, dict(zip(self.bad_urls, ("worker-died", "unreadable"), strict=True))
            ),
            "learned": self.cluster.json("models", "list")[0]["pages"] != len(filed),
            "answered": entered.statuses.keys() - {200, 202, 503},
        }
        return {kind: wrong for kind, wrong in found.items() if wrong}

    def _own(self, thing):
        return self.enter_context(closing(thing))

    def _start(self, command):
        return self.cluster.start(*command, program=[sys.executable, fragile_parser.__file__])

    def _submit(self):
        classes = self.entered.classes
        for number in range(self.plan.urls):
            path, site = list(SUBJECTS)[number % 4], self.sites[number % self.plan.hosts]
            words = f"<p>part{number // _PART}q n{number}"
            site[f"/{number}"] = html_of(page_on(SUBJECTS[path], number)) + words
            classes[site / number] = [path] if number % 3 else []
        self.sites[0]["/bad"] = f"<p>{fragile_parser.POISON}"
        self.sites[0]["/huge"] = UNCLOSED_FONTS
        self._send("POST", "/pages", urls=self.bad_urls)
        for own in [[], *([path] for path in SUBJECTS)]:
            urls = [url for url in classes if classes[url] == own]
            self._send("POST", "/pages", urls=urls, classes=own)
        self._ids = dict(self._ask("SELECT url, id FROM pages"))

    def _keep_editing(self, number, ended):
        """Each editor has pages of their own, so that the last word on each is known."""
        entered, chance = self.entered, random.Random(number)
        urls = list(entered.classes)[number::_EDITORS]
        while not ended.wait(_PAUSE_SECONDS):
            url, note = chance.choice(urls), f"noted {chance.getrandbits(32)}"
            self._send("PATCH", f"/pages/{self._ids[url]}", description=note)
            entered.notes[url] = note
            entered.edits.append(time.monotonic())
            url, own = chance.choice(urls), [chance.choice(list(SUBJECTS))]
            tries = self._send(
                "POST", f"/pages/{self._ids[url]}/advice", action="move", classes=own
            )
            entered.classes[url] = own
            entered.advice += 1
            entered.repeated_advice += tries - 1

    def _send(self, method, path, **body):
        """Send a request to any gateway until it is carried out. Returns how often it may have arrived."""
        entered, tries, deadline = self.entered, 0, time.monotonic() + 2 * _HANGING_SECONDS
        while (started := time.monotonic()) < deadline:
            url = f"http://127.0.0.1:{random.choice(self._ports)}/api/v1{path}"
            try:
                status = self._client.request(method, url, json=body).status_code
                entered.statuses[status] += 1
            except httpx.ConnectError:
                status, tries = None, tries - 1
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                status = None
            tries += 1
            entered.requests.append((time.monotonic() - started, started))
            if status in (200, 202):
                return tries
            time.sleep(_PAUSE_SECONDS)
        raise TimeoutError(f"{method} {path} was never carried out: {entered.statuses}")

    def _cause(self, kind, name):
        self.caused.append((time.monotonic(), kind, name))
        if kind == "kill":
            victim = self.chance.choice([each for each in self._running if each.poll() is None])
            for (worker,) in self._ask(f"SELECT id FROM workers WHERE pid = {victim.pid}") or []:
                self._killed[worker] = time.monotonic()
                self.busy_kills += bool(self._ask(f"SELECT 1 FROM jobs WHERE worker = '{worker}'"))
            victim.kill()
        elif kind == "flush":
            redis.Redis.from_url(self._direct["ACIRD_REDIS_URL"]).flushall()
        elif kind == "restart":
            self.servers.stop(name)
            self.servers.start(name)
        else:
            link = self.links[name]
            link.stall() if kind == "stall" else link.cut()
            self._tend(self.plan.stall_seconds if kind == "stall" else self.plan.between_seconds)
            link.mend()

    def _wait_between_faults(self, editors):
        """On a slow machine, restarts would else leave no time for edits."""
        wanted = len(self.entered.edits) + self.plan.between_edits
        self._tend(self.plan.between_seconds)
        while len(self.entered.edits) < wanted and not any(each.done() for each in editors):
            self._tend(0.25)

    def _tend(self, seconds):
        """For so long, start what has died, and time how long killed workers keep their jobs."""
        deadline = time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            self._running = [
                process if process.poll() is None else self._start(command)
                for process, command in zip(self._running, self._commands, strict=True)
            ]
            for (worker,) in (
                self._ask("SELECT DISTINCT worker FROM jobs WHERE state = 'running'") or []
            ):
                self.longest_orphan = max(self.longest_orphan, now - self._killed.get(worker, now))
            time.sleep(0.25)

    def _ask(self, query):
        with suppress(BackendDownError), self.catalog.read() as db:
            return db.exec_driver_sql(query).all()


def _differences(got, wanted):
    """Some of the keys at which they differ, each with what it has and what it should have."""
    keys = [key for key in got.keys() | wanted.keys() if got.get(key) != wanted.get(key)]
    return {key: (got.get(key), wanted.get(key)) for key in keys[:5]}
