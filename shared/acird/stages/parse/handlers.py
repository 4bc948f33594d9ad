"""The jobs of the parse queue."""

import time
from collections.abc import Collection

from acird.runtime.fresh_index import follow_up, unless_held_up
from acird.runtime.index_sync import INDEX_HANDLERS, scrub_index
from acird.runtime.system import System
from acird.runtime.worker import Handlers, work_here
from acird.stages.parse.embed_job import embed_pages
from acird.stages.parse.parse_job import parse_pages
from acird.stages.parse.revisits import refile_pages, rescan_pages
from acird.stages.parse.surveys import survey_waiting_pages
from acird.stages.sources.run_job import advance_runs
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.jobs import urgent_subjects

# How long a person waits for a worker that holds their page. It may have died.
_PATIENCE_SECONDS = 5.0
_POLL_SECONDS = 0.01

PARSE_HANDLERS: Handlers = {
    Kind.PARSE: parse_pages,
    Kind.EMBED: embed_pages,
    Kind.SURVEY: survey_waiting_pages,
    Kind.REFILE: refile_pages,
    Kind.RESCAN: rescan_pages,
    Kind.RUN: advance_runs,
    Kind.SCRUB: scrub_index,
    **INDEX_HANDLERS,
}


def parse_now(system: System, page_ids: Collection[int]) -> None:
    """Read the pages that a person has just changed. Other people's may be slow, and are left."""
    # An index that fails is not asked again, since a person would wait for each timeout.
    with unless_held_up():
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while _read_untaken(system, page_ids) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        follow_up(system)


def _read_untaken(system: System, page_ids: Collection[int]) -> list[int]:
    """Read the pages that no worker has taken first. Returns the others."""
    handlers: Handlers = {Kind.PARSE: parse_pages, Kind.EMBED: embed_pages}
    work_here(system, QueueName.PARSE, handlers, Priority.URGENT, subjects=page_ids)
    with system.catalog.read() as db:
        return urgent_subjects(db, list(handlers), page_ids)
