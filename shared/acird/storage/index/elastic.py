"""The cluster's index, on Elasticsearch or OpenSearch."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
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
from acird.method.search.placements import Placements
from acird.storage.index.elastic_clients import RefusedError, SearchClient
from acird.storage.index.elastic_queries import (
    KEYWORD_INDEX,
    Json,
    page_index,
    page_source,
    search_body,
)

_NOT_FOUND, _CONFLICT, _TOO_MANY_REQUESTS, _SERVER_ERRORS = 404, 409, 429, 500
_KEYWORDS_AT_ONCE = 5_000
_MISSING = Message("its index is missing, and will be rebuilt")
_WANTED = ",".join(
    f"responses.{part}"
    for part in ("status", "error", "timed_out", "_shards", "hits.hits.sort", "aggregations")
)


class ElasticIndex:
    """Every name that it reads or writes is an alias, so a lost index is never made by accident."""

    is_shared = True

    def __init__(self, client: SearchClient, prefix: str) -> None:
        self._client, self._prefix = client, prefix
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
        for alias, body in ((self._keywords, KEYWORD_INDEX), (self._pages, page_index(owner))):
            if not self._behind(alias):
                # A fixed name lets only one of several racing processes create it.
                self._create(f"{alias}-first", body, alias)

    def drop(self) -> None:
        for alias in (self._pages, self._next, self._keywords):
            for index in self._behind(alias):
                self._call("indices.delete", index=index)

    def put(self, documents: Sequence[IndexedPage]) -> None:
        # In this order, a swap between the two writes loses neither.
        aliases = self._aliases()
        # `require_alias` does not stop a versioned delete from creating an index.
        if self._pages not in aliases:
            raise BackendDownError(self.name, _MISSING)
        if self._next in aliases:
            self._bulk(self._next, _page_actions(documents), may_be_gone=True)
        self._bulk(self._pages, _page_actions(documents), refresh=True)

    def search(self, *searches: Search) -> list[Matches]:
        lines: list[Json] = []
        for search in searches:
            # Whether the second is needed is not known yet, and asking later would cost more.
            for each in filter(None, (search, search.instead)):
                lines += [{}, search_body(each)]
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
        self._create(fresh, page_index(owner), self._next)
        yield lambda documents: self._bulk(self._next, _page_actions(documents))
        self._call("indices.refresh", index=fresh)
        actions = [
            {"remove": {"index": fresh, "alias": self._next}},
            {"add": {"index": fresh, "alias": self._pages}},
            *(
                {"remove": {"index": old, "alias": self._pages}}
                for old in self._behind(self._pages)
            ),
        ]
        retired = self._behind(self._pages)
        self._call("indices.update_aliases", body={"actions": actions})
        for old in retired:
            self._call("indices.delete", index=old)

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None:
        terms = list(postings)
        for start in range(0, len(terms), _KEYWORDS_AT_ONCE):
            actions: list[Json] = []
            for term in terms[start : start + _KEYWORDS_AT_ONCE]:
                grades = encode_grades(postings[term])
                actions.append({"index": {"_id": _keyword_id(model, kind, term)}})
                actions.append({"model": model, "kind": kind, "term": term, "grades": grades})
            self._bulk(self._keywords, actions, refresh=True)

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

    def _call(self, method: str, **arguments: Any) -> Json:
        try:
            return self._client.call(method, **arguments)
        except RefusedError as error:
            if error.status == _NOT_FOUND:
                raise BackendDownError(self.name, _MISSING) from error
            raise

    def _checked(self, reply: Json) -> Json:
        """A search's reply, unless it failed or is partial. Among several, that is still a 200."""
        if reply.get("status") == _NOT_FOUND:
            raise BackendDownError(self.name, _MISSING)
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

    def _create(self, index: str, body: Json, alias: str) -> None:
        try:
            self._call("indices.create", index=index, body={**body, "aliases": {alias: {}}})
        except RefusedError as error:
            if error.kind != "resource_already_exists_exception":
                raise
            actions = [{"add": {"index": index, "alias": alias}}]
            self._call("indices.update_aliases", body={"actions": actions})

    def _bulk(
        self,
        alias: str,
        actions: Iterable[Json],
        *,
        refresh: bool = False,
        may_be_gone: bool = False,
    ) -> None:
        if not (body := list(actions)):
            return
        options = {"require_alias": "true", "refresh": "true" if refresh else "false"}
        # The reply is 200 whatever became of the items.
        for item in self._call("bulk", index=alias, body=body, **options)["items"]:
            [outcome] = item.values()
            status, error = outcome["status"], outcome.get("error")
            if not error or status == _CONFLICT or (status == _NOT_FOUND and may_be_gone):
                continue
            if status in (_NOT_FOUND, _TOO_MANY_REQUESTS, 403) or status >= _SERVER_ERRORS:
                raise BackendDownError(
                    self.name, Message("a write got {0} {1}", status, error["type"])
                )
            raise RefusedError(self.name, status, error["type"], error.get("reason", ""))


def _matches(search: Search, reply: Json) -> Matches:
    placements = {}
    if search.is_counted:
        counted = reply["aggregations"]["placements"]
        placements = {decode_placement(b["key"]): b["doc_count"] for b in counted["buckets"]}
        if uncounted := counted["sum_other_doc_count"]:
            placements[()] = placements.get((), 0) + uncounted
    keys = (hit["sort"] for hit in reply.get("hits", {}).get("hits", []))
    hits = [(page_id, first if search.weights else 0.0) for first, page_id in keys]
    return Matches(hits, Placements.of(placements))


def _page_actions(documents: Sequence[IndexedPage]) -> Iterator[Json]:
    for document in documents:
        version = {
            "_id": str(document.id),
            "version": document.revision,
            "version_type": "external",
        }
        if document.text is None:
            yield {"delete": version}
        else:
            yield {"index": version}
            yield page_source(document)


def _keyword_id(model: int, kind: str, term: str) -> str:
    return f"{model}-{kind}-{hashlib.sha256(term.encode()).hexdigest()[:24]}"
