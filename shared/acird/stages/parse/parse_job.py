"""The parse job: read a batch of pages, file them, store what was found, and index it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from acird.method.search.engine import IndexedPage
from acird.runtime.embeddings import identity_of, unpack_parts
from acird.runtime.filing_rules import is_filed_by_people
from acird.runtime.index_pages import indexed_pages
from acird.runtime.index_sync import index_stored, record_written
from acird.runtime.suggestions import PageText, suggest
from acird.runtime.system import System
from acird.stages.parse.batch_writes import ParsedBatch, Written, write_batch
from acird.stages.parse.long_listings import ENTRIES_AT_ONCE, follow_early_parts
from acird.stages.parse.preparation import Ready, ToRead, prepare_pages
from acird.storage.catalog import leases
from acird.storage.catalog.contents import (
    get_packed_contents,
)
from acird.storage.catalog.database import Connection, Current
from acird.storage.catalog.downloads import get_downloads
from acird.storage.catalog.embeddings import StoredEmbedding, get_stored_embeddings
from acird.storage.catalog.filings import Filing, get_filings
from acird.storage.catalog.job_kinds import BATCH_BYTES, Job
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import Origin, StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.submissions import (
    Frontier,
    get_frontiers,
)
from acird.storage.catalog.trash import barred_keys
from acird.urls import page_key

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# Small downloads can hold much text or take long, so a batch ends early at either of these.
_HELD_CHARACTERS = 10 * BATCH_BYTES
_BATCH_SECONDS = 60


class _Inputs(NamedTuple):
    """What the catalog holds of a batch's pages, at one moment."""

    current: Current
    to_read: dict[int, ToRead]
    filings: Mapping[int, list[Filing]]
    frontiers: list[Frontier]
    embeddings: Mapping[int, StoredEmbedding]


def parse_pages(system: System, batch: Sequence[Job]) -> None:
    catalog, embedder = system.catalog, system.embedder
    inputs = _load(system, [job.subject for job in batch])
    ready = _take_some(prepare_pages(inputs.current.analyser, inputs.to_read.values()))
    if unread := inputs.to_read.keys() - ready.keys():
        catalog.write_shared(leases.release, [job for job in batch if job.subject in unread])
        batch = [job for job in batch if job.subject not in unread]
    for job in batch:
        if each := ready.get(job.subject):
            each.reading = follow_early_parts(catalog, job, each.reading)
    # These are searchable by their words first. The embed job then files them.
    to_embed = _keep_embeddings(embedder, ready, inputs.embeddings) if embedder else set()
    to_file = _to_file(inputs, [each for each in ready.values() if each.page.id not in to_embed])
    verdicts = suggest(catalog, embedder, inputs.current, to_file, inputs.filings)

    parsed = ParsedBatch(batch, inputs.current.state, ready, verdicts, inputs.frontiers, to_embed)
    if written := catalog.write_shared(write_batch, system, parsed):
        catalog.write_shared(_finish, batch, _index(system, ready, written))


def _load(system: System, ids: list[int]) -> _Inputs:
    with system.catalog.read(snapshot=True) as db:
        pages = get_pages(db, ids)
        contents = get_packed_contents(db, {p.content or p.doubted_content for p in pages.values()})
        downloads = get_downloads(db, ids)
        to_deleted = _led_to_deleted(db, pages, downloads)
        frontiers = get_frontiers(db, ids)
        linked = {frontier.page_id for frontier in frontiers if frontier.depth > 0}
        to_read = {
            page.id: ToRead(
                page,
                stored=contents.get(page.content or page.doubted_content),
                download=downloads.get(page.id),
                wants_links=page.id in linked,
                leads_to_deleted=page.id in to_deleted,
            )
            for page in pages.values()
        }
        embeddings = get_stored_embeddings(db, ids, identity_of(system.embedder))
        return _Inputs(
            system.catalog.current(db), to_read, get_filings(db, ids), frontiers, embeddings
        )


def _to_file(inputs: _Inputs, ready: Iterable[Ready]) -> Iterator[PageText]:
    """The readable pages that no person has filed."""
    # Without a model, nothing would look at the words.
    has_model = inputs.current.state.model is not None
    for each in ready:
        page = each.page
        if each.analysis and not is_filed_by_people(
            inputs.filings[page.id], inputs.current.taxonomy
        ):
            runs = each.runs() if has_model else []
            yield PageText(page.url, page.site, runs, each.embedding, page.id)


def _index(system: System, ready: Mapping[int, Ready], written: Written) -> list[IndexedPage]:
    """Make the pages searchable. Returns those without twins, as the index was given them."""
    tokens = {page_id: each.tokens for page_id, each in ready.items() if each.tokens}
    alone = [page for page in written.pages.values() if page.id not in written.regrouped]
    indexed = indexed_pages(alone, tokens, {})
    system.index.put(indexed)
    if written.regrouped:
        # The catalog has their twins' words too.
        index_stored(system.catalog, system.index, sorted(written.regrouped))
    return indexed


def _finish(db: Connection, batch: Sequence[Job], indexed: Sequence[IndexedPage]) -> None:
    leases.finish(db, batch)
    record_written(db, indexed)


def _led_to_deleted(
    db: Connection, pages: Mapping[int, StoredPage], downloads: Mapping[int, Download]
) -> set[int]:
    """The links that a crawl has newly found, and that redirect to pages which editors deleted."""
    new = (page for page in pages.values() if page.origin == Origin.FOUND and page.is_blank)
    targets = {
        page.id: page_key(downloads[page.id].url)
        for page in new
        if page.id in downloads and downloads[page.id].url != page.url
    }
    barred = barred_keys(db, targets.values()) if targets else {}
    return {page_id for page_id, key in targets.items() if key in barred}


def _take_some(prepared: Iterable[Ready]) -> dict[int, Ready]:
    """Take pages, by id, until they are all that one batch should hold."""
    ready, size, entries, deadline = {}, 0, 0, time.monotonic() + _BATCH_SECONDS
    for each in prepared:
        ready[each.page.id] = each
        size += each.size
        entries += each.entry_count
        if size > _HELD_CHARACTERS or entries > ENTRIES_AT_ONCE or time.monotonic() > deadline:
            break
    return ready


def _keep_embeddings(
    embedder: "Embedder", ready: Mapping[int, Ready], stored: Mapping[int, StoredEmbedding]
) -> set[int]:
    """Let each page that reads as it did keep its embedding. Returns those that need a new one."""
    to_embed = set()
    for page_id, each in ready.items():
        if each.analysis and page_id in stored and not each.reads_otherwise:
            each.embedding = unpack_parts(embedder, stored[page_id].embedding)[0]
            each.analysis = each.analysis._replace(**stored[page_id]._asdict())
        elif each.analysis:
            to_embed.add(page_id)
    return to_embed
