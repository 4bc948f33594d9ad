"""The cap on the memory and time that reading one page or file may take.

Strangers' input is read in child processes that the kernel holds to the cap, so that a parser's
worst case costs one refusal. Children are kept for the next request, and end with their parent.

A `function` given here is pickled with its items and results. So it is a module's own function, or
a `partial` of one, and its module should be quick to import.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar, cast

from acird.errors import InputError, LimitError, is_crash, with_exception
from acird.formats import cap_child
from acird.formats.cap_child import Reply, Request, receive, send
from acird.logs import log
from acird.messages import Message

Item = TypeVar("Item")
Value = TypeVar("Value")

_ITEMS_AT_ONCE = 500
_REQUEST_BYTES = 4_000_000
_TURNS = threading.BoundedSemaphore(min(4, os.cpu_count() or 1))
# Rust aborts when it is refused memory, and PDFium traps.
_OUT_OF_MEMORY_SIGNALS = ("SIGABRT", "SIGTRAP", "SIGILL")


def call(function: Callable[[Item], Value], item: Item) -> Value:
    """Run `function(item)` under the cap. Past it, raise a LimitError that names the limit."""
    [(_, value)] = each(function, [item])
    if isinstance(value, InputError):
        raise value
    return value


def each(
    function: Callable[[Item], Value], items: Iterable[Item], pages: float = 1
) -> Iterator[tuple[Item, Value | InputError]]:
    """Yield each item with its result, or with the error that refused it.

    Each has all the memory of the cap, and the time of that many `pages`.
    """
    for batch in _batches(items):
        while batch:
            values = _first_values(function, [pickled for _, pickled in batch], pages)
            yield from zip((item for item, _ in batch), values, strict=False)
            batch = batch[len(values) :]


def stream(function: Callable[[], Iterable[Value]], pages: int = 1) -> Iterator[Value]:
    """Yield what `function()` yields under the cap. It has the time of that many `pages`."""
    with _borrowed() as child:
        child.ask(Request(function, None, pages))
        yield from child.values()


def start_early(*modules: str) -> None:
    """Let a child import these while the caller does other work, so that nobody waits for it."""
    if not _idle:
        _idle.append(_Child(modules))


def stop_children() -> None:
    """End the idle children. The next request starts another."""
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


class _Child:
    def __init__(self, modules: Iterable[str] = ()) -> None:
        # Imported late, since children import this module too, and must start quickly.
        from acird.settings import load_settings

        settings = load_settings()
        self._megabytes, self._seconds = settings.parse_megabytes, settings.parse_seconds
        self.is_busy = self.is_out_of_time = False
        self._pages = 1.0
        # The child's standard error is its lifeline: a pipe that closes when this process ends.
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        limits = [str(self._megabytes), str(self._seconds)]
        module_path = os.pathsep.join(map(str, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", cap_child.__name__, *limits, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=lifeline,
            # Every thread that NumPy starts would take its buffers out of the cap.
            env=os.environ | {"PYTHONPATH": module_path, "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent, which may want to finish its batch. A new session would
            # also do, but Linux would then share the CPU with no regard to the parent's niceness.
            process_group=0,
        )
        os.close(lifeline)
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: Request) -> None:
        self.is_busy, self._pages = True, request.pages
        with suppress(BrokenPipeError):
            send(self._requests, request)
            self._requests.flush()
        reply, detail = receive(self._replies) or (None, "it ended")
        if reply is not Reply.STARTED:
            # No page is to blame, so this is no InputError.
            raise ChildProcessError(f"the process that reads pages cannot start: {detail}")

    def values(self) -> Iterator[Any]:
        while message := receive(self._replies):
            reply, value = message
            if isinstance(value, InputError) and is_crash(value.message):
                log.error("reading crashed", extra={"error": with_exception(value.message)})
            if reply is Reply.OUT_OF_MEMORY:
                raise self._past_memory()
            if reply is Reply.VALUE:
                yield value
                continue
            self.is_busy = False
            if reply is Reply.REFUSED:
                raise value
            return
        raise self._cause_of_death()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies, self._lifeline):
            with suppress(BrokenPipeError):
                pipe.close()

    def _past_memory(self) -> LimitError:
        return LimitError("reading it is past the limit of {0:,} MB of memory", self._megabytes)

    def _cause_of_death(self) -> InputError:
        code = self._process.wait()
        ending = signal.Signals(-code).name if code < 0 else Message("exit code {0}", code)
        if ending == "SIGPROF":
            self.is_out_of_time = True
            return LimitError(
                "reading it is past the limit of {0:g} s", self._seconds * self._pages
            )
        if ending in _OUT_OF_MEMORY_SIGNALS:
            return self._past_memory()
        return InputError("reading it crashed the parser ({0})", ending)


_idle: list[_Child] = []
atexit.register(stop_children)
if sys.platform != "win32":
    # Two processes must not talk to one child.
    os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def _borrowed(*, fresh: bool = False) -> Iterator[_Child]:
    child = _Child() if fresh else _idle_child() or _Child()
    try:
        yield child
    finally:
        if child.is_busy:
            child.stop()
        else:
            _idle.append(child)


def _idle_child() -> _Child | None:
    with suppress(IndexError):
        while not (child := _idle.pop()).is_alive:
            child.stop()
        return child
    return None


def _first_values(
    function: Callable[[Any], Value], items: list[bytes], pages: float
) -> list[Value | InputError]:
    """Return the results of the first item and as many more as one request gives."""
    values: list[Value | InputError] = []
    with _TURNS:
        with _borrowed() as child:
            child.ask(Request(function, items, pages))
            try:
                for value in child.values():
                    values.append(value)
                return values
            except InputError as error:
                if len(values) == len(items):
                    return values
                if child.is_out_of_time:
                    return [*values, error]
        # Earlier items may have left the child short of memory, or somebody may have killed it.
        with _borrowed(fresh=True) as child:
            child.ask(Request(function, [items[len(values)]], pages))
            try:
                return [*values, *child.values()]
            except InputError as error:
                return [*values, error]


def _batches(items: Iterable[Item]) -> Iterator[list[tuple[Item, bytes]]]:
    """Group items, each with its pickle. If they break off, those before the break come first."""
    batch: list[tuple[Item, bytes]] = []
    size = 0
    try:
        for item in items:
            batch.append((item, pickled := pickle.dumps(item)))
            size += len(pickled)
            if len(batch) >= _ITEMS_AT_ONCE or size >= _REQUEST_BYTES:
                yield batch
                batch, size = [], 0
    except InputError:
        yield batch
        raise
    yield batch
