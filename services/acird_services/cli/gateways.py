"""The gateway's further processes, which share its socket so that requests use every core."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from acird.logs import log
from acird.settings import Settings
from acird_services.cli.child import (
    CANNOT_RUN,
    GATEWAY,
    ask_to_stop,
    core_count,
    end_children,
    start_child,
)
from acird_services.gateway.service import DRAIN_SECONDS

# Each process holds its own copy of the model, and in the cluster its own connections to PostgreSQL.
_MOST_EMBEDDED, _MOST_IN_CLUSTER = 8, 4
_TICK_SECONDS = 1.0


@contextmanager
def further_gateways(settings: Settings, listener: socket.socket) -> Iterator[None]:
    """Keep them running inside the block. The caller is the gateway's first process."""
    most = _MOST_IN_CLUSTER if settings.is_cluster else _MOST_EMBEDDED
    wanted = settings.gateway_processes or min(core_count(), most)
    descriptor, environment = listener.fileno(), {"ACIRD_DATA": str(settings.data)}
    start_gateway = partial(start_child, GATEWAY, descriptor, environment, [descriptor])
    # Windows cannot hand a socket down in this way.
    children = [start_gateway() for _ in range(wanted - 1)] if os.name == "posix" else []
    ended = threading.Event()

    def replace_the_dead() -> None:
        while not ended.wait(_TICK_SECONDS):
            for number, child in enumerate(children):
                if child.poll() not in (None, 0, CANNOT_RUN):
                    log.warning("a gateway process ended", extra={"code": child.returncode})
                    child.communicate()
                    children[number] = start_gateway()

    keeper = threading.Thread(target=replace_the_dead, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join()
        for child in children:
            ask_to_stop(child)
        end_children(children, time.monotonic() + DRAIN_SECONDS)
