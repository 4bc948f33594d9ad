"""Cancel a submission, and take back the work that only it asked for."""

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from acird.storage.catalog.bulk import among
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind
from acird.storage.catalog.job_tables import jobs, submission_pages, submissions
from acird.storage.catalog.locks import lock_pages, lock_pages_to_erase
from acird.storage.catalog.page_values import LinkState, Origin
from acird.storage.catalog.pages import ids_where
from acird.storage.catalog.source_tables import runs
from acird.storage.catalog.submissions import (
    StoredSubmission,
    get_submission,
    is_member,
    lock_submissions,
)
from acird.storage.catalog.tables import filings, pages

_IS_BARE_ADDRESS = (
    (pages.c.origin != Origin.LISTED)
    & (pages.c.link == LinkState.UNCHECKED)
    & (pages.c.content == "")
    & pages.c.deleted_key.is_(None)
)


def stop_crawling(db: Connection, submission_id: str) -> None:
    """Cancel a submission: drop the fetches that only it wants, and the pages never fetched."""
    submission = get_submission(db, submission_id)
    page_ids = _lock_unfinished(db, submission_id)
    fetches = (jobs.c.kind == Kind.FETCH) & among(jobs.c.subject, page_ids)
    unwanted = (fetches, jobs.c.state != JobState.FAILED, ~_is_wanted_by_others(submission))
    dropped = db.scalars(delete(jobs).where(*unwanted).returning(jobs.c.subject)).all()
    own = update(submission_pages).filter_by(submission_id=submission_id, stopped=False)
    stopped = db.execute(own.where(among(submission_pages.c.page_id, dropped)).values(stopped=True))
    stopped_count = submissions.c.stopped_count + stopped.rowcount
    cancel = update(submissions).filter_by(id=submission_id)
    db.execute(cancel.values(cancelled=True, stopped_count=stopped_count))
    db.execute(
        delete(pages).where(
            among(pages.c.id, page_ids),
            _IS_BARE_ADDRESS,
            ~exists().where(filings.c.page_id == pages.c.id),
            ~exists().where(jobs.c.subject == pages.c.id, jobs.c.kind.in_(PAGE_KINDS)),
        )
    )


def _lock_unfinished(db: Connection, submission_id: str) -> list[int]:
    """Lock a submission, and return its pages that are still to be fetched, locked too."""
    has_fetch = exists().where(jobs.c.subject == pages.c.id, jobs.c.kind == Kind.FETCH)
    unfinished = is_member(submission_id, pages.c.id), _IS_BARE_ADDRESS | has_fetch
    # In the order in which parsers lock them. Until the second lock, they may add more pages.
    lock_pages(db, ids_where(db, *unfinished))
    lock_submissions(db, [submission_id])
    page_ids = ids_where(db, *unfinished)
    lock_pages_to_erase(db, page_ids)
    return page_ids


def _is_wanted_by_others(submission: StoredSubmission) -> ColumnElement[bool]:
    """Whether a submission other than this one waits for a job."""
    members, others = submission_pages.alias(), submissions.alias()
    # A page with no links to follow counts as expanded from the start, so the times must tell.
    still_waits = (
        ~members.c.expanded
        | (others.c.created_at >= jobs.c.created_at)
        | (jobs.c.created_at < submission.created_at)
        | others.c.id.in_(select(runs.c.submission_id).where(runs.c.ended_at.is_(None)))
    )
    return exists().where(
        members.c.page_id == jobs.c.subject,
        members.c.submission_id == others.c.id,
        others.c.id != submission.id,
        ~others.c.cancelled,
        still_waits,
    )
