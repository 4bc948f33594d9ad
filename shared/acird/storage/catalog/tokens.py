"""Access tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, delete, select

from acird.errors import ConflictError, InputError, NotFoundError
from acird.results import Result, moment
from acird.storage.catalog.access_tables import person_names, tokens
from acird.storage.catalog.bulk import among, plain_rows
from acird.storage.catalog.locks import lock_names

LONGEST_NAME = 100
_BY_DIGEST = select(*tokens.c["id", "name", "role"]).where(among(tokens.c.digest))


class Role(StrEnum):
    READER = "reader"
    EDITOR = "editor"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Holder:
    """Whom a token or a session stands for. A person who has signed on has no `token_id`."""

    name: str
    role: Role
    identity: str
    token_id: int | None = None


class Token(Result):
    name: str
    role: Role
    created_at: datetime


def lock_holder_names(db: Connection) -> None:
    """Keep a token and a person from taking one name at the same time."""
    lock_names(db, ["holder names"])


def create_token(db: Connection, name: str, role: Role) -> str:
    if not _is_name(name):
        raise InputError("a token's name is 1 to 100 printable characters")
    lock_holder_names(db)
    if db.scalar(select(tokens.c.id).filter_by(name=name)):
        raise ConflictError("there is already a token named {0}", name)
    if db.scalar(select(person_names.c.name).filter_by(name=name.strip())):
        raise ConflictError("{0} is the name of a person who has signed in; choose another", name)
    token = "acird_" + secrets.token_urlsafe(32)
    row = {"name": name, "role": role, "digest": digest(token), "created_at": time.time()}
    db.execute(tokens.insert(), row)
    return token


def revoke_token(db: Connection, name: str) -> None:
    if not (_is_name(name) and db.execute(delete(tokens).filter_by(name=name)).rowcount):
        raise NotFoundError("there is no token named {0}", name)


def list_tokens(db: Connection) -> list[Token]:
    rows = db.execute(select(tokens).order_by(tokens.c.name))
    return [Token(name=row.name, role=row.role, created_at=moment(row.created_at)) for row in rows]


def token_holder(db: Connection, token: str) -> Holder | None:
    hashed = digest(token)
    for token_id, name, role in plain_rows(db, _BY_DIGEST, [hashed]):
        # A revoked token's name can be used again, but not its digest.
        return Holder(name, Role(role), f"token:{hashed[:32]}", token_id)
    return None


def digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _is_name(name: str) -> bool:
    return bool(name.strip()) and name.isprintable() and len(name) <= LONGEST_NAME
