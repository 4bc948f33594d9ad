"""serve."""

import signal
from typing import Annotated

import typer

from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.context import directory
from acird_services.cli.gateways import further_gateways
from acird_services.cli.supervisor import Supervisor
from acird_services.gateway.service import listen, run_gateway


def serve(
    host: Annotated[
        str, typer.Option(help="On any but a loopback address, requests need a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535)] = 8000,
) -> None:
    with directory(is_service=True) as system, listen(host, port) as listener:
        system.load_embedder()
        # Uvicorn raises the signal again once it has drained, which must not skip the workers' stop.
        for each in (signal.SIGTERM, signal.SIGINT):
            signal.signal(each, lambda *_: None)
        with (
            Supervisor(system, QueueName, stay_ready=True),
            further_gateways(system.settings, listener),
        ):
            run_gateway(system, listener)
