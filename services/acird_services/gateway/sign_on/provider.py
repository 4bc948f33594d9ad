"""Talk to the provider, through Authlib. Nothing of it is cached, so it can change its keys at any time."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import InvalidIDTokenError, MismatchingIssuerError
from authlib.integrations.starlette_client import OAuth, StarletteOAuth2App
from fastapi import HTTPException

from acird.logs import log
from acird.messages import Message
from acird.settings import DISCOVERY_PATH, Settings
from acird_services.gateway.sign_on.attempts import Attempt
from acird_services.gateway.sign_on.claims import Person, is_complete, read_person

_TIMEOUT_SECONDS = 10
# How far the provider's clock may be from ours.
_LEEWAY_SECONDS = 30


async def authorization_url(settings: Settings, attempt: Attempt, callback: str) -> str:
    """Give the address at the provider to which the browser is sent."""
    with _telling_failures():
        client = _client(settings)
        offered = (await client.load_server_metadata()).get("scopes_supported", [])
        # Some providers give groups only for this scope, and those that lack it refuse it.
        usual = ["profile", "email", "groups"] if "groups" in offered else ["profile", "email"]
        scopes = dict.fromkeys(
            ["openid", *(settings.oidc_scopes.replace(",", " ").split() or usual)]
        )
        asked = await client.create_authorization_url(
            callback,
            scope=" ".join(scopes),
            state=attempt.state,
            nonce=attempt.nonce,
            code_verifier=attempt.code_verifier,
        )
        return str(asked["url"])


async def identify(settings: Settings, attempt: Attempt, callback: str, code: str) -> Person:
    """Exchange the code that the browser has brought back, and check the ID token."""
    with _telling_failures():
        client = _client(settings)
        ways = (await client.load_server_metadata()).get("token_endpoint_auth_methods_supported")
        if settings.oidc_client_secret and ways and "client_secret_basic" not in ways:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        token = await client.fetch_access_token(
            callback, code=code, code_verifier=attempt.code_verifier
        )
        claims = await client.parse_id_token(
            token, attempt.nonce, {"sub": {"essential": True}}, leeway=_LEEWAY_SECONDS
        )
        if claims is None:
            raise HTTPException(403, Message("The sign-on provider sent no ID token."))
        has_userinfo = "userinfo_endpoint" in client.server_metadata
        if has_userinfo and not is_complete(claims, settings.oidc_groups_claim):
            # Given the ID token's claims, Authlib checks that these are the same person's.
            more = await client.userinfo(token={**token, "userinfo": claims})
            return read_person({**claims, **more, "iss": claims["iss"]}, settings.oidc_groups_claim)
        return read_person(claims, settings.oidc_groups_claim)


def _client(settings: Settings) -> StarletteOAuth2App:
    secret = settings.oidc_client_secret
    client: StarletteOAuth2App = OAuth().register(
        "provider",
        server_metadata_url=f"{settings.oidc_issuer}{DISCOVERY_PATH}",
        client_id=settings.oidc_client_id,
        client_secret=secret.get_secret_value() if secret else None,
        client_kwargs={
            "code_challenge_method": "S256",
            "timeout": _TIMEOUT_SECONDS,
            "verify": _trust(settings.oidc_ca_file),
        },
    )
    return client


@cache
def _trust(ca_file: Path | None) -> ssl.SSLContext:
    trust = ssl.create_default_context()
    if ca_file:
        trust.load_verify_locations(ca_file)
    return trust


@contextmanager
def _telling_failures() -> Iterator[None]:
    """Tell the person what kind of thing went wrong. Only the log has details and addresses."""
    try:
        yield
    # Authlib lets the last four through when an answer is not what the standard describes.
    except (
        httpx2.HTTPError,
        AuthlibBaseError,
        ssl.SSLError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
    ) as error:
        log.warning("single sign-on failed", extra={"cause": f"{type(error).__name__}: {error}"})
        raise HTTPException(*_describe(error)) from None


def _describe(error: Exception) -> tuple[int, Message]:
    if isinstance(error, ssl.SSLError):
        return 503, Message("ACIRD_OIDC_CA_FILE holds no certificate.")
    if isinstance(error, httpx2.TransportError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
        return 503, Message(
            "The sign-on provider's certificate is not trusted. See ACIRD_OIDC_CA_FILE."
        )
    is_broken = isinstance(error, httpx2.HTTPStatusError) and error.response.is_server_error
    if is_broken or isinstance(error, httpx2.TransportError):
        return 503, Message("The sign-on provider does not answer. Try again in a moment.")
    if isinstance(error, InvalidIDTokenError):
        return 403, Message(
            "The sign-on provider's ID token is not valid: {0}", error.description or error.error
        )
    if isinstance(error, MismatchingIssuerError):
        return 503, Message(
            "The sign-on provider calls itself by another name than ACIRD_OIDC_ISSUER."
        )
    if isinstance(error, AuthlibBaseError) and error.error == "invalid_client":
        return 503, Message(
            "The sign-on provider does not accept ACIRD_OIDC_CLIENT_ID or ACIRD_OIDC_CLIENT_SECRET."
        )
    if isinstance(error, AuthlibBaseError):
        return 403, refusal(error.error or "")
    return 503, Message(
        "The sign-on provider's answer cannot be understood. The gateway's log has the cause."
    )


def refusal(cause: str) -> Message:
    return Message("The sign-on provider refused: {0}", cause[:300])
