"""The cluster's index, on Elasticsearch or OpenSearch."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import itemgetter
from typing import TypeVar
from uuid import uuid4

from acird.errors import BackendDownError
from acird.messages import Message
from acird.method.search.engine import (
    IndexedPage,
    Matches,
    Postings,
    Search,
    decode_placement,
    encode_grades,
)
from acird.method.search.placements import NO_PAGES, UNFILED, Placements
from acird.storage.index.elastic_clients import MissingError, RefusedError, SearchClient
from acird.storage.index.elastic_mappings import KEYWORD_MAPPINGS, Json, Layout, page_mappings
from acird.storage.index.elastic_queries import search_body, search_header
from acird.storage.index.elastic_writes import BulkWriter

_KEYWORDS_AT_ONCE = 5_000
_OPEN_LAYOUT = Layout()
_KEY_AND_COUNT = itemgetter("key", "doc_count")
_WANTED = ",".join(
    f"responses.{part}"
    for part in ("status", "error", "timed_out", "_shards", "hits.hits.sort", "aggregations")
)

Value = TypeVar("Value")


class ElasticIndex:
    """Every name that it reads or writes is an alias, so a lost index is never made by accident."""

    is_shared = True

    def __init__(self, client: SearchClient, prefix: str, layout: Layout = _OPEN_LAYOUT) -> None:
        self._client, self._call = client, client.call
        self._prefix, self._layout = prefix, layout
        self.name = client.name
        self._pages, self._keywords = f"{prefix}-pages", f"{prefix}-keywords"
        # Points at an index being rebuilt, which writers fill beside the live one.
        self._next = f"{prefix}-rebuild"

    def owner(self) -> str | None:
        if not self._behind(self._pages):
            return None
        [index] = self._call("indices.get_mapping", index=self._pages).values()
        # Pages without their keywords are nobody's whole index.
        return str(index["mappings"]["_meta"]["owner"]) if self._behind(self._keywords) else ""

    def create(self, owner: str) -> None:
        # A fixed name lets only one of several racing processes create an index.
        if not self._behind(self._keywords):
            one_shard = self._layout._replace(shards=1)
            self._create(f"{self._keywords}-first", self._keywords, KEYWORD_MAPPINGS, one_shard)
        if not self._behind(self._pages):
            self._create(f"{self._pages}-first", self._pages, page_mappings(owner), self._layout)

    def apply_settings(self) -> None:
        if self._layout.replicas is not None and self._stored_layout().shards:
            both = f"{self._pages},{self._keywords}"
            self._call("indices.put_settings", index=both, body=self._layout.replica_settings())

    def unmet_setting(self) -> str | None:
        if not (self._layout.shards and self._behind(self._pages)):
            return None
        if (shards := self._stored_layout().shards) in (None, self._layout.shards):
            return None
        return Message(
            "ACIRD_INDEX_SHARDS is {0}, but the index has {1}; run `acird reindex` to apply it",
            self._layout.shards,
            shards,
        )

    def drop(self) -> None:
        # The index that takes this one's place is spread as it was.
        if self._behind(self._pages):
            self._layout = self._layout.completed_by(self._stored_layout())
        for alias in (self._pages, self._next, self._keywords):
            for index in self._behind(alias):
                self._call("indices.delete", index=index)

    def put(self, documents: Sequence[IndexedPage]) -> None:
        # In this order, a swap between the two writes loses neither.
        if self._behind(self._next):
            with suppress(MissingError):
                BulkWriter(self._client, self._next).write_pages(documents)
        writer = BulkWriter(self._client, self._pages, refresh=True)
        _across_a_swap(lambda: writer.write_pages(documents))

    def search(self, *searches: Search) -> list[Matches]:
        return _across_a_swap(lambda: self._search(searches))

    def _search(self, searches: Sequence[Search]) -> list[Matches]:
        lines: list[Json] = []
        for search in searches:
            # Whether the second is needed is not known yet, and asking later would cost more.
            for each in filter(None, (search, search.instead)):
                lines += [search_header(each), search_body(each)]
        reply = self._call("msearch", index=self._pages, body=lines, filter_path=_WANTED)
        replies = map(self._checked, reply["responses"])
        answers = []
        for search in searches:
            matches = _matches(search, next(replies))
            instead = _matches(search.instead, next(replies)) if search.instead else None
            answers.append(matches if matches.hits else matches._replace(instead=instead))
        return answers

    @contextmanager
    def rebuild(self, owner: str) -> Iterator[Callable[[Sequence[IndexedPage]], None]]:
        self.create(owner)
        for abandoned in self._behind(self._next):
            self._call("indices.delete", index=abandoned)
        fresh = f"{self._pages}-{uuid4().hex[:12]}"
        layout = self._layout.completed_by(self._stored_layout())
        self._create(fresh, self._next, page_mappings(owner), layout)
        yield BulkWriter(self._client, self._next).write_pages
        self._call("indices.refresh", index=fresh)
        retired = self._behind(self._pages)
        actions = [
            {"remove": {"index": fresh, "alias": self._next}},
            {"add": {"index": fresh, "alias": self._pages}},
            *({"remove": {"index": old, "alias": self._pages}} for old in retired),
        ]
        self._call("indices.update_aliases", body={"actions": actions})
        for old in retired:
            self._call("indices.delete", index=old)
        self.apply_settings()

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None:
        terms = list(postings)
        for start in range(0, len(terms), _KEYWORDS_AT_ONCE):
            actions: list[Json] = []
            for term in terms[start : start + _KEYWORDS_AT_ONCE]:
                grades = encode_grades(postings[term])
                actions.append({"index": {"_id": _keyword_id(model, kind, term)}})
                actions.append({"model": model, "kind": kind, "term": term, "grades": grades})
            BulkWriter(self._client, self._keywords, refresh=True).write(actions)

    def get_keywords(
        self, model: int, kind: str, terms: Collection[str] | None = None
    ) -> dict[str, str]:
        only: list[Json] = [{"term": {"model": model}}, {"term": {"kind": kind}}]
        if terms is not None:
            only.append({"ids": {"values": [_keyword_id(model, kind, term) for term in terms]}})
        body: Json = {
            "query": {"bool": {"filter": only}},
            "sort": ["term"],
            "size": _KEYWORDS_AT_ONCE,
        }
        found: dict[str, str] = {}
        while True:
            reply = self._checked(self._call("search", index=self._keywords, body=body))
            hits = reply["hits"]["hits"]
            found |= {hit["_source"]["term"]: hit["_source"]["grades"] for hit in hits}
            if len(hits) < _KEYWORDS_AT_ONCE:
                return found
            body["search_after"] = hits[-1]["sort"]

    def keep_keywords(self, models: Collection[int]) -> None:
        body = {"query": {"bool": {"must_not": [{"terms": {"model": list(models)}}]}}}
        self._call(
            "delete_by_query", index=self._keywords, body=body, conflicts="proceed", refresh="true"
        )

    def close(self) -> None:
        self._client.official.close()

    def _checked(self, reply: Json) -> Json:
        """A search's reply, unless it failed or is partial. Among several, that is still a 200."""
        if "error" in reply:
            raise self._client.translate(reply["status"], reply, Message("the search failed"))
        shards = reply["_shards"]
        if reply["timed_out"] or shards["successful"] < shards["total"]:
            raise BackendDownError(self.name, Message("a part of its index did not answer"))
        return reply

    def _aliases(self) -> dict[str, list[str]]:
        # A pattern that matches nothing is an empty answer, where a plain name would be an error.
        found: dict[str, list[str]] = {}
        for index, entry in self._call("indices.get_alias", index=f"{self._prefix}-*").items():
            for alias in entry["aliases"]:
                found.setdefault(alias, []).append(index)
        return found

    def _behind(self, alias: str) -> list[str]:
        return self._aliases().get(alias, [])

    def _stored_layout(self) -> Layout:
        [index] = self._call("indices.get_settings", index=self._pages).values()
        return Layout.from_settings(index["settings"]["index"])

    def _create(self, index: str, alias: str, mappings: Json, layout: Layout | None) -> None:
        body: Json = {"mappings": mappings, "aliases": {alias: {}}}
        if layout:
            body["settings"] = layout.settings()
        try:
            self._call("indices.create", index=index, body=body)
        except RefusedError as error:
            if error.kind == "resource_already_exists_exception":
                actions = [{"add": {"index": index, "alias": alias}}]
                self._call("indices.update_aliases", body={"actions": actions})
            elif layout and _is_from_serverless(error):
                # It spreads indexes by itself, and always keeps their sources.
                allowed = {name: each for name, each in mappings.items() if name != "_source"}
                self._create(index, alias, allowed, None)
            else:
                raise


def _is_from_serverless(error: RefusedError) -> bool:
    return "serverless mode" in error.reason or "not allowed in source" in error.reason


def _matches(search: Search, reply: Json) -> Matches:
    keys = (hit["sort"] for hit in reply.get("hits", {}).get("hits", []))
    hits = [(page_id, first if search.weights else 0.0) for first, page_id in keys]
    if not search.is_counted:
        return Matches(hits, NO_PAGES)
    return Matches(hits, _placements(reply["aggregations"]["placements"]))


def _placements(counted: Json) -> Placements:
    """A search may count thousands, so those of one class are not decoded as sets."""
    alone, several = {}, {}
    for placement, count in map(_KEY_AND_COUNT, counted["buckets"]):
        if " " in placement:
            several[decode_placement(placement)] = count
        else:
            alone[int(placement or UNFILED)] = count
    if uncounted := counted["sum_other_doc_count"]:
        alone[UNFILED] = alone.get(UNFILED, 0) + uncounted
    return Placements(alone, several)


def _keyword_id(model: int, kind: str, term: str) -> str:
    return f"{model}-{kind}-{hashlib.sha256(term.encode()).hexdigest()[:24]}"


def _across_a_swap(request: Callable[[], Value]) -> Value:
    """A rebuild ends by deleting the old index, which a request may just have been sent to."""
    try:
        return request()
    except MissingError:
        return request()
