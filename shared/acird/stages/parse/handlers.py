"""The jobs of the parse queue."""

from collections.abc import Collection
from contextlib import suppress

from acird.errors import BackendDownError
from acird.runtime.fresh_index import follow_up
from acird.runtime.index_sync import INDEX_HANDLERS, scrub_index
from acird.runtime.system import System
from acird.runtime.worker import Handlers, work_here
from acird.stages.parse.embed_job import embed_pages
from acird.stages.parse.parse_job import parse_pages
from acird.stages.parse.revisits import refile_pages, rescan_pages
from acird.stages.parse.surveys import survey_waiting_pages
from acird.stages.sources.run_job import advance_runs
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName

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
    # The jobs are stored, so if the index is down a worker does them when it is back.
    # It is not asked again, since a person would wait for each timeout.
    with suppress(BackendDownError):
        handlers: Handlers = {Kind.PARSE: parse_pages, Kind.EMBED: embed_pages}
        work_here(system, QueueName.PARSE, handlers, Priority.URGENT, subjects=page_ids)
        follow_up(system)
