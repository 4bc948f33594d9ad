"""Work out what screens need of a large lattice before anyone asks, so that nobody waits for it."""

from acird.runtime.suggestions import suggest_for_stored
from acird.runtime.system import System
from acird.stages.retrieve import completion, lattice, page_tags, search
from acird.storage.catalog.state import read_state

# With fewer, the first request does all of it unnoticed.
_MANY_CLASSES = 1_000
_ANY_WORD = "directory"
# As many as Review lists, since suggesting for a batch loads more code than for one page.
_PAGES = 25


class ReadAhead:
    """Call it now and then. It reads at once the first time, and then whenever changes pause."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._seen: object = None
        self._read: object = None

    def __call__(self) -> None:
        with self._system.catalog.read() as db:
            state = read_state(db)
        stamps = (state.classes_stamp, state.analyser_stamp, state.model)
        has_paused, self._seen = self._seen in (None, stamps), stamps
        if has_paused and self._read != stamps:
            self._read = stamps
            self._fill_caches()

    def _fill_caches(self) -> None:
        catalog = self._system.catalog
        with catalog.read() as db:
            if len(catalog.current(db).taxonomy) < _MANY_CLASSES:
                return
        lattice.find_classes(catalog, _ANY_WORD, slice(0))
        completion.complete(catalog, _ANY_WORD)
        page_tags.tag_counts(catalog)
        search.search_pages(self._system, _ANY_WORD)
        newest = search.search_pages(self._system, "", limit=_PAGES).pages
        suggest_for_stored(catalog, self._system.embedder, [page.id for page in newest])
