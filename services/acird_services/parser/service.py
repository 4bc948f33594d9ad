"""The parser's loop."""

import faulthandler
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from acird.runtime.system import System
from acird.runtime.worker import Worker
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName

_BATCH_SECONDS = 180


def run_parser(system: System, stop: threading.Event, idle_seconds: float = float("inf")) -> None:
    with Worker(system, QueueName.PARSE, PARSE_HANDLERS, _deadline) as worker:
        worker.run(stop, idle_seconds)


@contextmanager
def _deadline() -> Iterator[None]:
    """End the process if a page hangs it, even inside C code. The catalog then isolates that page."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(_BATCH_SECONDS, file=nowhere, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
