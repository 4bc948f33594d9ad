"""The pages that wait for a person."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import ceil
from typing import NamedTuple

from sqlalchemy import Connection, Select, delete, exists, func, select, update

from acird.storage.catalog.audits import audit_sample, count_audit_sample
from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.tables import advice, pages, reviews

# Classes take turns among so many pages at a time, most useful first. A chosen bound on the work.
_ROUND_PAGES = 2_000
# Few pages are hidden, so leaving those out is far quicker than looking up each page that waits.
_IS_HIDDEN = reviews.c.page_id.in_(select(pages.c.id).where(~pages.c.visible))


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


class QueuePlace(NamedTuple):
    """All that decides where a page stands in the queue."""

    page_id: int
    reason: str
    class_id: int | None
    confidence: float
    usefulness: float
    skipped_at: float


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


def get_queue_places(db: Connection, page_ids: Iterable[int]) -> list[QueuePlace]:
    query = select(*reviews.c[QueuePlace._fields]).where(among(reviews.c.page_id, page_ids))
    return list(map(QueuePlace._make, db.execute(query)))


def restore_queue_places(db: Connection, places: Collection[QueuePlace]) -> None:
    lock_pages(db, (place.page_id for place in places))
    upsert(db, reviews, [place._asdict() for place in places])


def unskip_reviews(db: Connection, skipped_before: Mapping[int, float]) -> None:
    """Give those of the pages that still wait the places that they had before a skip."""
    lock_pages(db, skipped_before)
    for page_id, skipped_at in skipped_before.items():
        db.execute(update(reviews).filter_by(page_id=page_id).values(skipped_at=skipped_at))
    is_listed_for_nothing = (reviews.c.reason == Reason.AUDIT) & (reviews.c.skipped_at == 0)
    db.execute(
        delete(reviews).where(among(reviews.c.page_id, skipped_before), is_listed_for_nothing)
    )


def review_order(db: Connection, reasons: Collection[Reason], limit: int) -> list[int]:
    """The most useful pages first, taking the suggested classes in turn; skipped pages last."""
    if Reason.AUDIT in reasons:
        return audit_sample(db)[:limit]
    hidden = db.scalars(select(reviews.c.page_id).where(_IS_HIDDEN)).all()
    query = select(*reviews.c["page_id", "class_id", "skipped_at", "usefulness"])
    query = query.where(~among(reviews.c.page_id, hidden))
    query = query.order_by(reviews.c.skipped_at, reviews.c.usefulness.desc(), reviews.c.page_id)
    query = query.limit(ceil(limit / _ROUND_PAGES) * _ROUND_PAGES)
    sort_keys = {}
    for reason in reasons:
        turns: Counter[object] = Counter()
        rows = db.execute(query.where(reviews.c.reason == reason)).all()
        for place, (page_id, class_id, skipped_at, usefulness) in enumerate(rows):
            round_number = place // _ROUND_PAGES
            turns[round_number, class_id, skipped_at] += 1
            turn = turns[round_number, class_id, skipped_at]
            sort_keys[page_id] = (skipped_at, round_number, turn, -usefulness, page_id)
    return sorted(sort_keys, key=sort_keys.__getitem__)[:limit]


def still_waiting(db: Connection, reasons: Collection[Reason], page_ids: Iterable[int]) -> set[int]:
    return set(db.scalars(_waiting(reasons).where(among(reviews.c.page_id, page_ids))))


def peer_signatures(
    db: Connection, reason: Reason, class_id: int | None, most: int
) -> dict[int, str]:
    """The signatures of pages that wait for this reason with this first choice, unless skipped."""
    query = _waiting([reason]).add_columns(pages.c.signature)
    peers = query.where(reviews.c.class_id == class_id, reviews.c.skipped_at == 0)
    return dict(db.execute(peers.order_by(reviews.c.usefulness.desc()).limit(most)).all())


def count_reviews(db: Connection) -> dict[Reason, int]:
    query = select(reviews.c.reason, func.count()).group_by(reviews.c.reason)
    listed, hidden = dict(db.execute(query).all()), dict(db.execute(query.where(_IS_HIDDEN)).all())
    found = {reason: listed.get(reason, 0) - hidden.get(reason, 0) for reason in Reason}
    found[Reason.UNFILED] += found[Reason.NO_CLASS] + found[Reason.SPLIT]
    found[Reason.AUDIT] = count_audit_sample(db)
    return found


def count_turns(db: Connection) -> int:
    """A number that goes up by one with each answer or skip."""
    answers = db.scalar(select(func.count()).where(advice.c.undone_at.is_(None))) or 0
    return answers + (db.scalar(select(func.count()).where(reviews.c.skipped_at > 0)) or 0)


def _waiting(reasons: Collection[Reason]) -> Select[int]:
    query = select(reviews.c.page_id).join(pages)
    return query.where(reviews.c.reason.in_(reasons), pages.c.visible)
