"""The sweeper: what must be looked at now and then, whichever process gets to it."""

import time
from collections import Counter
from functools import partial

from acird.logs import log
from acird.method.search.engine import Index
from acird.runtime.embeddings import identity_of
from acird.runtime.index_sync import ensure_index
from acird.runtime.schedule import request_learning, request_rescan, wake_runs
from acird.runtime.system import SearchCounts, System
from acird.storage.catalog import jobs
from acird.storage.catalog.actions import forget_old_actions
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.host_turns import forget_past_turns
from acird.storage.catalog.job_counts import forget_old_counts
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.latencies import count_latencies
from acird.storage.catalog.links import due_for_recrawl
from acird.storage.catalog.pages import page_ranges
from acird.storage.catalog.state import set_state
from acird.storage.catalog.submissions import forget_old_submissions
from acird.storage.catalog.terms import count_queries
from acird.storage.catalog.trash import erase_expired
from acird.storage.catalog.workers import recover_jobs
from acird.storage.queues.port import announce

_DAY = 24 * 3600
_RECRAWLS_AT_ONCE = 1_000


def sweep(system: System) -> None:
    system.catalog.write_shared(sweep_catalog)
    sweep_servers(system)


def sweep_catalog(db: Connection) -> None:
    recover_jobs(db)
    forget_old_counts(db)
    wake_runs(db)


def sweep_servers(system: System) -> None:
    """Make up for whatever the queues and the index have lost."""
    announce(system.broker, *QueueName)
    ensure_index(system.catalog, system.index)


def tidy(system: System) -> None:
    """Do the slower chores."""

    def forget(db: Connection) -> None:
        forget_old_submissions(db)
        forget_past_turns(db)
        forget_old_actions(db)
        erase_expired(db)

    system.catalog.write_shared(forget)
    catch_up(system)
    # Once, so that gateways whose settings differ do not undo each other's for ever.
    system.catalog.cache.get("index settings", None, partial(_follow_settings, system.index))


def _follow_settings(index: Index) -> None:
    index.apply_settings()
    if unmet := index.unmet_setting():
        log.warning("a setting is not applied", extra={"cause": unmet})


def catch_up(system: System) -> None:
    """Go over the stored pages again after an upgrade of the analysis, or with a new embedder."""
    with system.catalog.read() as db:
        current = system.catalog.current(db)
    state, version = current.state, current.analyser.version
    embedder = identity_of(system.embedder) or state.embedder
    if (state.analysed_with, state.embedder) != (version, embedder):
        with system.catalog.write() as db:
            if state.analysed_with and page_ranges(db):
                request_rescan(db)
                request_learning(db, system.settings.learn_delay)
            set_state(db, analysed_with=version, embedder=embedder)


def schedule_recrawls(catalog: Catalog, every_days: float) -> None:
    def schedule(db: Connection) -> None:
        due = due_for_recrawl(db, time.time() - every_days * _DAY, _RECRAWLS_AT_ONCE)
        jobs.enqueue(db, Kind.FETCH, due, Priority.BACKGROUND)

    if every_days:
        catalog.write_shared(schedule)


def save_search_counts(catalog: Catalog, counts: SearchCounts) -> None:
    queries, counts.queries = counts.queries, Counter()
    latencies, counts.latencies = counts.latencies, []

    def save(db: Connection) -> None:
        count_latencies(db, latencies)
        if queries:
            count_queries(db, queries)

    if queries or latencies:
        catalog.write_shared(save)
