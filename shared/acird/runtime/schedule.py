"""Ask for the work that follows from a change."""

import time
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, exists, func, select

from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog import jobs
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.tables import filings, pages
from acird.storage.catalog.tables import jobs as job_table

# Jobs that go through all pages take this many ids each.
PAGE_RANGE = 1_000
# Changes that never pause must not put learning off for ever.
_LONGEST_DEBOUNCE_SECONDS = 120


def request_learning(db: Connection, delay: float) -> None:
    """Learn once changes have paused for `delay` seconds."""
    is_pressing = (job_table.c.created_at < time.time() - _LONGEST_DEBOUNCE_SECONDS) | (
        job_table.c.priority == Priority.URGENT
    )
    if delay and jobs.has_open_jobs(db, [Kind.LEARN], jobs.about(0), is_pressing):
        delay = 0
    jobs.enqueue(db, Kind.LEARN, [0], Priority.BULK, delay=delay)


def learn_now(db: Connection) -> None:
    jobs.enqueue(db, Kind.LEARN, [0], Priority.URGENT)


def request_refiling(db: Connection, taxonomy: Taxonomy) -> None:
    ranges = select(pages.c.id // PAGE_RANGE).where(is_open_to_the_model(taxonomy)).distinct()
    jobs.enqueue(db, Kind.REFILE, sorted(db.scalars(ranges)), Priority.BACKGROUND)


def is_open_to_the_model(taxonomy: Taxonomy) -> ColumnElement[bool]:
    """The pages that people have not filed, or only in manual-only classes."""
    manual = [each.id for each in taxonomy if not taxonomy.is_learned(each.id)]
    by_people = (filings.c.source != FiledBy.MODEL, ~filings.c.rejected)
    return ~exists().where(
        filings.c.page_id == pages.c.id, *by_people, filings.c.class_id.not_in(manual)
    )


def request_rescan(db: Connection, terms: Iterable[str] = ()) -> None:
    """Parse again, from stored bodies, the pages with these terms or an outdated analysis."""
    pending = db.scalars(select(job_table.c.payload).filter_by(kind=Kind.RESCAN))
    wanted = {*terms, *(term for payload in pending for term in payload["terms"])}
    jobs.enqueue(db, Kind.RESCAN, _page_ranges(db), payload={"terms": sorted(wanted)})


def in_range(number: int) -> ColumnElement[bool]:
    return pages.c.id.between(number * PAGE_RANGE, (number + 1) * PAGE_RANGE - 1)


def _page_ranges(db: Connection) -> range:
    last = db.scalar(select(func.max(pages.c.id)))
    return range(last // PAGE_RANGE + 1 if last else 0)
