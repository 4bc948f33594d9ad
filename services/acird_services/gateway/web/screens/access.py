"""The Access screen: create and revoke tokens, and see and end sessions."""

from typing import Annotated

from fastapi import Form, Request, Response

from acird.messages import Message
from acird.storage.catalog import sessions, tokens
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Admin, OpenSystem
from acird_services.gateway.sign_on.claims import role_groups
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.questions import confirm
from acird_services.gateway.web.responses import render

router = screen_router("/access")


@router.get("")
def access_screen(request: Request, system: OpenSystem, caller: Admin) -> Response:
    with system.catalog.read() as db:
        all_tokens, open_sessions = tokens.list_tokens(db), sessions.list_sessions(db)
    return render(
        request,
        "access",
        tokens=all_tokens,
        sessions=open_sessions,
        own_session=sessions.session_id(caller.session),
        groups=role_groups(system.settings) if system.settings.oidc_issuer else None,
    )


@router.post("/tokens")
def create_token(
    request: Request,
    system: OpenSystem,
    _: Admin,
    name: Text = "",
    role: Annotated[Role, Form()] = Role.READER,
) -> Response:
    """Answer with the token itself. A redirect would have to store it, or put it in an address."""
    secret = system.catalog.write_shared(tokens.create_token, name.strip(), role)
    response = render(request, "new_token", name=name.strip(), secret=secret)
    response.headers["Cache-Control"] = "no-store"
    return response


@router.post("/tokens/revoke")
def revoke_token(request: Request, system: OpenSystem, _: Admin, name: Text = "") -> Response:
    confirm(
        request,
        Message("Revoke the token “{0}”?", name),
        Message(
            "It stops working at once, and so do the sessions opened with it. This cannot be undone."
        ),
        Message("Revoke"),
    )
    system.catalog.write_shared(tokens.revoke_token, name)
    return Done(Message("Revoked the token “{0}”.", name), "/access")


@router.post("/sessions/{session_id}/end")
def end_session(system: OpenSystem, _: Admin, session_id: str) -> Response:
    name = system.catalog.write_shared(sessions.end_session, session_id)
    return Done(Message("Ended a session of {0}.", name), "/access")
