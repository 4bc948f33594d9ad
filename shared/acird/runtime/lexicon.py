"""Keep the lexicon, the words of all pages, near enough to the pages."""

from sqlalchemy import Connection, delete, select

from acird.method.search.lexicon import Lexicon
from acird.runtime.system import System
from acird.storage.catalog.analyses import get_runs, sized_batches
from acird.storage.catalog.pages import count_searchable, page_ids
from acird.storage.catalog.state import State, new_stamp, read_state, set_state
from acird.storage.catalog.tables import lexicon, pages

_SAMPLED_PAGES = 50_000
_NOTABLE_GROWTH = 0.05


def refresh_lexicon(system: System) -> None:
    with system.catalog.read() as db:
        count, counted = count_searchable(db), read_state(db).lexicon_pages
        if abs(count - counted) <= _NOTABLE_GROWTH * counted:
            return
        ids = page_ids(db, pages.c.visible)
        groups = sized_batches(db, ids[:: len(ids) // _SAMPLED_PAGES + 1])
        fresh = Lexicon.of(each.split() for some in groups for each in _words(db, some)).encode()
    with system.catalog.write() as db:
        db.execute(delete(lexicon))
        db.execute(lexicon.insert(), {"stamp": (stamp := new_stamp()), "content": fresh})
        set_state(db, lexicon_stamp=stamp, lexicon_pages=count)


def outdate_lexicon(db: Connection) -> None:
    set_state(db, lexicon_pages=-1)


def load_lexicon(system: System, db: Connection, state: State) -> Lexicon:
    def load() -> Lexicon:
        return Lexicon.decode(db.scalar(select(lexicon.c.content)) or "")

    return system.cached("lexicon", state.lexicon_stamp, load)


def _words(db: Connection, ids: list[int]) -> list[str]:
    """Each page's words in one string, without the weight that starts each run."""
    stored = get_runs(db, ids).values()
    return [" ".join(line.partition(" ")[2] for line in each.split("\n")) for each in stored]
