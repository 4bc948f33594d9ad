"""Keep the index in step with the catalog, and rebuild it from there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, select, update

from acird.errors import ConflictError
from acird.method.knowledge.keywords import Method
from acird.method.search.engine import LAST_REVISION, IndexedPage, decode_placement
from acird.method.search.tokens import page_tokens
from acird.method.text.analyser import Analyser
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import decode_runs, get_runs, sized_batches
from acird.storage.catalog.bulk import among
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.models import get_keywords, published_models
from acird.storage.catalog.pages import page_ids
from acird.storage.catalog.state import new_stamp, read_state, set_state
from acird.storage.catalog.tables import pages

THESAURUS = "thesaurus"
Tokens = Mapping[int, tuple[str, str] | None]


def index_pages(system: System, batch: Sequence[Job]) -> None:
    for documents in _stored_documents(system, [job.subject for job in batch]):
        system.index.put(documents)
        with system.catalog.write() as db:
            mark_indexed(db, documents)
    with system.catalog.write() as db:
        leases.finish(db, batch)


def documents_of(db: Connection, ids: Collection[int], tokens: Tokens) -> list[IndexedPage]:
    query = select(*pages.c["id", "revision", "visible", "site", "language", "placement"])
    rows = {row.id: row for row in db.execute(query.where(among(pages.c.id, ids)))}
    documents = []
    for page_id in ids:
        if (row := rows.get(page_id)) and row.visible and (fields := tokens.get(page_id)):
            classes = decode_placement(row.placement)
            documents.append(
                IndexedPage(page_id, row.revision, *fields, row.site, row.language, classes)
            )
        else:
            documents.append(IndexedPage(page_id, row.revision if row else LAST_REVISION, None))
    return documents


def mark_indexed(db: Connection, documents: Sequence[IndexedPage]) -> None:
    written = {document.id: document.revision for document in documents}
    behind = select(pages.c.id, pages.c.revision).where(
        among(pages.c.id, written), pages.c.indexed != pages.c.visible
    )
    ids = [each for each, revision in db.execute(behind).all() if revision == written[each]]
    db.execute(update(pages).where(among(pages.c.id, ids)).values(indexed=pages.c.visible))


def index_keywords(system: System, version: int) -> None:
    for kind in (*Method, THESAURUS):
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        with system.catalog.read() as db:
            for class_id, stored in get_keywords(db, version, kind):
                for keyword in stored["terms"] if kind == THESAURUS else stored:
                    postings[keyword["key"]][class_id] = round(keyword["grade"], 4)
        system.index.put_keywords(version, kind, postings)


def ensure_index(system: System) -> bool:
    """Create the index if it is missing, and ask for it to be filled. Returns whether it was."""
    directory = directory_id(system)
    if (owner := system.index.owner()) == directory:
        return False
    if owner is not None:
        raise ConflictError(
            f"the {system.index.name} data belongs to another directory; set ACIRD_PREFIX to keep "
            "both, or run `acird reindex` to replace it"
        )
    # Asked for first, so that a crash in between cannot leave an empty index unnoticed.
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.INDEX, page_ids(db, pages.c.visible))
        versions = [model.id for model in published_models(db)]
        jobs.enqueue(db, Kind.KEYWORDS, versions, Priority.URGENT)
    system.index.create(directory)
    return True


def restore_keywords(system: System, batch: Sequence[Job]) -> None:
    for job in batch:
        index_keywords(system, job.subject)
    with system.catalog.write() as db:
        leases.finish(db, batch)


def rebuild_index(
    system: System, on_progress: Callable[[int], object] = int, *, is_restored: bool = False
) -> int:
    """Returns the number of pages written."""
    written = 0
    # Otherwise the keywords are written over in place, and searches never go without them.
    if is_restored or system.index.owner() not in (None, directory_id(system)):
        system.index.create(directory_id(system))
        system.index.keep_keywords([])
    with system.index.rebuild(directory_id(system)) as write:
        with system.catalog.read() as db:
            ids, versions = page_ids(db, pages.c.visible), [m.id for m in published_models(db)]
        for documents in _stored_documents(system, ids):
            write(documents)
            on_progress(written := written + len(documents))
    for version in versions:
        index_keywords(system, version)
    return written


def directory_id(system: System) -> str:
    with system.catalog.read() as db:
        if known := read_state(db).directory_id:
            return known
    with system.catalog.write() as db:
        if not read_state(db).directory_id:
            set_state(db, directory_id=new_stamp())
        return read_state(db).directory_id


def _stored_documents(system: System, ids: Sequence[int]) -> Iterator[list[IndexedPage]]:
    with system.catalog.read() as db:
        analyser, groups = system.current(db).analyser, list(sized_batches(db, ids))
    for some in groups:
        with system.catalog.read(snapshot=True) as db:
            documents = documents_of(db, some, _stored_tokens(db, analyser, some))
        yield documents


def _stored_tokens(db: Connection, analyser: Analyser, ids: list[int]) -> Tokens:
    urls = dict(db.execute(select(pages.c.id, pages.c.url).where(among(pages.c.id, ids))).all())
    return {
        page_id: page_tokens(decode_runs(encoded), analyser.address_words(urls[page_id]))
        for page_id, encoded in get_runs(db, ids).items()
    }


INDEX_HANDLERS = {Kind.INDEX: index_pages, Kind.KEYWORDS: restore_keywords}
