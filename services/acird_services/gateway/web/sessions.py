"""Sign in with a token, for a cookie session; sign out; show the API's reference."""

from fastapi import APIRouter, Request, Response

from acird.storage.catalog.tokens import SESSION_SECONDS, close_session, open_session
from acird_services.gateway.access import SESSION_COOKIE, Anyone, OpenSystem, Reader, set_cookie
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render

router = APIRouter()


@router.get("/sign-in")
def sign_in_page(request: Request, back: str = "/") -> Response:
    return render(request, "sign_in", back=back, refused=False)


@router.post("/sign-in")
def sign_in(
    request: Request,
    system: OpenSystem,
    token: Text = "",
    back: Text = "/",
) -> Response:
    with system.catalog.write() as db:
        secret = open_session(db, token.strip())
    if not secret:
        return render(request, "sign_in", 401, back=back, refused=True)
    response = go_to(back)
    set_cookie(request, response, SESSION_COOKIE, secret, SESSION_SECONDS)
    return response


@router.post("/sign-out")
def sign_out(request: Request, system: OpenSystem, caller: Reader) -> Response:
    with system.catalog.write() as db:
        close_session(db, caller.session)
    response = go_to("/")
    set_cookie(request, response, SESSION_COOKIE, "", 0)
    return response


@router.get("/docs")
def api_reference(request: Request, _: Anyone) -> Response:
    response = render(request, "docs")
    # Swagger UI styles its own elements.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
    )
    return response
