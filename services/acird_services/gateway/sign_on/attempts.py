"""One try at signing on. All of it follows from a secret in a cookie, so any process can finish it."""

import hmac
import secrets
from dataclasses import dataclass, field

from fastapi import Request, Response

from acird_services.gateway.access import own_cookie, set_cookie

ATTEMPT_SECONDS = 30 * 60
# Each attempt has a cookie of its own, so that two tabs can sign on at once.
_COOKIE = "acird_sign_on_{state}"


@dataclass(frozen=True)
class Attempt:
    secret: str = field(default_factory=secrets.token_urlsafe, repr=False)

    @property
    def state(self) -> str:
        return self._derived("state")[:32]

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def code_verifier(self) -> str:
        return self._derived("code verifier")

    def remember(self, request: Request, response: Response) -> None:
        set_cookie(
            request, response, _COOKIE.format(state=self.state), self.secret, ATTEMPT_SECONDS
        )

    def forget(self, request: Request, response: Response) -> None:
        set_cookie(request, response, _COOKIE.format(state=self.state), "", 0)

    def _derived(self, purpose: str) -> str:
        return hmac.digest(self.secret.encode(), purpose.encode(), "sha256").hex()


def remembered_attempt(request: Request, state: str) -> Attempt | None:
    """Find the attempt of this state, if this very browser began it."""
    attempt = Attempt(own_cookie(request, _COOKIE.format(state=state)))
    return attempt if attempt.secret and attempt.state == state else None
