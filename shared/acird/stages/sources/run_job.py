"""The run job: whenever a run's pages are done, take its next step."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from acird.errors import NotFoundError
from acird.messages import Message
from acird.runtime.index_sync import index_stored
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.stages.sources.findings import Health, RunContext, judge_pages, start_trouble
from acird.stages.sources.folder_scan import FolderScan
from acird.stages.sources.settlement import settle_findings
from acird.storage.catalog import jobs, leases, runs
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job, Kind, QueueName
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.page_values import STAND_IN, LinkState
from acird.storage.catalog.pages import find_pages, get_pages
from acird.storage.catalog.runs import Phase, Trouble
from acird.storage.catalog.source_pages import get_source_pages, page_ids_of, unreached_ids
from acird.storage.catalog.sources import SourceKind, get_source, lock_source
from acird.storage.catalog.submission_counts import has_pending
from acird.storage.catalog.submissions import (
    add_unless_cancelled,
    get_submission,
)
from acird.storage.catalog.twins import lock_twins
from acird.storage.catalog.unread import count_left_out
from acird.storage.queues.port import announce

# A feed's old entries only grow in number, so each run checks those that have waited longest.
_OLD_FEED_ENTRIES = 200

Value = TypeVar("Value")


def advance_runs(system: System, batch: Sequence[Job]) -> None:
    for job in batch:
        # The source may be removed at any moment, or the job given to another worker.
        with suppress(NotFoundError):
            _advance(system, job)
    system.catalog.write_shared(leases.finish, batch)
    announce(system.broker, QueueName.FETCH, QueueName.PARSE)


def _advance(system: System, job: Job) -> None:
    """Take steps until the run has ended, or has pages to wait for. Each is safe to take twice."""
    steps = {Phase.FINDING: _look_further, Phase.CHECKING: _weigh, Phase.REPORTING: _report}
    while True:
        with system.catalog.read(snapshot=True) as db:
            context = _context_of(db, job.subject)
            if context.run.phase == Phase.ENDED or has_pending(db, context.submission.id):
                return
        steps[Phase(context.run.phase)](system, job, context)


def _look_further(system: System, job: Job, context: RunContext) -> None:
    """Scan a folder; or, of a site, ask for the known pages that no link has led to."""
    is_folder = context.source.kind is SourceKind.FOLDER
    if is_folder:
        FolderScan(system.catalog, system.broker, context, system.settings.learn_delay).run()
    if not (_write(system.catalog, job, _note_interruption) or is_folder):
        _check_unreached(system.catalog, job, context)
    _write(
        system.catalog, job, lambda db, context: runs.set_phase(db, context.run.id, Phase.CHECKING)
    )


def _note_interruption(db: Connection, context: RunContext) -> bool:
    if trouble := _interruption(db, context):
        runs.set_trouble(db, context.run.id, *trouble)
    return bool(trouble)


def _check_unreached(catalog: Catalog, job: Job, context: RunContext) -> None:
    with catalog.read() as db:
        page_ids = unreached_ids(db, context.source.id, context.run.id)
    if context.source.kind is SourceKind.FEED:
        page_ids = page_ids[:_OLD_FEED_ENTRIES]
    for ids in batches(page_ids):
        if not _write(catalog, job, partial(_ask_for, ids)):
            return
        catalog.give_way()


def _ask_for(page_ids: list[int], db: Connection, context: RunContext) -> bool:
    """Returns whether the run goes on."""
    lock_pages(db, page_ids)
    own = get_source_pages(db, context.source.id, page_ids)
    pages = [page for page in get_pages(db, own).values() if context.covers(page, own[page.id])]
    if not add_unless_cancelled(db, context.submission.id, [page.id for page in pages]):
        return False
    jobs.enqueue(db, Kind.FETCH, (page.id for page in pages if not page.supplied))
    return True


def _interruption(db: Connection, context: RunContext) -> tuple[Trouble, str] | None:
    """What kept the run from seeing the whole source, if anything did."""
    if context.submission.cancelled:
        return Trouble.STOPPED, Message("the run was stopped")
    for start in find_pages(db, [context.source.key, STAND_IN + context.source.key]).values():
        # A front page that asks people to sign in may still lead to all the others.
        is_only_a_wall = start.link == LinkState.SUSPECT and context.submission.page_count > 1
        if (cause := start_trouble(db, context, start)) and (start.content or not is_only_a_wall):
            return Trouble.DOWN, cause
    if context.submission.cut_short:
        limit = context.submission.scope.max_pages
        return Trouble.PAGE_LIMIT, Message("the run stopped at its limit of {0:,} pages", limit)
    return None


def _weigh(system: System, job: Job, context: RunContext) -> None:
    health = _health(system.catalog, context)

    def judge(db: Connection, context: RunContext) -> None:
        trouble = _interruption(db, context)
        if not (trouble or context.run.trouble or context.run.prunes):
            trouble = health.trouble(context.source.kind)
        if trouble:
            runs.set_trouble(db, context.run.id, *trouble)
        runs.begin_report(db, context.run.id, saw_all_links=not health.has_lost_hub)

    _write(system.catalog, job, judge)


def _health(catalog: Catalog, context: RunContext) -> Health:
    health = Health()
    with catalog.read(snapshot=True) as db:
        for ids in batches(page_ids_of(db, context.source.id)):
            health.add(context.run.id, judge_pages(db, context, ids))
    return health


def _report(system: System, job: Job, context: RunContext) -> None:
    catalog = system.catalog
    with catalog.read() as db:
        page_ids = page_ids_of(db, context.source.id)

    def settle(ids: list[int], db: Connection, context: RunContext) -> list[int]:
        lock_twins(db, ids)
        changed = settle_findings(
            db, catalog.current(db).taxonomy, context, judge_pages(db, context, ids)
        )
        if changed:
            request_learning(db, system.settings.learn_delay)
        return changed

    for ids in batches(page_ids):
        changed = _write(catalog, job, partial(settle, ids))
        # Once a run has ended, search agrees with its report.
        index_stored(catalog, system.index, changed)
        if ids[-1] != page_ids[-1]:
            catalog.give_way()
    _write(catalog, job, _end)


def _end(db: Connection, context: RunContext) -> None:
    runs.end_run(db, context.run, count_left_out(db, context.submission.id))


def _context_of(db: Connection, run_id: int) -> RunContext:
    run = runs.get_run(db, run_id)
    return RunContext(run, get_source(db, run.source_id), get_submission(db, run.submission_id))


def _write(catalog: Catalog, job: Job, work: Callable[[Connection, RunContext], Value]) -> Value:
    """Do `work` in a write in which the job is still this worker's, with the run as it is now."""

    def if_held(db: Connection) -> Value:
        lock_source(db, runs.get_run(db, job.subject).source_id)
        context = _context_of(db, job.subject)
        if context.run.phase == Phase.ENDED or not leases.still_held(db, [job]):
            raise NotFoundError("the job is another worker's")
        return work(db, context)

    return catalog.write_shared(if_held)
