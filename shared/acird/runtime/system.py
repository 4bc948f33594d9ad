"""One process's handle on a directory: its settings and its back ends."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from acird.method.search.engine import Index
from acird.settings import Settings
from acird.storage.catalog.database import Catalog
from acird.storage.queues.port import Broker

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder


@dataclass
class SearchCounts:
    """Searches are counted in memory first, so that they never wait for a write."""

    queries: Counter[str] = field(default_factory=Counter)
    latencies: list[float] = field(default_factory=list)


class System:
    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        open_index: Callable[[], Index],
        open_broker: Callable[[], Broker],
    ) -> None:
        self.settings = settings
        self.catalog = catalog
        self.search_counts = SearchCounts()
        self._open_index = open_index
        self._open_broker = open_broker

    @cached_property
    def index(self) -> Index:
        return self._open_index()

    @cached_property
    def broker(self) -> Broker:
        return self._open_broker()

    @property
    def embedder(self) -> "Embedder | None":
        return self.load_embedder()

    def load_embedder(self) -> "Embedder | None":
        """Load the embedding model, if one is set. Services do it first, to fail early."""
        if not (name := self.settings.embedding_model):
            return None
        from acird.method.semantic.embedder import Embedder

        return self.catalog.cache.get("embedder", name, lambda: Embedder(name))

    def close(self) -> None:
        for name in ("index", "broker"):
            if name in vars(self):
                vars(self).pop(name).close()
        self.catalog.close()
