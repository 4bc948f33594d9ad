"""What people have lately done in the web app, so that it is done once and can be undone."""

import time
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Text,
    delete,
    func,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from acird.storage.catalog.schema import numbered, required

_KEPT_SECONDS = 24 * 3600

actions = numbered(
    "actions",
    Column("key", Text, unique=True),
    Column("identity", Text, nullable=False, index=True),
    required("at", Double),
    Column("destination", Text),
    required("summary", Text, ""),
    required("undo", JSON, list),
    required("is_undone", Boolean, False),
)


class StoredAction(NamedTuple):
    id: int
    # A digest of the form that was sent. It is dropped when the same form may act again.
    key: str | None
    identity: str
    at: float
    # The screen that it led to, or None while it is still being carried out.
    destination: str | None
    summary: str
    undo: list[dict[str, Any]]
    is_undone: bool


def begin_action(db: Connection, key: str, identity: str, *, is_only: bool) -> int | None:
    """Claim the sending of a form. Gives None if it only repeats this person's latest action.

    With `is_only`, it gives None if it repeats any of their actions.
    """
    latest = select(func.max(actions.c.id)).filter_by(identity=identity).scalar_subquery()
    is_past = actions.c.destination.is_not(None) & (actions.c.is_undone | (actions.c.id < latest))
    if not is_only:
        db.execute(update(actions).where(actions.c.key == key, is_past).values(key=None))
    dialect = sqlite if db.dialect.name == "sqlite" else postgresql
    claim = dialect.insert(actions).values(key=key, identity=identity, at=time.time())
    action_id: int | None = db.scalar(claim.on_conflict_do_nothing().returning(actions.c.id))
    return action_id


def end_action(
    db: Connection, action_id: int, destination: str, summary: str, undo: list[dict[str, Any]]
) -> None:
    ended = update(actions).filter_by(id=action_id)
    db.execute(ended.values(destination=destination, summary=summary, undo=undo))


def set_undo_steps(db: Connection, action_id: int, undo: list[dict[str, Any]]) -> None:
    db.execute(update(actions).filter_by(id=action_id).values(undo=undo))


def drop_action(db: Connection, action_id: int) -> None:
    db.execute(delete(actions).filter_by(id=action_id))


def action_with_key(db: Connection, key: str) -> StoredAction | None:
    return _action_where(db, actions.c.key == key)


def own_action(db: Connection, action_id: int, identity: str) -> StoredAction | None:
    return _action_where(db, actions.c.id == action_id, actions.c.identity == identity)


def mark_action(db: Connection, action_id: int, *, is_undone: bool) -> bool:
    """Mark an action as undone, or as standing. Says whether that changed it."""
    change = update(actions).filter_by(id=action_id, is_undone=not is_undone)
    return bool(db.execute(change.values(is_undone=is_undone)).rowcount)


def forget_old_actions(db: Connection) -> None:
    db.execute(delete(actions).where(actions.c.at < time.time() - _KEPT_SECONDS))


def forget_ended_actions(db: Connection) -> None:
    """Forget all that is not under way, with the titles and ids that it holds."""
    db.execute(delete(actions).where(actions.c.destination.is_not(None)))


def _action_where(db: Connection, *only: ColumnElement[bool]) -> StoredAction | None:
    row = db.execute(select(actions).where(*only)).first()
    return StoredAction._make(row) if row else None
