"""A submission is the pages that one request or import brought in, and how far to crawl from them."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among, update_rows, upsert
from acird.storage.catalog.job_kinds import Kind
from acird.storage.catalog.job_tables import jobs, submission_pages, submissions
from acird.storage.catalog.locks import keeping, lock_names
from acird.storage.catalog.source_tables import runs
from acird.storage.catalog.tables import pages
from acird.storage.catalog.trash import DELETED_IDS

NO_LINKS = -1
_KEPT_SECONDS = 30 * 24 * 3600
_IS_OF_RUN = exists().where(runs.c.submission_id == submissions.c.id)


class Scope(BaseModel):
    """How far a crawl goes. In a pattern, `*` stands for anything; it may match any part of a URL."""

    depth: int = Field(0, ge=0, le=1_000)
    max_pages: int = Field(10_000, ge=1, le=10_000_000)
    include: list[str] = Field([], max_length=100)
    exclude: list[str] = Field([], max_length=100)


@dataclass(frozen=True)
class Frontier:
    """A page whose links a submission has yet to follow."""

    submission_id: str
    page_id: int
    depth: int


class StoredSubmission(NamedTuple):
    id: str
    created_at: float
    scope: Scope
    page_count: int
    cancelled: bool
    cut_short: bool
    stopped_count: int


class ListedSubmission(NamedTuple):
    id: str
    who: str
    created_at: float
    page_count: int
    file_name: str | None


def create_submission(db: Connection, who: str, scope: Scope) -> str:
    row = {"id": uuid4().hex, "who": who, "created_at": time.time(), "scope": scope.model_dump()}
    db.execute(submissions.insert(), row)
    return str(row["id"])


def get_submission(db: Connection, submission_id: str) -> StoredSubmission:
    query = select(submissions).where(submissions.c.id == submission_id)
    if not (submission_id.isalnum() and (row := db.execute(query).first())):
        raise NotFoundError("there is no submission {0}", submission_id[:64])
    scope = Scope.model_validate(row.scope)
    return StoredSubmission(
        row.id,
        row.created_at,
        scope,
        row.page_count,
        row.cancelled,
        row.cut_short,
        row.stopped_count,
    )


def lock_submissions(db: Connection, submission_ids: Iterable[str]) -> None:
    """Keep other writers from adding pages to these submissions, or cancelling them."""
    lock_names(db, submission_ids)


def list_submissions(db: Connection, limit: int, offset: int) -> tuple[int, list[ListedSubmission]]:
    """How many there are that are no source's run, and some of those, the latest first."""
    query = select(*submissions.c[ListedSubmission._fields]).where(~_IS_OF_RUN)
    rows = db.execute(query.order_by(submissions.c.created_at.desc()).limit(limit).offset(offset))
    listed = list(map(ListedSubmission._make, rows))
    return db.scalar(select(func.count()).select_from(query.subquery())) or 0, listed


def store_report(
    db: Connection, submission_id: str, file_name: str, report: dict[str, Any]
) -> None:
    _update(db, submission_id, file_name=file_name, report=report)


def get_report(db: Connection, submission_id: str) -> dict[str, Any] | None:
    report: dict[str, Any] | None = db.scalar(
        select(submissions.c.report).filter_by(id=submission_id)
    )
    return report


def forget_reports(db: Connection) -> None:
    """Their notes may name any page."""
    db.execute(update(submissions).where(submissions.c.report.is_not(None)).values(report=None))


def mark_cut_short(db: Connection, submission_id: str) -> None:
    _update(db, submission_id, cut_short=True)


def store_scope(db: Connection, submission_id: str, scope: Scope) -> None:
    _update(db, submission_id, scope=scope.model_dump())


def member_depths(db: Connection, submission_id: str, page_ids: Iterable[int]) -> dict[int, int]:
    query = select(submission_pages.c.page_id, submission_pages.c.depth).where(
        submission_pages.c.submission_id == submission_id
    )
    return dict(db.execute(query.where(among(submission_pages.c.page_id, page_ids))).all())


def member_ids(db: Connection, submission_id: str, limit: int, offset: int) -> list[int]:
    query = select(submission_pages.c.page_id).filter_by(submission_id=submission_id)
    query = query.where(submission_pages.c.page_id.not_in(DELETED_IDS))
    return list(db.scalars(query.order_by(submission_pages.c.page_id).limit(limit).offset(offset)))


def forget_failures(db: Connection, page_ids: Collection[int]) -> None:
    """Let pages whose failed jobs were discarded count as their next try turns out."""
    failed = (among(submission_pages.c.page_id, page_ids), submission_pages.c.failure != "")
    db.execute(update(submission_pages).where(*failed).values(failure=""))


def member_depths_by_key(db: Connection, submission_id: str, keys: Iterable[str]) -> dict[str, int]:
    query = select(pages.c.key, submission_pages.c.depth).join(submission_pages)
    own = (submission_pages.c.submission_id == submission_id, among(pages.c.key, keys))
    return dict(db.execute(query.where(*own)).all())


def add_members(db: Connection, submission_id: str, page_ids: Collection[int], depth: int) -> None:
    lock_submissions(db, [submission_id])
    new = len(set(page_ids) - member_depths(db, submission_id, page_ids).keys())
    values = {"submission_id": submission_id, "depth": depth, "expanded": depth == NO_LINKS}
    upsert(db, submission_pages, [{**values, "page_id": each} for each in dict.fromkeys(page_ids)])
    _update(db, submission_id, page_count=submissions.c.page_count + new)


def add_unless_cancelled(db: Connection, submission_id: str, page_ids: Collection[int]) -> bool:
    """Add pages whose links are not to be followed. Returns whether the submission goes on."""
    lock_submissions(db, [submission_id])
    if get_submission(db, submission_id).cancelled:
        return False
    add_members(db, submission_id, page_ids, NO_LINKS)
    return True


def get_frontiers(db: Connection, page_ids: Collection[int]) -> list[Frontier]:
    """The crawls that want these pages' links. In a write, none is deleted before the commit."""
    query = select(*submission_pages.c["submission_id", "page_id", "depth"]).join(submissions)
    waiting = (among(submission_pages.c.page_id, page_ids), ~submission_pages.c.expanded)
    query = query.where(*waiting, ~submissions.c.cancelled)
    return [Frontier(*row) for row in db.execute(keeping(db, query, submissions))]


def mark_expanded(db: Connection, frontiers: Collection[Frontier]) -> None:
    done = ({"submission_id": each.submission_id, "page_id": each.page_id} for each in frontiers)
    update_rows(db, submission_pages, [{**each, "expanded": True} for each in done])


def forget_old_submissions(db: Connection) -> None:
    members = submission_pages.c.submission_id == submissions.c.id
    crawling = exists().where(members, ~submission_pages.c.expanded)
    age = time.time() - submissions.c.created_at
    is_old = (age > _KEPT_SECONDS) & (~crawling | (age > 12 * _KEPT_SECONDS))
    db.execute(delete(submissions).where(is_old, ~_IS_OF_RUN))


def _update(db: Connection, submission_id: str, **values: object) -> None:
    db.execute(update(submissions).where(submissions.c.id == submission_id).values(values))


def jobs_of(submission_id: str, kinds: Collection[Kind]) -> ColumnElement[bool]:
    return jobs.c.kind.in_(kinds) & is_member(submission_id, jobs.c.subject)


def is_member(submission_id: str, page_id: ColumnElement[int]) -> ColumnElement[bool]:
    member = submission_pages.c
    return exists().where(member.submission_id == submission_id, member.page_id == page_id)
