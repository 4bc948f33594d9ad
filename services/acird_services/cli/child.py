"""A process that a command starts: `python -m acird_services.cli.child SERVICE NUMBER`.

The number is how many seconds a worker may idle, or the descriptor of the gateway's socket.
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from pkgutil import resolve_name

from acird.formats import cap
from acird.logs import configure_logging
from acird.memory import settle_memory
from acird.settings import load_settings
from acird.storage.catalog.job_kinds import QueueName

GATEWAY = "gateway"
SERVICES = {
    GATEWAY: "acird_services.gateway.service:join_gateway",
    QueueName.FETCH: "acird_services.crawler.service:run_crawler",
    QueueName.PARSE: "acird_services.parser.service:run_parser",
    QueueName.LEARN: "acird_services.miner.service:run_miner",
}
# The exit code that tells the supervisor of a fault that no restart mends. Python uses 1 and 2.
CANNOT_RUN = 3
_END_SECONDS = 0.5


def start_child(
    service: str, number: float, environment: Mapping[str, str], sockets: Sequence[int] = ()
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, service, str(number)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **environment},
        pass_fds=sockets,
        # Ctrl-C is for the parent, which then stops its children in good order.
        process_group=0,
    )


def ask_to_stop(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if child.stdin:
            child.stdin.write(b".")


def end_children(children: Iterable["subprocess.Popen[bytes]"], deadline: float) -> None:
    """Wait for them to stop until the `deadline`, and then end them."""
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        # At the end of its input a child ends at once, but collects its own children first.
        with suppress(subprocess.TimeoutExpired):
            child.communicate(timeout=_END_SECONDS)
        child.kill()
        child.wait()


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _take_input() -> int:
    """Move the parent's pipe off standard input, and return its descriptor.

    Libraries such as NumPy look at standard input as they load. On Windows that waits for as long
    as another thread is reading it (numpy/numpy#24290).
    """
    pipe = os.dup(0)
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _follow_parent(pipe: int, stop: threading.Event) -> None:
    """Stop cleanly at a byte on the pipe, and at once at its end: the parent is gone."""
    while os.read(pipe, 1):
        stop.set()
    cap.stop_children()
    os._exit(0)


def main(service: str, number: str) -> None:
    # Importing makes many objects and no garbage. `settle_memory` turns collecting on again.
    gc.disable()
    from acird.runtime.wiring import open_system

    stop = threading.Event()
    threading.Thread(target=_follow_parent, args=[_take_input(), stop], daemon=True).start()
    try:
        settings = load_settings()
        configure_logging(settings.log_level)
        with closing(open_system(settings)) as system:
            run_service = resolve_name(SERVICES[service])
            settle_memory()
            run_service(system, stop, float(number))
    except Exception as error:
        print(f"acird: the {service} worker cannot run: {error}", file=sys.stderr)
        os._exit(CANNOT_RUN)
    cap.stop_children()
    # Tearing down the learning libraries takes longer than it is worth.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
