"""The work that a search does first where no service runs, since nothing else would."""

from acird.runtime.index_sync import INDEX_HANDLERS
from acird.runtime.system import System
from acird.runtime.upkeep import catch_up, sweep
from acird.runtime.worker import work_here
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.workers import live_workers

# The rest is left to the next search, so that a large directory answers meanwhile.
ANALYSING_SECONDS = 3.0
_JOBS_AT_ONCE = 25
_ANALYSING = (Kind.RESCAN, Kind.PARSE, Kind.EMBED)


def is_search_behind(system: System) -> bool:
    """Whether pages wait to be indexed or, where no parser need run, to be analysed."""
    kinds = list(INDEX_HANDLERS)
    if not system.settings.is_cluster:
        catch_up(system)
        kinds += _ANALYSING
    with system.catalog.read() as db:
        return jobs.has_open_jobs(db, kinds)


def prepare_search(system: System) -> bool:
    """Analyse waiting pages for a short while, and bring the index up to date.

    Returns whether pages are left that no worker is analysing.
    """
    if system.settings.is_cluster or not is_search_behind(system):
        return False
    if _has_neglected_pages(system.catalog):
        # Loaded late, since most searches have nothing to analyse.
        from acird.stages.parse.handlers import PARSE_HANDLERS

        sweep(system)
        work_here(
            system,
            QueueName.PARSE,
            PARSE_HANDLERS,
            seconds=ANALYSING_SECONDS,
            at_once=_JOBS_AT_ONCE,
        )
    work_here(system, QueueName.PARSE, INDEX_HANDLERS)
    return _has_neglected_pages(system.catalog)


def _has_neglected_pages(catalog: Catalog) -> bool:
    with catalog.read() as db:
        is_waiting = jobs.has_open_jobs(db, _ANALYSING)
        return is_waiting and not live_workers(db).get(QueueName.PARSE)
