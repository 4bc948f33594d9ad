"""The one route that undoes an action."""

from fastapi import Response

from acird.errors import ConflictError, NotFoundError
from acird.messages import Message
from acird.runtime.system import System
from acird.storage.catalog.actions import mark_action, own_action, set_undo_steps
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
    if system.catalog.write_shared(mark_action, action_id, is_undone=True):
        try:
            back = _take_back(system, action_id, steps, caller.name) or back
        except Exception:
            system.catalog.write_shared(mark_action, action_id, is_undone=False)
            raise
    return Done(Message("Undone: {0}", action.summary), back)


def _take_back(system: System, action_id: int, steps: list[Undo], who: str) -> str | None:
    """Take every step, or none if one would refuse. Returns the screen that they name."""
    for step in steps[1:]:
        step.check(system)
    screen = None
    for taken, step in enumerate(steps):
        try:
            screen = step.take_back(system, who) or screen
        except (ConflictError, NotFoundError) as error:
            if not taken:
                raise
            # Somebody has come between the check and this step.
            rest = [each.stored() for each in steps[taken:]]
            system.catalog.write_shared(set_undo_steps, action_id, rest)
            raise ConflictError("only a part was undone: {0}", error) from None
    return screen
