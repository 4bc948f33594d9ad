"""Follow or cancel a submission."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from acird.results import Result, moment
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind
from acird.storage.catalog.job_reports import JobReport
from acird.storage.catalog.submissions import (
    count_unfinished,
    get_submission,
    stop_crawling,
    troubled_jobs,
)
from acird.storage.catalog.unread import count_left_out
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
    """A request's pages. `total` is the sum of the other counts, and grows as links are found.

    `left_out` counts, by suffix, the links that were not fetched because they are no documents.
    """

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
    left_out: dict[str, int]


def follow_submission(
    catalog: Catalog, submission_id: str, kinds: Sequence[Kind] = PAGE_KINDS
) -> Submission:
    with catalog.read(snapshot=True) as db:
        submission = get_submission(db, submission_id)
        unfinished = count_unfinished(db, submission_id, kinds)
        left_out = count_left_out(db, submission_id)
        troubled = []
        if unfinished.failed or unfinished.postponed:
            troubled = troubled_jobs(db, submission_id, kinds, _LISTED_FAILURES)
    state = Progress.RUNNING if unfinished.pending else Progress.DONE
    return Submission(
        id=submission_id,
        state=Progress.CANCELLED if submission.cancelled else state,
        created_at=moment(submission.created_at),
        total=submission.page_count,
        done=submission.page_count - sum(unfinished),
        pending=unfinished.pending,
        failed=unfinished.failed,
        postponed=unfinished.postponed,
        reached_page_limit=submission.cut_short,
        failures=list(map(_problem, troubled)),
        left_out=left_out,
    )


def cancel_submission(catalog: Catalog, submission_id: str) -> Submission:
    """Stop crawling for it. Pages already fetched, and every filing, stay."""
    with catalog.write() as db:
        stop_crawling(db, get_submission(db, submission_id).id)
    return follow_submission(catalog, submission_id)


def _problem(job: JobReport) -> Problem:
    retry_at = None if job.state == JobState.FAILED else moment(job.not_before)
    return Problem(url=shown(job.url or ""), cause=job.cause, retry_at=retry_at)
