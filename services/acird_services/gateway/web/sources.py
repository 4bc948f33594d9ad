"""Add, edit, pause, run and remove sources, and read their reports."""

from typing import Annotated, Self

from fastapi import Form, Request, Response
from pydantic import BaseModel

from acird.errors import ConflictError, InputError
from acird.formats.records import validated
from acird.stages.ingest.submissions import follow_submission
from acird.stages.sources import edits, previews, reports, runs
from acird.stages.sources.reports import Run
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.runs import Outcome
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.api.parameters import Id, Offset
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.forms import Flag
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS

router = screen_router("/sources")
_PAGES_AT_ONCE = 25
_LISTS = ("include", "exclude", "rules")
# The first of these that a run has is the one to show.
_MOST_TELLING_FIRST = ("failed", "gone", "new", "changed", "refused", "unchanged")


class Typed(BaseModel):
    """The form as it was typed, so that a mistake loses none of it. Lists have an item a line."""

    url: str = ""
    every: str = "1"
    depth: str = ""
    max_pages: str = str(SourceSettings().max_pages)
    include: str = ""
    exclude: str = ""
    rules: str = ""
    preview: bool = False

    @classmethod
    def of(cls, settings: SourceSettings) -> Self:
        return cls(
            every=f"{settings.every:g}",
            depth="" if settings.depth is None else str(settings.depth),
            max_pages=str(settings.max_pages),
            **{name: "\n".join(map(str, getattr(settings, name))) for name in _LISTS},
        )

    def settings(self) -> SourceSettings:
        lists = {
            name: [line for line in getattr(self, name).splitlines() if line.strip()]
            for name in _LISTS
        }
        numbers = {"every": self.every, "depth": self.depth or None, "max_pages": self.max_pages}
        return validated(SourceSettings, numbers | lists, FIELD_LABELS)


@router.get("")
def sources_page(request: Request, system: OpenSystem, _: Editor) -> Response:
    return _sources_page(request, system.catalog, Typed())


@router.post("")
def add_source(
    request: Request, system: OpenSystem, caller: Editor, typed: Annotated[Typed, Form()]
) -> Response:
    try:
        source = edits.add_source(system, typed.url, typed.settings(), caller.name)
    except (InputError, ConflictError) as error:
        return _sources_page(request, system.catalog, typed, str(error))
    return go_to(f"/sources/{source.id}")


@router.get("/{source_id}")
def source_page(
    request: Request,
    system: OpenSystem,
    _: Editor,
    source_id: Id,
    run: int | None = None,
    outcome: Outcome | None = None,
    offset: Offset = 0,
) -> Response:
    catalog = system.catalog
    source, report, held = reports.describe_source(catalog, source_id), None, []
    history = [each for each in reports.list_runs(catalog, source_id) if each.ended_at]
    if history:
        chosen = next((each for each in history if each.id == run), history[0])
        outcome = outcome or _most_telling(chosen)
        report = reports.run_report(catalog, chosen.id, outcome, _PAGES_AT_ONCE, offset)
    if source.held and source.submission:
        held = [p for p in follow_submission(catalog, source.submission).failures if p.retry_at]
    return render(
        request,
        "source",
        source=source,
        history=history,
        report=report,
        held=held,
        outcome=outcome,
        offset=offset,
        step=_PAGES_AT_ONCE,
    )


@router.get("/{source_id}/edit")
def edit_page(request: Request, system: OpenSystem, _: Editor, source_id: Id) -> Response:
    source = reports.describe_source(system.catalog, source_id)
    return render(
        request, "source_edit", source=source, typed=Typed.of(source), preview=None, problem=""
    )


@router.post("/{source_id}/edit")
def edit_source(
    request: Request, system: OpenSystem, _: Editor, source_id: Id, typed: Annotated[Typed, Form()]
) -> Response:
    source, preview, problem = reports.describe_source(system.catalog, source_id), None, ""
    try:
        if not typed.preview:
            edits.edit_source(system, source_id, typed.settings(), is_remote=True)
            return go_to(f"/sources/{source_id}")
        preview = previews.preview_rules(system.catalog, source_id, typed.settings().rules)
    except InputError as error:
        problem = str(error)
    shown = {"source": source, "typed": typed, "preview": preview, "problem": problem}
    return render(request, "source_edit", 400 if problem else 200, **shown)


@router.post("/{source_id}/run")
def run_source(
    system: OpenSystem, _: Editor, source_id: Id, now: Flag = False, prune: Flag = False
) -> Response:
    runs.start_runs(system.catalog, system.broker, source_id, now=now, prune=prune)
    return go_to(f"/sources/{source_id}")


@router.post("/{source_id}/stop")
def stop_source(system: OpenSystem, _: Editor, source_id: Id) -> Response:
    runs.stop_run(system.catalog, system.broker, source_id)
    return go_to(f"/sources/{source_id}")


@router.post("/{source_id}/pause")
def pause_source(system: OpenSystem, _: Editor, source_id: Id, paused: Flag) -> Response:
    edits.edit_source(system, source_id, SourceSettings(paused=paused))
    return go_to(f"/sources/{source_id}")


@router.get("/{source_id}/remove")
def removal_page(request: Request, system: OpenSystem, _: Editor, source_id: Id) -> Response:
    source = reports.describe_source(system.catalog, source_id)
    return render(request, "source_remove", source=source)


@router.post("/{source_id}/remove")
def remove_source(system: OpenSystem, _: Editor, source_id: Id, with_pages: Flag) -> Response:
    edits.remove_source(system, source_id, with_pages=with_pages)
    return go_to("/sources")


def _sources_page(request: Request, catalog: Catalog, typed: Typed, problem: str = "") -> Response:
    shown = {"sources": reports.list_sources(catalog), "typed": typed, "problem": problem}
    return render(request, "sources", 400 if problem else 200, **shown)


def _most_telling(run: Run) -> Outcome:
    return Outcome(next((each for each in _MOST_TELLING_FIRST if getattr(run, each)), "new"))
