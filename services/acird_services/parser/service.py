"""The parser's loop."""

import threading

from acird.formats import cap
from acird.runtime.system import System
from acird.runtime.worker import Worker
from acird.stages.parse import preparation
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName


def run_parser(system: System, stop: threading.Event, idle_seconds: float = float("inf")) -> None:
    cap.start_early(preparation.__name__)
    with Worker(system, QueueName.PARSE, PARSE_HANDLERS) as worker:
        worker.run(stop, idle_seconds)
