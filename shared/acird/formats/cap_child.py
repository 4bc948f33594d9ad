"""The process in which `cap` reads input, and the messages that pass between the two.

It runs as `python -m acird.formats.cap_child MEGABYTES SECONDS [MODULE]...`. It is started afresh,
since a fork would carry its parent's memory and locks, and `multiprocessing` would run the user's
script again.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from importlib import import_module
from typing import IO, Any, NamedTuple

from selectolax.lexbor import SelectolaxError

from acird.errors import InputError, LimitError, crash_cause
from acird.memory import settle_memory

# The kernel limits the heap. Libraries' code and the stack are resident as well, and take less than this.
_CODE_MEGABYTES = 60
# The parent holds results, so neither one of them nor a request's worth may be of any size.
_VALUE_BYTES = 100_000_000
_ANSWER_BYTES = 20_000_000
_LENGTH_BYTES = 8


class Request(NamedTuple):
    """Call `function` on each of the pickled `items`; with None, send all that `function()` yields."""

    function: Callable[..., Any]
    items: list[bytes] | None
    pages: float = 1


class Reply(IntEnum):
    STARTED = 0
    CANNOT_START = 1
    VALUE = 2
    DONE = 3
    REFUSED = 4
    OUT_OF_MEMORY = 5


def send(pipe: IO[bytes], message: object) -> int:
    """Write one message, and return its size."""
    pickled = pickle.dumps(message)
    if len(pickled) > _VALUE_BYTES:
        raise LimitError("what it holds is past the limit of {0} MB", _VALUE_BYTES // 10**6)
    pipe.write(len(pickled).to_bytes(_LENGTH_BYTES))
    pipe.write(pickled)
    return len(pickled)


def receive(pipe: IO[bytes]) -> Any:
    """Read one message. None means that the other process has ended."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    pickled = pipe.read(length)
    return pickle.loads(pickled) if length and len(pickled) == length else None


def serve(megabytes: str, seconds: str, *modules: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _end_with_parent(lifeline=os.dup(2))
    # What libraries print must not get among the replies.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    _limit_memory(int(megabytes))
    try:
        gc.disable()
        for module in modules:
            import_module(module)
        settle_memory()
        while request := receive(requests):
            _reply(replies, Reply.STARTED)
            _answer(request, replies, float(seconds) * request.pages)
    except Exception as error:
        _reply(replies, Reply.CANNOT_START, repr(error))


def _answer(request: Request, replies: IO[bytes], seconds: float) -> None:
    ending, refusal = Reply.DONE, None
    try:
        if request.items is None:
            _limit_time(seconds)
            for value in request.function():
                send(replies, (Reply.VALUE, value))
        else:
            _answer_each(request.function, request.items, replies, seconds)
    except Exception as error:
        if _is_out_of_memory(error):
            ending = Reply.OUT_OF_MEMORY
        else:
            ending, refusal = Reply.REFUSED, _refusal(error)
    _limit_time(0)
    _reply(replies, ending, refusal)


def _answer_each(
    function: Callable[[Any], object], items: list[bytes], replies: IO[bytes], seconds: float
) -> None:
    """Send each result at once, so that the parent knows which item ended this process."""
    size = 0
    for item in items:
        _limit_time(seconds)
        try:
            size += _reply(replies, Reply.VALUE, function(pickle.loads(item)))
        except Exception as error:
            if _is_out_of_memory(error):
                raise
            _reply(replies, Reply.VALUE, _refusal(error))
        if size > _ANSWER_BYTES:
            return


def _reply(replies: IO[bytes], reply: Reply, value: object = None) -> int:
    size = send(replies, (reply, value))
    replies.flush()
    return size


def _is_out_of_memory(error: Exception) -> bool:
    # Any text is valid HTML, so its parser fails only when it is refused memory.
    return isinstance(error, MemoryError | SelectolaxError)


def _refusal(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    return InputError(crash_cause(error))


if sys.platform == "win32":

    def _limit_memory(megabytes: int) -> None: ...
    def _limit_time(seconds: float) -> None: ...
    def _end_with_parent(lifeline: int) -> None: ...

else:
    import fcntl
    import resource

    def _limit_memory(megabytes: int) -> None:
        heap = (megabytes - _CODE_MEGABYTES) * 10**6
        _, allowed = resource.getrlimit(resource.RLIMIT_DATA)
        # macOS refuses a limit that is below what every process there has reserved.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (heap, allowed))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def _limit_time(seconds: float) -> None:
        """End this process after so much CPU time, even inside C code. A busy machine refuses no page."""
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def _end_with_parent(lifeline: int) -> None:
        """Have the kernel end this process by SIGIO when the pipe closes, whatever it is doing."""
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


if __name__ == "__main__":
    # Under its own name, so that the parent can unpickle its replies.
    import_module("acird.formats.cap_child").serve(*sys.argv[1:])
