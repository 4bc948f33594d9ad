"""status."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer
from rich.console import Group, RenderableType
from rich.live import Live

from acird.errors import BackendDownError
from acird.runtime.system import System
from acird.stages.operate import monitor
from acird.stages.operate.monitor import FailureCount, Status
from acird_services.cli.console import console, counted, plain, remark, show, table
from acird_services.cli.context import directory
from acird_services.cli.output import show_json
from acird_services.cli.parameters import AsJson

_REBUILDING = (
    "The search index is being built again. Only the pages that it has so far are counted."
)


def status(
    watch: Annotated[bool, typer.Option("--watch", help="Refresh every second.")] = False,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if watch:
            _watch(system, as_json=as_json)
        found = monitor.status(system.catalog)
        outages = _outages(system, found)
        if system.settings.index_shards and not outages:
            with suppress(BackendDownError):
                if unmet := system.index.unmet_setting():
                    remark(unmet)
        if as_json:
            show_json(found)
            for outage in outages:
                remark(outage)
        else:
            show(_drawn(found, outages))


def _outages(system: System, found: Status) -> Sequence[str]:
    """Ask the back ends only while work waits in a cluster, since their libraries load slowly."""
    is_waiting = any(queue.waiting and not queue.paused for queue in found.queues.values())
    if not (system.settings.is_cluster and is_waiting):
        return []
    from acird.stages.operate.readiness import outages

    return outages(system)


def _watch(system: System, *, as_json: bool) -> None:
    screen = console()
    with Live(console=screen, auto_refresh=False, redirect_stdout=False) as live:
        while True:
            try:
                found = monitor.status(system.catalog)
                if as_json:
                    show_json(found)
                elif screen.is_terminal:
                    live.update(_drawn(found, _outages(system, found)), refresh=True)
                else:
                    show(_drawn(found, _outages(system, found)), "")
                screen.file.flush()
            except BackendDownError as error:
                remark(str(error))
            time.sleep(1)


def _drawn(found: Status, outages: Sequence[str]) -> Group:
    model = f"model {found.model}, {_age(found.model_age or 0)} old" if found.model else "no model"
    review = ", ".join(f"{count:,} {reason}" for reason, count in found.review.items())
    rows = [
        (
            f"{name} (paused)" if q.paused else name,
            f"{q.waiting:,}",
            q.running,
            f"{q.failed:,}",
            _age(q.longest_open),
            f"{q.rate:.1f}/s",
            q.workers,
        )
        for name, q in found.queues.items()
    ]
    warnings = [*outages, _REBUILDING] if found.rebuilding else outages
    parts: list[RenderableType] = [
        *(plain(warning, "yellow") for warning in warnings),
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
        failures = [
            (f.queue, f.cause, f.failed, f.retrying, _held(f), f.example) for f in found.failures
        ]
        headings = ["Queue", "Cause", ">Failed", ">Retrying", "Held", "For example"]
        parts += [plain(""), table(headings, failures)]
    return Group(*parts)


def _held(failure: FailureCount) -> str:
    until = failure.next_try_at
    return f"{failure.held:,} until {until:%d %b %H:%M} UTC" if until else ""


def _age(seconds: float) -> str:
    """Write a length of time in the largest unit that it holds twice."""
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
