"""Values that a process has loaded from the catalog, each kept until its version changes."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

Value = TypeVar("Value")


class Cache:
    def __init__(self) -> None:
        self._held: dict[str, tuple[Hashable, object]] = {}
        self._loading: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, name: str, version: Hashable, load: Callable[[], Value]) -> Value:
        """The value of this name, loaded again only if it was last loaded at another version."""
        with self._loading[name]:
            held = self._held.get(name)
            if held is None or held[0] != version:
                # A model is large, so the old one is let go before the new one is loaded.
                del held
                self._held.pop(name, None)
                held = self._held[name] = (version, load())
        return cast("Value", held[1])

    def renew(self, name: str, renewed: Callable[[Value | None], Value]) -> Value:
        """The value of this name, as `renewed` makes it from the one before, if there was one."""
        with self._loading[name]:
            _, earlier = self._held.get(name, (None, None))
            value = renewed(cast("Value | None", earlier))
            self._held[name] = (None, value)
        return value

    def clear(self) -> None:
        self._held.clear()
