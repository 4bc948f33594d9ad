"""Browse and edit the lattice."""

from enum import StrEnum
from typing import Annotated

from fastapi import Form, Request, Response

from acird.method.knowledge.paths import format_path
from acird.runtime.system import System
from acird.stages.curate import class_edits, keywords
from acird.stages.curate.class_edits import ClassChanges, Edit
from acird.stages.curate.keywords import KeywordAction
from acird.stages.retrieve import lattice
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.api.parameters import Id, Offset
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.forms import Flag, Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.network import draw
from acird_services.gateway.web.responses import render

router = screen_router("/directory")
# About a screenful of each.
_PER_PAGE = 30
_SHOWN_KEYWORDS = 24


class Change(StrEnum):
    RENAME = "rename"
    DESCRIBE = "describe"
    MOVE = "move"
    ADD_PARENT = "add-parent"
    MERGE = "merge"
    MANUAL = "manual"
    INBOX = "inbox"
    DELETE = "delete"


@router.get("")
def directory_page(request: Request, system: OpenSystem, _: Anyone, q: str = "") -> Response:
    found = lattice.list_classes(system.catalog, containing=q, limit=100) if q.strip() else None
    tops, children = lattice.outline(system.catalog)
    return render(request, "directory", q=q, found=found, tops=tops, children=children)


@router.post("")
def create_class(system: OpenSystem, _: Editor, name: Text = "", parent: Text = "") -> Response:
    own_name = format_path([name]) if name.strip() else ""
    path = "/".join(part for part in (parent, own_name) if part)
    return go_to(f"/directory/{class_edits.create_class(system, path).id}")


@router.get("/{class_id}")
def class_page(
    request: Request,
    system: OpenSystem,
    caller: Anyone,
    class_id: Id,
    offset: Offset = 0,
    term: str = "",
) -> Response:
    if (successor := lattice.surviving_class(system.catalog, class_id)) != class_id:
        return go_to(f"/directory/{successor}")
    network = keywords.term_network(system.catalog, class_id)
    chosen = next((each for each in network.terms if each.term == term), None)
    return render(
        request,
        "class",
        this=lattice.class_detail(system.catalog, class_id, _PER_PAGE, offset),
        keywords=keywords.class_keywords(system.catalog, class_id)[:_SHOWN_KEYWORDS],
        banned=keywords.banned_keywords(system.catalog, class_id) if caller.may("editor") else [],
        drawing=draw(network, chosen),
        chosen=chosen,
        offset=offset,
        step=_PER_PAGE,
    )


@router.post("/{class_id}")
def edit_class(
    request: Request,
    system: OpenSystem,
    _: Editor,
    class_id: Id,
    change: Annotated[Change, Form()],
    value: Text = "",
    instead_of: Text = "",
    confirmed: Flag = False,
) -> Response:
    edit = _edit(system, class_id, change, value, instead_of, dry_run=not confirmed)
    if confirmed:
        return go_to(f"/directory/{edit.id}" if edit.id else "/directory")
    this = lattice.class_detail(system.catalog, class_id, 0)
    return render(
        request,
        "class_edit",
        this=this,
        edit=edit,
        change=change,
        value=value,
        instead_of=instead_of,
    )


@router.post("/{class_id}/keywords")
def advise_on_keyword(
    system: OpenSystem,
    caller: Editor,
    class_id: Id,
    action: Annotated[KeywordAction, Form()],
    term: Text = "",
) -> Response:
    keywords.advise_keyword(system.catalog, system.settings, class_id, term, action, caller.name)
    return go_to(f"/directory/{class_id}#keywords")


def _edit(
    system: System, class_id: int, change: Change, value: str, instead_of: str, *, dry_run: bool
) -> Edit:
    if change is Change.MERGE:
        return class_edits.merge_class(system, class_id, value, dry_run=dry_run)
    if change is Change.DELETE:
        return class_edits.delete_class(system, class_id, dry_run=dry_run)
    fields: dict[Change, dict[str, object]] = {
        Change.RENAME: {"name": value},
        Change.DESCRIBE: {"description": value},
        Change.MOVE: {"parents": [value] if value.strip("/ ") else [], "instead_of": instead_of},
        Change.ADD_PARENT: {"add_parents": [value]},
        Change.MANUAL: {"manual_only": value == "on"},
        Change.INBOX: {"inbox": value == "on"},
    }
    return class_edits.change_class(
        system, class_id, ClassChanges.model_validate(fields[change]), dry_run=dry_run
    )
