"""A queue carries only job ids. The catalog holds the jobs, so a message may be lost or doubled."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, Protocol

from acird.errors import BackendDownError
from acird.storage.catalog.job_kinds import QueueName

LEARN_TASK = "acird.learn"


class Turn(NamedTuple):
    """A host is free in `wait` seconds. If the turn `is_taken`, it is then the asker's."""

    wait: float
    is_taken: bool = False


class Broker(Protocol):
    """Carries the ids of jobs to workers, and lets crawlers take turns at hosts."""

    name: str

    def publish(self, queue: QueueName) -> None:
        """Let workers hear of due jobs, and again of those whose message must have been lost."""

    def receive(
        self, queue: QueueName, worker: str, limit: int, wait: float
    ) -> AbstractContextManager[list[int]]:
        """Ids of jobs to claim, urgent ones first. Leaving the block acknowledges them."""

    def wait_for_fetches(self, seconds: float) -> None:
        """Wait until there may be new fetches. Crawlers choose among them in the catalog, by host."""

    def take_turns(self, gaps: Sequence[tuple[str, float]]) -> list[Turn]:
        """Reserve each host for so many seconds, if it is free or about to be.

        A gap of 0 reserves nothing, and only asks.
        """

    def hold(self, pauses: Sequence[tuple[str, float]]) -> None:
        """Keep everyone away from each host for at least so many seconds."""

    def reopen(self, hosts: Sequence[str]) -> None:
        """End these hosts' pauses, for every crawler."""

    def ping(self) -> None: ...

    def close(self) -> None: ...


def booking_seconds(gap: float) -> float:
    """How early to ask for a turn, so that a wait for the catalog does not make the turn late."""
    return min(gap / 2, 0.5)


def announce(broker: Broker, *queues: QueueName) -> None:
    """Tell workers of committed jobs. If Redis is down, they find them when it is back."""
    with suppress(BackendDownError):
        for queue in queues:
            broker.publish(queue)
