"""How long a writer waits for its turn at the embedded index."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Another's turn may include the merging of a million pages.
turn_seconds = ContextVar("turn_seconds", default=300.0)
# The process whose turn it is may have been suspended, as by Ctrl-Z.
_IMPATIENT_SECONDS = 10.0


@contextmanager
def impatience() -> Iterator[None]:
    """For writes that a person waits for, and that a worker can do later."""
    before = turn_seconds.set(_IMPATIENT_SECONDS)
    try:
        yield
    finally:
        turn_seconds.reset(before)
