"""Who is asking, and what their role allows."""

import hmac
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPBearer
from starlette.requests import cookie_parser

from acird.errors import AcirdError, BackendDownError, ConflictError, InputError, NotFoundError
from acird.logs import log
from acird.messages import Message
from acird.runtime.system import System
from acird.storage.catalog.tokens import Role
from acird_services.gateway.addresses import sub_path

SESSION_COOKIE = "acird_session"
ASK_FOR_TOKEN = {"WWW-Authenticate": "Bearer"}
_ROLE_NAMES = {
    Role.READER: Message("reader"),
    Role.EDITOR: Message("editor"),
    Role.ADMIN: Message("admin"),
}
_BEARER = HTTPBearer(
    auto_error=False, description="From `acird token create`. Not needed on loopback."
)


@dataclass(frozen=True)
class Caller:
    """Who sent a request. The public has no `role`, and only a browser has a `session`.

    The `name` is for showing. The `identity` never changes, and no other person or token has it.
    """

    name: str = ""
    role: Role | None = None
    session: str = ""
    identity: str = ""

    def may(self, role: Role | str) -> bool:
        return self.role is not None and self.role.includes(Role(role))

    def require(self, role: Role) -> None:
        if self.role is None:
            raise HTTPException(401, Message("this needs a token"), ASK_FOR_TOKEN)
        if not self.may(role):
            raise HTTPException(403, Message("this needs the {0} role", _ROLE_NAMES[role]))

    @property
    def csrf_token(self) -> str:
        return hmac.digest(self.session.encode(), b"csrf", "sha256").hex() if self.session else ""


def discreetly(error: AcirdError) -> str:
    """Word an error for someone who is not an admin.

    The cause of a server's own failure can hold a back end's address, so it goes only to the log.
    """
    if isinstance(error, InputError | NotFoundError | ConflictError):
        return str(error)
    log.warning("a request failed", extra={"cause": str(error)})
    if isinstance(error, BackendDownError):
        return Message("{0} is not available", error.backend)
    return Message("the server cannot do this now; the gateway's log says why")


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    """Set a cookie that only this gateway's paths receive. With no seconds, it is removed."""
    # The browser's own word is true even behind a proxy that ends TLS.
    origin = request.headers.get("origin", "")
    is_https = request.scope["scheme"] == "https" or origin.startswith("https")
    path = sub_path(request.scope) or "/"
    response.set_cookie(
        name, value, seconds, path=path, secure=is_https, httponly=True, samesite="lax"
    )


def own_cookie(request: Request, name: str) -> str:
    """Read a cookie, passing over one of the same name from a gateway higher up on this host."""
    # Browsers send the cookie of the longest path first, and the parser keeps the last.
    cookies = ";".join(request.headers.getlist("cookie")).split(";")
    return cookie_parser(";".join(reversed(cookies))).get(name, "")


async def _system(request: Request) -> System:
    system: System = request.app.state.system
    return system


def _needs(role: Role | None) -> Any:
    """Make a dependency that gives the caller, and refuses one without the role."""

    async def check(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Caller:
        caller: Caller = request.state.caller
        if role:
            caller.require(role)
        if caller.session and request.method not in ("GET", "HEAD"):
            sent = request.headers.get("x-csrf-token")
            if not sent:
                form = await request.form()
                sent = str(form.get("csrf", ""))
            if not hmac.compare_digest(sent.encode(errors="replace"), caller.csrf_token.encode()):
                raise HTTPException(403, Message("the form is out of date; load the screen again"))
        return caller

    return Depends(check)


OpenSystem = Annotated[System, Depends(_system)]
Anyone = Annotated[Caller, _needs(None)]
Reader = Annotated[Caller, _needs(Role.READER)]
Editor = Annotated[Caller, _needs(Role.EDITOR)]
Admin = Annotated[Caller, _needs(Role.ADMIN)]
