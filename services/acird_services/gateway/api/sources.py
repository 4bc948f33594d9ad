"""Standing sources, their runs and their rules."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from acird.formats.records import Paths
from acird.stages.sources import edits, previews, reports, runs
from acird.stages.sources.edits import Removal
from acird.stages.sources.previews import RulePreview
from acird.stages.sources.reports import Run, RunReport, Source
from acird.stages.sources.settings import Rules, SourceSettings, rules_for_all
from acird.storage.catalog.runs import Outcome
from acird_services.gateway.access import Editor, OpenSystem, Reader
from acird_services.gateway.addresses import sub_path
from acird_services.gateway.parameters import Id, Limit, Offset

router = APIRouter(prefix="/sources", tags=["sources"])


class NewSource(SourceSettings):
    """A site, sitemap or feed. A folder can be added only from the command line."""

    url: str = Field(examples=["https://example.org/docs/"])
    classes: Paths = Field([], description="For the pages that no rule covers")


class TriedRules(BaseModel, extra="forbid"):
    rules: Rules


@router.get("")
def list_sources(system: OpenSystem, _: Reader) -> list[Source]:
    return reports.list_sources(system.catalog)


@router.post("", status_code=201)
def add_source(
    system: OpenSystem, caller: Editor, new: NewSource, request: Request, response: Response
) -> Source:
    """Add a source. Unless it is paused, its first run begins at once."""
    settings = SourceSettings(**new.model_dump(include=set(SourceSettings.model_fields)))
    settings.rules += rules_for_all(new.classes)
    source = edits.add_source(system, new.url, settings, caller.name)
    response.headers["Location"] = f"{sub_path(request.scope)}/api/v1/sources/{source.id}"
    return source


@router.get("/{source_id}")
def get_source(system: OpenSystem, _: Reader, source_id: Id) -> Source:
    return reports.describe_source(system.catalog, source_id)


@router.patch("/{source_id}")
def edit_source(system: OpenSystem, _: Editor, source_id: Id, edit: SourceSettings) -> Source:
    """Change, pause or resume a source. Rules apply at once, and a scope from the next run."""
    return edits.edit_source(system, source_id, edit, is_remote=True)


@router.delete("/{source_id}")
def remove_source(
    system: OpenSystem, _: Editor, source_id: Id, pages: Literal["keep", "remove"] = "keep"
) -> Removal:
    """Remove a source, and with `pages=remove` the pages that only it found."""
    return edits.remove_source(system, source_id, with_pages=pages == "remove")


@router.post("/{source_id}/run", status_code=202)
def run_source(
    system: OpenSystem,
    _: Editor,
    source_id: Id,
    now: Annotated[bool, Query(description="Even if the site has asked for a pause")] = False,
    prune: Annotated[bool, Query(description="Remove what is gone at once, however much")] = False,
) -> Source:
    """Begin a run, unless one is under way. Ask for the source until `running` is null."""
    runs.start_runs(system.catalog, system.broker, source_id, now=now, prune=prune)
    return reports.describe_source(system.catalog, source_id)


@router.post("/{source_id}/stop")
def stop_source(system: OpenSystem, _: Editor, source_id: Id) -> Source:
    runs.stop_run(system.catalog, system.broker, source_id)
    return reports.describe_source(system.catalog, source_id)


@router.get("/{source_id}/runs")
def list_runs(system: OpenSystem, _: Reader, source_id: Id) -> list[Run]:
    return reports.list_runs(system.catalog, source_id)


@router.get("/{source_id}/runs/{run_id}")
def get_run_report(
    system: OpenSystem,
    _: Reader,
    source_id: Id,
    run_id: Id,
    outcome: Outcome | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> RunReport:
    """A run's pages of one outcome, or else all but the unchanged, with their causes."""
    run_id = reports.run_id_of(system.catalog, source_id, run_id)
    return reports.run_report(system.catalog, run_id, outcome, limit, offset)


@router.post("/{source_id}/preview")
def preview_rules(system: OpenSystem, _: Editor, source_id: Id, tried: TriedRules) -> RulePreview:
    """Say what these rules would file among the source's pages, and change nothing."""
    return previews.preview_rules(system.catalog, source_id, tried.rules)
