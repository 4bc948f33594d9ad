"""One page's own screen, its edits, and the deleted pages."""

from contextlib import suppress
from typing import Annotated

from fastapi import Form, Request, Response
from pydantic import BaseModel

from acird.errors import BackendDownError
from acird.formats.records import validated
from acird.stages.curate import deletion, page_edits, pages
from acird.stages.curate.page_edits import PageEdit
from acird.stages.retrieve import similarity
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.api.parameters import Id, Offset
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS

router = screen_router()
_SIMILAR_PAGES = 6
_PER_PAGE = 50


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

    def changes(self) -> PageEdit:
        sent = self.model_dump()
        names = ("title", "description", "tags", "saved")
        changed = {name: sent[name] for name in names if sent[name] != sent[f"old_{name}"]}
        return validated(PageEdit, changed, FIELD_LABELS)


@router.get("/pages/{page_id}")
def page_screen(request: Request, system: OpenSystem, caller: Anyone, page_id: Id) -> Response:
    page = pages.page_detail(system.catalog, page_id, for_public=caller.role is None)
    similar = []
    with suppress(BackendDownError):
        similar = similarity.similar_pages(system.catalog, system.index, page_id, _SIMILAR_PAGES)
    return render(request, "page", page=page, similar=similar)


@router.post("/pages/{page_id}/edit")
def edit_page(
    system: OpenSystem, _: Editor, page_id: Id, form: Annotated[EditForm, Form()]
) -> Response:
    page_edits.edit_page(system, page_id, form.changes())
    return go_to(f"/pages/{page_id}")


@router.post("/pages/{page_id}/trust")
def trust_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    page_edits.edit_page(system, page_id, PageEdit(trust=True))
    return go_to(f"/pages/{page_id}")


@router.post("/pages/{page_id}/delete")
def delete_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    deletion.delete_pages(system, [page_id])
    return go_to("/deleted")


@router.get("/deleted")
def deleted_pages(request: Request, system: OpenSystem, _: Editor, offset: Offset = 0) -> Response:
    # One more than is shown tells whether there is a next screenful.
    found = deletion.list_deleted(system.catalog, _PER_PAGE + 1, offset)
    return render(request, "deleted", deleted=found, offset=offset, step=_PER_PAGE)


@router.post("/pages/{page_id}/undelete")
def undelete_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    deletion.undelete_pages(system, [page_id])
    return go_to(f"/pages/{page_id}")


@router.post("/pages/{page_id}/purge")
def purge_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    deletion.purge_pages(system, [page_id])
    return go_to("/deleted")
