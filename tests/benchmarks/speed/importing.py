"""`acird import --no-learn`, beside a script that puts selectolax's text into the same engine."""

import subprocess
import sys

from tests.benchmarks.common import acird, data_folder, write_records
from tests.benchmarks.deployments import cluster, embedded, started_servers
from tests.benchmarks.pages import ORDINARY, SITES, site_pages, write_made_up_pages
from tests.benchmarks.speed.ratio import Ratio, timed
from tests.support.commands import eventually

MADE_UP = 20_000
LEAST_DISTINCT = 0.95


def inputs(data, folder):
    pages = [{"url": url, "html": html} for each in SITES for url, html in site_pages(each).items()]
    return {
        "both sites": write_records(folder / "sites.jsonl", pages),
        f"{MADE_UP:,} made-up pages": write_made_up_pages(data, MADE_UP, ORDINARY, folder),
    }


def compare(work, commands, path, *target):
    script = [sys.executable, "-m", "tests.benchmarks.speed.bare_import", path, *target]
    baseline, count = timed(subprocess.check_output, script)
    assert commands.json("status")["pages"] == 0
    run = acird(commands.folder, "import", path, "--no-learn", "--json", env=commands.settings)
    assert run.json()["imported"] == int(count)
    # Pages with the same text show as one.
    assert commands.json("status")["pages"] >= LEAST_DISTINCT * int(count)
    return Ratio(work, "s", run.seconds, baseline, at_most=3)


def measure(options):
    with data_folder() as folder:
        files = inputs(options.data, folder)
        for name, path in files.items():
            with embedded() as commands:
                yield compare(f"Import, embedded, {name}", commands, path, commands.folder / "bare")
        if options.no_cluster:
            return
        with started_servers() as servers:
            url = servers.settings["ACIRD_OPENSEARCH_URL"]
            # A cold JVM would slow whichever side came first.
            warm_up = [sys.executable, "-m", "tests.benchmarks.speed.bare_import"]
            for path in files.values():
                subprocess.check_output([*warm_up, path, url])
            for name, path in files.items():
                with cluster(servers, "parser", "parser") as commands:
                    eventually(lambda: commands.json("status")["queues"]["parse"]["workers"] == 2)
                    yield compare(f"Import, cluster, {name}", commands, path, url)
