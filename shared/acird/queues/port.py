"""A queue carries only job ids. The catalog holds the jobs, so a message may be lost or doubled."""

from contextlib import AbstractContextManager
from typing import Protocol

from acird.catalog.jobs import QueueName

LEARN_TASK = "acird.learn"


class Queue(Protocol):
    name: str

    def publish(self, queue: QueueName) -> None:
        """Let workers hear of due jobs, and again of those whose message must have been lost."""

    def receive(
        self, queue: QueueName, worker: str, limit: int, wait: float
    ) -> AbstractContextManager[list[int]]:
        """Ids of jobs to claim, urgent ones first. Leaving the block acknowledges them."""

    def take_turn(self, host: str, gap: float) -> float:
        """Reserve `host` for `gap` seconds and return 0, or return how long it stays reserved."""

    def hold(self, host: str, seconds: float) -> None:
        """Keep everyone away from `host` for at least this long."""

    def ping(self) -> None: ...

    def close(self) -> None: ...
