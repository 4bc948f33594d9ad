"""Go through stored pages after a new model or a change to the analysis. Nothing is crawled."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ahocorasick_rs import AhoCorasick

from acird.method.filing.suggestions import Verdict
from acird.method.text.chinese import simplify
from acird.runtime.placement import reindex_later, settle, unsettled
from acird.runtime.schedule import manual_classes, request_embedding
from acird.runtime.suggestions import stored_pages, suggest
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import get_texts, sized_batches, stored_sizes
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.embeddings import unembedded_ids
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.selections import outdated_ids, readable_ids, unfiled_ids
from acird.storage.catalog.state import read_state

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


def refile_pages(system: System, batch: Sequence[Job]) -> None:
    [job] = batch
    with system.catalog.read() as db:
        ids = unfiled_ids(db, job.subject, manual_classes(system.catalog.current(db).taxonomy))
        # A page that waits to be embedded is filed after that.
        waiting = set(_unembedded(system.embedder, db, ids))
    ready = [each for each in ids if each not in waiting]
    refile(system.catalog, system.embedder, batch, ready, Priority.BACKGROUND)
    system.catalog.write_shared(leases.finish, batch)


def refile(
    catalog: Catalog,
    embedder: "Embedder | None",
    batch: Sequence[Job],
    ids: Sequence[int],
    priority: Priority,
) -> None:
    """File stored pages by the serving model, and ask at this `priority` for the index to follow.

    Only the pages that the model changes are locked and written, and only those that it moves to
    other classes are indexed again.
    """
    with catalog.read() as db:
        current = catalog.current(db)
        filings = get_filings(db, ids)
        groups = list(sized_batches(db, ids))

    def store(db: Connection, verdicts: Mapping[int, Verdict], judged: Mapping[int, str]) -> bool:
        latest = get_pages(db, judged)
        # A newer model files these pages itself.
        is_outdated = read_state(db).model != current.state.model
        if is_outdated or not leases.still_held(db, batch, unchanged=True):
            return False
        # A page parsed again meanwhile already has a verdict on its new text.
        same = [each for each, page in latest.items() if page.words_digest == judged[each]]
        reindex_later(db, settle(db, catalog.current(db).taxonomy, same, verdicts), priority)
        return True

    for some in groups:
        with catalog.read(snapshot=True) as db:
            pages = stored_pages(embedder, db, some)
            verdicts = suggest(catalog, embedder, current, pages, filings)
            changing = get_pages(db, unsettled(db, current.taxonomy, verdicts))
        judged = {page.id: page.words_digest for page in changing.values()}
        if judged and not catalog.write_shared(store, verdicts, judged):
            break


def rescan_pages(system: System, batch: Sequence[Job]) -> None:
    """Queue the pages of one range that are outdated, hold a changed term, or lack an embedding."""
    [job] = batch
    with system.catalog.read() as db:
        analyser = system.catalog.current(db).analyser
        affected = outdated_ids(db, job.subject, analyser.version)
        readable = readable_ids(db, job.subject)
        if terms := job.payload["terms"]:
            affected += _pages_with_terms(db, readable, terms)
        sizes = stored_sizes(db, affected)
        unembedded = _unembedded(system.embedder, db, readable)

    def store(db: Connection) -> None:
        lock_pages(db, [*affected, *unembedded])
        jobs.enqueue(db, Kind.PARSE, affected, sizes=sizes)
        request_embedding(db, unembedded, job.priority)
        leases.finish(db, batch)

    system.catalog.write_shared(store)


def _unembedded(embedder: "Embedder | None", db: Connection, page_ids: list[int]) -> list[int]:
    return unembedded_ids(db, page_ids, embedder.identity) if embedder else []


def _pages_with_terms(db: Connection, page_ids: list[int], terms: list[str]) -> Iterator[int]:
    finder = AhoCorasick(terms)
    for ids in sized_batches(db, page_ids):
        pages = get_pages(db, ids)
        for page_id, text in get_texts(db, pages.keys()).items():
            whole = f"{pages[page_id].title}\n{text}"
            if not whole.isascii() and finder.find_matches_as_indexes(simplify(whole)):
                yield page_id
