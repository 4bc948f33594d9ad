"""serve and worker."""

import signal
import threading
from enum import StrEnum
from pkgutil import resolve_name
from typing import Annotated

import typer

from acird.runtime.embeddings import load_embedder
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.workers import live_workers
from acird_services.cli.child import SERVICES
from acird_services.cli.context import directory
from acird_services.cli.supervisor import Supervisor

commands = typer.Typer()


class Service(StrEnum):
    CRAWLER = "crawler"
    PARSER = "parser"
    MINER = "miner"


@commands.command()
def serve(
    host: Annotated[
        str, typer.Option(help="On any but a loopback address, requests need a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535)] = 8000,
) -> None:
    """Run the web app and the API; when embedded, the workers too."""
    from acird_services.gateway.service import listen, run_gateway

    with directory(is_service=True) as system, listen(host, port) as listener:
        load_embedder(system)
        # Uvicorn raises the signal again once it has drained, which must not skip the workers' stop.
        for each in (signal.SIGTERM, signal.SIGINT):
            signal.signal(each, lambda *_: None)
        with Supervisor(system, QueueName, stay_ready=True):
            run_gateway(system, listener)


@commands.command(rich_help_panel="Operations")
def worker(
    service: Service,
    check: Annotated[
        bool,
        typer.Option("--check", help="Only say, by the exit code, whether one runs on this host."),
    ] = False,
) -> None:
    """Run one worker of the cluster. SIGTERM lets it finish what it holds."""
    stop = threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: stop.set())
    with directory(is_service=True) as system:
        queue = list(QueueName)[list(Service).index(service)]
        if check:
            with system.catalog.read() as db:
                raise typer.Exit(0 if live_workers(db, only_here=True).get(queue) else 1)
        if service is not Service.CRAWLER:
            load_embedder(system)
        resolve_name(SERVICES[queue])(system, stop)
