"""Filings and rejections: who put which page in which class, when, and how surely."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from sqlalchemy import Connection, delete, func, select

from acird.method.search.engine import decode_placement
from acird.storage.catalog.bulk import among, insert_rows
from acird.storage.catalog.tables import filings, pages


class FiledBy(StrEnum):
    IMPORT = "import"
    EDITOR = "editor"
    MODEL = "model"


@dataclass(frozen=True)
class Filing:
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
    found = defaultdict(list)
    query = select(filings).where(among(filings.c.page_id, page_ids))
    for page_id, *filing in db.execute(query.order_by(*filings.primary_key)).all():
        found[page_id].append(Filing(*filing))
    return found


def replace_filings(db: Connection, new: Mapping[int, Iterable[Filing]]) -> None:
    if new:
        db.execute(delete(filings).where(among(filings.c.page_id, new)))
    rows = [{"page_id": page, **vars(filing)} for page, own in new.items() for filing in own]
    insert_rows(db, filings, rows)


def filed_in(own: Iterable[Filing]) -> list[int]:
    return sorted(filing.class_id for filing in own if not filing.rejected)


def rejected_in(own: Iterable[Filing]) -> list[int]:
    return sorted(filing.class_id for filing in own if filing.rejected)


def pages_in(db: Connection, class_ids: Collection[int]) -> list[int]:
    """The pages with a filing or a rejection in these classes."""
    query = select(filings.c.page_id).where(filings.c.class_id.in_(class_ids)).distinct()
    return list(db.scalars(query.order_by(filings.c.page_id)))


def placements(db: Connection) -> dict[tuple[int, ...], int]:
    """How many visible pages have each combination of classes."""
    query = (
        select(pages.c.placement, func.count()).where(pages.c.visible).group_by(pages.c.placement)
    )
    return {decode_placement(placement): count for placement, count in db.execute(query)}


def encode_leanings(weights: Iterable[tuple[int, float]]) -> str:
    return " ".join(f"{class_id}:{weight:.2g}" for class_id, weight in weights)


@lru_cache(maxsize=10_000)
def decode_leanings(encoded: str) -> Mapping[int, float]:
    pairs = (pair.split(":") for pair in encoded.split())
    return {int(class_id): float(weight) for class_id, weight in pairs}
