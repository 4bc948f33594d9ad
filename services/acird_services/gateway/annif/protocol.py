"""Where Annif's clients differ from the others: their errors, their credentials and their origins."""

from base64 import b64decode
from http import HTTPStatus

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from acird_services.gateway.addresses import app_path

PREFIX = "/v1"
# Annif has no 422, and calls a project with no model unavailable.
_STATUSES = {422: 400, 409: 503}


def is_for_annif(scope: Scope) -> bool:
    return f"{app_path(scope)}/".startswith(f"{PREFIX}/")


def problem(status: int, detail: str, headers: dict[str, str]) -> Response:
    """An error as Annif gives it: by RFC 9457, but in plain text for a request that is too large."""
    status = _STATUSES.get(status, status)
    if status == 413:
        return PlainTextResponse(detail, status, headers)
    if status == 401:
        # Some libraries send a password only once they are asked for it.
        headers = headers | {"WWW-Authenticate": 'Basic realm="ACIRD"'}
    title = HTTPStatus(status).phrase
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    return JSONResponse(body, status, headers, "application/problem+json")


def token_as_password(request: Request) -> str:
    """Read the token of a client that knows of none, from `https://name:TOKEN@host/v1/`."""
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic" or not is_for_annif(request.scope):
        return ""
    try:
        name, _, password = b64decode(encoded).decode().partition(":")
    except ValueError:
        return ""
    return password or name


def may_come_from_any_site(request: Request) -> bool:
    """Whether a request names its own token. A browser adds cookies and passwords unasked, never that."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return is_for_annif(request.scope) and scheme.lower() == "bearer" and bool(token.strip())


class AnyOrigin:
    """Let other sites' pages call Annif's routes. The gate still refuses those without a token."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._shared = CORSMiddleware(
            app, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["Authorization"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_shared = scope["type"] == "http" and is_for_annif(scope)
        await (self._shared if is_shared else self._app)(scope, receive, send)
