"""The real crawler and parser, in this process."""

import socket
import threading
from contextlib import contextmanager

from aiohttp.abc import AbstractResolver

from acird.runtime.worker import work_here
from acird.stages.curate.pages import page_detail, page_id_of
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.submissions import follow_submission
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.submissions import Scope
from acird_services.crawler.service import run_crawler
from tests.support.commands import eventually


class StubResolver(AbstractResolver):
    """Knows only the names that it is given. A list of addresses is handed out in turn."""

    def __init__(self, names=None):
        self.names = names or {}

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        known = self.names[host]
        address = known if isinstance(known, str) else known.pop(0) if len(known) > 1 else known[0]
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


@contextmanager
def crawlers(system, count=1, names=None):
    stop = threading.Event()
    options = {"resolver": StubResolver(names)}
    threads = [
        threading.Thread(target=run_crawler, args=(system, stop), kwargs=options)
        for _ in range(count)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def wait_for(system, submission_id):
    def ended():
        work_here(system, QueueName.PARSE, PARSE_HANDLERS)
        submission = follow_submission(system.catalog, submission_id)
        return None if submission.pending else submission

    return eventually(ended)


def crawl(system, *urls, classes=(), names=None, **scope):
    with crawlers(system, names=names):
        return wait_for(system, submit_urls(system, urls, classes, Scope(**scope)))


def where(system, url):
    return page_detail(system.catalog, page_id_of(system.catalog, url))


def change_settings(system, **values):
    system.settings = type(system.settings)(**{**dict(system.settings), **values})
