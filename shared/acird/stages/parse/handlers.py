"""The jobs of the parse queue."""

from acird.runtime.index_sync import INDEX_HANDLERS
from acird.runtime.worker import Handlers
from acird.stages.parse.parse_job import parse_pages
from acird.stages.parse.revisits import refile_pages, rescan_pages
from acird.storage.catalog.job_kinds import Kind

PARSE_HANDLERS: Handlers = {
    Kind.PARSE: parse_pages,
    Kind.REFILE: refile_pages,
    Kind.RESCAN: rescan_pages,
    **INDEX_HANDLERS,
}
