"""The sweeper: what must be looked at now and then, whichever process gets to it."""

import time
from collections import Counter

from sqlalchemy import delete, exists, select

from acird.runtime.embeddings import embedder_identity
from acird.runtime.index_sync import ensure_index
from acird.runtime.schedule import request_learning, request_rescan
from acird.runtime.system import System
from acird.storage.catalog import jobs
from acird.storage.catalog.job_counts import forget_old_counts
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.latencies import count_latencies
from acird.storage.catalog.pages import page_ids
from acird.storage.catalog.state import set_state
from acird.storage.catalog.submissions import forget_old_submissions
from acird.storage.catalog.tables import host_turns, pages
from acird.storage.catalog.tables import jobs as job_table
from acird.storage.catalog.terms import count_queries
from acird.storage.catalog.workers import recover_jobs

_DAY = 24 * 3600
_RECRAWLS_AT_ONCE = 1_000


def sweep(system: System) -> None:
    with system.catalog.write() as db:
        recover_jobs(db)
        forget_old_counts(db)
    system.announce(*QueueName)
    ensure_index(system)


def tidy(system: System) -> None:
    """The slower chores."""
    with system.catalog.write() as db:
        forget_old_submissions(db)
        db.execute(delete(host_turns).where(host_turns.c.free_at < time.time()))
    catch_up(system)


def catch_up(system: System) -> None:
    """Go over the stored pages again after an upgrade of the analysis, or with a new embedder."""
    with system.catalog.read() as db:
        current = system.current(db)
    state, version = current.state, current.analyser.version
    embedder = embedder_identity(system) or state.embedder
    if (state.analysed_with, state.embedder) != (version, embedder):
        with system.catalog.write() as db:
            if state.analysed_with and page_ids(db, pages.c.visible):
                request_rescan(db)
                request_learning(db, system.settings.learn_delay)
            set_state(db, analysed_with=version, embedder=embedder)


def schedule_recrawls(system: System) -> None:
    if not system.settings.recrawl_days:
        return
    is_old = pages.c.checked_at < time.time() - system.settings.recrawl_days * _DAY
    is_queued = exists().where(
        jobs.about(pages.c.id), job_table.c.kind == Kind.FETCH, job_table.c.state != "failed"
    )
    query = select(pages.c.id).where(is_old, ~pages.c.supplied, ~is_queued).limit(_RECRAWLS_AT_ONCE)
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.FETCH, db.scalars(query).all(), Priority.BACKGROUND)


def save_search_counts(system: System) -> None:
    """Searches only note these in memory, so that they never wait for the write lock."""
    queries, system.unsaved_queries = system.unsaved_queries, Counter()
    latencies, system.unsaved_latencies = system.unsaved_latencies, []
    if queries or latencies:
        with system.catalog.write() as db:
            count_latencies(db, latencies)
            if queries:
                count_queries(db, queries)
