"""Scripts and style sheets that were just loaded, which a site's other pages will ask for too."""

from typing import NamedTuple

from yarl import URL

from acird_services.crawler.client import Response

_MOST_BYTES = 30_000_000
# Counted for each entry besides its body, so that empty files are bounded too.
_ENTRY_BYTES = 20_000


class ScriptKey(NamedTuple):
    """A page shares scripts only with pages of its own origin, which may see the same things."""

    origin: URL
    is_inside: bool
    url: URL


class ScriptCache:
    def __init__(self) -> None:
        self._entries: dict[ScriptKey, tuple[float, Response]] = {}
        self._size = 0

    def get(self, key: ScriptKey, loaded_after: float) -> Response | None:
        loaded_at, response = self._entries.get(key, (0.0, None))
        return response if loaded_at >= loaded_after else None

    def put(self, key: ScriptKey, loaded_at: float, response: Response) -> None:
        self._drop(key)
        if response.status != 200 or "no-store" in response.headers.get("cache-control", ""):
            return
        self._entries[key] = (loaded_at, response)
        self._size += len(response.body) + _ENTRY_BYTES
        while self._size > _MOST_BYTES:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: ScriptKey) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= len(entry[1].body) + _ENTRY_BYTES
