"""Access tokens and browser sessions. Only their hashes are stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from acird.errors import ConflictError, InputError, NotFoundError
from acird.storage.catalog.tables import sessions, tokens

SESSION_SECONDS = 14 * 24 * 3600


class Role(StrEnum):
    READER = "reader"
    EDITOR = "editor"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Holder:
    name: str
    role: Role
    identity: str
    created_at: float


def create_token(db: Connection, name: str, role: Role) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= 100):
        raise InputError("a token's name is 1 to 100 printable characters")
    if db.scalar(select(tokens.c.id).filter_by(name=name)):
        raise ConflictError("there is already a token named {0}", name)
    token = "acird_" + secrets.token_urlsafe(32)
    row = {"name": name, "role": role, "digest": _digest(token), "created_at": time.time()}
    db.execute(tokens.insert(), row)
    return token


def revoke_token(db: Connection, name: str) -> None:
    if not db.execute(delete(tokens).filter_by(name=name)).rowcount:
        raise NotFoundError("there is no token named {0}", name)


def list_tokens(db: Connection) -> list[Holder]:
    rows = db.execute(select(tokens).order_by(tokens.c.name))
    return [_holder(row) for row in rows]


def token_holder(db: Connection, token: str) -> Holder | None:
    row = db.execute(select(tokens).filter_by(digest=_digest(token))).first()
    return _holder(row) if row else None


def open_session(db: Connection, token: str) -> str | None:
    db.execute(delete(sessions).where(sessions.c.expires_at < time.time()))
    if not (token_id := db.scalar(select(tokens.c.id).filter_by(digest=_digest(token)))):
        return None
    secret = secrets.token_urlsafe(32)
    row = {"digest": _digest(secret), "token_id": token_id}
    db.execute(sessions.insert(), {**row, "expires_at": time.time() + SESSION_SECONDS})
    return secret


def session_holder(db: Connection, secret: str) -> Holder | None:
    is_open = (sessions.c.digest == _digest(secret), sessions.c.expires_at > time.time())
    row = db.execute(select(tokens).join(sessions).where(*is_open)).first()
    return _holder(row) if row else None


def close_session(db: Connection, secret: str) -> None:
    db.execute(delete(sessions).filter_by(digest=_digest(secret)))


def _holder(row: Row[Any]) -> Holder:
    # A revoked token's name and id can both be used again, but not its digest.
    return Holder(row.name, Role(row.role), f"token:{row.digest[:32]}", row.created_at)


def _digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
