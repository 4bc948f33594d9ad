"""The two official clients turn the same failures into the same errors."""

import json
import ssl

import pytest
import trustme

from acird.errors import BackendDownError, InputError, LimitError
from acird.method.search.engine import IndexedPage, Phrase, Search
from acird.storage.index.elastic import ElasticIndex
from acird.storage.index.elastic_clients import (
    RefusedError,
    elasticsearch_client,
    opensearch_client,
)
from acird.storage.index.elastic_mappings import Layout
from acird.storage.index.elastic_queries import search_header
from deploy.local import free_port
from tests.support.search_servers import error_reply, reply
from tests.support.sites import Answer

both_clients = pytest.mark.parametrize("connect", [elasticsearch_client, opensearch_client])


@both_clients
@pytest.mark.parametrize(
    ("status", "kind", "expected"),
    [
        (400, "illegal_argument_exception", RefusedError),
        (400, "too_many_nested_clauses", LimitError),
        (400, "index_closed_exception", BackendDownError),
        (403, "cluster_block_exception", BackendDownError),
        (401, "security_exception", BackendDownError),
        (404, "index_not_found_exception", BackendDownError),
        (429, "circuit_breaking_exception", BackendDownError),
        (503, "search_phase_execution_exception", BackendDownError),
    ],
)
def test_errors_are_mapped_alike(site, connect, status, kind, expected):
    site.fallback = error_reply(status, kind)
    with pytest.raises(expected):
        ElasticIndex(connect(site.url, None, None), "test").get_keywords(1, "default", ["a"])


@both_clients
def test_a_silent_server_is_named_without_its_password(connect):
    client = connect(f"http://user:hidden@127.0.0.1:{free_port()}", None, None)
    with pytest.raises(BackendDownError) as caught:
        ElasticIndex(client, "test").owner()
    assert str(caught.value) == f"{client.name} is not available: no answer"


@both_clients
def test_a_bulk_reply_is_checked_item_by_item(site, connect):
    items = [
        {"index": {"status": 201}},
        {"index": {"status": 429, "error": {"type": "cluster_block_exception"}}},
    ]
    site.fallback = lambda visit: reply({"items": items} if "_bulk" in visit.path else {})
    with pytest.raises(BackendDownError, match="429"):
        ElasticIndex(connect(site.url, None, None), "test").put(
            [IndexedPage(1, 1, "a"), IndexedPage(2, 1, "b")]
        )


@both_clients
def test_an_api_key_and_a_private_authority(make_site, tmp_path, connect):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = make_site(tls=context)
    site.fallback = reply({})
    with pytest.raises(BackendDownError, match="TLS"):
        ElasticIndex(connect(site.url, "a2V5", None), "test").owner()
    assert ElasticIndex(connect(site.url, "a2V5", tmp_path / "ca.pem"), "test").owner() is None
    assert [visit.headers["authorization"] for visit in site.visits] == ["ApiKey a2V5"]


def test_elasticsearch_words_too_many_clauses_in_its_own_way(site):
    reason = "Query rewrite failed: too many clauses"
    site.fallback = error_reply(400, "illegal_argument_exception", reason)
    with pytest.raises(LimitError):
        ElasticIndex(elasticsearch_client(site.url, None, None), "test").search(
            Search(Phrase(("a",)))
        )


def test_elasticsearch_8_is_told_which_client_to_install(site):
    site.fallback = error_reply(400, "media_type_header_exception", "Invalid media-type value")
    with pytest.raises(BackendDownError, match="pip install 'elasticsearch<9'"):
        ElasticIndex(elasticsearch_client(site.url, None, None), "test").owner()


def test_serverless_gets_indexes_without_what_it_refuses(site):
    created = {}

    def serverless(visit):
        body = json.loads(visit.body or "{}")
        if "settings" in body or (visit.method == "PUT" and "_settings" in visit.path):
            reason = "Settings [index.number_of_shards] are not available when running in serverless mode"
            return error_reply(400, "illegal_argument_exception", reason)
        if "_source" in body.get("mappings", {}):
            reason = "Parameter [enabled] is not allowed in source"
            return error_reply(400, "mapper_parsing_exception", reason)
        if visit.method == "PUT":
            created[visit.path[1:]] = body
        is_about_settings = "_settings" in visit.path
        return reply({"pages": {"settings": {"index": {}}}} if is_about_settings else created)

    site.fallback = serverless
    index = ElasticIndex(elasticsearch_client(site.url, None, None), "test", Layout(2, 1))
    index.create("ours")
    index.apply_settings()
    assert index.unmet_setting() is None
    assert created.keys() == {"test-keywords-first", "test-pages-first"}
    assert created["test-pages-first"]["mappings"]["_meta"] == {"owner": "ours"}


def test_a_query_keeps_to_the_same_replicas_however_deep_it_goes():
    def copies(word, depth):
        return search_header(Search(Phrase((word,)), {Phrase((word,)): 1}, depth))["preference"]

    assert copies("tea", 10) == copies("tea", 500) != copies("bread", 10)


def test_opensearch_under_the_wrong_setting_is_explained(site):
    site.fallback = Answer("{}", headers={"Content-Type": "application/json"})
    with pytest.raises(InputError, match="ACIRD_OPENSEARCH_URL"):
        ElasticIndex(elasticsearch_client(site.url, None, None), "test").owner()
