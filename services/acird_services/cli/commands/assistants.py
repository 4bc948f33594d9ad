"""mcp."""

from typing import Annotated

import typer

from acird.runtime.index_sync import ensure_index
from acird.runtime.upkeep import catch_up
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.context import directory, who
from acird_services.cli.supervisor import Supervisor


def mcp(
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Leave out the tools that add and file pages.")
    ] = False,
) -> None:
    # Loaded late, so that the help works without the extra.
    from acird_services.gateway.mcp.server import create_server

    with directory() as system:
        ensure_index(system.catalog, system.index)
        catch_up(system)
        with Supervisor(system, [QueueName.PARSE] if read_only else QueueName):
            create_server(system, who(), may_edit=not read_only).run("stdio")
