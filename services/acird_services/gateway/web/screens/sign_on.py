"""Send someone to the sign-on provider, and let them in when they come back."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from acird.logs import log
from acird.messages import Message
from acird.runtime.system import System
from acird.storage.catalog import sessions, sign_ons
from acird.storage.catalog.database import Connection
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.tokens import Holder
from acird_services.gateway.access import OpenSystem
from acird_services.gateway.addresses import public_url
from acird_services.gateway.sign_on.attempts import ATTEMPT_SECONDS, Attempt, remembered_attempt
from acird_services.gateway.sign_on.claims import Person
from acird_services.gateway.web.links import go_to, local_path
from acird_services.gateway.web.responses import render_sign_in
from acird_services.gateway.web.screens.sessions import let_in

router = APIRouter()
_CALLBACK = "/sign-in/callback"


# A link leads here, and no form: the pages' policy forbids a form to end at another site.
@router.get("/sign-in/provider")
async def begin_sign_on(request: Request, system: OpenSystem, back: str = "/") -> Response:
    # Loaded late, since Authlib is slow to import and most gateways never need it.
    from acird_services.gateway.sign_on.provider import authorization_url

    attempt = Attempt()
    try:
        if not system.settings.oidc_issuer:
            raise HTTPException(404, Message("Single sign-on is not set up here."))
        url = await authorization_url(system.settings, attempt, public_url(request) + _CALLBACK)
    except HTTPException as failure:
        return render_sign_in(request, back, failure.status_code, failure.detail)
    if local_path(back) != "/":
        await run_in_threadpool(
            system.catalog.write_shared,
            sign_ons.keep_return_path,
            attempt.state,
            back,
            ATTEMPT_SECONDS,
        )
    response = RedirectResponse(url, 303, {"Cache-Control": "no-store"})
    attempt.remember(request, response)
    return response


@router.get(_CALLBACK)
async def finish_sign_on(
    request: Request,
    system: OpenSystem,
    state: str = "",
    code: str = "",
    error: str = "",
    error_description: str = "",
) -> Response:
    from acird_services.gateway.sign_on.provider import identify, refusal

    attempt = remembered_attempt(request, state)
    # The Back button leads to the provider, which then sends the browser here a second time.
    if not attempt and request.state.caller.session:
        return go_to("/")
    if not (attempt and system.settings.oidc_issuer):
        stale = Message("This sign-in has expired, or began in another browser. Try again.")
        return render_sign_in(request, "/", 400, stale)
    back = await run_in_threadpool(system.catalog.write_shared, sign_ons.take_return_path, state)
    try:
        if error or not code:
            raise HTTPException(403, refusal(error_description or error or "no code"))
        person = await identify(system.settings, attempt, public_url(request) + _CALLBACK, code)
        response = await run_in_threadpool(_admit, request, system, person, back)
    except HTTPException as failure:
        response = render_sign_in(request, back, failure.status_code, failure.detail)
    attempt.forget(request, response)
    return response


def _admit(request: Request, system: System, person: Person, back: str) -> Response:
    """Open a session. What the provider now says also holds for the person's other sessions."""
    settings = system.settings
    role = person.role(settings)

    def admit(db: Connection) -> Response | None:
        lock_names(db, [f"sessions of {person.identity}"])
        if role:
            name = sign_ons.claim_name(db, person.identity, person.name, person.account)
            holder = Holder(name, role, person.identity)
            sessions.update_sessions_of(db, holder)
            return let_in(db, request, holder, round(settings.oidc_session_hours * 3600), back)
        sessions.close_sessions_of(db, person.identity)
        return None

    if response := system.catalog.write_shared(admit):
        return response
    log.warning("sign-on gave no role", extra={"person": person.name, "groups": person.groups})
    if person.groups is None:
        cause = Message(
            "{0} has no access, since the sign-on provider sent no claim named {1}. Ask an administrator.",
            person.name,
            settings.oidc_groups_claim,
        )
    else:
        cause = Message("{0} is in no group that has access. Ask an administrator.", person.name)
    raise HTTPException(403, cause)
