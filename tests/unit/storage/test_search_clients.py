"""The two official clients turn the same failures into the same errors."""

import json
import ssl

import pytest
import trustme

from acird.errors import BackendDownError, InputError, LimitError
from acird.method.search.engine import IndexedPage
from acird.storage.index.elastic import ElasticIndex
from acird.storage.index.elastic_clients import (
    RefusedError,
    elasticsearch_client,
    opensearch_client,
)
from deploy.local import free_port
from tests.support.sites import Answer

both_clients = pytest.mark.parametrize("connect", [elasticsearch_client, opensearch_client])


def reply(body, status=200):
    return Answer(
        json.dumps(body),
        status,
        {"Content-Type": "application/json", "X-Elastic-Product": "Elasticsearch"},
    )


@both_clients
@pytest.mark.parametrize(
    ("status", "kind", "expected"),
    [
        (400, "illegal_argument_exception", RefusedError),
        (400, "too_many_nested_clauses", LimitError),
        (401, "security_exception", BackendDownError),
        (404, "index_not_found_exception", BackendDownError),
        (429, "circuit_breaking_exception", BackendDownError),
        (503, "search_phase_execution_exception", BackendDownError),
    ],
)
def test_errors_are_mapped_alike(site, connect, status, kind, expected):
    site.fallback = reply({"error": {"type": kind, "reason": "why"}, "status": status}, status)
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
    site.fallback = lambda visit: reply(
        {"items": items} if "_bulk" in visit.path else {"test-1": {"aliases": {"test-pages": {}}}}
    )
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


def test_opensearch_under_the_wrong_setting_is_explained(site):
    site.fallback = Answer("{}", headers={"Content-Type": "application/json"})
    with pytest.raises(InputError, match="ACIRD_OPENSEARCH_URL"):
        ElasticIndex(elasticsearch_client(site.url, None, None), "test").owner()
