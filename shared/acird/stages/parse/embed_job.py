"""The embed job: embed pages that are already searchable by their words, and then file them."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from acird.runtime.embeddings import embed_stored
from acird.runtime.filing_rules import is_filed_by_people
from acird.runtime.schedule import note_arrivals
from acird.runtime.system import System
from acird.stages.parse.revisits import refile
from acird.storage.catalog import leases
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.embeddings import StoredEmbedding, store_embeddings, unembedded_ids
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Priority
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.state import read_state, set_state

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# New pages wait for the parser at most about this long.
_BATCH_SECONDS = 3


def embed_pages(system: System, batch: Sequence[Job]) -> None:
    catalog, embedder = system.catalog, system.embedder
    ids = [job.subject for job in batch]
    left = _embed_some(catalog, embedder, ids) if embedder else set()
    with catalog.read() as db:
        current = catalog.current(db)
        filings = get_filings(db, ids)
    done = [job for job in batch if job.subject not in left]
    unfiled = [
        job.subject
        for job in done
        if not is_filed_by_people(filings[job.subject], current.taxonomy)
    ]
    refile(catalog, embedder, done, unfiled, min(batch[0].priority, Priority.BULK))

    def finish(db: Connection) -> None:
        leases.release(db, [job for job in leases.still_held(db, batch) if job.subject in left])
        leases.finish(db, done)
        if not embedder or read_state(db).embedder != embedder.identity:
            # The next process that has the directory's model will look for the pages that lack it.
            set_state(db, embedder="")
        if current.state.model and unfiled:
            note_arrivals(db, len(unfiled))

    catalog.write_shared(finish)


def _embed_some(catalog: Catalog, embedder: "Embedder", page_ids: list[int]) -> set[int]:
    """Embed pages for as long as a batch may take. Returns those that are left."""
    deadline = time.monotonic() + _BATCH_SECONDS
    made: list[StoredEmbedding] = []
    with catalog.read(snapshot=True) as db:
        before = get_pages(db, unembedded_ids(db, page_ids, embedder.identity))
        for page_id, parts in embed_stored(embedder, db, before):
            sketch = embedder.sketch(parts[0])
            made.append(StoredEmbedding(page_id, embedder.identity, parts.tobytes(), sketch))
            if time.monotonic() > deadline:
                break

    def store(db: Connection) -> None:
        latest = get_pages(db, before)
        # A page that was parsed again meanwhile has asked for another embedding.
        same = {i for i, page in latest.items() if page.words_digest == before[i].words_digest}
        store_embeddings(db, [each for each in made if each.page_id in same])

    catalog.write_shared(store)
    return before.keys() - {each.page_id for each in made}
