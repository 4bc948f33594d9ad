"""jobs and queue: failed jobs, and pausing."""

from typing import Annotated

import typer

from acird.stages.operate import job_control
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.console import counted
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table
from acird_services.cli.parameters import AsJson

jobs = typer.Typer(no_args_is_help=True)
queue = typer.Typer(no_args_is_help=True)

JobIds = Annotated[
    list[int] | None, typer.Argument(metavar="[ID]...", help="By default, all that fit.")
]
InQueue = Annotated[QueueName | None, typer.Option("--queue")]
WithCause = Annotated[str | None, typer.Option(help="A cause's code, as `acird status` shows it.")]


@jobs.command("list")
def list_jobs(
    in_queue: InQueue = None,
    cause: WithCause = None,
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100,
    as_json: AsJson = False,
) -> None:
    """The jobs that have failed for good, and those held for a later try."""
    with directory() as system:
        found = job_control.failed_jobs(
            system.catalog, in_queue, cause, limit, with_exceptions=True
        )
    rows = [
        (
            job.id,
            job.kind,
            job.url or "",
            job.cause,
            f"{job.at:%d %b %H:%M} UTC" if job.held else "",
        )
        for job in found
    ]
    headings = [">Job", "Kind", "Address", "Cause", "Held until"]
    show_table(found, headings, rows, "No job has failed.", as_json=as_json)


@jobs.command()
def retry(
    ids: JobIds = None, in_queue: InQueue = None, cause: WithCause = None, as_json: AsJson = False
) -> None:
    """Try failed and held jobs now, even where a site has asked for a pause."""
    with directory() as system:
        count = job_control.retry_jobs(system.catalog, system.broker, ids or None, in_queue, cause)
        hint = "" if system.settings.is_cluster else " `acird serve` runs them."
    show_result({"jobs": count}, f"Queued {counted(count, 'job')} again.{hint}", as_json=as_json)


@jobs.command()
def discard(
    ids: JobIds = None, in_queue: InQueue = None, cause: WithCause = None, as_json: AsJson = False
) -> None:
    """Forget failed jobs. Their pages and filings stay."""
    with directory() as system:
        count = job_control.discard_jobs(system.catalog, ids or None, in_queue, cause)
    show_result({"jobs": count}, f"Discarded {counted(count, 'job')}.", as_json=as_json)


def _set_paused(name: QueueName, *, paused: bool, as_json: bool) -> None:
    with directory() as system:
        job_control.set_paused(system.catalog, system.broker, name, paused=paused)
    show_result(
        {"queue": name, "paused": paused},
        f"{name} is {'paused' if paused else 'running'}.",
        as_json=as_json,
    )


@queue.command()
def pause(name: QueueName, as_json: AsJson = False) -> None:
    """Let running jobs finish, and start no more."""
    _set_paused(name, paused=True, as_json=as_json)


@queue.command()
def resume(name: QueueName, as_json: AsJson = False) -> None:
    """Start jobs again."""
    _set_paused(name, paused=False, as_json=as_json)
