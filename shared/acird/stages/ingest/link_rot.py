"""The state of links: report it, and check them again."""

from datetime import datetime

from acird.results import PageLink, Result, Sentence, moment
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.links import count_links, crawlable_ids, list_links
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.submissions import NO_LINKS, Scope, add_members, create_submission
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
    with catalog.write() as db:
        ids = crawlable_ids(db)
        submission_id = create_submission(db, who, Scope())
        add_members(db, submission_id, ids, NO_LINKS)
        jobs.enqueue(db, Kind.FETCH, ids)
    announce(broker, QueueName.FETCH)
    return submission_id


def link_of(page: StoredPage) -> LinkStatus:
    return LinkStatus(
        id=page.id,
        url=shown(page.url),
        title=page.title or page.given_title,
        link=LinkState(page.link),
        cause=page.cause,
        final_url=page.final_url and shown(page.final_url),
        checked_at=moment(page.checked_at) if page.checked_at else None,
    )
