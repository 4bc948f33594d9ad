"""The `elasticsearch` client sends the requests that OpenSearch is tested with.

The adapter first works on the real OpenSearch, through a recorder. It then does the same with
the other client, against a stand-in that gives the recorded replies.
"""

import inspect
import json
from functools import partial, reduce
from urllib.parse import parse_qs, unquote, urlsplit
from uuid import UUID

import httpx
from elasticsearch import Elasticsearch, dsl
from elasticsearch.dsl import types

from acird import Directory
from acird.method.search.engine import (
    AllOf,
    Among,
    AnyOf,
    InClasses,
    IndexedPage,
    Marked,
    Near,
    Not,
    Phrase,
    Prefix,
    SavedSince,
    Search,
)
from acird.storage.index import elastic
from acird.storage.index.elastic_clients import elasticsearch_client, opensearch_client
from acird.storage.index.elastic_mappings import Layout
from tests.support.pages import filed_pages
from tests.support.sites import Answer

# The queries that are about one field, and what may be said of it.
FIELD_OPTIONS = {
    "term": types.TermQuery,
    "terms": types.TermsLookup,
    "match_phrase": types.MatchPhraseQuery,
    "regexp": types.RegexpQuery,
    "fuzzy": types.FuzzyQuery,
}


def use_every_call(index):
    words = (Phrase(("red",)), Phrase(("red", "fox")))
    seen = [index.owner()]
    index.create("one")
    index.put(
        [IndexedPage(1, 2, "red fox", "fox", ("site:a.test",), 5, (1,)), IndexedPage(2, 1, None)]
    )
    index.put([IndexedPage(1, 1, "stale")])
    with index.rebuild("two") as write:
        index.put([IndexedPage(3, 1, "red 字", classes=(1, 2))])
        write([IndexedPage(1, 2, "red fox", classes=(1,))])
    assert index.unmet_setting() is None
    index.put_keywords(1, "default", {"fox": {1: 0.5}})
    index.keep_keywords([1])
    narrow = AllOf((AnyOf(words), Not(InClasses(frozenset({2})))))
    others = AnyOf(
        (Prefix("re"), Near("fxo"), Marked("site:a.test"), SavedSince(1), Among(frozenset({1})))
    )
    weights = dict.fromkeys([*words, others], 1)
    seen += index.search(
        Search(AnyOf(words), weights, 10, is_counted=True),
        Search(narrow, depth=10),
        Search(Not(AnyOf(()))),
        Search(reduce(lambda inner, _: Not(inner), range(20), others)),
    )
    seen += [index.get_keywords(1, "default", ["fox"]), index.owner()]
    index.drop()
    return seen


def forward(server, visit):
    headers = {"Content-Type": "application/json"}
    reply = httpx.request(
        visit.method,
        server + visit.path,
        content=visit.body,
        headers=headers,
        trust_env=False,
        timeout=60,
    )
    return Answer(
        reply.content, reply.status_code, {**headers, "X-Elastic-Product": "Elasticsearch"}
    )


def meaning(visit):
    """Both servers take POST and PUT alike for a bulk request."""
    address = urlsplit(visit.path)
    method = "POST" if address.path.endswith("/_bulk") else visit.method
    return (
        method,
        unquote(address.path),
        parse_qs(address.query),
        list(map(json.loads, visit.body.splitlines())),
    )


def parameters(function):
    return inspect.signature(function).parameters.keys()


def check_against_the_specification(body):
    """The client's signatures and its DSL are generated from Elasticsearch's API specification."""
    for name, mapping in body.get("mappings", {}).get("properties", {}).items():
        assert mapping.keys() - {"type"} <= parameters(type(dsl.field.construct_field(mapping))), (
            name
        )
    if "query" in body:
        assert body.keys() <= parameters(Elasticsearch.search)
        check_query(body["query"])
    for aggregation in body.get("aggs", {}).values():
        assert aggregation["terms"].keys() <= parameters(dsl.aggs.Terms)


def check_query(query):
    [(kind, arguments)] = query.items()
    known = dsl.query.Query.get_dsl_class(kind)
    if kind == "range":
        # It refuses a bound that it does not know.
        dsl.Range(*arguments.values())
        return
    if kind in FIELD_OPTIONS:
        [options] = arguments.values()
        if isinstance(options, dict):
            assert options.keys() <= parameters(FIELD_OPTIONS[kind]), query
        return
    assert arguments.keys() <= parameters(known), query
    for name in arguments.keys() & {"must", "should", "filter", "must_not"}:
        for part in arguments[name] if isinstance(arguments[name], list) else [arguments[name]]:
            check_query(part)


def test_both_clients_send_the_same(servers, make_site, monkeypatch):
    monkeypatch.setattr(elastic, "uuid4", lambda: UUID(int=1))
    recorder, stand_in, replies = make_site(), make_site(), []

    def record(visit):
        replies.append(forward(servers.settings["ACIRD_OPENSEARCH_URL"], visit))
        return replies[-1]

    recorder.fallback, stand_in.fallback = record, replies
    expected = use_every_call(
        elastic.ElasticIndex(
            opensearch_client(recorder.url, None, None), "acird-same", Layout(2, 0)
        )
    )
    assert [len(expected[1].hits), len(expected[2].hits), expected[-1]] == [2, 1, "two"]
    assert (
        use_every_call(
            elastic.ElasticIndex(
                elasticsearch_client(stand_in.url, None, None), "acird-same", Layout(2, 0)
            )
        )
        == expected
    )
    assert list(map(meaning, stand_in.visits)) == list(map(meaning, recorder.visits))
    for *_, bodies in map(meaning, stand_in.visits):
        for body in bodies:
            check_against_the_specification(body)


def test_a_search_is_one_request(backends, make_site, tmp_path, monkeypatch):
    proxy = make_site()
    proxy.fallback = partial(forward, backends["ACIRD_OPENSEARCH_URL"])
    for name, value in (backends | {"ACIRD_OPENSEARCH_URL": proxy.url}).items():
        monkeypatch.setenv(name, value)
    with Directory(tmp_path) as directory:
        directory.add(filed_pages())
        directory.learn()
        for query in ("bank", "loan"):
            directory.search(query)
        for query, within in [
            ("regatta", None),
            ("mortgage yacht", "Sport"),
            ("morgage", None),
            ("zzzzqq", None),
        ]:
            before = len(proxy.visits)
            directory.search(query, within=within)
            assert [
                visit.path.partition("?")[0].rpartition("/")[2] for visit in proxy.visits[before:]
            ] == ["_msearch"]
