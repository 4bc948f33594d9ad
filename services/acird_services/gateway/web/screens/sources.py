"""Add, edit, pause, run and remove sources, and read their reports."""

from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import Form, Request, Response

from acird.errors import ConflictError, InputError
from acird.formats.records import validated
from acird.messages import Counted, Message
from acird.runtime.system import System
from acird.stages.curate.stamps import Stamp, Subject, refuse_changed, stamps_of
from acird.stages.ingest.submissions import follow_submission
from acird.stages.operate import job_control
from acird.stages.sources import edits, previews, reports, runs
from acird.stages.sources.reports import Run
from acird.stages.sources.settings import Rule, SourceSettings
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.runs import Outcome
from acird.storage.catalog.sources import StoredSettings
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import Id, Offset
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Flag, ScopeForm
from acird_services.gateway.web.questions import confirm
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.screens.source_rules import picked_rules
from acird_services.gateway.web.sentences import FIELD_LABELS
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/sources")
_PAGES_AT_ONCE = 25
# The first of these that a run has is the one to show.
_MOST_TELLING_FIRST = ("failed", "gone", "new", "changed", "refused", "unchanged")


class SourceForm(ScopeForm):
    url: str = ""
    every: str = "1"
    rules: str = ""
    # One more rule, with its class from the picker.
    pattern: str = ""
    path: str = ""
    # The answers so far to questions about the rules' classes.
    meant: list[str] = []
    paused: bool = False
    preview: bool = False

    @classmethod
    def of(cls, settings: SourceSettings) -> Self:
        return cls(
            every=f"{settings.every:g}",
            depth="" if settings.depth is None else str(settings.depth),
            max_pages=str(settings.max_pages),
            include="\n".join(settings.include),
            exclude="\n".join(settings.exclude),
            rules="\n".join(map(str, settings.rules)),
        )

    def settings(self, rules: Sequence[Rule]) -> SourceSettings:
        fields = self.scope_fields() | {"every": self.every, "rules": rules}
        return validated(SourceSettings, fields, FIELD_LABELS)


class AddedSource(Undo):
    id: int
    stamps: list[Stamp]

    def take_back(self, system: System, who: str) -> str:
        refuse_changed(system.catalog, self.stamps)
        edits.remove_source(system, self.id, with_pages=True)
        return "/sources"


class ChangedSource(Undo):
    id: int
    earlier: StoredSettings
    stamps: list[Stamp]

    def take_back(self, system: System, who: str) -> None:
        refuse_changed(system.catalog, self.stamps)
        edits.restore_settings(system, self.id, self.earlier)


@router.get("")
def sources_screen(request: Request, system: OpenSystem, _: Editor) -> Response:
    return _render_sources(request, system.catalog, SourceForm())


@router.post("")
def add_source(
    request: Request, system: OpenSystem, caller: Editor, typed: Annotated[SourceForm, Form()]
) -> Response:
    known = {each.id for each in reports.list_sources(system.catalog)}
    try:
        settings = typed.settings(picked_rules(request, dry_run=False))
        settings.paused = typed.paused
        source = edits.add_source(system, typed.url, settings, caller.name)
    except (InputError, ConflictError) as error:
        return _render_sources(request, system.catalog, typed, str(error))
    screen = f"/sources/{source.id}"
    if source.id in known:
        return Done(Message("{0} was a source already.", source.url), screen)
    step = AddedSource(id=source.id, stamps=stamps_of(system.catalog, Subject.SOURCE, [source.id]))
    return Done(Message("Added the source {0}.", source.url), screen, [step])


@router.post("/run")
def run_all(system: OpenSystem, _: Editor) -> Response:
    count = len(runs.start_runs(system.catalog, system.broker))
    return Done(Counted("Running {0:,} source.", "Running {0:,} sources.", count), "/sources")


@router.get("/{source_id}")
def source_screen(
    request: Request,
    system: OpenSystem,
    _: Editor,
    source_id: Id,
    run: int | None = None,
    outcome: Outcome | None = None,
    offset: Offset = 0,
) -> Response:
    catalog, report, held = system.catalog, None, []
    source = reports.describe_source(catalog, source_id)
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
        is_halted=job_control.is_paused(catalog, QueueName.FETCH, QueueName.PARSE),
        outcome=outcome,
        offset=offset,
        step=_PAGES_AT_ONCE,
    )


@router.get("/{source_id}/edit")
def edit_screen(request: Request, system: OpenSystem, _: Editor, source_id: Id) -> Response:
    source = reports.describe_source(system.catalog, source_id)
    return render(
        request, "source_edit", source=source, typed=SourceForm.of(source), preview=None, problem=""
    )


@router.post("/{source_id}/edit")
def edit_source(
    request: Request,
    system: OpenSystem,
    _: Editor,
    source_id: Id,
    typed: Annotated[SourceForm, Form()],
) -> Response:
    source = reports.describe_source(system.catalog, source_id)
    preview, problem = None, ""
    try:
        settings = typed.settings(picked_rules(request, source.rules, dry_run=typed.preview))
        if not typed.preview:
            summary = Message("Saved the settings and rules of {0}.", source.url)
            return _change(system, source_id, settings, summary)
        preview = previews.preview_rules(system.catalog, source_id, settings.rules)
    except InputError as error:
        problem = str(error)
    shown = {"source": source, "typed": typed, "preview": preview, "problem": problem}
    return render(request, "source_edit", 400 if problem else 200, **shown)


@router.post("/{source_id}/run")
def run_source(
    request: Request,
    system: OpenSystem,
    _: Editor,
    source_id: Id,
    now: Flag = False,
    prune: Flag = False,
) -> Response:
    url = reports.describe_source(system.catalog, source_id).url
    if prune:
        warning = Message("Every page that this run does not find leaves search, however many.")
        heading = Message("Remove what is gone from {0}?", url)
        confirm(request, heading, warning, Message("Run, and remove what is gone"))
    runs.start_runs(system.catalog, system.broker, source_id, now=now, prune=prune)
    return Done(Message("Running {0}.", url), f"/sources/{source_id}")


@router.post("/{source_id}/stop")
def stop_source(system: OpenSystem, _: Editor, source_id: Id) -> Response:
    runs.stop_run(system.catalog, system.broker, source_id)
    return Done(Message("Stopped the run. What it has read stays."), f"/sources/{source_id}")


@router.post("/{source_id}/pause")
def pause_source(system: OpenSystem, _: Editor, source_id: Id, paused: Flag) -> Response:
    url = reports.describe_source(system.catalog, source_id).url
    summary = Message("Paused {0}.", url) if paused else Message("Resumed {0}.", url)
    return _change(system, source_id, SourceSettings(paused=paused), summary)


@router.get("/{source_id}/remove")
def removal_screen(request: Request, system: OpenSystem, _: Editor, source_id: Id) -> Response:
    source = reports.describe_source(system.catalog, source_id)
    return render(request, "source_remove", source=source)


@router.post("/{source_id}/remove")
def remove_source(system: OpenSystem, _: Editor, source_id: Id, with_pages: Flag) -> Response:
    url = reports.describe_source(system.catalog, source_id).url
    pages = edits.remove_source(system, source_id, with_pages=with_pages)
    summary = Message(
        "Removed the source {0}. Pages removed: {1:,}. Pages kept: {2:,}.",
        url,
        pages.removed,
        pages.kept,
    )
    return Done(summary, "/sources")


def _change(system: System, source_id: int, settings: SourceSettings, summary: Message) -> Done:
    earlier = edits.stored_settings(system.catalog, source_id)
    edits.edit_source(system, source_id, settings, is_remote=True)
    stamps = stamps_of(system.catalog, Subject.SOURCE, [source_id])
    step = ChangedSource(id=source_id, earlier=earlier, stamps=stamps)
    return Done(summary, f"/sources/{source_id}", [step])


def _render_sources(
    request: Request, catalog: Catalog, typed: SourceForm, problem: str = ""
) -> Response:
    shown = {"sources": reports.list_sources(catalog), "typed": typed, "problem": problem}
    return render(request, "sources", 400 if problem else 200, **shown)


def _most_telling(run: Run) -> Outcome:
    return Outcome(next((each for each in _MOST_TELLING_FIRST if getattr(run, each)), "new"))
