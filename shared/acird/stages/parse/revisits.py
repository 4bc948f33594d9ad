"""Go through stored pages after a new model or a change to the analysis. Nothing is crawled."""

from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick

from acird.method.text.chinese import simplify
from acird.runtime.embeddings import identity_of
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import manual_classes
from acird.runtime.suggestions import stored_pages, suggest
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import get_texts, sized_batches, stored_sizes
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.selections import outdated_ids, readable_ids, unfiled_ids


def refile_pages(system: System, batch: Sequence[Job]) -> None:
    [job] = batch
    with system.catalog.read() as db:
        current = system.catalog.current(db)
        ids = unfiled_ids(db, job.subject, manual_classes(current.taxonomy))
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
            if not leases.still_held(db, batch, unchanged=True):
                break
            latest = get_pages(db, verdicts)
            # A page parsed again meanwhile already has a verdict on its new text.
            same = [
                each for each, row in latest.items() if row.words_digest == rows[each].words_digest
            ]
            moved = settle(db, system.catalog.current(db).taxonomy, same, verdicts)
            reindex_later(db, moved, Priority.BACKGROUND)
    with system.catalog.write() as db:
        leases.finish(db, batch)


def rescan_pages(system: System, batch: Sequence[Job]) -> None:
    """Queue for parsing the pages of one range that are outdated, or hold a changed term."""
    [job] = batch
    with system.catalog.read() as db:
        analyser = system.catalog.current(db).analyser
        affected = outdated_ids(db, job.subject, analyser.version, identity_of(system.embedder))
        if terms := job.payload["terms"]:
            affected += _pages_with_terms(db, readable_ids(db, job.subject), terms)
        sizes = stored_sizes(db, affected)
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.PARSE, affected, sizes=sizes)
        leases.finish(db, batch)


def _pages_with_terms(db: Connection, page_ids: list[int], terms: list[str]) -> Iterator[int]:
    finder = AhoCorasick(terms)
    for ids in sized_batches(db, page_ids):
        pages = get_pages(db, ids)
        for page_id, text in get_texts(db, pages.keys()).items():
            whole = f"{pages[page_id].title}\n{text}"
            if not whole.isascii() and finder.find_matches_as_indexes(simplify(whole)):
                yield page_id
