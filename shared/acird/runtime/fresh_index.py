"""Show a person's change in search results at once, without waiting for a worker."""

from contextlib import suppress

from acird.errors import BackendDownError
from acird.runtime.index_sync import index_pages
from acird.runtime.system import System
from acird.runtime.worker import work_here
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.queues.port import announce


def follow_up(system: System) -> None:
    # The jobs are stored, so if the index is down a worker does them when it is back.
    with suppress(BackendDownError):
        work_here(system, QueueName.PARSE, {Kind.INDEX: index_pages}, Priority.URGENT)
    announce(system.broker, QueueName.PARSE)
