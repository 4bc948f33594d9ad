"""Follow, cancel or retry a submission."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from pydantic import Field

from acird.results import Result, Sentence, moment
from acird.storage.catalog.cancellation import stop_crawling
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import PAGE_KINDS, Kind, QueueName
from acird.storage.catalog.job_reports import FailedJobs, hosts_of, retry_failed
from acird.storage.catalog.pages import find_pages
from acird.storage.catalog.submission_counts import (
    Member,
    Standing,
    count_pending,
    count_standings,
    get_members,
    troubled_members,
)
from acird.storage.catalog.submissions import get_submission
from acird.storage.catalog.unread import count_left_out
from acird.storage.queues.port import Broker, announce
from acird.urls import check_web_address, page_key, shown

_LISTED_FAILURES = 100
_TROUBLED = (Standing.POSTPONED, Standing.FAILED, Standing.SUSPECT)


class Progress(StrEnum):
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"


class Problem(Result):
    id: int
    url: str
    cause: Sentence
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
    postponed: int = Field(description="Held for a later try; `failures` says why and until when")
    suspect: int = Field(description="What the address showed is in doubt, such as a login wall")
    stopped: int = Field(description="Not fetched, because the submission was cancelled")
    deleted: int = Field(description="No longer in the directory")
    reached_page_limit: bool
    failures: list[Problem]
    suspects: list[Problem]
    left_out: dict[str, int]


def follow_submission(
    catalog: Catalog,
    submission_id: str,
    kinds: Sequence[Kind] = PAGE_KINDS,
    listed: int = _LISTED_FAILURES,
) -> Submission:
    """Count its pages, and name up to `listed` of those in trouble."""
    with catalog.read(snapshot=True) as db:
        submission = get_submission(db, submission_id)
        counts = count_standings(db, submission, kinds)
        left_out = count_left_out(db, submission_id)
        troubled = []
        if listed and any(counts[standing] for standing in _TROUBLED):
            troubled = troubled_members(db, submission, kinds, listed)
    state = Progress.RUNNING if counts[Standing.PENDING] else Progress.DONE
    return Submission(
        id=submission_id,
        state=Progress.CANCELLED if submission.cancelled else state,
        created_at=moment(submission.created_at),
        total=submission.page_count,
        reached_page_limit=submission.cut_short,
        failures=[_problem(each) for each in troubled if each.standing != Standing.SUSPECT],
        suspects=[_problem(each) for each in troubled if each.standing == Standing.SUSPECT],
        left_out=left_out,
        **{standing.value: counts[standing] for standing in Standing},
    )


def has_any_failed(catalog: Catalog, submission_id: str, urls: Sequence[str]) -> bool:
    """Whether any of these addresses, as they were submitted, has failed or is held."""
    keys = [page_key(check_web_address(url)) for url in urls]
    with catalog.read(snapshot=True) as db:
        page_ids = [page.id for page in find_pages(db, keys).values()]
        members = get_members(db, get_submission(db, submission_id), page_ids)
    return any(each.standing in (Standing.FAILED, Standing.POSTPONED) for each in members.values())


def pages_left(catalog: Catalog, submission_id: str, kinds: Sequence[Kind]) -> tuple[int, int]:
    """Count a submission's pending pages, and all of them. It is cheap enough to poll."""
    with catalog.read(snapshot=True) as db:
        return count_pending(db, submission_id, kinds), get_submission(db, submission_id).page_count


def cancel_submission(catalog: Catalog, submission_id: str) -> Submission:
    """Stop crawling for it. Pages already fetched, and every filing, stay."""
    catalog.write_shared(stop_crawling, submission_id)
    return follow_submission(catalog, submission_id)


def retry_submission(catalog: Catalog, broker: Broker, submission_id: str) -> Submission:
    """Try its held and failed pages now."""
    with catalog.read() as db:
        get_submission(db, submission_id)
    try_now(catalog, broker, FailedJobs(submission_id=submission_id))
    return follow_submission(catalog, submission_id)


def try_now(catalog: Catalog, broker: Broker, which: FailedJobs) -> int:
    """Queue failed and held jobs afresh, and end their hosts' pauses. Returns how many there were."""
    with catalog.read() as db:
        hosts = hosts_of(db, which)
    if hosts:
        broker.reopen(hosts)
    count = catalog.write_shared(retry_failed, which)
    announce(broker, *QueueName)
    return count


def _problem(member: Member) -> Problem:
    retry_at = moment(member.retry_at) if member.retry_at else None
    return Problem(id=member.page_id, url=shown(member.url), cause=member.cause, retry_at=retry_at)
