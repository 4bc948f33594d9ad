"""The pages that wait for a person."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, delete, exists, func, select, update

from acird.storage.catalog.audits import audit_sample, count_audit_sample
from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.tables import advice, pages, reviews


class Reason(StrEnum):
    UNFILED = "unfiled"
    # Those of the unfiled pages whose subject seems to have no class.
    NO_CLASS = "no-class"
    # Filed in a class that its vocabulary has split. These too are listed among the unfiled.
    SPLIT = "split"
    PARTLY_FILED = "partly-filed"
    DOUBTED = "doubted"
    # The random sample of automatic filings. Only a page that was skipped is stored as such.
    AUDIT = "audit"


@dataclass(frozen=True)
class Review:
    """Why a page waits. `class_id` is the model's first choice."""

    reason: str
    class_id: int | None = None
    confidence: float = 0.0
    usefulness: float = 1.0


def get_reviews(db: Connection, page_ids: Iterable[int]) -> dict[int, Review]:
    query = select(*reviews.c["page_id", "reason", "class_id", "confidence", "usefulness"])
    rows = db.execute(query.where(among(reviews.c.page_id, page_ids)))
    return {page_id: Review(*review) for page_id, *review in rows}


def store_reviews(db: Connection, by_page: Mapping[int, Review | None]) -> None:
    """Put pages in the queue; None takes one out."""
    if ids := [page_id for page_id, review in by_page.items() if review is None]:
        db.execute(delete(reviews).where(among(reviews.c.page_id, ids)))
    rows = [{"page_id": page_id, **vars(each)} for page_id, each in by_page.items() if each]
    upsert(db, reviews, rows)


def replace_doubts(db: Connection, doubts: Mapping[int, Review]) -> None:
    """List a new model's doubts, except of pages on which an editor has given advice."""
    db.execute(delete(reviews).filter_by(reason=Reason.DOUBTED))
    advised = exists().where(advice.c.page_id == pages.c.id, advice.c.undone_at.is_(None))
    listed = exists().where(reviews.c.page_id == pages.c.id)
    open_ids = db.scalars(select(pages.c.id).where(among(pages.c.id, doubts), ~advised, ~listed))
    store_reviews(db, {page_id: doubts[page_id] for page_id in open_ids})


def skip_reviews(db: Connection, page_ids: Collection[int]) -> None:
    unlisted = set(page_ids).intersection(audit_sample(db)) - get_reviews(db, page_ids).keys()
    store_reviews(db, dict.fromkeys(unlisted, Review(Reason.AUDIT)))
    db.execute(
        update(reviews).where(among(reviews.c.page_id, page_ids)).values(skipped_at=time.time())
    )


def review_order(db: Connection, reason: Reason, limit: int) -> list[int]:
    """The most useful pages first, taking the suggested classes in turn; skipped pages last."""
    if reason is Reason.AUDIT:
        return audit_sample(db)[:limit]
    most_useful = (reviews.c.usefulness.desc(), reviews.c.page_id)
    turn = func.row_number().over(
        partition_by=(reviews.c.class_id, reviews.c.skipped_at), order_by=most_useful
    )
    reasons = [reason, Reason.NO_CLASS, Reason.SPLIT] if reason is Reason.UNFILED else [reason]
    query = (
        select(reviews.c.page_id).join(pages).where(reviews.c.reason.in_(reasons), pages.c.visible)
    )
    order = query.order_by(reviews.c.skipped_at, turn, *most_useful)
    return list(db.scalars(order.limit(limit)))


def count_reviews(db: Connection) -> dict[Reason, int]:
    query = select(reviews.c.reason, func.count()).join(pages).where(pages.c.visible)
    counts = dict(db.execute(query.group_by(reviews.c.reason)).all())
    found = {reason: counts.get(reason, 0) for reason in Reason}
    found[Reason.UNFILED] += found[Reason.NO_CLASS] + found[Reason.SPLIT]
    found[Reason.AUDIT] = count_audit_sample(db)
    return found


def count_turns(db: Connection) -> int:
    """A number that goes up by one with each answer or skip."""
    answers = db.scalar(select(func.count()).where(advice.c.undone_at.is_(None))) or 0
    return answers + (db.scalar(select(func.count()).where(reviews.c.skipped_at > 0)) or 0)
