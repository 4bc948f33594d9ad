"""Keep the index in step with the catalog, and rebuild it from there."""

from collections.abc import Callable, Sequence

from acird.errors import ConflictError
from acird.method.knowledge.keywords import Method
from acird.method.search.engine import Index, IndexedPage
from acird.runtime.index_pages import from_catalog
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.embeddings import refresh_sketch_blocks
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.lexicon import outdate_lexicon
from acird.storage.catalog.model_keywords import THESAURUS, get_grades
from acird.storage.catalog.models import published_models
from acird.storage.catalog.pages import mark_indexed, mark_none_indexed
from acird.storage.catalog.selections import hidden_ids, hidden_or_gone, visible_ids
from acird.storage.catalog.state import lock_state, new_stamp, read_state, set_state


def index_pages(system: System, batch: Sequence[Job]) -> None:
    index_stored(system.catalog, system.index, [job.subject for job in batch])
    system.catalog.write_shared(_finish_indexing, batch)


def _finish_indexing(db: Connection, batch: Sequence[Job]) -> None:
    leases.finish(db, batch)
    # Under the lock, the last two jobs cannot each see the other still running.
    is_refilling = read_state(db).is_refilling and lock_state(db).is_refilling
    if is_refilling and not jobs.has_open_jobs(db, [Kind.INDEX]):
        set_state(db, is_refilling=False)


def _restore_keywords(system: System, batch: Sequence[Job]) -> None:
    for job in batch:
        index_keywords(system.catalog, system.index, job.subject)
    system.catalog.write_shared(leases.finish, batch)


INDEX_HANDLERS = {Kind.INDEX: index_pages, Kind.KEYWORDS: _restore_keywords}


def scrub_index(system: System, batch: Sequence[Job]) -> None:
    """Write the index anew, so that its files hold no word of a purged page."""
    rebuild_index(system.catalog, system.index)
    system.catalog.write_shared(leases.finish, batch)


def index_stored(catalog: Catalog, index: Index, page_ids: Sequence[int]) -> None:
    for pages in from_catalog(catalog, page_ids):
        index.put(pages)
        catalog.write_shared(record_written, pages)


def record_written(db: Connection, pages: Sequence[IndexedPage]) -> None:
    mark_indexed(db, {page.id: page.revision for page in pages})
    refresh_sketch_blocks(db, [page.id for page in pages])
    # A rebuilt index knows nothing of a purged page, and so would have let a late write in.
    with_text = [page.id for page in pages if page.text is not None]
    jobs.enqueue(db, Kind.INDEX, hidden_or_gone(db, with_text), Priority.URGENT)


def index_keywords(catalog: Catalog, index: Index, version: int) -> None:
    for kind in (*Method, THESAURUS):
        with catalog.read() as db:
            grades = get_grades(db, version, kind)
        index.put_keywords(version, kind, grades)
    catalog.write_shared(set_state, keywords_stamp=new_stamp())


def ensure_index(catalog: Catalog, index: Index, *, force: bool = False) -> bool:
    """Replace an index that is missing or is another catalog's, and ask for it to be filled.

    Returns whether there are pages to fill it with.
    """
    with catalog.read() as db:
        wanted = read_state(db).index_owner
    if wanted and index.owner() == wanted:
        return False
    # The jobs come first, so that a crash cannot leave an empty index unnoticed.
    with catalog.write() as db:
        if not read_state(db).directory_id:
            set_state(db, directory_id=new_stamp())
        wanted, owner = read_state(db).index_owner, index.owner()
        if owner == wanted:
            return False
        if owner is not None:
            _take_over(db, index, owner, force=force)
        mark_none_indexed(db)
        outdate_lexicon(db)
        page_ids = visible_ids(db)
        jobs.enqueue(db, Kind.INDEX, page_ids)
        set_state(db, is_refilling=bool(page_ids))
        versions = [model.version for model in published_models(db)]
        jobs.enqueue(db, Kind.KEYWORDS, versions, Priority.URGENT)
    index.create(wanted)
    return bool(page_ids)


def _take_over(db: Connection, index: Index, owner: str, *, force: bool) -> None:
    state, other = read_state(db), owner.partition(" ")[0]
    if index.is_shared and other not in ("", state.directory_id):
        # If the other has taken it back, it is alive, and the two would take turns for ever.
        if other == state.index_taken_from and not force:
            raise ConflictError(
                "another directory is using the {0} indexes; set ACIRD_PREFIX to keep both, or "
                "run `acird reindex` to take them",
                index.name,
            )
        set_state(db, index_taken_from=other)
    index.drop()


def rebuild_index(
    catalog: Catalog, index: Index, on_progress: Callable[[int], object] = lambda _: None
) -> int:
    """Write every page anew, while searches go on. Returns the number of pages written."""
    ensure_index(catalog, index, force=True)
    with catalog.read() as db:
        owner = read_state(db).index_owner
    written = 0
    with index.rebuild(owner) as write:
        with catalog.read() as db:
            # The index keeps a hidden page's revision, so that no late write brings it back.
            ids, models = [*visible_ids(db), *hidden_ids(db)], published_models(db)
        for pages in from_catalog(catalog, ids):
            write(pages)
            written += sum(page.text is not None for page in pages)
            on_progress(written)
    for model in models:
        index_keywords(catalog, index, model.version)
    return written
