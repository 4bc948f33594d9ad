"""Carry out a form once, say what was done, and keep the way back.

Every screen's router comes from `screen_router`, so all forms pass through here.
"""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from acird.errors import BackendDownError, ConflictError
from acird.messages import Message
from acird.runtime.system import System
from acird.storage.catalog import actions
from acird.storage.catalog.actions import StoredAction
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.tokens import Role
from acird_services.gateway.addresses import sub_path
from acird_services.gateway.web.links import Redirect, go_to, link
from acird_services.gateway.web.picker import NewClasses
from acird_services.gateway.web.questions import Question, ask, refuse_stale
from acird_services.gateway.web.responses import rendered, told
from acird_services.gateway.web.undo_steps import Undo

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
_WAIT_SECONDS = 30
_POLL_SECONDS = 0.05
# A proposed class has a box for each of up to 10,000 pages.
_MOST_FIELDS = 11_000


class Done(Redirect):
    """What a route answers when it has acted: what it did, where to go, and how to undo it."""

    def __init__(self, summary: Message, path: str, undo: Sequence[Undo] = ()) -> None:
        super().__init__(path)
        self.summary, self.undo = summary, undo


def screen_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_ScreenRoute)


class _ScreenRoute(APIRoute):
    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_once(request: Request) -> Response:
            # The route itself refuses a caller who may change nothing.
            if request.method != "POST" or not request.state.caller.may(Role.EDITOR):
                return await handle(request)
            request.state.form = await request.form(max_fields=_MOST_FIELDS)
            request.state.new_classes = []
            try:
                return await _act_once(request, handle)
            except Question as question:
                return await run_in_threadpool(ask, request, question)
            finally:
                await request.close()

        return handle_once


async def _act_once(request: Request, handle: Handler) -> Response:
    system: System = request.app.state.system
    claimed = await _claim(request, system.catalog)
    if isinstance(claimed, StoredAction):
        return _answer(request, claimed)
    try:
        await run_in_threadpool(refuse_stale, system.catalog, request.state.form)
        response = await handle(request)
    except Exception:
        await run_in_threadpool(_abandon, request, claimed)
        raise
    if not isinstance(response, Redirect):
        # It only showed something, such as a preview.
        await run_in_threadpool(_abandon, request, claimed)
        return response
    return await run_in_threadpool(_end, request, claimed, response)


async def _claim(request: Request, catalog: Catalog) -> int | StoredAction:
    """Give a new action's id, or else the action that this form already is, once that has ended."""
    identity, form = request.state.caller.identity, request.state.form
    key = _key(identity, request.url.path, form)
    # A script that may send a form again much later marks it so.
    is_only = str(form.get("once")).startswith("only-")

    def begin(db: Connection) -> int | StoredAction | None:
        action_id = actions.begin_action(db, key, identity, is_only=is_only)
        return action_id or actions.action_with_key(db, key)

    give_up_at = time.monotonic() + _WAIT_SECONDS
    while True:
        found = await run_in_threadpool(catalog.write_shared, begin)
        if isinstance(found, int) or (found and found.destination):
            return found
        if time.monotonic() > give_up_at:
            raise ConflictError("this is still being carried out; load the screen again to see")
        await asyncio.sleep(_POLL_SECONDS)


def _key(identity: str, path: str, form: FormData) -> str:
    """Digest a form. Its `once` field differs each time that a screen is shown."""
    fields = [(name, repr(value)) for name, value in form.multi_items() if name != "csrf"]
    unmarked = "" if form.get("once") else secrets.token_hex()
    return hashlib.sha256(ascii([identity, path, fields, unmarked]).encode()).hexdigest()


def _abandon(request: Request, action_id: int) -> None:
    system: System = request.app.state.system
    with suppress(BackendDownError):
        NewClasses(ids=request.state.new_classes).take_back(system, "")
        system.catalog.write_shared(actions.drop_action, action_id)


def _end(request: Request, action_id: int, response: Redirect) -> Response:
    summary, steps = "", []
    if isinstance(response, Done):
        summary, steps = told(request, response.summary), list(response.undo)
    if steps and request.state.new_classes:
        steps.append(NewClasses(ids=request.state.new_classes))
    undo = [step.stored() for step in steps]
    system: System = request.app.state.system
    system.catalog.write_shared(actions.end_action, action_id, response.path, summary, undo)
    ended = StoredAction(action_id, None, "", time.time(), response.path, summary, undo, False)
    return _answer(request, ended)


def _answer(request: Request, action: StoredAction) -> Response:
    """Send a browser on. A script that sent the form is told where to, and what to show."""
    destination = action.destination or "/"
    done = action.id if action.summary else None
    if request.headers.get("x-requested-with") != "fetch":
        return go_to(destination, done=done)
    return JSONResponse(
        {
            "address": sub_path(request.scope) + link(destination, done=done),
            "notice": rendered(request, "done", done=action if done else None),
            "action": action.id,
        }
    )
