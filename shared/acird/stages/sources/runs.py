"""Start and stop sources' runs, on request or by their schedules."""

import time
from collections.abc import Sequence
from contextlib import suppress

from acird.errors import ConflictError, NotFoundError, with_exception
from acird.runtime.schedule import wake_runs
from acird.stages.ingest.submissions import try_now
from acird.stages.sources.discovery import note_reached
from acird.storage.catalog import jobs, runs
from acird.storage.catalog.cancellation import stop_crawling
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.job_reports import FailedJobs, failed_job_of_run, retry_failed
from acird.storage.catalog.page_values import STAND_IN
from acird.storage.catalog.pages import NewPage, create_pages, find_pages
from acird.storage.catalog.runs import StoredRun
from acird.storage.catalog.sources import (
    SourceKind,
    StoredSource,
    all_sources,
    get_source,
    lock_source,
    mark_run,
)
from acird.storage.catalog.submission_counts import count_pending
from acird.storage.catalog.submissions import add_members, create_submission, get_submission
from acird.storage.catalog.trash import barred_keys
from acird.storage.queues.port import Broker, announce


def start_runs(
    catalog: Catalog,
    broker: Broker,
    source_id: int | None = None,
    *,
    now: bool = False,
    prune: bool = False,
) -> list[int]:
    """Run one source, or all that are not paused. Returns the runs' ids.

    A run that is under way goes on instead. `now` also ends a pause that the site has asked for,
    and `prune` removes what is gone at once, however much that is.
    """
    with catalog.read() as db:
        if source_id is None:
            chosen = [each.id for each in all_sources(db) if not each.settings.paused]
        else:
            chosen = [get_source(db, source_id).id]
        latest = [run for each in chosen for run in runs.runs_of(db, each)[:1]]
    for run in latest if now else ():
        try_now(catalog, broker, FailedJobs(submission_id=run.submission_id, only_held=True))

    def begin(db: Connection) -> list[int]:
        locked = [lock_source(db, each) for each in chosen]
        return [begin_run(db, source, prune=prune).id for source in locked]

    started = catalog.write_shared(begin)
    announce(broker, QueueName.FETCH, QueueName.PARSE)
    return started


def start_due_runs(catalog: Catalog, broker: Broker) -> None:
    """Run the sources whose time has come."""
    with catalog.read() as db:
        due = _due_ids(db)

    def begin(db: Connection, source_id: int) -> None:
        source = lock_source(db, source_id)
        # Another process may have got to it first.
        if source_id in _due_ids(db):
            begin_run(db, source)

    for source_id in due:
        with suppress(NotFoundError):
            catalog.write_shared(begin, source_id)
        announce(broker, QueueName.FETCH, QueueName.PARSE)


def begin_run(db: Connection, source: StoredSource, *, prune: bool = False) -> StoredRun:
    """Begin a run of a source that the caller has locked, or return the one that is under way."""
    if run := _open_run(db, source.id):
        if prune and not run.prunes:
            raise ConflictError("source {0} is running; let it end, or stop it, first", source.id)
        return run
    submission_id = create_submission(db, source.who, source.scope)
    run = runs.create_run(db, source.id, submission_id, prunes=prune)
    mark_run(db, source.id)
    if source.kind is SourceKind.FOLDER:
        jobs.enqueue(db, Kind.RUN, [run.id])
        return run
    start_id, kind = _start_of(db, source)
    add_members(db, submission_id, [start_id], source.scope.depth)
    note_reached(db, run, [start_id], level=0)
    jobs.enqueue(db, kind, [start_id])
    return run


def stop_run(catalog: Catalog, broker: Broker, source_id: int) -> None:
    """Stop a source's run, if it has one. What it has read stays, and it removes nothing."""

    def stop(db: Connection) -> None:
        if run := _open_run(db, lock_source(db, source_id).id):
            stop_crawling(db, run.submission_id)
            wake_runs(db)

    catalog.write_shared(stop)
    announce(broker, QueueName.PARSE)


def work_left(catalog: Catalog, broker: Broker, run_ids: Sequence[int]) -> tuple[int, int]:
    """Count what these runs have left to do, and their pages. Whoever waits for runs polls this.

    It also queues the next step of a run whose pages are done, sooner than the sweeper would.
    """
    left = total = 0
    with catalog.read(snapshot=True) as db:
        for run in (each for each in runs.open_runs(db) if each.id in run_ids):
            if job := failed_job_of_run(db, run.id):
                cause = with_exception(job.cause)
                raise ConflictError("the run of source {0} failed: {1}", run.source_id, cause)
            left += max(1, count_pending(db, run.submission_id))
            total += get_submission(db, run.submission_id).page_count
        has_idle = bool(runs.idle_run_ids(db))
    if has_idle:
        catalog.write_shared(wake_runs)
        announce(broker, QueueName.PARSE)
    return left, total


def _open_run(db: Connection, source_id: int) -> StoredRun | None:
    """The source's run that has not ended. If its job has failed, that gets another try."""
    run = next((each for each in runs.open_runs(db) if each.source_id == source_id), None)
    if run and (job := failed_job_of_run(db, run.id)):
        retry_failed(db, FailedJobs([job.id]))
        mark_run(db, source_id)
    return run


def _due_ids(db: Connection) -> list[int]:
    due = [each for each in all_sources(db) if each.due_at and each.due_at <= time.time()]
    running = {run.source_id for run in runs.open_runs(db) if not failed_job_of_run(db, run.id)}
    return [each.id for each in due if each.id not in running]


def _start_of(db: Connection, source: StoredSource) -> tuple[int, Kind]:
    """Find or make the page at the source's address, and say which job gives its links."""
    key = source.key
    if not find_pages(db, [key]) and barred_keys(db, [key]):
        key = STAND_IN + key
    if page := find_pages(db, [key]).get(key):
        return page.id, Kind.PARSE if page.supplied else Kind.FETCH
    return create_pages(db, [NewPage(key, source.url, {})])[key], Kind.FETCH
