"""The bookmarklet's small window: save the page being read, or see where it is and move it."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from pydantic import BaseModel

from acird.errors import ConflictError
from acird.formats.records import Page, Record
from acird.messages import Message, joined
from acird.method.knowledge.paths import shown_path
from acird.runtime.system import System
from acird.stages.curate import advice, deletion, page_edits, pages
from acird.stages.curate.advice import Action
from acird.stages.curate.pages import PageDetail
from acird.stages.curate.review_cards import LEAST_OFFERED_CONFIDENCE
from acird.stages.ingest import intake
from acird.stages.retrieve import classification
from acird.storage.catalog.filings import FiledBy
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.filing import GivenAdvice, advice_summary
from acird_services.gateway.web.links import link
from acird_services.gateway.web.page_actions import EditedPages
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.questions import Answer, Question
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.undo_steps import Undo

router = screen_router()
# What fits the bookmarklet's small window.
_SUGGESTIONS = 3


class SeenPage(BaseModel):
    """What the bookmarklet sends. `note` is the text that was selected."""

    url: str
    title: str = ""
    text: str = ""
    note: str = ""


class QuickForm(SeenPage):
    # Only a screen that has shown where the page is sends one.
    verb: Literal["", "move", "add"] = ""


class NewPage(Undo):
    id: int
    advice_ids: list[int]

    def take_back(self, system: System, who: str) -> None:
        history = pages.page_detail(system.catalog, self.id).history
        has_advice = any(not each.undone_at and each.id not in self.advice_ids for each in history)
        if has_advice or page_edits.has_been_edited(system.catalog, self.id):
            name = pages.page_name(system.catalog, self.id)
            raise ConflictError("“{0}” has been edited again since", name)
        advice.undo_all(system, self.advice_ids, who)
        deletion.delete_pages(system, [self.id])


@router.get("/quick")
def quick_screen(
    request: Request, system: OpenSystem, _: Editor, seen: Annotated[SeenPage, Query()]
) -> Response:
    page = Page.read(
        {"url": seen.url, "title": seen.title, "description": seen.note, "text": seen.text}
    )
    known = pages.page_at(system.catalog, page.url)
    suggestions, measured = [], False
    with suppress(ConflictError):
        [found] = classification.classify(
            system.catalog, system.embedder, [page], limit=_SUGGESTIONS
        )
        measured = found.measured
        least = LEAST_OFFERED_CONFIDENCE if measured else 0
        suggestions = [
            each for each in found.suggestions if each.terms and each.confidence >= least
        ]
    return render(
        request,
        "quick",
        page=page,
        known=known,
        filed=_filed_by_people(known),
        deleted_ids=[] if known else deletion.deleted_ids_of(system.catalog, page.url),
        suggestions=suggestions,
        measured=measured,
    )


@router.post("/quick")
def quick_file(
    request: Request, system: OpenSystem, caller: Editor, form: Annotated[QuickForm, Form()]
) -> Response:
    record = Record.read({"url": form.url, "title": form.title, "description": form.note})
    known, path = pages.page_at(system.catalog, record.url), picked_class(request)
    if path and not form.verb and (filed := _filed_by_people(known)) and filed != [path]:
        raise _move_or_add(filed)
    page_id, steps = _save(system, record, form.text, known, caller.name)
    action = Action(form.verb or "move")
    given = advice.advise(system, [page_id], action, [path], caller.name) if path else []
    advice_ids = [each.id for each in given]
    if not known:
        steps = [NewPage(id=page_id, advice_ids=advice_ids)]
    elif given:
        steps.insert(0, GivenAdvice(ids=advice_ids))
    saved = Message("Saved “{0}”.", pages.page_name(system.catalog, page_id))
    here = link("/quick", **form.model_dump(exclude={"verb"}))
    return Done(advice_summary(system, given) if given else saved, here, steps)


def _save(
    system: System, record: Record, excerpt: str, known: PageDetail | None, who: str
) -> tuple[int, list[Undo]]:
    """Store the page. One that is here already keeps its title, and its note only grows."""
    note = record.description
    if known:
        record = record.model_copy(
            update={"title": "" if known.title else record.title, "description": ""}
        )
    intake.submit_seen_page(system, record, excerpt, who)
    page_id = pages.page_id_of(system.catalog, record.url)
    edits = page_edits.add_to_note(system, page_id, note) if known else []
    return page_id, [EditedPages(edits=edits)] if edits else []


def _filed_by_people(page: PageDetail | None) -> list[str]:
    filings = page.filings if page else []
    return [each.path for each in filings if not each.rejected and each.source != FiledBy.MODEL]


def _move_or_add(filed: list[str]) -> Question:
    places = joined("{0}; {1}", list(map(shown_path, filed)))
    answers = [
        Answer(Message("Move it"), "verb", "move"),
        Answer(Message("File it in both"), "verb", "add"),
    ]
    return Question(Message("This page is already in {0}", places), [], answers, replaces=["verb"])
