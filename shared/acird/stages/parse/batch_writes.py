"""Write what a parser has made of a batch of pages, and ask for the work that follows from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.duplicates import regroup
from acird.runtime.embeddings import identity_of
from acird.runtime.placement import settle
from acird.runtime.schedule import note_arrivals, request_embedding, request_learning
from acird.runtime.system import System
from acird.stages.parse.canonicals import follow_canonicals
from acird.stages.parse.frontier import Visited, follow
from acird.stages.parse.preparation import Ready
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
    store_contents,
)
from acird.storage.catalog.database import Connection
from acird.storage.catalog.downloads import delete_downloads
from acird.storage.catalog.job_kinds import Job, Kind, Priority
from acird.storage.catalog.lexicon import note_languages, outdate_lexicon
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages, raise_revisions, update_pages
from acird.storage.catalog.state import State, set_state
from acird.storage.catalog.submissions import (
    Frontier,
    get_frontiers,
    mark_expanded,
)
from acird.storage.catalog.twins import lock_twins


@dataclass(frozen=True)
class ParsedBatch:
    """Pages that have been read and judged, by id. `state` is the directory's when that began."""

    jobs: Sequence[Job]
    state: State
    ready: Mapping[int, Ready]
    verdicts: Mapping[int, Verdict]
    frontiers: Sequence[Frontier]
    to_embed: set[int]


class Written(NamedTuple):
    pages: dict[int, StoredPage]
    # The pages that have, or have just had, twins.
    regrouped: set[int]


def write_batch(db: Connection, system: System, batch: ParsedBatch) -> Written | None:
    """Write the pages whose jobs are still held. With a newer model or analyser, put all back."""
    latest, priority = system.catalog.current(db), batch.jobs[0].priority
    if _outdates(latest.state, batch.state):
        leases.release(db, batch.jobs)
        return None
    lock_twins(db, batch.ready, _keys_named(batch.ready.values()))
    unchanged = leases.still_held(db, batch.jobs, unchanged=True)
    held = [job for job in unchanged if job.subject in batch.ready]
    ready = {job.subject: batch.ready[job.subject] for job in held}

    regrouped = _store(db, latest.taxonomy, ready, batch.verdicts, priority)
    pages = get_pages(db, ready)
    has_filed = _follow_all(db, batch.frontiers, pages, ready)
    _record_failures(db, held, ready)

    shells = [page_id for page_id, each in ready.items() if each.reading.needs_browser]
    jobs.enqueue(db, Kind.FETCH, shells, priority, payload={"render": True})
    request_embedding(db, batch.to_embed & ready.keys(), priority)
    if latest.state.embedder not in ("", identity_of(system.embedder)):
        # The next process that has that model will look for the pages that lack it.
        set_state(db, embedder="")
    changed = {page_id for page_id, each in ready.items() if each.reads_otherwise}
    if latest.state.model is not None and (arrived := changed & batch.verdicts.keys()):
        note_arrivals(db, len(arrived))
    if (changed or regrouped or has_filed) and any(job.payload.get("learn", True) for job in held):
        request_learning(db, system.settings.learn_delay)
    return Written(pages, regrouped)


def _keys_named(ready: Iterable[Ready]) -> Iterator[str]:
    """The texts and addresses by which other pages may be tied to these."""
    for each in ready:
        page, changes = each.page, each.reading.changes
        yield changes.get("twin_key", "")
        if not page.supplied:
            yield page.key
            yield changes.get("served_digest", page.served_digest)
            yield changes.get("canonical_key", page.canonical_key)


def _outdates(latest: State, used: State) -> bool:
    return (latest.analyser_stamp, latest.model) != (used.analyser_stamp, used.model)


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
