"""List past submissions, and where each page of one went."""

from datetime import datetime

from acird.results import ClassPaths, PageLink, Result, Sentence, moment
from acird.runtime.page_links import link_to
from acird.runtime.placement import counted_filings
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import PAGE_KINDS
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.submission_counts import Standing, get_members, troubled_members
from acird.storage.catalog.submissions import get_submission, list_submissions, member_ids


class PastSubmission(Result):
    """`name` is its file's, or else its first page's. It is empty if that page is gone."""

    id: str
    name: str
    who: str
    created_at: datetime
    total: int


class SubmittedPage(PageLink):
    standing: Standing
    cause: Sentence
    retry_at: datetime | None
    classes: ClassPaths
    is_duplicate: bool
    # Whether it has anything to show in search. A sitemap has not.
    is_readable: bool


def past_submissions(
    catalog: Catalog, limit: int, offset: int = 0
) -> tuple[int, list[PastSubmission]]:
    """How many there are, and some of them, the latest first. Sources keep their own runs."""
    with catalog.read(snapshot=True) as db:
        count, listed = list_submissions(db, limit, offset)
        firsts = {each.id: get_pages(db, member_ids(db, each.id, 1, 0)) for each in listed}
    return count, [
        PastSubmission(
            id=each.id,
            name=each.file_name or "".join(page.name for page in firsts[each.id].values()),
            who=each.who,
            created_at=moment(each.created_at),
            total=each.page_count,
        )
        for each in listed
    ]


def submitted_pages(
    catalog: Catalog, submission_id: str, limit: int, offset: int, *, only_troubled: bool
) -> list[SubmittedPage]:
    with catalog.read(snapshot=True) as db:
        submission, taxonomy = get_submission(db, submission_id), catalog.current(db).taxonomy
        if only_troubled:
            members = troubled_members(db, submission, PAGE_KINDS, limit, offset)
        else:
            ids = member_ids(db, submission_id, limit, offset)
            members = sorted(get_members(db, submission, ids).values())
        pages = get_pages(db, (member.page_id for member in members))
        filings = {page.id: counted_filings(db, page, taxonomy) for page in pages.values()}
    listed = []
    for member in members:
        page = pages[member.page_id]
        listed.append(
            SubmittedPage(
                **dict(link_to(page)),
                standing=Standing(member.standing),
                cause=member.cause,
                retry_at=moment(member.retry_at) if member.retry_at else None,
                classes=taxonomy.paths(f.class_id for f in filings[page.id] if not f.rejected),
                is_duplicate=page.duplicate_of is not None,
                is_readable=page.is_readable,
            )
        )
    return listed
