"""Go through stored pages after a new model or a change to the analysis. Nothing is crawled."""

from collections.abc import Sequence

from ahocorasick_rs import AhoCorasick
from sqlalchemy import exists

from acird.method.text.chinese import simplify
from acird.runtime.embeddings import embedder_identity
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import in_range, is_open_to_the_model
from acird.runtime.suggestions import stored_pages, suggest
from acird.runtime.system import System
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import get_texts, sized_batches, stored_sizes
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.pages import get_pages, page_ids
from acird.storage.catalog.tables import analyses, pages


def refile_pages(system: System, batch: Sequence[Job]) -> None:
    [job] = batch
    with system.catalog.read() as db:
        current = system.current(db)
        is_open = is_open_to_the_model(current.taxonomy)
        ids = page_ids(db, in_range(job.subject), pages.c.visible, is_open)
        filings = get_filings(db, ids)
        groups = list(sized_batches(db, ids))
    for some in groups:
        with system.catalog.read(snapshot=True) as db:
            rows = get_pages(db, some)
            verdicts = suggest(system, current, stored_pages(system, db, some), filings)
        with system.catalog.write() as db:
            if not leases.still_held(db, batch, unchanged=True):
                break
            latest = get_pages(db, verdicts)
            # A page parsed again meanwhile already has a verdict on its new text.
            same = [
                each for each, row in latest.items() if row.words_digest == rows[each].words_digest
            ]
            moved = settle(db, system.current(db).taxonomy, same, verdicts)
            reindex_later(db, moved, Priority.BACKGROUND)
    with system.catalog.write() as db:
        leases.finish(db, batch)


def rescan_pages(system: System, batch: Sequence[Job]) -> None:
    [job] = batch
    here = (in_range(job.subject), pages.c.visible)
    with system.catalog.read() as db:
        affected = page_ids(db, *here, pages.c.analyser != system.current(db).analyser.version)
        if identity := embedder_identity(system):
            is_embedded = exists().where(
                analyses.c.page_id == pages.c.id, analyses.c.embedder == identity
            )
            affected += page_ids(db, *here, ~is_embedded)
        if job.payload["terms"]:
            terms = AhoCorasick(job.payload["terms"])
            for some in sized_batches(db, page_ids(db, *here)):
                rows = get_pages(db, some)
                for page_id, text in get_texts(db, some).items():
                    whole = f"{rows[page_id].title}\n{text}" if page_id in rows else ""
                    if not whole.isascii() and terms.find_matches_as_indexes(simplify(whole)):
                        affected.append(page_id)
        sizes = stored_sizes(db, affected)
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.PARSE, affected, sizes=sizes)
        leases.finish(db, batch)
