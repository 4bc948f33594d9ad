"""One page's own screen, its stored copy, its edits and advice, and the deleted pages."""

from contextlib import suppress
from typing import Annotated

from fastapi import Form, Request, Response
from pydantic import BaseModel

from acird.errors import BackendDownError, NotFoundError
from acird.formats.records import validated
from acird.messages import Message
from acird.runtime.system import System
from acird.stages.curate import advice, deletion, page_edits, pages
from acird.stages.curate.advice import Action
from acird.stages.curate.page_edits import PageEdit
from acird.stages.curate.pages import PageDetail
from acird.stages.retrieve import copies, similarity
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Anyone, Editor, OpenSystem, Reader
from acird_services.gateway.parameters import Id, Offset
from acird_services.gateway.web import page_actions
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.filing import advice_summary, give_advice
from acird_services.gateway.web.forms import Flag, Text
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.questions import confirm, stale_question
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS
from acird_services.gateway.web.undo_steps import Undo

router = screen_router()
_SIMILAR_PAGES = 6
_PAGES_AT_ONCE = 50
_QUOTED_CHARACTERS = 300


class EditForm(BaseModel):
    """Each field comes with what the form first showed in it, so that only changes are saved."""

    title: str = ""
    description: str = ""
    tags: str = ""
    saved: str = ""
    old_title: str = ""
    old_description: str = ""
    old_tags: str = ""
    old_saved: str = ""
    overwrite: bool = False

    def changes(self) -> dict[str, str]:
        sent = self.model_dump()
        names = ("title", "description", "tags", "saved")
        return {name: sent[name] for name in names if sent[name] != sent[f"old_{name}"]}

    def refuse_clashes(self, now: dict[str, str]) -> None:
        """Ask before replacing what someone else has put in a field meanwhile."""
        lines = [
            _news_of(FIELD_LABELS[name], now[name])
            for name, typed in self.changes().items()
            if now[name].split() not in (getattr(self, f"old_{name}").split(), typed.split())
        ]
        if lines and not self.overwrite:
            raise stale_question(lines, "overwrite", "true")


class RestoredPage(Undo):
    id: int
    screen: str = "/deleted"

    def take_back(self, system: System, who: str) -> str:
        deletion.delete_pages(system, [self.id])
        return self.screen


@router.get("/pages/{page_id}")
def page_screen(request: Request, system: OpenSystem, caller: Anyone, page_id: Id) -> Response:
    if caller.may(Role.EDITOR):
        with suppress(NotFoundError):
            deleted = [deletion.deleted_page(system.catalog, page_id)]
            return render(request, "deleted", 404, deleted=deleted, total=1, offset=0, step=1)
    page = pages.page_detail(system.catalog, page_id, for_public=caller.role is None)
    provenance = pages.provenance_of(system.catalog, page_id) if caller.role else None
    similar = []
    with suppress(BackendDownError):
        similar = similarity.similar_pages(system.catalog, system.index, page_id, _SIMILAR_PAGES)
    return render(
        request, "page", page=page, provenance=provenance, fields=_fields_of(page), similar=similar
    )


@router.get("/pages/{page_id}/copy")
def copy_screen(
    request: Request, system: OpenSystem, _: Reader, page_id: Id, doubted: bool = False
) -> Response:
    return render(
        request, "copy", page=copies.stored_copy(system.catalog, page_id, doubted=doubted)
    )


@router.post("/pages/{page_id}/edit")
def edit_page(
    system: OpenSystem, _: Editor, page_id: Id, form: Annotated[EditForm, Form()]
) -> Response:
    edit = validated(PageEdit, form.changes(), FIELD_LABELS)
    page = pages.page_detail(system.catalog, page_id)
    if edit.tags:
        edit.tags = page_actions.edited_tags(edit.tags, page.tags)
    form.refuse_clashes(_fields_of(page))
    made = page_edits.edit_page(system, page_id, edit)
    summary = Message("Edited “{0}”.", pages.page_name(system.catalog, page_id))
    return page_actions.edited(summary, made, f"/pages/{page_id}")


@router.post("/pages/{page_id}/advice")
def advise_on_page(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    page_id: Id,
    action: Annotated[Action, Form()],
    back: Text = "/",
) -> Response:
    return give_advice(system, caller.name, [page_id], action, picked_class(request), back)


@router.post("/advice/{advice_id}/undo")
def undo_advice(system: OpenSystem, caller: Editor, advice_id: Id, back: Text = "/") -> Response:
    undone = advice.undo(system, advice_id, caller.name)
    return Done(Message("Undone: {0}", advice_summary(system, [undone])), back)


@router.post("/pages/{page_id}/trust")
def trust_page(request: Request, system: OpenSystem, _: Editor, page_id: Id) -> Response:
    if pages.provenance_of(system.catalog, page_id).has_copy:
        warning = Message("What the address now shows takes its place. This cannot be undone.")
        confirm(request, Message("Replace the stored copy?"), warning, Message("Replace it"))
    page_edits.edit_page(system, page_id, PageEdit(trust=True))
    summary = Message(
        "“{0}” now has the text that its address shows.", pages.page_name(system.catalog, page_id)
    )
    return Done(summary, f"/pages/{page_id}")


@router.post("/pages/{page_id}/delete")
def delete_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    return page_actions.delete_pages(system, [page_id], "/deleted", after_undo=f"/pages/{page_id}")


@router.get("/deleted")
def deleted_screen(request: Request, system: OpenSystem, _: Editor, offset: Offset = 0) -> Response:
    found = deletion.list_deleted(system.catalog, _PAGES_AT_ONCE, offset)
    total = deletion.count_deleted(system.catalog)
    return render(
        request, "deleted", deleted=found, total=total, offset=offset, step=_PAGES_AT_ONCE
    )


@router.post("/pages/{page_id}/undelete")
def undelete_page(
    system: OpenSystem, _: Editor, page_id: Id, stays: Flag = False, back: Text = "/"
) -> Response:
    deletion.undelete_pages(system, [page_id])
    summary = Message("Brought “{0}” back.", pages.page_name(system.catalog, page_id))
    if stays:
        return Done(summary, back, [RestoredPage(id=page_id, screen=back)])
    return Done(summary, f"/pages/{page_id}", [RestoredPage(id=page_id)])


@router.post("/pages/{page_id}/purge")
def purge_page(request: Request, system: OpenSystem, _: Editor, page_id: Id) -> Response:
    # If someone has brought it back meanwhile, it is no longer among the deleted, and stays.
    page = deletion.deleted_page(system.catalog, page_id)
    heading = Message("Remove “{0}” for good?", (page.title or page.url)[:_QUOTED_CHARACTERS])
    warning = Message("Its text, note, tags and history are erased. This cannot be undone.")
    confirm(request, heading, warning, Message("Remove for good"))
    deletion.purge_pages(system, [page_id])
    return Done(Message("The page has been removed for good."), "/deleted")


def _fields_of(page: PageDetail) -> dict[str, str]:
    """What the edit form shows."""
    return {
        "title": page.given_title,
        "description": page.description,
        "tags": ", ".join(page.tags),
        "saved": page.saved.date().isoformat(),
    }


def _news_of(label: Message, value: str) -> Message:
    if not value:
        return Message("Someone has cleared the field “{0}”.", label)
    return Message(
        "Someone has changed the field “{0}” to “{1}”.", label, value[:_QUOTED_CHARACTERS]
    )
