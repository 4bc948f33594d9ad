"""The share of four parsers' time that goes in waiting for PostgreSQL's locks."""

import argparse
import os
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psycopg

from acird import Directory
from acird.formats.items import page_item
from acird.stages.ingest.imports import Importer, ImportOptions
from acird.stages.ingest.intake import submit_urls
from acird.storage.catalog.submissions import Scope
from tests.benchmarks.common import print_heading, print_row
from tests.benchmarks.deployments import cluster, started_servers
from tests.benchmarks.pages import ORDINARY, made_up_pages
from tests.support.commands import eventually
from tests.support.pages import filed_pages

PARSERS = 4
_SAMPLE_SECONDS = 0.02
# A parser counts as waiting if any of its connections is, even that of its upkeep.
# PostgreSQL takes an `extend` lock of its own to make a table's file longer.
_WAITING = """
    SELECT count(DISTINCT application_name),
        count(DISTINCT application_name) FILTER (WHERE wait_event = 'extend')
    FROM pg_stat_activity
    WHERE application_name LIKE 'parser %' AND wait_event_type = 'Lock'"""
_DEADLOCKS = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
_HAS_PAGES_LEFT = "SELECT EXISTS (SELECT FROM jobs WHERE state = 'waiting' AND kind = 'parse')"


def linked(pages):
    """The pages, on a hundred sites. Each links to its site's 30 main pages, and to two new ones."""
    for number, page in enumerate(pages):
        paths = [*(f"main-{each}" for each in range(30)), f"{number}-a", f"{number}-b"]
        links = "".join(f'<a href="/{path}">{path}</a>' for path in paths)
        url = f"https://site{number % 100}.example/{number}"
        yield page | {"url": url, "html": f"{page['html']}<nav>{links}</nav>"}


def fill_queue(commands, pages, *, is_crawl):
    """With a model and learning on, the parsers also change the rows that they all share."""
    with patch.dict(os.environ, commands.settings), Directory(commands.folder) as directory:
        directory.add(filed_pages())
        directory.learn()
        commands("queue", "pause", "parse")
        pages = list(linked(pages) if is_crawl else pages)
        items = (page_item(None, page) for page in pages)
        Importer(directory.system, ImportOptions()).read("pages", items)
        if is_crawl:
            scope = Scope(depth=1, max_pages=10 * len(pages))
            submit_urls(directory.system, [page["url"] for page in pages], scope=scope)


def measure(commands):
    """Parse the queue, and sample the parsers until it is empty."""
    with psycopg.connect(commands.settings["ACIRD_DATABASE_URL"], autocommit=True) as db:

        def ask(query):
            return db.execute(query).fetchone()[0]

        db.execute("ANALYZE")
        for number in range(PARSERS):
            commands.settings["PGAPPNAME"] = f"parser {number}"
            commands.start("worker", "parser")
        del commands.settings["PGAPPNAME"]
        eventually(lambda: ask("SELECT count(*) FROM workers") >= PARSERS)
        commands("queue", "resume", "parse")
        started, samples = time.monotonic(), []
        while len(samples) % 25 or ask(_HAS_PAGES_LEFT):
            samples.append(db.execute(_WAITING).fetchone())
            time.sleep(_SAMPLE_SECONDS)
        eventually(lambda: not ask("SELECT count(*) FROM jobs WHERE kind = 'parse'"))
        rate = ask("SELECT count(*) FROM analyses") / (time.monotonic() - started)
        waiting, extending = np.mean(samples, axis=0) / PARSERS
        return waiting, extending, round(rate), ask(_DEADLOCKS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    data = parser.parse_args().data
    print_heading("Pages", "Share of time waiting", "To extend a file", "Pages/s", "Deadlocks")
    with started_servers() as servers:
        for name, count in (("Imported", 20_000), ("Of one crawl", 10_000)):
            with cluster(servers) as commands:
                pages = made_up_pages(data, count, ORDINARY)
                fill_queue(commands, pages, is_crawl=name != "Imported")
                print_row(name, *measure(commands))


if __name__ == "__main__":
    main()
