"""Where the steps of training leave their results for later steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Slot(Generic[Value]):
    """The name of a result, and its type."""

    name: str
    is_one_of_many: bool = False

    def at(self, *keys: int | str) -> "Slot[Value]":
        """The slot for one shard, fold or view."""
        return Slot(" ".join(map(str, (self.name, *keys))), is_one_of_many=True)


class Workspace:
    """Holds what was `made` here. `fetch` gives what was made elsewhere."""

    def __init__(self, fetch: Callable[[str], Any] | None = None) -> None:
        self.made: dict[str, Any] = {}
        self._fetch = fetch or self.made.__getitem__
        self._fetched: dict[str, Any] = {}

    def get(self, slot: Slot[Value]) -> Value:
        held = self.made if slot.name in self.made else self._fetched
        value: Value = held[slot.name] if slot.name in held else self._fetch(slot.name)
        # Shards are not kept, so that a step can stream through them.
        if not slot.is_one_of_many:
            held[slot.name] = value
        return value

    def put(self, slot: Slot[Value], value: Value) -> None:
        self.made[slot.name] = value
