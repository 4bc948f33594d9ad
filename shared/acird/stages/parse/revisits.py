"""Go through stored pages after a new model or a change to the analysis. Nothing is crawled."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ahocorasick_rs import AhoCorasick

from acird.method.text.chinese import simplify
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import manual_classes, request_embedding
from acird.runtime.suggestions import stored_pages, suggest
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import get_texts, sized_batches, stored_sizes
from acird.storage.catalog.database import Connection
from acird.storage.catalog.embeddings import unembedded_ids
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Kind, Priority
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
    refile(system, batch, [each for each in ids if each not in waiting], Priority.BACKGROUND)
    with system.catalog.write() as db:
        leases.finish(db, batch)


def refile(system: System, batch: Sequence[Job], ids: Sequence[int], priority: Priority) -> None:
    """File stored pages by the serving model, and ask at this `priority` for the index to follow."""
    with system.catalog.read() as db:
        current = system.catalog.current(db)
        filings = get_filings(db, ids)
        groups = list(sized_batches(db, ids))
    for some in groups:
        with system.catalog.read(snapshot=True) as db:
            rows = get_pages(db, some)
            verdicts = suggest(
                system.catalog,
                system.embedder,
                current,
                stored_pages(system.embedder, db, some),
                filings,
            )
        with system.catalog.write() as db:
            # A newer model files these pages itself.
            is_outdated = read_state(db).model != current.state.model
            if is_outdated or not leases.still_held(db, batch, unchanged=True):
                break
            latest = get_pages(db, verdicts)
            # A page parsed again meanwhile already has a verdict on its new text.
            same = [
                each for each, row in latest.items() if row.words_digest == rows[each].words_digest
            ]
            moved = settle(db, system.catalog.current(db).taxonomy, same, verdicts)
            reindex_later(db, moved, priority)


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
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.PARSE, affected, sizes=sizes)
        request_embedding(db, unembedded, job.priority)
        leases.finish(db, batch)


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
