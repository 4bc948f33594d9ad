"""Bulk writes to the search server, in requests that it has room for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus

from acird.logs import log
from acird.messages import Message
from acird.method.search.engine import IndexedPage
from acird.storage.index.elastic_clients import NoRoomError, SearchClient
from acird.storage.index.elastic_mappings import Json, page_source

# At most 9 MB of Chinese, where the servers take 100 MB and some hosted ones 10.
_REQUEST_CHARACTERS = 3_000_000
# A server with no room for this much is in trouble, and the page is not to blame.
_SHORT_CHARACTERS = 100_000
# Elasticsearch reserves a request's size and four times its largest document's. The sixth is spare.
_RESERVED_SIZES = 6


@dataclass(frozen=True)
class BulkWriter:
    """Writes to one alias. With `refresh`, what is written is searchable on return."""

    client: SearchClient
    alias: str
    refresh: bool = False

    def write_pages(self, pages: Sequence[IndexedPage]) -> None:
        for some in _in_requests(pages):
            self._write_to_fit(some)

    def write(self, lines: list[Json]) -> None:
        """Send actions and their documents. One that a later revision outdates is passed over."""
        reply = self.client.call(
            "bulk",
            index=self.alias,
            body=lines,
            require_alias="true",
            refresh="true" if self.refresh else "false",
            filter_path="items.*.status,items.*.error",
        )
        # The reply is 200 whatever became of the items.
        refused = [item["index"] for item in reply["items"] if "error" in item["index"]]
        for outcome in refused:
            if outcome["status"] != HTTPStatus.CONFLICT:
                raise self.client.translate(outcome["status"], outcome, Message("the write failed"))
        # Another writer was first, and may not have refreshed yet. A refused write need not refresh.
        if refused and self.refresh:
            self.client.call("indices.refresh", index=self.alias)

    def _write_to_fit(self, pages: Sequence[IndexedPage]) -> None:
        """Halve what the server has no room for: first the batch, and then a lone page's text."""
        try:
            self.write([line for page in pages for line in _lines(page)])
        except NoRoomError as error:
            size = sum(len((page.text or "").encode()) for page in pages)
            if error.room is not None and _RESERVED_SIZES * size <= error.room:
                # Other writers have taken the room, so the whole fits later.
                raise
            if middle := len(pages) // 2:
                self._write_to_fit(pages[:middle])
                self._write_to_fit(pages[middle:])
            elif _length(pages[0]) > _SHORT_CHARACTERS:
                self._write_to_fit([_first_half(pages[0])])
                about = {"page_id": pages[0].id, "cause": str(error)}
                log.warning("only a page's beginning is indexed", extra=about)
            else:
                raise


def _in_requests(pages: Sequence[IndexedPage]) -> Iterator[list[IndexedPage]]:
    request: list[IndexedPage] = []
    length = 0
    for page in pages:
        if request and length + _length(page) > _REQUEST_CHARACTERS:
            yield request
            request, length = [], 0
        request.append(page)
        length += _length(page)
    if request:
        yield request


def _lines(page: IndexedPage) -> tuple[Json, Json]:
    action = {"_id": str(page.id), "version": page.revision, "version_type": "external"}
    return {"index": action}, page_source(page)


def _length(page: IndexedPage) -> int:
    return len(page.text or "")


def _first_half(page: IndexedPage) -> IndexedPage:
    half = (page.text or "")[: _length(page) // 2]
    return replace(page, text=half.rpartition(" ")[0])
