"""sources: sites, sitemaps, feeds and folders that are kept current."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from acird.formats.records import validated
from acird.runtime.system import System
from acird.stages.sources import edits, previews, reports, runs
from acird.stages.sources.folder_scan import path_of
from acird.stages.sources.reports import Run
from acird.stages.sources.settings import SourceSettings, read_rule, rules_for_all
from acird.storage.catalog.runs import Outcome, Trouble
from acird_services.cli.console import counted, remark
from acird_services.cli.context import directory, who
from acird_services.cli.output import show_json, show_result, show_with
from acird_services.cli.parameters import AsJson, Exclude, Include
from acird_services.cli.source_summaries import (
    show_preview,
    show_report,
    show_run,
    show_source,
    show_sources,
)
from acird_services.cli.waiter import crawling

group = typer.Typer(no_args_is_help=True)

SourceId = Annotated[int, typer.Argument(metavar="ID")]
Depth = Annotated[
    int | None,
    typer.Option(
        min=0, max=1_000, help="Follow this many links. By default 20, or 0 from a sitemap or feed."
    ),
]
MaxPages = Annotated[
    int | None,
    typer.Option(min=1, max=10_000_000, help="Stop at this many pages; at first 10,000."),
]
Every = Annotated[
    float | None,
    typer.Option(
        metavar="DAYS", min=0, help="Run this often, at first daily; 0 for only on request."
    ),
]
Rules = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="PATTERN=CLASS", help="File the addresses that match here."),
]
Wait = Annotated[bool, typer.Option(help="Return only when the run has ended.")]
# A screenful. `sources report` lists the rest.
_DESCRIBED_PAGES = 20


@group.command()
def add(
    place: Annotated[str, typer.Argument(metavar="URL", help="A site, sitemap, feed or folder.")],
    depth: Depth = None,
    every: Every = None,
    rules: Rules = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="PATH", help="File here whatever no rule covers."),
    ] = None,
    max_pages: MaxPages = None,
    include: Include = None,
    exclude: Exclude = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Add a source, and run it at once."""
    settings = _settings(
        depth=depth, every=every, rules=rules, max_pages=max_pages, include=include, exclude=exclude
    )
    settings.rules += rules_for_all(classes or [])
    with directory() as system:
        source = edits.add_source(system, _folder_or_address(place), settings, who())
        if wait and source.running:
            _finish(system, [source.running.id])
        source = reports.describe_source(system.catalog, source.id)
        show_with(show_source, source, as_json=as_json)
        if wait and source.last_run:
            if not as_json:
                _show_problems(system, source.last_run)
            _fail_if_down([source.last_run])


@group.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """The sources, and how their last runs went."""
    with directory() as system:
        show_with(show_sources, reports.list_sources(system.catalog), as_json=as_json)


@group.command()
def show(source_id: SourceId, as_json: AsJson = False) -> None:
    """A source's scope, schedule, rules and state."""
    with directory() as system:
        show_with(show_source, reports.describe_source(system.catalog, source_id), as_json=as_json)


@group.command()
def report(
    source_id: SourceId,
    run_id: Annotated[int | None, typer.Option("--run", help="By default, the last.")] = None,
    outcome: Annotated[
        Outcome | None, typer.Option(help="List these. By default, all but the unchanged.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100,
    as_json: AsJson = False,
) -> None:
    """What a run found, page by page, with the causes."""
    with directory() as system:
        run_id = reports.run_id_of(system.catalog, source_id, run_id)
        found = reports.run_report(system.catalog, run_id, outcome, limit)
    show_with(show_report, found, as_json=as_json)


@group.command()
def run(
    source_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="By default, all that are not paused.")
    ] = None,
    now: Annotated[
        bool, typer.Option("--now", help="Even if the site has asked for a pause.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what is gone at once, however much that is.")
    ] = False,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Look for new, changed and removed pages."""
    with directory() as system:
        catalog = system.catalog
        run_ids = runs.start_runs(catalog, system.broker, source_id, now=now, prune=prune)
        if wait and run_ids:
            _finish(system, run_ids)
        found = [reports.run_report(catalog, each) for each in run_ids]
        if as_json:
            show_json(found)
        else:
            _show_runs(system, found)
    _fail_if_down(found)


@group.command()
def stop(source_id: SourceId, as_json: AsJson = False) -> None:
    """Stop the run that is under way. It removes nothing."""
    with directory() as system:
        runs.stop_run(system.catalog, system.broker, source_id)
        if running := reports.describe_source(system.catalog, source_id).running:
            _finish(system, [running.id])
        show_with(show_source, reports.describe_source(system.catalog, source_id), as_json=as_json)


@group.command()
def edit(
    source_id: SourceId,
    depth: Depth = None,
    every: Every = None,
    rules: Rules = None,
    max_pages: MaxPages = None,
    include: Include = None,
    exclude: Exclude = None,
    as_json: AsJson = False,
) -> None:
    """Change a source. Rules and patterns replace those that it had, and `''` leaves none."""
    settings = _settings(
        depth=depth, every=every, rules=rules, max_pages=max_pages, include=include, exclude=exclude
    )
    _edit(source_id, settings, as_json=as_json)


@group.command()
def pause(source_id: SourceId, as_json: AsJson = False) -> None:
    """Start no more runs by the schedule."""
    _edit(source_id, SourceSettings(paused=True), as_json=as_json)


@group.command()
def resume(source_id: SourceId, as_json: AsJson = False) -> None:
    """Run by the schedule again."""
    _edit(source_id, SourceSettings(paused=False), as_json=as_json)


@group.command()
def preview(source_id: SourceId, rules: Rules = None, as_json: AsJson = False) -> None:
    """Show what these rules, or else the source's own, would file. Changes nothing."""
    with directory() as system:
        tried = list(map(read_rule, rules or ()))
        tried = tried or reports.describe_source(system.catalog, source_id).rules
        found = previews.preview_rules(system.catalog, source_id, tried)
    show_with(show_preview, found, as_json=as_json)


@group.command()
def remove(
    source_id: SourceId,
    with_pages: Annotated[
        bool | None,
        typer.Option(
            "--remove-pages/--keep-pages",
            help="What becomes of the pages that only it found. With no terminal to ask, they stay.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a source. What a person entered always stays."""
    with directory() as system:
        source = reports.describe_source(system.catalog, source_id)
        if with_pages is None and source.pages and sys.stdin.isatty():
            question = f"It has {counted(source.pages, 'page')}. Remove those that only it found?"
            with_pages = typer.confirm(question, err=True)
        removal = edits.remove_source(system, source_id, with_pages=bool(with_pages))
        if removal.removed:
            _finish(system, [])
    pages = f"{counted(removal.removed, 'page')} removed, {removal.kept:,} kept"
    show_result(removal, f"Removed source {source_id}: {pages}.", as_json=as_json)


def _settings(**options: float | list[str] | None) -> SourceSettings:
    """Read the options that were given. An empty pattern stands for none."""
    given = {
        name: list(filter(None, value)) if isinstance(value, list) else value
        for name, value in options.items()
        if value is not None
    }
    return validated(SourceSettings, given)


def _folder_or_address(place: str) -> str | Path:
    if place.startswith("file:"):
        return path_of(place)
    is_path = place.startswith(("/", ".")) or (place and Path(place[:200]).is_dir())
    return Path(place) if is_path else place


def _edit(source_id: int, settings: SourceSettings, *, as_json: bool) -> None:
    with directory() as system:
        source = edits.edit_source(system, source_id, settings)
        if "rules" in settings.model_fields_set:
            _finish(system, [])
    show_with(show_source, source, as_json=as_json)


def _finish(system: System, run_ids: list[int]) -> None:
    """Wait until these runs have ended, and search and the model have followed."""
    with crawling(system) as wait:
        wait.for_runs(run_ids)


def _show_runs(system: System, found: Sequence[Run]) -> None:
    if not found:
        remark("There is no source to run.")
    for each in found:
        show_run(each)
        _show_problems(system, each)


def _show_problems(system: System, ended: Run) -> None:
    for outcome in (Outcome.GONE, Outcome.FAILED):
        for page in reports.run_report(system.catalog, ended.id, outcome, _DESCRIBED_PAGES).pages:
            remark(f"{page.url}: {page.cause}")
    if max(ended.gone, ended.failed) > _DESCRIBED_PAGES or ended.refused:
        remark(f"Every page and cause: `acird sources report {ended.source_id}`.")


def _fail_if_down(ended: Sequence[Run]) -> None:
    """Broken links are a matter of course, and a limit or a stop is what a person asked for."""
    if any(each.trouble not in (None, Trouble.PAGE_LIMIT, Trouble.STOPPED) for each in ended):
        raise typer.Exit(1)
