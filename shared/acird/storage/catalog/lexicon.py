"""The stored lexicon: the words of all pages."""

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.state import new_stamp, set_state
from acird.storage.catalog.tables import lexicon


def store_lexicon(db: Connection, encoded: str, page_count: int) -> None:
    stamp = new_stamp()
    db.execute(delete(lexicon))
    db.execute(lexicon.insert(), {"stamp": stamp, "content": encoded})
    set_state(db, lexicon_stamp=stamp, lexicon_pages=page_count)


def get_lexicon(db: Connection) -> str:
    return db.scalar(select(lexicon.c.content)) or ""


def outdate_lexicon(db: Connection) -> None:
    set_state(db, lexicon_pages=-1)
