"""Show a person's change in search results at once, without waiting for a worker."""

from contextlib import suppress

from acird.catalog.job_kinds import Kind, Priority, QueueName
from acird.errors import BackendDownError
from acird.pipeline.worker import work_here
from acird.system import System


def follow_up(system: System) -> None:
    # The jobs are stored, so if the index is down a worker does them when it is back.
    with suppress(BackendDownError):
        work_here(system, QueueName.PARSE, [Kind.INDEX], Priority.URGENT)
    system.announce(QueueName.PARSE)
