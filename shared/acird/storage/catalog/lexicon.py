"""The stored lexicon: the words of all pages."""

from collections.abc import Set

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.learning_tables import lexicon
from acird.storage.catalog.locks import Busy, change_last
from acird.storage.catalog.state import lock_state, new_stamp, read_state, set_state


def store_lexicon(db: Connection, encoded: str, page_count: int) -> None:
    stamp = new_stamp()
    # This comes first, since its lock keeps two writers from each leaving a lexicon.
    set_state(db, lexicon_stamp=stamp, lexicon_pages=page_count)
    db.execute(delete(lexicon))
    db.execute(lexicon.insert(), {"stamp": stamp, "content": encoded})


def get_lexicon(db: Connection) -> str:
    return db.scalar(select(lexicon.c.content)) or ""


def outdate_lexicon(db: Connection) -> None:
    change_last(db, Busy.STATE, lambda: set_state(db, lexicon_pages=-1))


def note_languages(db: Connection, used: Set[str]) -> None:
    """Record any language that is new to the directory, so that the next query is read in it."""

    def add() -> None:
        set_state(db, languages=sorted({*lock_state(db).languages, *used}))

    if not used <= set(read_state(db).languages):
        change_last(db, Busy.STATE, add)
        outdate_lexicon(db)
