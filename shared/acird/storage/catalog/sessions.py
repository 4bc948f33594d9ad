"""Browser sessions. Only their hashes are stored, and every request reads its own afresh."""

import secrets
import time
from dataclasses import asdict
from datetime import datetime

from sqlalchemy import Connection, delete, func, select, update

from acird.errors import NotFoundError
from acird.results import Result, moment
from acird.storage.catalog.access_tables import sessions
from acird.storage.catalog.tokens import Holder, Role, digest

_ID_LENGTH = 12


class Session(Result):
    """A signed-in browser. Its `id` names it, and opens nothing."""

    id: str
    name: str
    role: Role
    by_token: bool
    created_at: datetime
    expires_at: datetime


def open_session(db: Connection, holder: Holder, seconds: int) -> str:
    now, secret = time.time(), secrets.token_urlsafe(32)
    db.execute(delete(sessions).where(sessions.c.expires_at < now))
    times = {"created_at": now, "expires_at": now + seconds}
    db.execute(sessions.insert(), {"digest": digest(secret), **asdict(holder), **times})
    return secret


def session_holder(db: Connection, secret: str) -> Holder | None:
    is_open = (sessions.c.digest == digest(secret), sessions.c.expires_at > time.time())
    row = db.execute(select(sessions).where(*is_open)).first()
    return Holder(row.name, Role(row.role), row.identity, row.token_id) if row else None


def session_id(secret: str) -> str:
    return digest(secret)[:_ID_LENGTH]


def list_sessions(db: Connection) -> list[Session]:
    """List those that are open, newest first."""
    query = select(sessions).where(sessions.c.expires_at > time.time())
    return [
        Session(
            id=row.digest[:_ID_LENGTH],
            name=row.name,
            role=row.role,
            by_token=row.token_id is not None,
            created_at=moment(row.created_at),
            expires_at=moment(row.expires_at),
        )
        for row in db.execute(query.order_by(sessions.c.created_at.desc()))
    ]


def close_session(db: Connection, secret: str) -> None:
    db.execute(delete(sessions).filter_by(digest=digest(secret)))


def end_session(db: Connection, named: str) -> str:
    """Close the session of this id, and say whose it was."""
    is_named = func.substr(sessions.c.digest, 1, _ID_LENGTH) == named
    name = db.scalar(select(sessions.c.name).where(is_named)) if named.isalnum() else None
    if name is None:
        raise NotFoundError("there is no session {0}; it may have ended already", named)
    db.execute(delete(sessions).where(is_named))
    return str(name)


def update_sessions_of(db: Connection, holder: Holder) -> None:
    """Give a person's open sessions the name and role that they now have."""
    own = update(sessions).filter_by(identity=holder.identity)
    db.execute(own.values(name=holder.name, role=holder.role))


def close_sessions_of(db: Connection, identity: str) -> None:
    db.execute(delete(sessions).filter_by(identity=identity))
