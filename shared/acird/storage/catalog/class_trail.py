"""Which classes the latest edits changed, so that a process need read only those again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from acird.storage.catalog.state import new_stamp, read_state, set_state

# Each edit's stamp with the classes that it changed. No edit between two of them is left out.
Trail: TypeAlias = Mapping[str, Sequence[int]]

# Every request reads the state, so the trail is kept short.
_MOST_EDITS, _MOST_CLASSES = 20, 500
_UNSTAMPED: WeakKeyDictionary[Connection, set[int]] = WeakKeyDictionary()


def note_changes(db: Connection, class_ids: Iterable[int]) -> None:
    """Whatever writes a class or its parents must call this."""
    _UNSTAMPED.setdefault(db, set()).update(class_ids)


def stamp_changes(db: Connection) -> str:
    """Add the noted changes to the trail, under a new stamp of the classes."""
    stamp = new_stamp()
    edits = [*read_state(db).class_trail, (stamp, sorted(_UNSTAMPED.pop(db, ())))][-_MOST_EDITS:]
    while sum(len(class_ids) for _, class_ids in edits) > _MOST_CLASSES:
        del edits[0]
    # No earlier reading shares a trail that starts anew, so all classes are then read.
    set_state(db, classes_stamp=stamp, class_trail=edits or [(stamp, [])])
    return stamp


def stored_trail(db: Connection) -> Trail:
    return dict(read_state(db).class_trail)


def unstamped_changes(db: Connection) -> Trail:
    """What this transaction has changed since its last stamp, as an edit that no trail has."""
    return {new_stamp(): sorted(class_ids)} if (class_ids := _UNSTAMPED.get(db)) else {}


def classes_apart(one: Trail, other: Trail) -> set[int] | None:
    """The classes that may differ at the ends of two trails, or None if any may.

    Edits on either side count, since one of the two may have been rolled back.
    """
    if one.keys().isdisjoint(other):
        return None
    both = {**one, **other}
    return {class_id for stamp in one.keys() ^ other.keys() for class_id in both[stamp]}
