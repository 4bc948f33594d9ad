"""The parse job: read a batch of pages, file them, store what was found, and index it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import IndexedPage
from acird.runtime.duplicates import regroup
from acird.runtime.embeddings import identity_of, unpack_parts
from acird.runtime.filing_rules import is_filed_by_people
from acird.runtime.index_pages import indexed_pages
from acird.runtime.index_sync import index_stored, record_written
from acird.runtime.placement import settle
from acird.runtime.schedule import note_arrivals, request_embedding, request_learning
from acird.runtime.suggestions import PageText, suggest
from acird.runtime.system import System
from acird.stages.parse.canonicals import follow_canonicals
from acird.stages.parse.frontier import Visited, follow
from acird.stages.parse.long_listings import ENTRIES_AT_ONCE, follow_early_parts
from acird.stages.parse.preparation import Ready, ToRead, prepare_pages
from acird.stages.parse.shared_texts import doubt_shared_texts
from acird.stages.sources.rules import file_by_rules
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import (
    delete_analyses,
    store_analyses,
)
from acird.storage.catalog.contents import (
    contents_of,
    drop_unused_contents,
    get_packed_contents,
    store_contents,
)
from acird.storage.catalog.database import Connection
from acird.storage.catalog.downloads import delete_downloads, get_downloads
from acird.storage.catalog.embeddings import StoredEmbedding, get_stored_embeddings
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import BATCH_BYTES, Job, Kind, Priority
from acird.storage.catalog.lexicon import note_languages, outdate_lexicon
from acird.storage.catalog.page_parts import Download
from acird.storage.catalog.page_values import Origin, StoredPage
from acird.storage.catalog.pages import get_pages, raise_revisions, update_pages
from acird.storage.catalog.state import State, set_state
from acird.storage.catalog.submissions import (
    Frontier,
    get_frontiers,
    mark_expanded,
)
from acird.storage.catalog.trash import barred_keys
from acird.storage.catalog.twins import lock_twins
from acird.urls import page_key

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# Small downloads can hold much text or take long, so a batch ends early at either of these.
_HELD_CHARACTERS = 10 * BATCH_BYTES
_BATCH_SECONDS = 60


class _Stored(NamedTuple):
    pages: dict[int, StoredPage]
    # The pages that have, or have just had, twins.
    regrouped: set[int]


def parse_pages(system: System, batch: Sequence[Job]) -> None:
    catalog, ids = system.catalog, [job.subject for job in batch]
    with catalog.read(snapshot=True) as db:
        current = catalog.current(db)
        pages = get_pages(db, ids)
        contents = get_packed_contents(db, {p.content or p.doubted_content for p in pages.values()})
        downloads = get_downloads(db, ids)
        to_deleted = _led_to_deleted(db, pages, downloads)
        filings = get_filings(db, ids)
        frontiers = get_frontiers(db, ids)
        embeddings = get_stored_embeddings(db, ids, identity_of(system.embedder))

    linked = {frontier.page_id for frontier in frontiers if frontier.depth > 0}
    to_read = (
        ToRead(
            page,
            stored=contents.get(page.content or page.doubted_content),
            download=downloads.get(page.id),
            wants_links=page.id in linked,
            leads_to_deleted=page.id in to_deleted,
        )
        for page in pages.values()
    )
    ready = _take_some(prepare_pages(current.analyser, to_read))
    if put_back := [job for job in batch if job.subject in pages and job.subject not in ready]:
        catalog.write_shared(leases.release, put_back)
        batch = [job for job in batch if job not in put_back]
    for job in (job for job in batch if job.subject in ready):
        ready[job.subject].reading = follow_early_parts(catalog, job, ready[job.subject].reading)
    # These are searchable by their words first. The embed job then files them.
    to_embed = _keep_embeddings(system.embedder, ready, embeddings) if system.embedder else set()
    # Without a model, nothing would look at the words.
    has_model = current.state.model is not None
    unfiled = (
        PageText(each.page.url, each.page.site, each.runs() if has_model else [], each.embedding, i)
        for i, each in ready.items()
        if each.analysis
        and i not in to_embed
        and not is_filed_by_people(filings[i], current.taxonomy)
    )
    verdicts = suggest(system.catalog, system.embedder, current, unfiled, filings)

    def store(db: Connection, ready: Mapping[int, Ready]) -> _Stored | None:
        latest = catalog.current(db)
        if _outdates(latest.state, current.state):
            leases.release(db, batch)
            return None
        lock_twins(db, ready, _keys_named(ready.values()))
        held = [job for job in leases.still_held(db, batch, unchanged=True) if job.subject in ready]
        ready = {job.subject: ready[job.subject] for job in held}
        regrouped = _store(db, latest.taxonomy, ready, verdicts, batch[0].priority)
        pages = get_pages(db, ready)
        has_filed = _follow_all(db, frontiers, pages, ready)
        _record_failures(db, held, ready)
        shells = [page_id for page_id, each in ready.items() if each.reading.needs_browser]
        jobs.enqueue(db, Kind.FETCH, shells, batch[0].priority, payload={"render": True})
        request_embedding(db, to_embed & ready.keys(), batch[0].priority)
        if latest.state.embedder not in ("", identity_of(system.embedder)):
            # The next process that has that model will look for the pages that lack it.
            set_state(db, embedder="")
        arrived = sum(each.reads_otherwise for i, each in ready.items() if i in verdicts)
        if has_model and arrived:
            note_arrivals(db, arrived)
        has_changed = regrouped or has_filed or any(each.reads_otherwise for each in ready.values())
        if has_changed and any(job.payload.get("learn", True) for job in held):
            request_learning(db, system.settings.learn_delay)
        return _Stored(pages, regrouped)

    if not (stored := catalog.write_shared(store, ready)):
        return
    pages, regrouped = stored
    # A page with twins is indexed from the catalog, which has their words too.
    tokens = {page_id: each.tokens for page_id, each in ready.items() if each.tokens}
    alone = indexed_pages([page for page in pages.values() if page.id not in regrouped], tokens, {})
    system.index.put(alone)
    if regrouped:
        index_stored(catalog, system.index, sorted(regrouped))
    catalog.write_shared(_finish, batch, alone)


def _finish(db: Connection, batch: Sequence[Job], indexed: Sequence[IndexedPage]) -> None:
    leases.finish(db, batch)
    record_written(db, indexed)


def _keys_named(ready: Iterable[Ready]) -> Iterator[str]:
    """The texts and addresses by which other pages may be tied to these."""
    for each in ready:
        page, changes = each.page, each.reading.changes
        yield changes.get("twin_key", "")
        if not page.supplied:
            yield page.key
            yield changes.get("served_digest", page.served_digest)
            yield changes.get("canonical_key", page.canonical_key)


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


def _outdates(latest: State, used: State) -> bool:
    return (latest.analyser_stamp, latest.model) != (used.analyser_stamp, used.model)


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


def _store(
    db: Connection,
    taxonomy: Taxonomy,
    ready: Mapping[int, Ready],
    verdicts: Mapping[int, Verdict],
    priority: Priority,
) -> set[int]:
    """Write a batch's readings. Returns the pages that have, or have just had, twins."""
    store_contents(db, (each.content for each in ready.values() if each.content))
    store_analyses(db, (each.analysis for each in ready.values() if each.analysis))
    delete_analyses(db, [page_id for page_id, each in ready.items() if not each.analysis])
    delete_downloads(db, [i for i, each in ready.items() if not each.reading.keeps_download])
    update_pages(db, {page_id: each.reading.changes for page_id, each in ready.items()})
    fetched = [each for each in ready.values() if "served_digest" in each.reading.changes]
    drop_unused_contents(db, contents_of(each.page for each in fetched))
    doubt_shared_texts(db, _served_texts(ready))
    _note_languages(db, [each for each in ready.values() if each.languages])

    pages = get_pages(db, ready)
    pages |= {page.id: page for page in follow_canonicals(db, pages.values())}
    regrouped = regroup(db, pages.values())
    changed = list(ready.keys() | regrouped)
    file_by_rules(db, taxonomy, ready.keys())
    settle(db, taxonomy, changed, verdicts)
    raise_revisions(db, changed)
    # Should this process end before it has indexed them, these jobs do it.
    jobs.enqueue(db, Kind.INDEX, regrouped - ready.keys(), priority)
    return regrouped


def _record_failures(db: Connection, held: Sequence[Job], ready: Mapping[int, Ready]) -> None:
    """Fail jobs along with the deletion of their downloads, or a second try would find no fault."""
    for job in held:
        each = ready[job.subject]
        if each.reading.failure:
            leases.fail(db, job, each.reading.failure)
            if each.analysis or each.page.indexed:
                jobs.enqueue(db, Kind.INDEX, [job.subject], job.priority)


def _note_languages(db: Connection, stemmed: Sequence[Ready]) -> None:
    if stemmed:
        note_languages(db, {code for each in stemmed for code in each.languages})
    # Pages that are analysed again may get new terms, but the lexicon watches only their count.
    if any(each.page.analyser not in ("", each.reading.changes["analyser"]) for each in stemmed):
        outdate_lexicon(db)


def _served_texts(ready: Mapping[int, Ready]) -> dict[str, bool]:
    """Whether each text that these pages last showed is only a few words, by its digest."""
    return {
        served: each.reading.served_few_words
        for each in ready.values()
        if (served := each.reading.changes.get("served_digest", each.page.served_digest))
        and each.reading.served_few_words is not None
    }


def _follow_all(
    db: Connection,
    frontiers: Sequence[Frontier],
    pages: Mapping[int, StoredPage],
    ready: Mapping[int, Ready],
) -> bool:
    """Follow the links that crawls still want. Returns whether any page was filed."""
    if not frontiers:
        return False
    # A page that has yet to be fetched is followed after that.
    unfetched = jobs.open_subjects(db, Kind.FETCH, {each.page_id for each in frontiers})
    # One that has gained depth since its links were read has been queued again.
    followed = set(frontiers).intersection(get_frontiers(db, ready.keys() - unfetched))
    # A shell has more links once it is rendered.
    mark_expanded(db, [each for each in followed if not ready[each.page_id].reading.needs_browser])
    visited = (
        Visited(each, pages[each.page_id], ready[each.page_id].reading)
        for each in frontiers
        if each in followed
    )
    return follow(db, visited)
