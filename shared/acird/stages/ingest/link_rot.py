"""The state of links: report it, and check them again."""

from collections.abc import Sequence
from datetime import datetime

from acird.errors import ConflictError
from acird.results import PageLink, Result, Sentence, moment
from acird.runtime.page_links import link_to
from acird.stages.ingest.intake import priority_for
from acird.stages.ingest.submissions import try_now
from acird.storage.catalog import jobs
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.job_reports import FailedJobs
from acird.storage.catalog.links import (
    count_links,
    count_troubled_links,
    crawlable_among,
    crawlable_ids,
    list_links,
)
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.submission_counts import pages_under_way
from acird.storage.catalog.submissions import (
    Scope,
    add_unless_cancelled,
    create_submission,
    forget_failures,
)
from acird.storage.queues.port import Broker, announce
from acird.urls import shown


class LinkStatus(PageLink):
    link: LinkState
    cause: Sentence
    final_url: str | None
    checked_at: datetime | None


class LinkReport(Result):
    counts: dict[LinkState, int]
    links: list[LinkStatus]


class TroubledLink(LinkStatus):
    has_copy: bool
    is_being_checked: bool


def troubled_links(
    catalog: Catalog, state: LinkState, limit: int, offset: int = 0
) -> tuple[dict[LinkState, int], list[TroubledLink]]:
    """Count the links that are in each kind of trouble, and list some of those in one."""
    with catalog.read(snapshot=True) as db:
        listed = list_links(db, [state], limit, offset)
        queued = pages_under_way(db, [page.id for page in listed])
        return count_troubled_links(db), [
            TroubledLink(
                **dict(link_of(page)),
                has_copy=bool(page.content),
                is_being_checked=page.id in queued,
            )
            for page in listed
        ]


def link_report(
    catalog: Catalog, state: LinkState | None = None, limit: int = 100, offset: int = 0
) -> LinkReport:
    """Count the links, and list those in `state`, or else those that are not simply live."""
    states = {state} if state else set(LinkState) - {LinkState.LIVE, LinkState.UNCHECKED}
    with catalog.read() as db:
        listed = list_links(db, states, limit, offset)
        return LinkReport(counts=count_links(db), links=list(map(link_of, listed)))


def check_links(catalog: Catalog, broker: Broker, who: str = "") -> str:
    """Fetch every crawlable page again, now. Returns a submission to follow."""
    with catalog.read() as db:
        page_ids = crawlable_ids(db)
    submission_id = catalog.write_shared(create_submission, who, Scope())

    def enqueue(db: Connection, some: list[int]) -> None:
        ids = crawlable_among(db, some)
        if add_unless_cancelled(db, submission_id, ids):
            jobs.enqueue(db, Kind.FETCH, ids)

    for some in batches(page_ids):
        catalog.write_shared(enqueue, some)
    announce(broker, QueueName.FETCH)
    return submission_id


def check_pages(catalog: Catalog, broker: Broker, page_ids: Sequence[int]) -> int:
    """Fetch pages again now, even where their site has asked for a pause. Returns how many."""
    retried = try_now(catalog, broker, FailedJobs(page_ids=page_ids))

    def enqueue(db: Connection) -> list[int]:
        ids = crawlable_among(db, page_ids)
        forget_failures(db, ids)
        jobs.enqueue(db, Kind.FETCH, ids, priority_for(len(ids)))
        return ids

    ids = catalog.write_shared(enqueue)
    if not (ids or retried):
        raise ConflictError("only a page that came from the web can be fetched again")
    announce(broker, QueueName.FETCH)
    return len(ids) or retried


def link_of(page: StoredPage) -> LinkStatus:
    return LinkStatus(
        **dict(link_to(page)),
        link=LinkState(page.link),
        cause=page.cause,
        final_url=page.final_url and shown(page.final_url),
        checked_at=moment(page.checked_at) if page.checked_at else None,
    )
