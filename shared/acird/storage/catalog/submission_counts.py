"""How each of a submission's pages stands, from its jobs, its link and what was noted of it."""

from collections import Counter
from collections.abc import Collection
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, case, func, or_, select

from acird.storage.catalog.bulk import among
from acird.storage.catalog.job_kinds import PAGE_KINDS, Kind
from acird.storage.catalog.job_reports import HAS_FAILED, is_held
from acird.storage.catalog.job_tables import jobs, submission_pages
from acird.storage.catalog.page_values import LinkState
from acird.storage.catalog.submissions import StoredSubmission, jobs_of
from acird.storage.catalog.tables import is_in_trouble, pages
from acird.storage.catalog.trash import DELETED_IDS

_MEMBER = submission_pages.c
_SUSPECTS = select(pages.c.id).where(is_in_trouble(pages.c.link), pages.c.link == LinkState.SUSPECT)
# Any other member is simply done, and its page's wide row need not be read.
_MAY_BE_UNDONE = or_(
    _MEMBER.stopped,
    _MEMBER.failure != "",
    _MEMBER.page_id.in_(select(jobs.c.subject).correlate(None)),
    _MEMBER.page_id.in_(_SUSPECTS.correlate(None)),
)


class Standing(StrEnum):
    DONE = "done"
    PENDING = "pending"
    POSTPONED = "postponed"
    FAILED = "failed"
    SUSPECT = "suspect"
    STOPPED = "stopped"
    DELETED = "deleted"


class Member(NamedTuple):
    """One page of a submission. `code` is its job's cause code, and `retry_at` a held job's time."""

    page_id: int
    url: str
    standing: str
    code: str
    cause: str
    retry_at: float | None


def has_pending(db: Connection, submission_id: str) -> bool:
    return db.scalar(_pending(submission_id, PAGE_KINDS).limit(1)) is not None


def count_pending(db: Connection, submission_id: str, kinds: Collection[Kind] = PAGE_KINDS) -> int:
    """Count the pages that are still to be done. It is cheaper than counting every standing."""
    pending = _pending(submission_id, kinds).distinct().subquery()
    return db.scalar(select(func.count()).select_from(pending)) or 0


def pages_under_way(db: Connection, page_ids: Collection[int]) -> set[int]:
    """Those of these pages that are being fetched or read, or soon will be."""
    own = among(jobs.c.subject, page_ids) & jobs.c.kind.in_([Kind.FETCH, Kind.PARSE])
    return set(db.scalars(select(jobs.c.subject).where(own, ~HAS_FAILED, ~is_held())))


def held_pages(db: Connection, submission_id: str) -> tuple[int, float | None]:
    """How many pages are held, and when the first of them is tried again."""
    query = select(func.count(), func.min(jobs.c.not_before))
    count, first = db.execute(query.where(jobs_of(submission_id, [Kind.FETCH]), is_held())).one()
    return count, first


def count_standings(
    db: Connection, submission: StoredSubmission, kinds: Collection[Kind]
) -> Counter[str]:
    """The counts add up to the submission's pages, even those that no longer exist."""
    members = _members(submission, kinds).where(_MAY_BE_UNDONE).subquery()
    by_standing = select(members.c.standing, func.count()).group_by(members.c.standing)
    counts = Counter[str](dict(db.execute(by_standing).all()))
    kept = db.scalar(select(func.count()).where(_is_kept_in(submission))) or 0
    counts[Standing.DONE] += kept - counts.total()
    counts[Standing.STOPPED] = submission.stopped_count
    counts[Standing.DELETED] = submission.page_count - counts.total()
    return counts


def troubled_members(
    db: Connection,
    submission: StoredSubmission,
    kinds: Collection[Kind],
    limit: int,
    offset: int = 0,
) -> list[Member]:
    """The pages that are postponed, then those that failed or are suspect."""
    members = _members(submission, kinds).where(_MAY_BE_UNDONE).subquery()
    troubled = members.c.standing.in_([Standing.POSTPONED, Standing.FAILED, Standing.SUSPECT])
    order = (members.c.standing != Standing.POSTPONED, members.c.standing, members.c.page_id)
    rows = db.execute(select(members).where(troubled).order_by(*order).limit(limit).offset(offset))
    return list(map(Member._make, rows))


def get_members(
    db: Connection, submission: StoredSubmission, page_ids: Collection[int]
) -> dict[int, Member]:
    rows = db.execute(_members(submission, PAGE_KINDS).where(among(_MEMBER.page_id, page_ids)))
    return {row.page_id: Member._make(row) for row in rows}


def _is_kept_in(submission: StoredSubmission) -> ColumnElement[bool]:
    return (_MEMBER.submission_id == submission.id) & _MEMBER.page_id.not_in(DELETED_IDS)


def _pending(submission_id: str, kinds: Collection[Kind]) -> Select[int]:
    return select(jobs.c.subject).where(jobs_of(submission_id, kinds), ~HAS_FAILED, ~is_held())


def _members(submission: StoredSubmission, kinds: Collection[Kind]) -> Select[*tuple[Any, ...]]:
    def of_jobs(value: ColumnElement[Any], which: ColumnElement[bool]) -> ColumnElement[Any]:
        return func.max(value).filter(which)

    held = is_held()
    failure = func.coalesce(of_jobs(jobs.c.cause, HAS_FAILED), func.nullif(_MEMBER.failure, ""))
    is_suspect = and_(
        pages.c.link == LinkState.SUSPECT, pages.c.checked_at >= submission.created_at
    )
    # A page with several jobs counts as the most hopeful of them.
    standing = case(
        (_MEMBER.stopped, Standing.STOPPED.value),
        (of_jobs(jobs.c.id, ~HAS_FAILED & ~held).is_not(None), Standing.PENDING.value),
        (of_jobs(jobs.c.id, held).is_not(None), Standing.POSTPONED.value),
        (failure.is_not(None), Standing.FAILED.value),
        (is_suspect, Standing.SUSPECT.value),
        else_=Standing.DONE.value,
    )
    own_jobs = (jobs.c.subject == _MEMBER.page_id) & jobs.c.kind.in_(kinds)
    return (
        select(
            _MEMBER.page_id,
            pages.c.url,
            standing.label("standing"),
            func.coalesce(func.max(jobs.c.cause_code), "").label("code"),
            func.coalesce(of_jobs(jobs.c.cause, held), failure, pages.c.cause).label("cause"),
            of_jobs(jobs.c.not_before, held).label("retry_at"),
        )
        .select_from(submission_pages.join(pages).outerjoin(jobs, own_jobs))
        .where(_is_kept_in(submission))
        .group_by(_MEMBER.submission_id, _MEMBER.page_id, pages.c.id)
    )
