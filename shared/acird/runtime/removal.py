"""Take pages out of search, inside a transaction."""

from collections.abc import Collection

from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.duplicates import regroup
from acird.runtime.placement import reindex_later, settle
from acird.storage.catalog import jobs, trash
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.lexicon import outdate_lexicon
from acird.storage.catalog.twins import lock_twins


def hide_pages(
    db: Connection, taxonomy: Taxonomy, page_ids: Collection[int], priority: Priority
) -> set[int]:
    """Move pages to the trash. Returns those that the index must follow: they and their twins."""
    lock_twins(db, page_ids)
    jobs.remove_jobs(db, [Kind.FETCH, Kind.PARSE, Kind.EMBED], page_ids)
    trash.move_to_trash(db, page_ids)
    changed = regroup(db, trash.get_deleted(db, page_ids).values()).union(page_ids)
    settle(db, taxonomy, changed.difference(page_ids), {})
    reindex_later(db, changed, priority)
    outdate_lexicon(db)
    return changed


def forget_pages(db: Connection, taxonomy: Taxonomy, page_ids: Collection[int]) -> set[int]:
    """Erase pages that only crawls found. Unlike deleted ones, a crawl may find them again."""
    if not page_ids:
        return set()
    changed = hide_pages(db, taxonomy, page_ids, Priority.BULK)
    trash.erase_pages(db, trash.get_deleted(db, page_ids).values())
    return changed
