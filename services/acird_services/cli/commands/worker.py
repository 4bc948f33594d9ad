"""worker."""

import signal
import threading
from enum import StrEnum
from pkgutil import resolve_name
from typing import Annotated

import typer

from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.workers import live_workers
from acird_services.cli.child import SERVICES
from acird_services.cli.context import directory


class Service(StrEnum):
    CRAWLER = "crawler"
    PARSER = "parser"
    MINER = "miner"


_QUEUES = {
    Service.CRAWLER: QueueName.FETCH,
    Service.PARSER: QueueName.PARSE,
    Service.MINER: QueueName.LEARN,
}


def worker(
    service: Service,
    check: Annotated[
        bool,
        typer.Option("--check", help="Only say, by the exit code, whether one runs on this host."),
    ] = False,
) -> None:
    stop = threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: stop.set())
    queue = _QUEUES[service]
    with directory(is_service=True) as system:
        if check:
            with system.catalog.read() as db:
                is_running = live_workers(db, only_here=True).get(queue)
            raise typer.Exit(0 if is_running else 1)
        if service is not Service.CRAWLER:
            system.load_embedder()
        run_service = resolve_name(SERVICES[queue])
        run_service(system, stop)
