"""The cluster's index, on Elasticsearch or OpenSearch."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from acird.errors import BackendDownError
from acird.method.search.engine import (
    Condition,
    IndexedPage,
    Matches,
    Postings,
    Ranking,
    decode_placement,
)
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
_MISSING = "its index is missing, and will be rebuilt"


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

    def scrub(self) -> None:
        """The server erases removed pages in its own time, as it merges segments."""

    def put(self, documents: Sequence[IndexedPage]) -> None:
        # In this order, a swap between the two writes loses neither.
        aliases = self._aliases()
        # `require_alias` does not stop a versioned delete from creating an index.
        if self._pages not in aliases:
            raise BackendDownError(self.name, _MISSING)
        if self._next in aliases:
            self._bulk(self._next, _page_actions(documents), may_be_gone=True)
        self._bulk(self._pages, _page_actions(documents), refresh=True)

    def search(
        self, condition: Condition, ranked_by: Ranking, depth: int, beyond: Condition | None = None
    ) -> Matches:
        body = search_body(condition, ranked_by, depth, beyond)
        reply = self._call(
            "search",
            index=self._pages,
            body=body,
            allow_partial_search_results="false",
            filter_path="hits.hits.sort,aggregations",
        )
        counted = reply["aggregations"]["placements"]
        placements = {
            decode_placement(each["key"]): each["doc_count"] for each in counted["buckets"]
        }
        if uncounted := counted["sum_other_doc_count"]:
            placements[()] = placements.get((), 0) + uncounted
        hits = (hit["sort"] for hit in reply.get("hits", {}).get("hits", []))
        return Matches(
            [(page, score if ranked_by.words else 0.0) for score, page in hits], placements
        )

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
                grades = {"classes": list(postings[term]), "grades": list(postings[term].values())}
                actions.append({"index": {"_id": _keyword_id(model, kind, term)}})
                actions.append({"model": model, "kind": kind, "term": term, **grades})
            self._bulk(self._keywords, actions, refresh=True)

    def match_keywords(self, model: int, kind: str, terms: Collection[str]) -> Postings:
        ids = [_keyword_id(model, kind, term) for term in terms]
        body = {"query": {"ids": {"values": ids}}, "size": len(ids)}
        hits = self._call("search", index=self._keywords, body=body)["hits"]["hits"]
        found = (hit["_source"] for hit in hits)
        return {
            each["term"]: dict(zip(each["classes"], each["grades"], strict=True)) for each in found
        }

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
                raise BackendDownError(self.name, f"a write got {status} {error['type']}")
            raise RefusedError(self.name, status, error["type"], error.get("reason", ""))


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
