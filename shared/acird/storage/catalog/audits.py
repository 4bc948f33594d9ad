"""The random sample of automatic filings, and editors' answers on it."""

import time
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from acird.method.filing.audit import AuditedFiling
from acird.storage.catalog.bulk import among, insert_rows
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.selections import SHUFFLED
from acird.storage.catalog.tables import advice, audits, filings, pages, reviews

# Policy: how many pages are offered at a time, and which answers still describe today's filing.
OFFERED_PAGES = 50
_COUNTED_ANSWERS = 200
_COUNTED_SECONDS = 90 * 24 * 3600

_FILED_BY_MODEL = select(pages.c.id).where(
    pages.c.visible,
    pages.c.id.in_(select(filings.c.page_id).where(filings.c.source == FiledBy.MODEL)),
)


def audit_sample(db: Connection) -> list[int]:
    """The first automatically filed pages in a fixed random order; skipped pages last.

    An answered page is no longer automatically filed, so the next one takes its place.
    """
    order = _FILED_BY_MODEL.outerjoin(reviews).order_by(
        func.coalesce(reviews.c.skipped_at, 0), SHUFFLED
    )
    return list(db.scalars(order.limit(OFFERED_PAGES)))


def count_audit_sample(db: Connection) -> int:
    return len(db.scalars(_FILED_BY_MODEL.limit(OFFERED_PAGES)).all())


def automatically_filed(db: Connection, page_ids: Iterable[int]) -> set[int]:
    query = select(filings.c.page_id).join(pages).where(among(filings.c.page_id, page_ids))
    return set(db.scalars(query.where(filings.c.source == FiledBy.MODEL, pages.c.visible)))


def store_audit(db: Connection, advice_id: int, by_class: Mapping[int, AuditedFiling]) -> None:
    """Record what one piece of advice said of a page's automatic filings."""
    rows = [
        {"advice_id": advice_id, "class_id": class_id, **each._asdict()}
        for class_id, each in by_class.items()
    ]
    insert_rows(db, audits, rows)


def audited_filings(db: Connection) -> list[AuditedFiling]:
    """The latest answers that have not been undone."""
    query = select(audits.c.confidence, audits.c.is_right).join(advice)
    counted = query.where(
        advice.c.undone_at.is_(None), advice.c.at > time.time() - _COUNTED_SECONDS
    )
    rows = db.execute(counted.order_by(audits.c.advice_id.desc()).limit(_COUNTED_ANSWERS))
    return list(map(AuditedFiling._make, rows))
