"""One process's handle on a directory: its back ends, and what it has loaded from them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import Connection

from acird.errors import BackendDownError
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import Index
from acird.method.text.analyser import Analyser
from acird.settings import Settings
from acird.storage.catalog.classes import load_taxonomy
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.state import State, read_state
from acird.storage.catalog.terms import get_terms
from acird.storage.queues.port import Queue

Value = TypeVar("Value")


@dataclass(frozen=True)
class Current:
    state: State
    taxonomy: Taxonomy
    analyser: Analyser


class System:
    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        open_index: Callable[[], Index],
        open_queue: Callable[[], Queue],
    ) -> None:
        self.settings, self.catalog = settings, catalog
        self.unsaved_queries: Counter[str] = Counter()
        self.unsaved_latencies: list[float] = []
        self._open_index, self._open_queue = open_index, open_queue
        self._loaded: dict[str, tuple[Hashable, Any]] = {}
        self._loading: dict[str, threading.Lock] = defaultdict(threading.Lock)

    @cached_property
    def index(self) -> Index:
        return self._open_index()

    @cached_property
    def queue(self) -> Queue:
        return self._open_queue()

    def current(self, db: Connection) -> Current:
        state = read_state(db)
        # After a restore, a model version may no longer mean the model that is loaded.
        self.cached("restored", state.restored_stamp, self._loaded.clear)

        def load_analyser() -> Analyser:
            return Analyser(state.tags, (key for key, t in get_terms(db).items() if not t.banned))

        return Current(
            state,
            self.cached("taxonomy", state.classes_stamp, lambda: load_taxonomy(db)),
            self.cached("analyser", state.analyser_stamp, load_analyser),
        )

    def cached(self, name: str, version: Hashable, load: Callable[[], Value]) -> Value:
        """Keep one version of each named value, loading it again only when the version changes."""
        with self._loading[name]:
            held = self._loaded.get(name)
            if held is None or held[0] != version:
                self._loaded.pop(name, held := None)
                held = self._loaded[name] = (version, load())
            value: Value = held[1]
        return value

    def announce(self, *queues: QueueName) -> None:
        """Tell workers of committed jobs. If Redis is down, they find them when it is back."""
        with suppress(BackendDownError):
            for queue in queues:
                self.queue.publish(queue)

    def close(self) -> None:
        for name in ("index", "queue"):
            if name in vars(self):
                vars(self).pop(name).close()
        self.catalog.close()
