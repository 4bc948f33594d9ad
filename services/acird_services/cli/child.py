"""One worker process of the embedded mode: `python -m acird_services.cli.child QUEUE IDLE_SECONDS`."""

import os
import sys
import threading
from contextlib import closing
from pkgutil import resolve_name

from acird.formats import cap
from acird.logs import configure_logging
from acird.memory import settle_memory
from acird.runtime.wiring import open_system
from acird.settings import load_settings
from acird.storage.catalog.job_kinds import QueueName

SERVICES = {
    QueueName.FETCH: "acird_services.crawler.service:run_crawler",
    QueueName.PARSE: "acird_services.parser.service:run_parser",
    QueueName.LEARN: "acird_services.miner.service:run_miner",
}
# The exit code that tells the supervisor of a fault that no restart mends. Python uses 1 and 2.
CANNOT_RUN = 3


def _follow_parent(stop: threading.Event) -> None:
    """Stop cleanly at a byte on standard input, and at once at its end: the parent is gone."""
    while os.read(0, 1):
        stop.set()
    cap.stop_children()
    os._exit(0)


def main(queue: str, idle_seconds: str) -> None:
    settle_memory()
    stop = threading.Event()
    threading.Thread(target=_follow_parent, args=[stop], daemon=True).start()
    try:
        settings = load_settings()
        configure_logging(settings.log_level)
        with closing(open_system(settings)) as system:
            run_service = resolve_name(SERVICES[QueueName(queue)])
            run_service(system, stop, float(idle_seconds))
    except Exception as error:
        print(f"acird: the {queue} worker cannot run: {error}", file=sys.stderr)
        os._exit(CANNOT_RUN)
    cap.stop_children()
    # Tearing down the learning libraries takes longer than it is worth.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
