"""Whether each back end can serve."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

from acird.errors import AcirdError
from acird.messages import Message
from acird.method.knowledge.keywords import Method
from acird.method.search.engine import Index, Marked, Search
from acird.runtime.system import System
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.state import read_state

# Probes and scrapes wait ten seconds, and would blame the gateway for a back end that stalls.
_PATIENCE_SECONDS = 8.0
# A display that is refreshed every second must not stand still for as long.
_DISPLAY_PATIENCE_SECONDS = 3.0


def outages(system: System) -> list[Message]:
    """Say which back ends keep the workers waiting. The queues' figures alone do not show it."""
    answers = backends_up(system, _DISPLAY_PATIENCE_SECONDS)
    return [
        Message("{0} is down or slow, so work waits for it.", name)
        for name, is_up in answers.items()
        if not is_up
    ]


def backends_up(system: System, patience: float = _PATIENCE_SECONDS) -> dict[str, bool]:
    """Ask all back ends at once. One that is slow to answer counts as down."""
    checks: dict[str, Callable[[], object]] = {
        system.catalog.name: partial(_check_catalog, system.catalog),
        system.index.name: partial(_check_index, system.index),
        system.broker.name: system.broker.ping,
    }
    threads = ThreadPoolExecutor(len(checks))
    asked = {name: threads.submit(_passes, check) for name, check in checks.items()}
    threads.shutdown(wait=False)
    answered, _ = wait(asked.values(), patience)
    return {name: check in answered and check.result() for name, check in asked.items()}


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except AcirdError:
        return False
    return True


def _check_catalog(catalog: Catalog) -> None:
    with catalog.read() as db:
        read_state(db)


def _check_index(index: Index) -> None:
    """Search for nothing, since a server still lists an index whose shards it has lost."""
    if index.owner() is not None:
        index.search(Search(Marked("none"), is_counted=True))
        index.get_keywords(0, Method.DEFAULT, ["none"])
