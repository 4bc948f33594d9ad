"""Sign in with a token, for a cookie session, and sign out."""

from fastapi import APIRouter, Request, Response

from acird.messages import Message
from acird.storage.catalog.database import Connection
from acird.storage.catalog.sessions import close_session, open_session, session_holder
from acird.storage.catalog.tokens import Holder, token_holder
from acird_services.gateway.access import SESSION_COOKIE, OpenSystem, Reader, own_cookie, set_cookie
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render_sign_in

router = APIRouter()
_TOKEN_SESSION_SECONDS = 14 * 24 * 3600


def let_in(db: Connection, request: Request, holder: Holder, seconds: int, back: str) -> Response:
    """Give the browser a session, and send it back to where it was."""
    response, before = go_to(back), own_cookie(request, SESSION_COOKIE)
    # A new session would outdate the forms of a tab that has just signed in too.
    if session_holder(db, before) != holder:
        close_session(db, before)
        set_cookie(request, response, SESSION_COOKIE, open_session(db, holder, seconds), seconds)
    return response


@router.get("/sign-in")
def sign_in_screen(request: Request, back: str = "/") -> Response:
    return render_sign_in(request, back)


@router.post("/sign-in")
def sign_in(request: Request, system: OpenSystem, token: Text = "", back: Text = "/") -> Response:
    # Read first, so that a stranger holds up no writer.
    with system.catalog.read() as db:
        holder = token_holder(db, token.strip())
    if not holder:
        return render_sign_in(request, back, 401, Message("That token is not valid."))
    return system.catalog.write_shared(let_in, request, holder, _TOKEN_SESSION_SECONDS, back)


@router.post("/sign-out")
def sign_out(request: Request, system: OpenSystem, caller: Reader) -> Response:
    system.catalog.write_shared(close_session, caller.session)
    response = go_to("/")
    set_cookie(request, response, SESSION_COOKIE, "", 0)
    return response
