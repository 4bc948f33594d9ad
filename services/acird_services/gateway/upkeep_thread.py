"""The thread in which a gateway does the directory's upkeep."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acird.errors import AcirdError
from acird.logs import log
from acird.runtime import upkeep
from acird.runtime.system import System
from acird.stages.retrieve.read_ahead import ReadAhead
from acird.stages.sources.runs import start_due_runs

# A sweep is cheap, and lost jobs wait for it. Tidying reads more, and nothing waits for it.
_SWEEP_SECONDS = 3
_TIDY_SECONDS = 60


@contextmanager
def keeping_up(system: System, *, sweeps: bool) -> Iterator[None]:
    ended = threading.Event()
    with suppress(AcirdError):
        upkeep.sweep(system)
    keeper = threading.Thread(target=_keep_up, args=(system, ended, sweeps), daemon=True)
    keeper.start()
    yield
    ended.set()
    keeper.join(_SWEEP_SECONDS)


def _keep_up(system: System, ended: threading.Event, sweeps: bool) -> None:
    """Do the directory's upkeep until `ended`, and once more then."""
    tidy_at, is_last, read_ahead = 0.0, False, ReadAhead(system)
    with _logging_failures():
        read_ahead()
    # Most of what was read stays for good, and each full collection would go through it all.
    gc.freeze()
    while not is_last:
        is_last = ended.wait(_SWEEP_SECONDS)
        with _logging_failures():
            upkeep.save_search_counts(system.catalog, system.search_counts)
            if not is_last:
                read_ahead()
            if not sweeps:
                continue
            upkeep.sweep(system)
            if not is_last:
                start_due_runs(system.catalog, system.broker)
            if time.monotonic() > tidy_at:
                upkeep.tidy(system)
                upkeep.schedule_recrawls(system.catalog, system.settings.recrawl_days)
                tidy_at = time.monotonic() + _TIDY_SECONDS


@contextmanager
def _logging_failures() -> Iterator[None]:
    try:
        yield
    except AcirdError as error:
        log.warning("upkeep failed", extra={"cause": str(error)})
    except Exception:
        log.exception("upkeep crashed")
