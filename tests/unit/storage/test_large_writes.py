"""Pages that the search server has no room for."""

import json

import pytest

from acird.errors import BackendDownError
from acird.method.search.engine import IndexedPage
from acird.storage.index.elastic import ElasticIndex
from acird.storage.index.elastic_clients import elasticsearch_client, opensearch_client
from tests.support.search_servers import error_reply, reply
from tests.support.sites import Answer

# A tenth of the compose file's heap.
ROOM = 2**30 // 10
REJECTED = "es_rejected_execution_exception"


class Server:
    """Reserves memory as Elasticsearch 9.1 does: for a request, and four times its largest document."""

    def __init__(self, room, taken=0, most_request_bytes=100 * 2**20):
        self.room, self.taken, self.most_request_bytes = room, taken, most_request_bytes
        self.texts = {}

    def __call__(self, visit):
        if "_bulk" not in visit.path:
            return reply({})
        if len(visit.body) > self.most_request_bytes:
            return Answer(status=413)
        documents = visit.body.splitlines()[1::2]
        reason = f"rejected execution of primary operation [max_primary_bytes={self.room}]"
        if self.taken + len(visit.body) > self.room:
            return error_reply(429, REJECTED, reason)
        if self.taken + len(visit.body) + 4 * max(map(len, documents)) > self.room:
            outcome = {"status": 429, "error": {"type": REJECTED, "reason": reason}}
        else:
            outcome = {"status": 201}
            self.texts |= {each["id"]: each["text"] for each in map(json.loads, documents)}
        return reply({"items": [{"index": outcome}] * len(documents)})


def among_short_pages(text):
    return [IndexedPage(n, 1, text if n == 20 else "short") for n in range(41)]


def put(site, pages, connect=elasticsearch_client):
    ElasticIndex(connect(site.url, None, None), "test").put(pages)


@pytest.mark.parametrize(
    ("server", "tokens"),
    [
        # 24 MB, five times which is past the room.
        (Server(ROOM), 3_500_000),
        (Server(ROOM // 100), 200_000),
        (Server(ROOM, most_request_bytes=10**6), 200_000),
    ],
)
def test_a_page_too_large_keeps_its_beginning_and_holds_up_no_other(site, server, tokens, caplog):
    site.fallback, text = server, "開頭 " + "文字 " * tokens + "結尾"
    put(site, among_short_pages(text))
    beginning = server.texts.pop(20)
    assert text.startswith(f"{beginning} ")
    assert len(beginning) >= len(text) // 10
    assert list(server.texts.values()) == ["short"] * 40
    assert "only a page's beginning" in caplog.text


@pytest.mark.parametrize("connect", [elasticsearch_client, opensearch_client])
def test_a_batch_too_large_is_split_and_loses_nothing(site, connect):
    site.fallback = server = Server(100_000)
    pages = [IndexedPage(n, 1, "word " * 2_000) for n in range(41)]
    put(site, pages, connect)
    assert server.texts == {page.id: page.text for page in pages}


@pytest.mark.parametrize(
    "answer",
    [
        Server(ROOM, taken=ROOM - 10**6),
        error_reply(429, REJECTED, "rejected execution on write, queue capacity = 10000"),
        error_reply(429, "circuit_breaking_exception"),
        error_reply(429, "cluster_block_exception"),
    ],
)
def test_a_busy_server_is_waited_for_and_no_page_is_cut(site, answer):
    site.fallback, site["/test-*/_alias"] = answer, reply({})
    with pytest.raises(BackendDownError, match="429"):
        put(site, among_short_pages("word " * 100_000))
    assert len({visit.body for visit in site.visits if visit.body}) == 1
