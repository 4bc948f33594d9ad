"""From the start of the command until the last body is stored, beside Scrapy."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import SITES, site_pages
from tests.benchmarks.slow_hosts import LATENCY, SETTINGS, slow_hosts
from tests.benchmarks.speed.ratio import Ratio, timed

# Seconds between requests to a host, and how many pages to fetch.
POLITENESS = {1.0: 750, 0.0: 5_000}


def stored_by_acird(commands):
    with suppress(sqlite3.Error):
        address = f"file:{commands.folder}/catalog.sqlite?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT count(*) FROM pages WHERE checked_at > 0").fetchone()[0]
    return 0


def crawl_with_acird(commands, urls):
    """The parser works meanwhile, as it always does."""
    process = commands.start("add", *urls)
    while stored_by_acird(commands) < len(urls):
        assert process.poll() is None, commands.log()
        time.sleep(0.1)
    return process


def measure(options):
    bodies = list(site_pages(SITES[1]).values())
    for delay, count in POLITENESS.items():
        served = [f"{bodies[at % len(bodies)]}<p>Page {at}" for at in range(count)]
        with slow_hosts(served) as urls, embedded() as commands:
            commands.settings |= SETTINGS | {"ACIRD_HOST_DELAY": str(delay)}
            # Scrapy counts its delay from the request, and ACIRD from the answer.
            gap = delay and delay + LATENCY
            spider = [sys.executable, "-m", "tests.benchmarks.speed.spider", str(gap)]
            started = time.time()
            baseline = (
                float(subprocess.check_output([*spider, commands.folder / "items", *urls]))
                - started
            )
            assert (commands.folder / "items").read_bytes().count(b"\n") == count
            commands("status")
            seconds, process = timed(crawl_with_acird, commands, urls)
            assert process.wait() == 0, commands.log()
            assert commands.json("links")["counts"]["live"] == count
        work = f"Crawl, {delay:g} s between a host's requests"
        yield Ratio(work, "pages/s", count / seconds, count / baseline, at_least=1)
