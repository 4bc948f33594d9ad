"""Eight clients search 100,000 pages without a pause: idle, and during a crawl and a learning run."""

import shutil
import time
from itertools import cycle, takewhile

import numpy as np

from tests.benchmarks.common import acird, arguments, print_heading, print_row
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import ORDINARY, made_up_pages, made_up_queries, write_made_up_pages
from tests.benchmarks.slow_hosts import SETTINGS, slow_hosts
from tests.benchmarks.speed.searching import ask_together, our_path
from tests.support.commands import eventually, is_idle

PAGES, CRAWLED, SECONDS, STRETCHES = 100_000, 20_000, 20, 6


def search_a_while(name, client, paths):
    end = time.monotonic() + SECONDS
    seconds, _ = ask_together(
        client.base_url.port, takewhile(lambda _: time.monotonic() < end, paths)
    )
    now = client.get("/api/v1/status").json()
    figures = 1000 * np.percentile(seconds, [50, 95])
    running = [now["queues"][queue]["running"] for queue in ("fetch", "learn")]
    print_row(name, len(seconds) // SECONDS, *figures.round(1).astype(str), now["pages"], *running)


def start_work(client, urls):
    advice = {"action": "add", "classes": client.get("/api/v1/pages/5").json()["classes"]}
    client.post("/api/v1/pages/4/advice", json=advice).raise_for_status()
    client.post("/api/v1/models").raise_for_status()
    eventually(lambda: client.get("/api/v1/status").json()["queues"]["learn"]["running"])
    for half in (urls[::2], urls[1::2]):
        client.post("/api/v1/pages", json={"urls": half}).raise_for_status()


def main():
    options = arguments(__doc__, [])
    bodies = [each["html"] for each in made_up_pages(options.data, CRAWLED, ORDINARY + 1)]
    paths = cycle([our_path(query) for query in made_up_queries(options.data, 20_000)])
    with embedded() as commands, slow_hosts(bodies) as urls:
        if options.keep:
            kept, others = options.keep / f"made-up-{PAGES}", shutil.ignore_patterns("meilisearch")
            shutil.copytree(kept, commands.folder, ignore=others, dirs_exist_ok=True)
        else:
            path = write_made_up_pages(options.data, PAGES, ORDINARY, commands.folder)
            acird(commands.folder, "import", path)
        commands.settings |= SETTINGS
        client = commands.serve()
        eventually(lambda: is_idle(client), 600)
        print_heading("When", "A second", "p50, ms", "p95, ms", "Pages", "Fetches", "Learning jobs")
        for name in ("Warming up", "Idle"):
            search_a_while(name, client, paths)
        start_work(client, urls)
        for stretch in range(1, STRETCHES + 1):
            search_a_while(f"Busy, {stretch * SECONDS} s", client, paths)


if __name__ == "__main__":
    main()
