"""The web app at 100,000 pages and 40,000 classes: every screen, and a key in Review."""

import os
import shutil
import time
from contextlib import contextmanager, nullcontext
from itertools import count
from operator import attrgetter
from statistics import median, quantiles
from unittest.mock import patch

import psycopg
from playwright.sync_api import sync_playwright

from acird import Directory
from acird.stages.curate import proposals
from acird.stages.ingest import submission_lists
from acird.stages.learn import versions
from tests.benchmarks import deployments
from tests.benchmarks.common import acird, arguments, print_heading, print_row
from tests.benchmarks.large_directory import large_directory
from tests.browser.conftest import QUIET
from tests.support.commands import eventually
from tests.support.gateways import running_gateway
from tests.support.screens import every_screen

# States that cost more than those in the list of every screen.
MORE_SCREENS = """
    search?q= search?q=library search?q=lib&typing=true search?q=tag:tag-0&sort=saved
    directory?q=part terms?word=library picker?q=part+99 picker?q=no+such+class
    review?reason=partly-filed review?reason=doubted quality?target=80
""".split()
# A gateway that has just started reads the classes ahead.
START_SECONDS = 5
KEYS, SECONDS_A_KEY, LOADS = 60, 0.4, 7
# A key's time ends when the browser has painted another card.
STOPWATCH = """() => {
  window.waits = [];
  const shown = () => document.querySelector(".card")?.dataset.pages;
  addEventListener("keydown", ({ timeStamp }) => {
    const before = shown();
    const stop = () => waits.push(performance.now() - timeStamp);
    const look = () => (shown() && shown() !== before ? setTimeout(stop) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  }, true);
}"""


def time_screens(request, paths):
    print_heading("Screen", "First ms", "Median CPU ms", "Median ms", "Slowest ms")
    filed_ids = count(5, 10)
    for path in paths:
        spans, cpu_spans = [], []
        for _ in range(1 + LOADS):
            # Each load follows an answer, which counts and suggestions must take in.
            advised = f"/api/v1/pages/{next(filed_ids)}/advice"
            assert request.post(advised, data={"action": "accept"}).ok
            started, cpu_started = time.perf_counter(), time.process_time()
            assert request.get(path, headers={"Accept": "text/html"}).status in (200, 404, 422)
            spans.append(round((time.perf_counter() - started) * 1000))
            cpu_spans.append(round((time.process_time() - cpu_started) * 1000))
        print_row(path, spans[0], median(cpu_spans[1:]), median(spans[1:]), max(spans[1:]))


def time_keys(page):
    page.goto("/review")
    page.evaluate(STOPWATCH)
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})
    cpu_spans = []
    for _ in range(KEYS):
        key, before = "1" if page.locator("[data-key~='1']").count() else "s", browser_cpu_ms(meter)
        page.keyboard.press(key)
        page.wait_for_timeout(SECONDS_A_KEY * 1000)
        cpu_spans.append(browser_cpu_ms(meter) - before)
    page.wait_for_function("(keys) => waits.length === keys", arg=KEYS)
    print_heading(f"{KEYS} keys", "Median ms", "95th percentile", "Slowest")
    for name, spans in (("To the next page", page.evaluate("waits")), ("The tab's CPU", cpu_spans)):
        print_row(name, *map(round, (median(spans), quantiles(spans, n=20)[-1], max(spans))))


def browser_cpu_ms(meter):
    metrics = meter.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1000


def largest_things(directory):
    """The ids that `every_screen` needs."""
    catalog, classes = directory.system.catalog, directory.classes.list()
    found = proposals.list_proposals(catalog) or proposals.propose(catalog, None)
    newer, older, *_ = versions.list_models(catalog)
    return {
        "page": 2,
        "top": max(classes, key=attrgetter("count")).id,
        "leaf": max(classes, key=attrgetter("child_count")).id,
        "submission": submission_lists.past_submissions(catalog, 1, 0)[1][0].id,
        "source": directory.sources.list()[0].id,
        "proposal": max(found, key=attrgetter("count")).id,
        "older": older.version,
        "newer": newer.version,
    }


@contextmanager
def moved_to_cluster(folder):
    """Inside the block, `Directory` opens a copy of the folder on the cluster's servers."""
    with deployments.started_servers() as servers, deployments.cluster(servers) as cluster:
        acird(folder, "backup", cluster.folder / "backup")
        acird(cluster.folder, "restore", cluster.folder / "backup", env=cluster.settings)
        wait_for_autovacuum(cluster.settings["ACIRD_DATABASE_URL"])
        with patch.dict(os.environ, cluster.settings):
            yield


def wait_for_autovacuum(url):
    """Until it has tidied up after the restore, PostgreSQL cannot count pages from an index alone."""
    is_tidy = "SELECT n_dead_tup < 1000 FROM pg_stat_user_tables WHERE relname = 'pages'"
    started = time.monotonic()
    with psycopg.connect(url, autocommit=True) as db:
        eventually(lambda: db.execute(is_tidy).fetchone()[0], 600)
    print(f"Waited {time.monotonic() - started:.0f} s for autovacuum.")


def main():
    options = arguments(__doc__, [], cluster="restore the directory into a cluster, and time that")
    with (
        large_directory(options.data, options.keep) as folder,
        moved_to_cluster(folder) if options.cluster else nullcontext(),
    ):
        with Directory(folder) as directory:
            paths = options.names or every_screen(**largest_things(directory)) + MORE_SCREENS
        with (
            Directory(folder) as directory,
            running_gateway(directory.system, is_open=True, keeps_up=True) as address,
            sync_playwright() as playwright,
        ):
            program = shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=program, args=QUIET)
            page = browser.new_page(base_url=address)
            time.sleep(START_SECONDS)
            time_screens(page.request, paths)
            time_keys(page)


if __name__ == "__main__":
    main()
