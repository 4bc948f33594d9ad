"""Follow or cancel a submission."""

import time
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, and_, case, delete, exists, func, select

from acird.results import Result, moment
from acird.runtime.system import System
from acird.storage.catalog import job_kinds, jobs
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind
from acird.storage.catalog.pages import LinkState
from acird.storage.catalog.submissions import get_submission, update_submission
from acird.storage.catalog.tables import filings, pages, submission_pages, submissions
from acird.storage.catalog.tables import jobs as job_table
from acird.urls import shown

_LISTED_FAILURES = 100


class Progress(StrEnum):
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"


class Problem(Result):
    url: str
    cause: str
    retry_at: datetime | None = None


class Submission(Result):
    """`total` is `done` + `pending` + `failed` + `postponed`; it grows as a crawl finds links."""

    id: str
    state: Progress
    created_at: datetime
    total: int
    done: int
    pending: int
    failed: int
    postponed: int
    reached_page_limit: bool
    failures: list[Problem]


def follow_submission(
    system: System, submission_id: str, kinds: Sequence[Kind] = PAGE_KINDS
) -> Submission:
    is_later = (job_table.c.state == JobState.WAITING) & (
        job_table.c.not_before > time.time() + job_kinds.POSTPONED_SECONDS
    )
    is_later &= job_table.c.cause != ""
    has_failed = job_table.c.state == JobState.FAILED
    with system.catalog.read(snapshot=True) as db:
        submission = get_submission(db, submission_id)
        own = and_(job_table.c.kind.in_(kinds), _is_member(submission_id, job_table.c.subject))
        stage = func.min(case((has_failed, 2), (is_later, 1), else_=0)).label("stage")
        stages = select(stage).where(own).group_by(job_table.c.subject).subquery()
        counts = dict(
            db.execute(select(stages.c.stage, func.count()).group_by(stages.c.stage)).all()
        )
        pending, postponed, failed = (counts.get(each, 0) for each in range(3))
        failures = _failures(db, own & (has_failed | is_later)) if failed or postponed else []
    running = Progress.RUNNING if pending else Progress.DONE
    return Submission(
        id=submission_id,
        state=Progress.CANCELLED if submission.cancelled else running,
        created_at=moment(submission.created_at),
        total=submission.page_count,
        done=submission.page_count - pending - postponed - failed,
        pending=pending,
        failed=failed,
        postponed=postponed,
        reached_page_limit=submission.cut_short,
        failures=failures,
    )


def cancel_submission(system: System, submission_id: str) -> Submission:
    """Stop crawling for it. Pages already fetched, and every filing, stay."""
    with system.catalog.write() as db:
        get_submission(db, submission_id)
        members = submission_pages.alias()
        shared = exists().where(
            members.c.page_id == job_table.c.subject,
            members.c.submission_id != submission_id,
            ~members.c.expanded,
            members.c.submission_id.in_(select(submissions.c.id).where(~submissions.c.cancelled)),
        )
        own = (
            job_table.c.kind == Kind.FETCH,
            _is_member(submission_id, job_table.c.subject),
            ~shared,
        )
        dropped = db.execute(delete(job_table).where(*own)).rowcount
        untouched = (~pages.c.listed, pages.c.link == LinkState.UNCHECKED, ~pages.c.visible)
        in_use = exists().where(filings.c.page_id == pages.c.id) | exists().where(
            jobs.about(pages.c.id), job_table.c.kind.in_(PAGE_KINDS)
        )
        db.execute(delete(pages).where(_is_member(submission_id, pages.c.id), *untouched, ~in_use))
        update_submission(
            db, submission_id, cancelled=True, page_count=submissions.c.page_count - dropped
        )
    return follow_submission(system, submission_id)


def _is_member(submission_id: str, page_id: ColumnElement[int]) -> ColumnElement[bool]:
    member = submission_pages.c
    return exists().where(member.submission_id == submission_id, member.page_id == page_id)


def _failures(db: Connection, which: ColumnElement[bool]) -> list[Problem]:
    query = select(pages.c.url, *job_table.c["cause", "state", "not_before"]).join_from(
        job_table, pages, jobs.about(pages.c.id)
    )
    return [
        Problem(
            url=shown(url), cause=cause, retry_at=None if state == JobState.FAILED else moment(due)
        )
        for url, cause, state, due in db.execute(
            query.where(which).order_by(pages.c.id).limit(_LISTED_FAILURES)
        )
    ]
