"""Act on a run's findings: report each page, remember it, and take away those that are gone."""

from collections.abc import Collection, Sequence
from enum import Enum, auto

from acird.messages import Message
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.placement import reindex_later
from acird.runtime.removal import forget_pages
from acird.stages.sources.findings import READ, Finding, RunContext, digest_of
from acird.stages.sources.rules import refile_by_rules
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.locks import lock_pages_to_erase
from acird.storage.catalog.page_values import LinkState, Origin, PageChanges, StoredPage
from acird.storage.catalog.pages import update_pages
from acird.storage.catalog.runs import Outcome, ReportRow, StoredRun, add_to_report
from acird.storage.catalog.source_pages import (
    SourcePageChanges,
    drop_source_pages,
    sources_of,
    store_source_pages,
)
from acird.storage.catalog.unread import Unread, record_unread
from acird.urls import shown


class _Fate(Enum):
    STAYS = auto()
    # It seems gone, but the run is not believed.
    IN_DOUBT = auto()
    WARNED = auto()
    LEAVES = auto()


def settle_findings(
    db: Connection, taxonomy: Taxonomy, context: RunContext, findings: Sequence[Finding]
) -> list[int]:
    """Report, remember and remove pages. Returns those whose place in the index has changed."""
    run, fates = context.run, {each.page.id: _fate(context.run, each) for each in findings}
    store_source_pages(db, run.source_id, _to_remember(run.id, findings, fates))
    believed = [each for each in findings if fates[each.page.id] in (_Fate.WARNED, _Fate.LEAVES)]
    dead = _mark_dead(db, [each for each in believed if each.is_missing])

    leaving = [each for each in believed if fates[each.page.id] is _Fate.LEAVES]
    # A page that a person entered stays with the source while it is dead, in case it comes back.
    released = [each.page for each in leaving if not each.is_missing]
    missing = [e.page.id for e in leaving if e.is_missing and e.page.origin == Origin.FOUND]
    removed = {*release_pages(db, run.source_id, released), *missing}
    changed = forget_pages(db, taxonomy, removed)
    # So that `acird where` can say what became of them.
    gone = (each for each in leaving if each.page.id in removed and each.outcome)
    causes = (
        Unread(each.page.url, Message("it is gone from its source: {0}", each.cause))
        for each in gone
    )
    record_unread(db, run.submission_id, causes)

    rows = (
        _row(each, fates[each.page.id], is_removed=each.page.id in removed) for each in findings
    )
    add_to_report(db, run.id, filter(None, rows))
    return sorted(changed.union(dead, refile_by_rules(db, taxonomy, fates.keys() - removed)))


def release_pages(db: Connection, source_id: int, pages: Collection[StoredPage]) -> list[int]:
    """Take pages from a source. Returns those that no person entered and no other source has."""
    ids = [page.id for page in pages]
    lock_pages_to_erase(db, ids)
    drop_source_pages(db, source_id, ids)
    shared = sources_of(db, ids)
    return [page.id for page in pages if page.origin == Origin.FOUND and page.id not in shared]


def _fate(run: StoredRun, finding: Finding) -> _Fate:
    if not (finding.is_missing or finding.is_outside or finding.is_withdrawn):
        return _Fate.STAYS
    rests_on_links = finding.is_withdrawn or (finding.is_outside and finding.page.is_blank)
    if run.trouble or (rests_on_links and not (run.saw_all_links or run.prunes)):
        return _Fate.IN_DOUBT
    is_certain = finding.is_outside or run.prunes or finding.own.missed_in is not None
    return _Fate.LEAVES if is_certain else _Fate.WARNED


def _to_remember(
    run_id: int, findings: Sequence[Finding], fates: dict[int, _Fate]
) -> dict[int, SourcePageChanges]:
    changes: dict[int, SourcePageChanges] = {}
    for page, own, outcome, *_ in findings:
        if outcome in READ and (outcome is not Outcome.UNCHANGED or own.missed_in):
            changes[page.id] = {"seen_digest": digest_of(page), "missed_in": None}
        elif fates[page.id] is _Fate.WARNED:
            changes[page.id] = {"missed_in": run_id}
    return changes


def _mark_dead(db: Connection, missing: Sequence[Finding]) -> list[int]:
    """Mark missing files and "not found" pages, as the crawler has marked those that answer 404."""
    changes = {
        each.page.id: PageChanges(link=LinkState.DEAD, cause=each.cause)
        for each in missing
        if each.page.link != LinkState.DEAD
    }
    update_pages(db, changes)
    reindex_later(db, changes, Priority.BULK)
    return list(changes)


def _row(finding: Finding, fate: _Fate, *, is_removed: bool) -> ReportRow | None:
    page, outcome, cause = finding.page, finding.outcome, finding.cause
    if outcome is None or (fate is _Fate.IN_DOUBT and finding.is_outside):
        return None
    if fate is _Fate.IN_DOUBT:
        outcome = Outcome.FAILED
    elif outcome is Outcome.GONE and not is_removed:
        if page.origin != Origin.FOUND:
            cause = Message("{0}; it stays, since a person entered it or worked on it", cause)
        elif fate is _Fate.WARNED:
            cause = Message("{0}; it leaves search if the next run agrees", cause)
        else:
            cause = Message("{0}; it stays, since another source has it", cause)
    return ReportRow(page.key, shown(page.url), outcome, cause, is_removed)
