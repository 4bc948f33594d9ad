"""Check each request's host, origin, identity and size, before its body is read."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from acird import limits
from acird.errors import AcirdError
from acird.messages import Message
from acird.runtime.system import System
from acird.storage.catalog.sessions import session_holder
from acird.storage.catalog.tokens import Holder, Role, token_holder
from acird.urls import is_loopback
from acird_services.gateway.access import ASK_FOR_TOKEN, SESSION_COOKIE, Caller, own_cookie
from acird_services.gateway.addresses import app_path, public_url
from acird_services.gateway.annif.protocol import may_come_from_any_site, token_as_password
from acird_services.gateway.errors import error_response

_HEALTH_CHECKS = ("/healthz", "/readyz")
_WAYS_IN = ("/sign-in", "/sign-in/provider", "/sign-in/callback")
_UPLOADS = ("/api/v1/imports", "/add/file")
# All that a stranger may send is the sign-in form: a token, and a path as long as the bookmarklet's.
_SIGN_IN_BYTES = 100_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    def __init__(self, app: ASGIApp, system: System, *, is_open: bool) -> None:
        self._app, self._system, self._is_open = app, system, is_open

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Event) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        request.state.caller = Caller()
        try:
            if app_path(scope) not in _HEALTH_CHECKS:
                self._check_source(request)
                request.state.caller = await self._identify(request)
            receive = _limited(request, receive)
        except (HTTPException, AcirdError) as error:
            refusal = error_response(request, error)
            await refusal(scope, receive, send_with_headers)
            return
        await self._app(scope, receive, send_with_headers)

    def _check_source(self, request: Request) -> None:
        """Keep other sites' pages from driving the gateway through a user's browser."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        is_proxied = any(
            name in request.headers for name in ("x-forwarded-for", "forwarded", "x-real-ip")
        )
        if self._is_open and (is_proxied or not _names_this_machine(host)):
            raise HTTPException(
                403,
                Message(
                    "only localhost is served without tokens; behind a proxy, set ACIRD_PUBLIC_URL"
                ),
            )
        if may_come_from_any_site(request):
            return
        site = request.headers.get("sec-fetch-site")
        is_foreign = site != "same-origin" and origin not in (None, *self._own_origins(request))
        is_visit = request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate"
        if (is_foreign or site in ("cross-site", "same-site")) and not is_visit:
            raise HTTPException(
                403,
                Message(
                    "requests from other sites' pages are refused; this site is {0}",
                    public_url(request),
                ),
            )

    def _own_origins(self, request: Request) -> list[str]:
        # Without a public address, it is not known whether a proxy has ended TLS.
        is_known = self._system.settings.public_url is not None
        schemes = [request.scope["scheme"]] if is_known else ["http", "https"]
        return [f"{scheme}://{request.headers.get('host', '')}" for scheme in schemes]

    async def _identify(self, request: Request) -> Caller:
        path, settings = app_path(request.scope), self._system.settings
        if path.startswith("/static/"):
            return Caller()
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else token_as_password(request)
        session = "" if token else own_cookie(request, SESSION_COOKIE)
        if token or session:
            if self._system.catalog.is_sqlite:
                # Reading a local file takes less time than handing it to a thread.
                holder = self._holder(token, session)
            else:
                holder = await run_in_threadpool(self._holder, token, session)
            if holder:
                return Caller(holder.name, holder.role, session, holder.identity)
        if token:
            raise HTTPException(401, Message("the token is not valid"), ASK_FOR_TOKEN)
        if self._is_open:
            return Caller("local", Role.ADMIN, identity="local")
        is_public = settings.public_reading and request.method in ("GET", "HEAD")
        if is_public or path in _WAYS_IN:
            return Caller()
        raise HTTPException(401, Message("this needs a token"), ASK_FOR_TOKEN)

    def _holder(self, token: str, session: str) -> Holder | None:
        with self._system.catalog.read_briefly() as db:
            return token_holder(db, token) if token else session_holder(db, session)


def _names_this_machine(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _body_limit(path: str, caller: Caller) -> int:
    if path in _UPLOADS and caller.may(Role.EDITOR):
        return limits.UPLOAD_BYTES
    return limits.REQUEST_BYTES if caller.role else _SIGN_IN_BYTES


def _limited(request: Request, receive: Receive) -> Receive:
    """Wrap `receive` to refuse a body past the caller's limit, whatever length it declares."""
    limit = _body_limit(app_path(request.scope), request.state.caller)
    too_large = Message("the request is past the limit of {0:g} MB", limit / 10**6)
    refusal = HTTPException(413, too_large)
    declared, received = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > limit:
        raise refusal

    async def counting() -> Event:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return counting
