"""The one route that undoes an action."""

from fastapi import Response

from acird.errors import NotFoundError
from acird.messages import Message
from acird.storage.catalog.actions import mark_action, own_action
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import Id
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.undo_steps import Undo

router = screen_router()


@router.post("/actions/{action_id}/undo")
def undo_action(system: OpenSystem, caller: Editor, action_id: Id, back: Text = "/") -> Response:
    with system.catalog.read() as db:
        action = own_action(db, action_id, caller.identity)
    if action is None or not action.undo:
        raise NotFoundError("that can no longer be undone")
    steps = list(map(Undo.read, action.undo))
    for step in steps:
        caller.require(step.role)
    was_standing = system.catalog.write_shared(mark_action, action_id, is_undone=True)
    try:
        for step in steps if was_standing else []:
            back = step.take_back(system, caller.name) or back
    except Exception:
        system.catalog.write_shared(mark_action, action_id, is_undone=False)
        raise
    return Done(Message("Undone: {0}", action.summary), back)
