"""Filings and rejections: who put which page in which class, when, and how surely."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.bulk import among, insert_rows
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.tables import filings


class FiledBy(StrEnum):
    IMPORT = "import"
    EDITOR = "editor"
    RULE = "rule"
    MODEL = "model"


class Filing(NamedTuple):
    class_id: int
    source: str
    rejected: bool
    who: str
    at: float
    confidence: float = 1.0

    @property
    def is_by_people(self) -> bool:
        return self.source != FiledBy.MODEL and not self.rejected


def get_filings(db: Connection, page_ids: Iterable[int]) -> dict[int, list[Filing]]:
    """Every page's filings and rejections; a page with none gives an empty list."""
    page_ids, found = list(page_ids), defaultdict(list)
    lock_pages(db, page_ids)
    query = select(filings).where(among(filings.c.page_id, page_ids))
    for page_id, *filing in db.execute(query.order_by(*filings.primary_key)).all():
        found[page_id].append(Filing(*filing))
    return found


def replace_filings(db: Connection, new: Mapping[int, Iterable[Filing]]) -> None:
    """Give each page these filings in place of all that it has."""
    if new:
        db.execute(delete(filings).where(among(filings.c.page_id, new)))
    rows = [{"page_id": page, **filing._asdict()} for page, own in new.items() for filing in own]
    insert_rows(db, filings, rows)


def filed_in(own: Iterable[Filing]) -> list[int]:
    return sorted(filing.class_id for filing in own if not filing.rejected)


def rejected_in(own: Iterable[Filing]) -> list[int]:
    return sorted(filing.class_id for filing in own if filing.rejected)


def pages_in(db: Connection, class_ids: Collection[int]) -> list[int]:
    """The pages with a filing or a rejection in these classes."""
    query = select(filings.c.page_id).where(among(filings.c.class_id, class_ids)).distinct()
    return list(db.scalars(query.order_by(filings.c.page_id)))


def encode_soft_labels(weights: Iterable[tuple[int, float]]) -> str:
    return " ".join(f"{class_id}:{weight:.2g}" for class_id, weight in weights)


@lru_cache(maxsize=10_000)
def decode_soft_labels(encoded: str) -> Mapping[int, float]:
    pairs = (pair.split(":") for pair in encoded.split())
    return {int(class_id): float(weight) for class_id, weight in pairs}
