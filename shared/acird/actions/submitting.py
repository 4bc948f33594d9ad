"""Submit addresses to crawl, or pages with their content, and follow what becomes of them."""

import time
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, and_, case, delete, exists, func, select

from acird import limits
from acird.actions.storing import URGENT_PAGES, Intake, file_pages, follow_filings, store_records
from acird.catalog import jobs
from acird.catalog.filings import Source
from acird.catalog.jobs import PAGE_KINDS, JobState, Kind, Priority, QueueName
from acird.catalog.pages import LinkState, create_pages, find_pages, new_page
from acird.catalog.submissions import (
    Scope,
    add_members,
    create_submission,
    get_submission,
    update_submission,
)
from acird.catalog.tables import filings, pages, submission_pages, submissions
from acird.catalog.tables import jobs as job_table
from acird.errors import InputError, LimitError
from acird.records import Record, distinct_paths
from acird.results import Result, moment
from acird.system import System
from acird.urls import check_web_address, page_key, shown

_LISTED_FAILURES = 100


class Progress(StrEnum):
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"


class Problem(Result):
    url: str
    cause: str
    retry_at: datetime | None = None


class Preview(Result):
    url: str
    is_known: bool = False
    problem: str = ""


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


def submit_urls(
    system: System,
    urls: Sequence[str],
    classes: Sequence[str] = (),
    scope: Scope | None = None,
    who: str = "",
) -> str:
    """Queue addresses for the crawler. `classes` reach a feed's entries, but not linked pages."""
    scope = scope or Scope()
    _check_count(len(urls))
    wanted = {page_key(url): url for url in reversed(list(map(check_web_address, urls)))}
    wanted, paths = dict(reversed(wanted.items())), distinct_paths(classes)
    with system.catalog.write() as db:
        intake = Intake(create_submission(db, who, scope), who, priority=_priority(len(wanted)))
        known = find_pages(db, wanted)
        ids = create_pages(
            db, [new_page(key, url) for key, url in wanted.items() if key not in known]
        )
        ids |= {key: row.id for key, row in known.items()}
        originals = {row.duplicate_of for row in known.values() if row.duplicate_of}
        wishes = dict.fromkeys([*ids.values(), *originals], (paths, ()))
        refiled = file_pages(system, db, wishes, Source.EDITOR, who)
        follow_filings(system, db, refiled & {*originals, *(r.id for r in known.values())}, intake)
        add_members(db, intake.submission_id, ids.values(), scope.depth)
        supplied = {row.id for row in known.values() if row.supplied}
        jobs.enqueue(
            db,
            Kind.FETCH,
            (ids[key] for key in wanted if ids[key] not in supplied),
            intake.priority,
        )
        jobs.enqueue(db, Kind.PARSE, supplied, intake.priority)
    system.announce(QueueName.FETCH, QueueName.PARSE)
    return intake.submission_id


def preview_urls(system: System, typed: Sequence[str]) -> list[Preview]:
    """What submitting each address would do."""
    _check_count(len(typed))
    previews = []
    for text in dict.fromkeys(typed):
        try:
            previews.append(Preview(url=check_web_address(text)))
        except InputError as error:
            previews.append(Preview(url=text[:200], problem=str(error)))
    keys = {page_key(each.url): each for each in previews if not each.problem}
    with system.catalog.read() as db:
        for key in find_pages(db, keys):
            keys[key].is_known = True
    return previews


def submit_records(system: System, records: Sequence[Record], who: str = "") -> str:
    """Store pages. Those without content are searchable by title at once, and are then fetched."""
    _check_count(len(records))
    with system.catalog.write() as db:
        submission_id = create_submission(db, who, Scope())
    store_records(
        system,
        records,
        Intake(
            submission_id, who, fetch=True, priority=_priority(len(records)), source=Source.EDITOR
        ),
    )
    system.announce(QueueName.FETCH, QueueName.PARSE)
    return submission_id


def follow_submission(
    system: System, submission_id: str, kinds: Sequence[Kind] = PAGE_KINDS
) -> Submission:
    is_later = (job_table.c.state == JobState.WAITING) & (
        job_table.c.not_before > time.time() + jobs.POSTPONED_SECONDS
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


def _check_count(count: int) -> None:
    if not count:
        raise InputError("give at least one address or page")
    if count > limits.URLS_PER_REQUEST:
        raise LimitError(f"the request is past the limit of {limits.URLS_PER_REQUEST:,} URLs")


def _priority(count: int) -> Priority:
    return Priority.URGENT if count <= URGENT_PAGES else Priority.BULK
