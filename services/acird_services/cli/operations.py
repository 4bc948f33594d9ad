"""status, queues, failed jobs, the index and tokens."""

import time
from typing import Annotated

import typer
from rich.console import Group, RenderableType
from rich.live import Live

from acird.actions import monitoring
from acird.actions.monitoring import Status
from acird.catalog import tokens
from acird.catalog.jobs import QueueName
from acird.catalog.tokens import Role
from acird.errors import BackendDownError
from acird.results import moment
from acird.system import System
from acird_services.cli.console import (
    AsJson,
    console,
    counted,
    plain,
    progress_bars,
    remark,
    show,
    show_json,
    show_result,
    show_table,
    table,
)
from acird_services.cli.context import directory

commands = typer.Typer()
jobs = typer.Typer(help="List, retry and discard failed jobs.", no_args_is_help=True)
queue = typer.Typer(help="Pause or resume a queue.", no_args_is_help=True)
token = typer.Typer(help="Create, list and revoke access tokens.", no_args_is_help=True)
for name, group in (("jobs", jobs), ("queue", queue), ("token", token)):
    commands.add_typer(group, name=name, rich_help_panel="Operations")

JobIds = Annotated[
    list[int] | None, typer.Argument(metavar="[ID]...", help="By default, all that fit.")
]
InQueue = Annotated[QueueName | None, typer.Option("--queue")]
WithCause = Annotated[str | None, typer.Option(help="A cause's code, as `acird status` shows it.")]


@commands.command()
def status(
    watch: Annotated[bool, typer.Option("--watch", help="Refresh every second.")] = False,
    as_json: AsJson = False,
) -> None:
    """Counts, queues and failures."""
    with directory() as system:
        if watch:
            _watch(system, as_json=as_json)
        found = monitoring.status(system)
    show_json(found) if as_json else show(_drawn(found))


def _watch(system: System, *, as_json: bool) -> None:
    screen = console()
    with Live(console=screen, auto_refresh=False, redirect_stdout=False) as live:
        while True:
            try:
                found = monitoring.status(system)
                if as_json:
                    show_json(found)
                elif screen.is_terminal:
                    live.update(_drawn(found), refresh=True)
                else:
                    show(_drawn(found), "")
                screen.file.flush()
            except BackendDownError as error:
                remark(str(error))
            time.sleep(1)


def _drawn(found: Status) -> Group:
    model = f"model {found.model}, {_age(found.model_age or 0)} old" if found.model else "no model"
    review = ", ".join(f"{count:,} {reason}" for reason, count in found.review.items())
    rows = [
        (
            f"{name}{' (paused)' * q.paused}",
            f"{q.waiting:,}",
            q.running,
            f"{q.failed:,}",
            _age(q.oldest_age),
            f"{q.rate:.1f}/s",
            q.workers,
        )
        for name, q in found.queues.items()
    ]
    parts: list[RenderableType] = [
        plain(
            f"{counted(found.pages, 'page')}, {counted(found.classes, 'class')}, {model}", "bold"
        ),
        plain(f"For review: {review}\n"),
        table(["Queue", ">Waiting", ">Running", ">Failed", ">Oldest", ">Rate", ">Workers"], rows),
    ]
    if (latency := found.search_latency).p50 and latency.p95:
        parts.append(
            plain(
                f"{counted(latency.searches, 'search')} in the last minute: "
                f"half within {latency.p50:g} s, 95% within {latency.p95:g} s"
            )
        )
    if found.failures:
        failures = [(f.queue, f.cause, f.failed, f.retrying, f.example) for f in found.failures]
        parts += [
            plain(""),
            table(["Queue", "Cause", ">Failed", ">Retrying", "For example"], failures),
        ]
    return Group(*parts)


def _age(seconds: float) -> str:
    unit, size = next(
        (u, s)
        for u, s in (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1))
        if seconds >= 2 * s or s == 1
    )
    return f"{seconds / size:.0f} {unit}"


@jobs.command("list")
def list_jobs(
    in_queue: InQueue = None,
    cause: WithCause = None,
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100,
    as_json: AsJson = False,
) -> None:
    """The jobs that have failed for good."""
    with directory() as system:
        found = monitoring.failed_jobs(system, in_queue, cause, limit)
    rows = [(job.id, job.kind, job.url or "", job.cause) for job in found]
    show_table(
        found, [">Job", "Kind", "Address", "Cause"], rows, "No job has failed.", as_json=as_json
    )


@jobs.command()
def retry(
    ids: JobIds = None, in_queue: InQueue = None, cause: WithCause = None, as_json: AsJson = False
) -> None:
    """Queue failed jobs again."""
    with directory() as system:
        count = monitoring.retry_jobs(system, ids or None, in_queue, cause)
        hint = "" if system.settings.is_cluster else " `acird serve` runs them."
    show_result({"jobs": count}, f"Queued {counted(count, 'job')} again.{hint}", as_json=as_json)


@jobs.command()
def discard(
    ids: JobIds = None, in_queue: InQueue = None, cause: WithCause = None, as_json: AsJson = False
) -> None:
    """Forget failed jobs. Their pages and filings stay."""
    with directory() as system:
        count = monitoring.discard_jobs(system, ids or None, in_queue, cause)
    show_result({"jobs": count}, f"Discarded {counted(count, 'job')}.", as_json=as_json)


def _set_paused(name: QueueName, *, paused: bool, as_json: bool) -> None:
    with directory() as system:
        monitoring.set_paused(system, name, paused=paused)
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


@commands.command(rich_help_panel="Operations")
def reindex(as_json: AsJson = False) -> None:
    """Rebuild the index from the catalog, while searches and writes go on."""
    from acird.pipeline.indexing import rebuild_index

    with directory() as system, progress_bars() as bars:
        task = bars.add_task("Indexing", total=monitoring.status(system).pages or None)
        count = rebuild_index(system, lambda done: bars.update(task, completed=done))
    show_result({"pages": count}, f"Indexed {counted(count, 'page')}.", as_json=as_json)


@token.command()
def create(
    name: str,
    role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.READER,
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is stored hashed, so this is the only time that it is shown."""
    with directory() as system, system.catalog.write() as db:
        secret = tokens.create_token(db, name, role)
    show_result({"name": name, "role": role, "token": secret}, secret, as_json=as_json)


@token.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """Names and roles."""
    with directory() as system, system.catalog.read() as db:
        found = [
            {**vars(each), "created_at": moment(each.created_at)} for each in tokens.list_tokens(db)
        ]
    rows = [(each["name"], each["role"], f"{each['created_at']:%Y-%m-%d}") for each in found]
    show_table(found, ["Name", "Role", "Created"], rows, "There are no tokens.", as_json=as_json)


@token.command()
def revoke(name: str, as_json: AsJson = False) -> None:
    """End a token, and the browser sessions opened with it."""
    with directory() as system, system.catalog.write() as db:
        tokens.revoke_token(db, name)
    show_result({"revoked": name}, f"Revoked {name}.", as_json=as_json)
