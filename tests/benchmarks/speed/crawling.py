"""From the start of the command until the last body is stored, beside Scrapy and stalled hosts."""

import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress

from acird import limits
from acird.formats.pointers import Served, refresh_target, shell_words
from acird.storage.catalog.bulk import batches
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import SITES, site_pages
from tests.benchmarks.slow_hosts import SETTINGS, slow_hosts, stalled_addresses
from tests.benchmarks.speed.ratio import Ratio, timed

# Seconds between requests to a host, and how many pages to fetch.
POLITENESS = {1.0: 750, 0.0: 5_000}
STALLED_JOBS = 50_000


def stored_by_acird(commands):
    with suppress(sqlite3.Error):
        address = f"file:{commands.folder}/catalog.sqlite?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute(
                "SELECT count(*) FROM pages WHERE checked_at > 0 AND link != 'unreachable'"
            ).fetchone()[0]
    return 0


def crawl_with_acird(commands, urls):
    """The parser works meanwhile, as it always does."""
    process = commands.start("add", *urls)
    wait_until_stored(commands, process, len(urls))
    return process


def wait_until_stored(commands, process, count):
    while stored_by_acird(commands) < count:
        assert process.poll() is None, commands.log()
        time.sleep(0.05)


def served_bodies(count):
    """Real pages, each made unique. Those that Scrapy would not follow or render are left out."""
    pages = (Served(url, "text/html", html.encode()) for url, html in site_pages(SITES[1]).items())
    bodies = [page.html for page in pages if not (shell_words(page) or refresh_target(page))]
    return [f"{bodies[at % len(bodies)]}<p>Page {at}" for at in range(count)]


def measure(options):
    yield from beside_scrapy()
    yield from beside_stalled_hosts()


def beside_stalled_hosts():
    """The median of three crawls with stalled hosts queued first, and of three without, in turn."""
    for delay, count in POLITENESS.items():
        with slow_hosts(served_bodies(count)) as urls:
            stalled = stalled_addresses(urls[0], STALLED_JOBS)
            pairs = [(rate(urls, stalled, delay), rate(urls, [], delay)) for _ in range(3)]
        beside, alone = (statistics.median(rates) for rates in zip(*pairs, strict=True))
        work = f"Crawl beside 50 stalled hosts, {delay:g} s between a host's requests"
        yield Ratio(work, "pages/s", beside, alone, at_least=0.9)


def rate(urls, stalled, delay):
    """Pages a second, from their submission to a running server."""
    with embedded() as commands:
        commands.settings |= SETTINGS | {"ACIRD_HOST_DELAY": str(delay)}
        client = commands.serve()
        for some in batches(stalled, limits.URLS_PER_REQUEST):
            client.post("/api/v1/pages", json={"urls": some}).raise_for_status()
        # Long enough for the workers to start, and for the stalled hosts to take what they can.
        time.sleep(3)
        started = time.perf_counter()
        client.post("/api/v1/pages", json={"urls": urls}).raise_for_status()
        wait_until_stored(commands, client.process, len(urls))
        return len(urls) / (time.perf_counter() - started)


def beside_scrapy():
    for delay, count in POLITENESS.items():
        with slow_hosts(served_bodies(count)) as urls, embedded() as commands:
            commands.settings |= SETTINGS | {"ACIRD_HOST_DELAY": str(delay)}
            spider = [sys.executable, "-m", "tests.benchmarks.speed.spider", str(delay)]
            started = time.time()
            baseline = (
                float(subprocess.check_output([*spider, commands.folder / "items", *urls]))
                - started
            )
            assert (commands.folder / "items").read_bytes().count(b"\n") == count
            commands("status")
            seconds, process = timed(crawl_with_acird, commands, urls)
            assert process.wait() == 0, commands.log()
            # One of the pages is its site's own "not found" page, and so is in doubt.
            links = commands.json("links")["counts"]
            assert links["live"] + links.get("suspect", 0) == count
        work = f"Crawl, {delay:g} s between a host's requests"
        yield Ratio(work, "pages/s", count / seconds, count / baseline, at_least=1 if delay else 2)
