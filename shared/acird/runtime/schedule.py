"""Ask for the work that follows from a change."""

import time
from collections.abc import Iterable

from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.locks import Busy, change_last
from acird.storage.catalog.pages import page_ranges
from acird.storage.catalog.runs import idle_run_ids
from acird.storage.catalog.selections import unfiled_ranges
from acird.storage.catalog.state import lock_state, set_state

# Changes that never pause must not put learning off for ever.
_LONGEST_DEBOUNCE_SECONDS = 120
# So few newcomers cannot move the precision of all filings far. A chosen bound on the work.
_UNSURVEYED_SHARE = 0.05


def request_learning(db: Connection, delay: float) -> None:
    """Learn once changes have paused for `delay` seconds."""
    if delay and jobs.is_learning_pressing(db, time.time() - _LONGEST_DEBOUNCE_SECONDS):
        delay = 0
    change_last(db, Busy.LEARNING, lambda: jobs.enqueue(db, Kind.LEARN, [0], delay=delay))


def learn_now(db: Connection) -> None:
    change_last(db, Busy.LEARNING, lambda: jobs.enqueue(db, Kind.LEARN, [0], Priority.URGENT))


def request_refiling(db: Connection, taxonomy: Taxonomy) -> None:
    ranges = unfiled_ranges(db, manual_classes(taxonomy))
    jobs.enqueue(db, Kind.REFILE, ranges, Priority.BACKGROUND)


def request_embedding(db: Connection, page_ids: Iterable[int], priority: Priority) -> None:
    """Embed pages after all others are searchable by their words, unless a person is waiting."""
    turn = Priority.URGENT if priority is Priority.URGENT else Priority.BACKGROUND
    jobs.enqueue(db, Kind.EMBED, page_ids, turn)


def request_survey(db: Connection) -> None:
    jobs.enqueue(db, Kind.SURVEY, [0], Priority.BACKGROUND)


def note_arrivals(db: Connection, count: int) -> None:
    """Count new or changed pages that are left to the model, and survey them once they are many."""

    def add() -> None:
        state = lock_state(db)
        unsurveyed = state.unsurveyed_pages + count
        set_state(db, unsurveyed_pages=unsurveyed)
        if unsurveyed > _UNSURVEYED_SHARE * state.survey.pages:
            request_survey(db)

    change_last(db, Busy.STATE, add)


def request_rescan(db: Connection, terms: Iterable[str] = ()) -> None:
    """Parse again, from stored contents, the pages with these terms or an outdated analysis."""
    wanted = jobs.pending_rescan_terms(db).union(terms)
    jobs.enqueue(db, Kind.RESCAN, page_ranges(db), payload={"terms": sorted(wanted)})


def wake_runs(db: Connection) -> None:
    """Ask for the next step of each source's run whose pages are done."""
    jobs.enqueue(db, Kind.RUN, idle_run_ids(db))


def manual_classes(taxonomy: Taxonomy) -> list[int]:
    return [each.id for each in taxonomy if not taxonomy.is_learned(each.id)]
