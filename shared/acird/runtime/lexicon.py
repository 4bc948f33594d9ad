"""Keep the lexicon, the words of all pages, near enough to the pages."""

from acird.method.search.lexicon import Lexicon
from acird.storage.catalog.analyses import get_runs, sized_batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.lexicon import get_lexicon, store_lexicon
from acird.storage.catalog.page_parts import decode_runs
from acird.storage.catalog.pages import count_searchable
from acird.storage.catalog.selections import visible_ids
from acird.storage.catalog.state import State, read_state

_SAMPLED_PAGES = 50_000
_NOTABLE_GROWTH = 0.05


def refresh_lexicon(catalog: Catalog) -> None:
    with catalog.read() as db:
        state = read_state(db)
        count, counted = count_searchable(db), state.lexicon_pages
        if abs(count - counted) <= _NOTABLE_GROWTH * counted:
            return
        ids = visible_ids(db)
        groups = sized_batches(db, ids[:: len(ids) // _SAMPLED_PAGES + 1])
        stored = (decode_runs(each) for some in groups for each in get_runs(db, some).values())
        fresh = Lexicon.of(stored, state.languages).encode()
    catalog.write_shared(store_lexicon, fresh, count)


def load_lexicon(catalog: Catalog, db: Connection, state: State) -> Lexicon:
    def load() -> Lexicon:
        return Lexicon.decode(get_lexicon(db))

    return catalog.cache.get("lexicon", state.lexicon_stamp, load)
