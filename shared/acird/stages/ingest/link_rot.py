"""The state of links: report it, and check them again."""

from datetime import datetime

from sqlalchemy import func, select

from acird.results import PageLink, Result, moment
from acird.runtime.system import System
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.pages import LinkState, PageRow, page_ids
from acird.storage.catalog.submissions import Scope, add_members, create_submission
from acird.storage.catalog.tables import pages
from acird.urls import shown


class LinkStatus(PageLink):
    link: LinkState
    cause: str
    final_url: str | None
    checked_at: datetime | None


class LinkReport(Result):
    counts: dict[LinkState, int]
    links: list[LinkStatus]


def link_report(
    system: System, state: LinkState | None = None, limit: int = 100, offset: int = 0
) -> LinkReport:
    """Without `state`, the links that are not simply live."""
    crawled = (~pages.c.supplied, pages.c.site != "")
    fine = (LinkState.LIVE, LinkState.UNCHECKED)
    wanted = pages.c.link == state if state else pages.c.link.not_in(fine)
    with system.catalog.read() as db:
        counted = db.execute(
            select(pages.c.link, func.count()).where(*crawled).group_by(pages.c.link)
        )
        counts = dict.fromkeys(LinkState, 0) | dict(counted.all())
        query = select(pages).where(*crawled, wanted).order_by(pages.c.link, pages.c.id)
        return LinkReport(
            counts=counts, links=list(map(link_of, db.execute(query.limit(limit).offset(offset))))
        )


def check_links(system: System, who: str = "") -> str:
    """Fetch every crawlable page again, now. Returns a submission to follow."""
    with system.catalog.write() as db:
        ids = page_ids(db, ~pages.c.supplied, pages.c.site != "")
        submission_id = create_submission(db, who, Scope())
        add_members(db, submission_id, ids, -1)
        jobs.enqueue(db, Kind.FETCH, ids)
    system.announce(QueueName.FETCH)
    return submission_id


def link_of(page: PageRow) -> LinkStatus:
    return LinkStatus(
        id=page.id,
        url=shown(page.url),
        title=page.title,
        link=page.link,
        cause=page.cause,
        final_url=page.final_url and shown(page.final_url),
        checked_at=page.checked_at and moment(page.checked_at),
    )
