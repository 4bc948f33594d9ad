"""The parse handler: read pages, file them, store what was found, and index it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from acird.formats.documents import Document
from acird.method.filing.suggestions import Verdict
from acird.method.search.tokens import page_tokens
from acird.method.text.signature import encode_signature
from acird.runtime.embeddings import embedder_identity, load_embedder, stored_embeddings
from acird.runtime.index_sync import documents_of, mark_indexed
from acird.runtime.placement import is_filed_by_people, settle
from acird.runtime.schedule import request_learning
from acird.runtime.suggestions import PageText, suggest
from acird.runtime.system import Current, System
from acird.stages.parse.duplicates import flag_placeholders, merge_duplicates
from acird.stages.parse.frontier import follow
from acird.stages.parse.page_reader import PageReader, Reading
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.analyses import encode_runs, pack_analysis
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.downloads import delete_downloads, get_downloads
from acird.storage.catalog.filings import get_filings
from acird.storage.catalog.job_kinds import Job, Kind
from acird.storage.catalog.pages import (
    PageRow,
    digest,
    get_bodies,
    get_pages,
    keep_former_bodies,
    pack_body,
    raise_revisions,
    store_bodies,
    update_pages,
)
from acird.storage.catalog.state import State, set_state
from acird.storage.catalog.submissions import Frontier, get_frontiers, mark_expanded
from acird.storage.catalog.tables import analyses

if TYPE_CHECKING:
    from acird.method.arrays import Array


@dataclass
class _Parsed:
    """A reading, made ready to store before the write lock is taken."""

    reading: Reading
    body: dict[str, bytes | None] | None = None
    analysis: dict[str, Any] | None = None
    tokens: tuple[str, str] | None = None


def parse_pages(system: System, batch: Sequence[Job]) -> None:
    ids = [job.subject for job in batch]
    with system.catalog.read() as db:
        current = system.current(db)
        rows, bodies, downloads = get_pages(db, ids), get_bodies(db, ids), get_downloads(db, ids)
        filings, embedded = get_filings(db, ids), stored_embeddings(system, db, ids)
        frontiers = get_frontiers(db, ids)
    linked = {frontier.page_id for frontier in frontiers if frontier.depth > 0}

    parsed = {}
    for page_id, row in rows.items():
        reader = PageReader(current.analyser, row, wants_links=page_id in linked)
        reading = reader.read(Document(*bodies.get(page_id, ())), downloads.get(page_id))
        parsed[page_id] = _prepare(current, row, reading)
    embeddings = _embed(system, rows, parsed, embedded)
    unfiled = (
        PageText(rows[each].url, rows[each].site, analysis.runs, embeddings.get(each), each)
        for each, page in parsed.items()
        if (analysis := page.reading.analysis)
        and not is_filed_by_people(filings[each], current.taxonomy)
    )
    verdicts = suggest(system, current, unfiled, filings)

    with system.catalog.write() as db:
        latest = system.current(db)
        if _outdates(latest.state, current.state):
            leases.release(db, batch)
            return
        held = [
            job for job in leases.still_held(db, batch, unchanged=True) if job.subject in parsed
        ]
        parsed = {job.subject: parsed[job.subject] for job in held}
        has_merged_or_filed = _store(db, latest, parsed, verdicts, frontiers)
        changed = has_merged_or_filed or any(
            _reads_otherwise(rows[i], p.reading) for i, p in parsed.items()
        )
        if latest.state.embedder not in ("", embedder_identity(system)):
            # The next process that has that model will look for the pages that lack it.
            set_state(db, embedder="")
        if changed and any(job.payload.get("learn", True) for job in held):
            request_learning(db, system.settings.learn_delay)
        documents = documents_of(db, parsed, {each: p.tokens for each, p in parsed.items()})

    system.index.put(documents)
    with system.catalog.write() as db:
        mark_indexed(db, documents)
        for job in held:
            if failure := parsed[job.subject].reading.failure:
                leases.fail(db, job, failure)
        leases.finish(db, batch)


def _embed(
    system: System, rows: dict[int, PageRow], parsed: dict[int, _Parsed], stored: "dict[int, Array]"
) -> "dict[int, Array]":
    """A page that reads as it did keeps its embedding."""
    embedder, found = load_embedder(system), {}
    for page_id, page in parsed.items():
        if page.analysis and (analysis := page.reading.analysis):
            page.analysis |= {"embedder": None, "embedding": None}
            if embedder:
                is_same = page.reading.changes["words_digest"] == rows[page_id].words_digest
                known = stored.get(page_id) if is_same else None
                found[page_id] = (
                    embedder.embed_page(analysis.title, analysis.text) if known is None else known
                )
                page.analysis |= {
                    "embedder": embedder.identity,
                    "embedding": found[page_id].tobytes(),
                }
    return found


def _outdates(latest: State, used: State) -> bool:
    return (latest.analyser_stamp, latest.model) != (used.analyser_stamp, used.model)


def _prepare(current: Current, page: PageRow, reading: Reading) -> _Parsed:
    parsed = _Parsed(reading)
    if reading.new_body and reading.changes["body_digest"] != page.body_digest:
        parsed.body = pack_body(reading.new_body.text, reading.new_body.html)
    reading.changes |= {"visible": reading.analysis is not None, "duplicate_of": None}
    if analysis := reading.analysis:
        encoded = encode_runs(analysis.runs)
        parsed.analysis = pack_analysis(page.id, analysis, encoded)
        parsed.tokens = page_tokens(analysis.runs, current.analyser.address_words(page.url))
        reading.changes |= {
            "title": analysis.title,
            "language": analysis.language,
            "words_digest": digest(encoded),
            "analyser": current.analyser.version,
            "signature": encode_signature(analysis.runs),
        }
    return parsed


def _store(
    db: Connection,
    current: Current,
    parsed: dict[int, _Parsed],
    verdicts: dict[int, Verdict],
    frontiers: Sequence[Frontier],
) -> bool:
    """Returns whether pages were merged, or filed by a sitemap or a feed."""
    new_bodies = {each: p.body for each, p in parsed.items() if p.body}
    keep_former_bodies(db, new_bodies.keys())
    store_bodies(db, new_bodies)
    delete_downloads(db, parsed.keys())
    upsert(db, analyses, [p.analysis for p in parsed.values() if p.analysis])
    update_pages(db, {each: p.reading.changes for each, p in parsed.items()})

    served = {p.reading.changes.get("served_digest", "") for p in parsed.values()} - {""}
    flag_placeholders(db, served)
    rows = get_pages(db, parsed)
    merged = merge_duplicates(db, rows.values())
    twins = merged - parsed.keys()
    settle(db, current.taxonomy, [*parsed, *twins], verdicts)
    raise_revisions(db, [*parsed, *twins])
    jobs.enqueue(db, Kind.INDEX, twins)
    has_filed = bool(frontiers) and _follow_all(db, frontiers, rows, parsed)
    return has_filed or bool(merged)


def _follow_all(
    db: Connection,
    frontiers: Sequence[Frontier],
    rows: dict[int, PageRow],
    parsed: dict[int, _Parsed],
) -> bool:
    """Returns whether any page was filed."""
    # A page that has yet to be fetched is followed after that.
    unfetched = jobs.open_subjects(db, Kind.FETCH, {each.page_id for each in frontiers})
    # One that has gained depth since its links were read has been queued again.
    followed = set(frontiers).intersection(get_frontiers(db, parsed.keys() - unfetched))
    mark_expanded(db, followed)
    has_filed = False
    for frontier in filter(followed.__contains__, frontiers):
        has_filed |= follow(db, frontier, rows[frontier.page_id], parsed[frontier.page_id].reading)
    return has_filed


def _reads_otherwise(before: PageRow, reading: Reading) -> bool:
    words = reading.changes.get("words_digest", before.words_digest)
    return (words, reading.changes["visible"]) != (before.words_digest, before.visible)
