"""What the parser made of each page, kept so that nothing has to read the HTML again."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from sqlalchemy import Connection, LargeBinary, delete, func, select

from acird.storage.catalog.bulk import among, batches, upsert
from acird.storage.catalog.compression import HEADER_BYTES, unpacked_size
from acird.storage.catalog.job_kinds import BATCH_BYTES
from acird.storage.catalog.page_parts import PackedAnalysis
from acird.storage.catalog.tables import analyses

_TEXTS = select(*analyses.c["page_id", "text"]).where(among(analyses.c.page_id))


def store_analyses(db: Connection, packed: Iterable[PackedAnalysis]) -> None:
    upsert(db, analyses, [each._asdict() for each in packed])


def delete_analyses(db: Connection, page_ids: Collection[int]) -> None:
    if page_ids:
        db.execute(delete(analyses).where(among(analyses.c.page_id, page_ids)))


def stored_sizes(db: Connection, page_ids: Sequence[int]) -> dict[int, int]:
    """Roughly how many bytes each page's words take."""
    query = select(analyses.c.page_id, 3 * func.length(analyses.c.runs))
    return dict(db.execute(query.where(among(analyses.c.page_id, page_ids))).all())


def unpacked_sizes(db: Connection, page_ids: Sequence[int]) -> dict[int, int]:
    """Exactly how many bytes each page's words take, however well they compress."""
    header = func.substr(analyses.c.runs, 1, HEADER_BYTES, type_=LargeBinary)
    query = select(analyses.c.page_id, header).where(among(analyses.c.page_id, page_ids))
    return {page_id: unpacked_size(start) for page_id, start in db.execute(query)}


def sized_batches(db: Connection, page_ids: Sequence[int]) -> Iterator[list[int]]:
    """The ids in order, in groups whose words fit in memory together."""
    for ids in batches(page_ids, 1_000):
        sizes, group, total = stored_sizes(db, ids), [], 0
        for page_id in ids:
            group.append(page_id)
            if (total := total + sizes.get(page_id, 0)) >= BATCH_BYTES:
                yield group
                group, total = [], 0
        if group:
            yield group


def get_runs(db: Connection, page_ids: Collection[int]) -> dict[int, str]:
    """Each page's learned words, still encoded, which takes a tenth of the memory."""
    query = select(analyses.c.page_id, analyses.c.runs).where(among(analyses.c.page_id, page_ids))
    return dict(db.execute(query).all())


def get_doubted_runs(db: Connection, page_ids: Collection[int]) -> dict[int, str]:
    query = select(analyses.c.page_id, analyses.c.doubted_runs).where(
        among(analyses.c.page_id, page_ids), analyses.c.doubted_runs.is_not(None)
    )
    return dict(db.execute(query).all())


def get_texts(db: Connection, page_ids: Collection[int]) -> dict[int, str]:
    return dict(db.execute(_TEXTS, {"among": list(page_ids)}).all())


def get_tag_counts(db: Connection, page_id: int) -> dict[str, int]:
    return db.scalar(select(analyses.c.tag_counts).where(analyses.c.page_id == page_id)) or {}
