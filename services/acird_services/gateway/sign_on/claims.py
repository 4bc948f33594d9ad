"""Read who someone is, and their role, from the provider's claims."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from acird.settings import Settings
from acird.storage.catalog.tokens import LONGEST_NAME, Role, digest

Claims = Mapping[str, Any]
_NAMES = ("name", "preferred_username", "email")


@dataclass(frozen=True)
class Person:
    """The `account` tells apart people of one name. `groups` is None if the claim is missing."""

    identity: str
    name: str
    account: str
    groups: list[str] | None

    def role(self, settings: Settings) -> Role | None:
        """Give the highest role that any of their groups has."""
        own = set(self.groups or ())
        return next(
            (role for role, groups in role_groups(settings).items() if own & set(groups)), None
        )


def role_groups(settings: Settings) -> dict[Role, list[str]]:
    """Give each role's groups, from the highest role down."""
    return {
        Role.ADMIN: settings.oidc_admin_groups,
        Role.EDITOR: settings.oidc_editor_groups,
        Role.READER: settings.oidc_reader_groups,
    }


def read_person(claims: Claims, groups_claim: str) -> Person:
    # Only the issuer and the subject together are sure to be one person's for ever.
    identity = "person:" + digest(f"{claims['iss']} {claims['sub']}")[:32]
    return Person(
        identity,
        name=_first_text(claims, *_NAMES, "sub") or identity,
        account=_first_text(claims, "preferred_username", "email"),
        groups=_groups(claims, groups_claim),
    )


def is_complete(claims: Claims, groups_claim: str) -> bool:
    """Tell whether the claims hold both a name and the groups."""
    return bool(_first_text(claims, *_NAMES)) and _groups(claims, groups_claim) is not None


def _groups(claims: object, path: str) -> list[str] | None:
    """Follow a path such as `realm_access.roles`. The names along it may hold dots themselves."""
    if not isinstance(claims, Mapping):
        return None
    if (value := claims.get(path)) is not None:
        listed = value if isinstance(value, list) else [value]
        return [each for each in listed if isinstance(each, str)]
    for name, inner in claims.items():
        if path.startswith(f"{name}."):
            groups = _groups(inner, path.removeprefix(f"{name}."))
            if groups is not None:
                return groups
    return None


def _first_text(claims: Claims, *names: str) -> str:
    """Give the first of these claims that is not blank, without what cannot be seen."""
    for name in names:
        if isinstance(value := claims.get(name), str):
            seen = "".join(each for each in value if each.isprintable() or each.isspace())
            if text := " ".join(unicodedata.normalize("NFC", seen).split()):
                return text[:LONGEST_NAME]
    return ""
