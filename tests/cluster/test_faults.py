"""Nothing is lost. FAULT_URLS=5000 FAULT_KILLS=30 gives the full run."""

import os
import random
import sys
import time
from collections import Counter
from contextlib import suppress

import psycopg
import redis

from tests.cluster import fragile_parser
from tests.support.commands import eventually, finished, is_idle
from tests.support.documents import UNCLOSED_FONTS
from tests.support.pages import SUBJECTS, html_of, page_on

URLS, KILLS = int(os.environ.get("FAULT_URLS", 400)), int(os.environ.get("FAULT_KILLS", 6))
HOSTS = 10


class Workers:
    """Two of each service, started again when they die, as an orchestrator would."""

    def __init__(self, cluster):
        self._cluster = cluster
        self.names = ["crawler", "parser", "miner"] * 2
        self.running = list(map(self._start, self.names))

    def revive(self):
        self.running = [
            p if p.poll() is None else self._start(n)
            for p, n in zip(self.running, self.names, strict=True)
        ]

    def _start(self, name):
        return self._cluster.start(
            "worker", name, program=[sys.executable, fragile_parser.__file__]
        )


class Orphans:
    """Times how long the jobs of a killed worker stay with it."""

    def __init__(self, database):
        self._database, self._killed, self.longest = database, {}, 0

    def note(self, pid):
        for (worker,) in self._ask("SELECT id FROM workers WHERE pid = %s", [pid]) or []:
            self._killed[worker] = time.monotonic()

    def check(self):
        for (worker,) in (
            self._ask("SELECT worker FROM jobs WHERE worker = ANY(%s)", [list(self._killed)]) or []
        ):
            self.longest = max(self.longest, time.monotonic() - self._killed[worker])

    def _ask(self, query, values):
        with suppress(psycopg.OperationalError), psycopg.connect(self._database) as db:
            return db.execute(query, values).fetchall()


def test_every_page_survives_kills_a_flush_and_restarts(cluster, servers, make_site):
    chance, sites, expected = random.Random(0), [make_site() for _ in range(HOSTS)], {}
    for number in range(URLS):
        path, site = list(SUBJECTS)[number % 4], sites[number % HOSTS]
        site[f"/{number}"] = html_of(page_on(SUBJECTS[path], number)) + f"<p>everypage n{number}"
        expected[site / number] = [path] if number % 3 else []
    sites[0]["/bad"] = f"<p>{fragile_parser.POISON}"
    sites[0]["/huge"] = UNCLOSED_FONTS
    # Paced, so that the crawl lasts as long as the faults do.
    cluster.settings["ACIRD_HOST_DELAY"] = str(2.5 * (KILLS + 4) * HOSTS / URLS)
    client, workers, orphans = (
        cluster.serve(),
        Workers(cluster),
        Orphans(cluster.settings["ACIRD_DATABASE_URL"]),
    )
    submissions = [
        client.post(
            "/api/v1/pages",
            json={
                "urls": [url for url, own in expected.items() if own == classes],
                "classes": classes,
            },
        ).json()["id"]
        for classes in [[], *([path] for path in SUBJECTS)]
    ]
    bad_urls = [sites[0] / "bad", sites[0] / "huge"]
    submissions.append(client.post("/api/v1/pages", json={"urls": bad_urls}).json()["id"])

    def tend():
        workers.revive()
        orphans.check()
        time.sleep(0.5)

    eventually(lambda: tend() or client.get("/api/v1/status").json()["pages"])
    faults = ["kill"] * KILLS + ["flush", *servers.NAMES]
    chance.shuffle(faults)
    for fault in faults:
        if fault == "kill":
            victim = chance.choice(workers.running)
            orphans.note(victim.pid)
            victim.kill()
        elif fault == "flush":
            redis.Redis.from_url(cluster.settings["ACIRD_REDIS_URL"]).flushall()
        else:
            servers.stop(fault)
            servers.start(fault)
        for _ in range(3):
            tend()
    eventually(lambda: tend() or is_idle(client), 900)

    failures = [problem for each in submissions for problem in finished(client, each)["failures"]]
    causes = {problem["url"]: problem["cause"] for problem in failures}
    assert causes.keys() == set(bad_urls)
    assert "worker died" in causes[sites[0] / "bad"]
    assert "500 MB of memory" in causes[sites[0] / "huge"]
    found = cluster.json("search", '"everypage"', "--limit", 10_000)["pages"]
    assert Counter(hit["url"] for hit in found) == Counter(expected.keys())
    exported = {each["url"]: each["classes"] for each in cluster.lines("export")}
    assert exported == expected | {url: [] for url in bad_urls}
    assert all(hit["classes"] == expected[hit["url"]] for hit in found if expected[hit["url"]])
    assert cluster.json("models", "list")[0]["pages"] == sum(map(bool, expected.values()))
    print(f"A killed worker's jobs went back to the queue within {orphans.longest:.0f} s.")
