"""Parsing a full queue with two worker processes, beside one."""

import time

from acird import Directory
from acird.formats.items import page_item
from acird.stages.ingest.imports import Importer, ImportOptions
from acird.stages.operate.job_control import set_paused
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.jobs import has_open_jobs
from acird.storage.catalog.workers import live_workers
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import SITES, count_with_twins, site_pages
from tests.benchmarks.speed.ratio import Ratio
from tests.support.commands import eventually


def pages_per_second(pages, workers):
    with embedded() as commands, Directory(commands.folder) as directory:
        system = directory.system

        def ask(question, *arguments):
            with system.catalog.read() as db:
                return question(db, *arguments)

        set_paused(system.catalog, system.broker, QueueName.PARSE, paused=True)
        entries = (page_item(None, {"url": url, "html": html}) for url, html in pages.items())
        Importer(system, ImportOptions(learn=False)).read("pages", entries)
        for _ in range(workers):
            commands.start("worker", "parser")
        eventually(lambda: ask(live_workers).get(QueueName.PARSE) == workers)
        started = time.perf_counter()
        set_paused(system.catalog, system.broker, QueueName.PARSE, paused=False)
        eventually(lambda: not ask(has_open_jobs, [Kind.PARSE]), 600)
        seconds = time.perf_counter() - started
        assert count_with_twins(commands.folder) == len(pages)
    return len(pages) / seconds


def measure(options):
    pages = {url: html for package in SITES for url, html in site_pages(package).items()}
    rates = (pages_per_second(pages, workers) for workers in (2, 1))
    yield Ratio("Parsing both sites, two workers against one", "pages/s", *rates, at_least=1.7)
