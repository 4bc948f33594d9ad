"""Editors' pins and bans on keywords."""

import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update

from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.learning_tables import keyword_advice
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.state import new_stamp, set_state


@dataclass(frozen=True)
class KeywordAdvice:
    key: str
    term: str
    pinned: bool


def lock_keyword_advice(db: Connection) -> None:
    """Have editors take turns, so that each is told what their word replaced."""
    lock_names(db, ["keyword advice"])


def get_keyword_advice(db: Connection) -> dict[int, list[KeywordAdvice]]:
    found = defaultdict(list)
    for row in sorted(db.execute(select(keyword_advice))):
        found[row.class_id].append(KeywordAdvice(row.key, row.term, row.pinned))
    return found


def store_keyword_advice(db: Connection, class_id: int, given: KeywordAdvice, who: str) -> None:
    set_state(db, advice_stamp=new_stamp())
    upsert(
        db, keyword_advice, [{"class_id": class_id, **vars(given), "who": who, "at": time.time()}]
    )


def delete_keyword_advice(db: Connection, class_id: int, key: str) -> bool:
    set_state(db, advice_stamp=new_stamp())
    return bool(db.execute(delete(keyword_advice).filter_by(class_id=class_id, key=key)).rowcount)


def move_keyword_advice(db: Connection, old_class: int, new_class: int) -> None:
    """Give one class's pins and bans to another, whose own word on a term stands."""
    set_state(db, advice_stamp=new_stamp())
    settled = select(keyword_advice.c.key).filter_by(class_id=new_class)
    unsettled = update(keyword_advice).where(keyword_advice.c.key.not_in(settled))
    db.execute(unsettled.filter_by(class_id=old_class).values(class_id=new_class))
