"""The history of editors' advice, with what each piece replaced."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, select, update

from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import Filing
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.pages import IS_KEPT
from acird.storage.catalog.tables import advice, is_id, pages

_STANDS = advice.c.undone_at.is_(None)


class StoredAdvice(NamedTuple):
    id: int
    page_id: int
    action: str
    classes: list[str]
    who: str
    at: float
    undone_by: str | None
    undone_at: float | None


def lock_advice(db: Connection) -> None:
    """Have editors take turns with each other, since the audits go by all of their advice."""
    lock_names(db, ["advice"])


def store_advice(
    db: Connection,
    page_id: int,
    action: str,
    classes: Sequence[str],
    who: str,
    at: float,
    before: Iterable[Filing],
) -> int:
    """Record one piece of advice, and return its id."""
    row = {"page_id": page_id, "action": action, "classes": classes, "who": who, "at": at}
    row["before"] = [filing._asdict() for filing in before]
    advice_id: int = db.execute(advice.insert().returning(advice.c.id), row).scalar_one()
    return advice_id


def get_advice(db: Connection, advice_ids: Iterable[int]) -> list[StoredAdvice]:
    return _advice_where(db, among(advice.c.id, (each for each in advice_ids if is_id(each))))


def get_one_advice(db: Connection, advice_id: int) -> StoredAdvice | None:
    return next(iter(get_advice(db, [advice_id])), None)


def page_history(db: Connection, page_id: int) -> list[StoredAdvice]:
    return _advice_where(db, advice.c.page_id == page_id)


def latest_standing_advice(db: Connection, who: str) -> StoredAdvice | None:
    """The last advice that this person gave and has not undone, on a page that is not deleted."""
    is_kept = exists().where(pages.c.id == advice.c.page_id, IS_KEPT)
    query = select(advice.c.id).where(advice.c.who == who, _STANDS, is_kept)
    return get_one_advice(db, db.scalar(query.order_by(advice.c.id.desc()).limit(1)) or 0)


def filings_before(db: Connection, advice_id: int) -> list[Filing]:
    stored = db.execute(select(advice.c.before).filter_by(id=advice_id)).scalar_one()
    return [Filing(**each) for each in stored]


def mark_undone(db: Connection, advice_id: int, who: str) -> None:
    db.execute(update(advice).filter_by(id=advice_id).values(undone_by=who, undone_at=time.time()))


def advice_since(db: Connection, since: float, most: int) -> list[tuple[int, int]]:
    """The ids and pages of the latest standing advice after a time, on pages that are not deleted."""
    query = select(advice.c.id, advice.c.page_id, advice.c.at).join(pages).where(_STANDS, IS_KEPT)
    latest = db.execute(query.order_by(advice.c.id.desc()).limit(most))
    return [(advice_id, page_id) for advice_id, page_id, at in latest if at > since]


def _advice_where(db: Connection, which: ColumnElement[bool]) -> list[StoredAdvice]:
    query = select(*advice.c[StoredAdvice._fields]).where(which).order_by(advice.c.id)
    return list(map(StoredAdvice._make, db.execute(query)))
