"""A submission is the pages that one request or import brought in, and how far to crawl from them."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, exists, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import among, update_rows, upsert
from acird.storage.catalog.tables import submission_pages, submissions

NO_LINKS = -1
_KEPT_SECONDS = 30 * 24 * 3600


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


def create_submission(db: Connection, who: str, scope: Scope) -> str:
    row = {"id": uuid4().hex, "who": who, "created_at": time.time(), "scope": scope.model_dump()}
    db.execute(submissions.insert(), row)
    return str(row["id"])


def get_submission(db: Connection, submission_id: str) -> Row[*tuple[Any, ...]]:
    query = select(submissions).where(submissions.c.id == submission_id)
    if submission_id.isalnum() and (row := db.execute(query).first()):
        return row
    raise NotFoundError(f"there is no submission {submission_id[:64]}")


def update_submission(db: Connection, submission_id: str, **values: Any) -> None:
    db.execute(update(submissions).where(submissions.c.id == submission_id).values(values))


def member_depths(db: Connection, submission_id: str, page_ids: Iterable[int]) -> dict[int, int]:
    query = select(submission_pages.c.page_id, submission_pages.c.depth).where(
        submission_pages.c.submission_id == submission_id
    )
    return dict(db.execute(query.where(among(submission_pages.c.page_id, page_ids))).all())


def add_members(db: Connection, submission_id: str, page_ids: Collection[int], depth: int) -> None:
    new = len(set(page_ids) - member_depths(db, submission_id, page_ids).keys())
    values = {"submission_id": submission_id, "depth": depth, "expanded": depth == NO_LINKS}
    upsert(db, submission_pages, [{**values, "page_id": each} for each in dict.fromkeys(page_ids)])
    update_submission(db, submission_id, page_count=submissions.c.page_count + new)


def get_frontiers(db: Connection, page_ids: Collection[int]) -> list[Frontier]:
    query = select(*submission_pages.c["submission_id", "page_id", "depth"]).join(submissions)
    waiting = (among(submission_pages.c.page_id, page_ids), ~submission_pages.c.expanded)
    return [Frontier(*row) for row in db.execute(query.where(*waiting, ~submissions.c.cancelled))]


def mark_expanded(db: Connection, frontiers: Collection[Frontier]) -> None:
    done = ({"submission_id": each.submission_id, "page_id": each.page_id} for each in frontiers)
    update_rows(db, submission_pages, [{**each, "expanded": True} for each in done])


def forget_old_submissions(db: Connection) -> None:
    members = submission_pages.c.submission_id == submissions.c.id
    crawling = exists().where(members, ~submission_pages.c.expanded)
    age = time.time() - submissions.c.created_at
    db.execute(
        delete(submissions).where(age > _KEPT_SECONDS, ~crawling | (age > 12 * _KEPT_SECONDS))
    )
