"""What only a search server can get wrong: shards, replicas and its own limits."""

import random

import httpx
import pytest

from acird import Directory
from acird.method.search.engine import (
    AnyOf,
    IndexedPage,
    Phrase,
    Search,
)
from acird.runtime.upkeep import tidy
from acird.stages.operate.readiness import backends_up
from acird.storage.index.elastic_writes import BulkWriter
from tests.support.cluster import OWN_ELASTICSEARCH
from tests.support.pages import filed_pages

pytestmark = pytest.mark.skipif(bool(OWN_ELASTICSEARCH), reason="they disturb the search server")


@pytest.fixture
def opened(backends, tmp_path, monkeypatch):
    """Opens the test's directory, with these settings for its index and no others."""

    def open_with(shards="", replicas="", prefix=""):
        layout = {"ACIRD_INDEX_SHARDS": shards, "ACIRD_INDEX_REPLICAS": replicas}
        for name, value in (backends | layout).items():
            monkeypatch.setenv(name, str(value) + prefix * (name == "ACIRD_PREFIX"))
        return Directory(tmp_path)

    return open_with


@pytest.fixture
def server(backends):
    """Sends a request about the test's indexes: `server("GET", "pages/_settings")`."""

    def send(method, path, body=None):
        url = f"{backends['ACIRD_OPENSEARCH_URL']}/{backends['ACIRD_PREFIX']}-{path}"
        reply = httpx.request(method, url, json=body, timeout=60, trust_env=False)
        return reply.raise_for_status().json()

    return send


def layout_of(server, alias):
    [index] = server("GET", f"{alias}/_settings").values()
    return [int(index["settings"]["index"][f"number_of_{name}"]) for name in ("shards", "replicas")]


def test_a_request_that_meets_the_end_of_a_reindex_is_sent_again(opened, monkeypatch):
    with opened() as directory:
        directory.add(filed_pages(1))
        client, met = directory.system.index._client.official, set()

        def first_to_a_deleted_index(send):
            def request(*, index, **options):
                is_first = send not in met
                met.add(send)
                return send(index=f"{index}-deleted" if is_first else index, **options)

            return request

        for name in ("bulk", "msearch"):
            monkeypatch.setattr(client, name, first_to_a_deleted_index(getattr(client, name)))
        directory.system.index.put([IndexedPage(1, 99, None)])
        assert (directory.search("").total, len(met)) == (3, 2)


def test_three_shards_score_and_count_as_one_does(opened):
    chance, words = random.Random(0), [f"w{n}" for n in range(40)]
    rarity = [1 / n for n in range(1, 41)]
    pages = [
        IndexedPage(
            n,
            1,
            " ".join(chance.choices(words, rarity, k=chance.randint(3, 30))),
            classes=tuple(sorted(chance.sample(range(1, 60), chance.randint(0, 2)))),
        )
        for n in range(1, 501)
    ]
    searches = []
    for _ in range(20):
        parts = tuple(Phrase((word,)) for word in chance.sample(words, 3))
        searches.append(Search(AnyOf(parts), dict.fromkeys(parts, 1), 20, is_counted=True))
    with opened(shards=1) as directory:
        directory.system.index.put(pages)
        expected = directory.system.index.search(*searches)
    with opened(shards=3, prefix="-three") as directory:
        directory.system.index.put(pages)
        assert directory.system.index.search(*searches) == expected


def test_replicas_follow_at_once_and_shards_at_a_reindex(opened, server, cluster):
    with opened() as directory:
        directory.add(filed_pages(2))
        expected = directory.search("bank loan").pages
    assert layout_of(server, "pages") == [1, 0]
    with opened(shards=2, replicas=1) as directory:
        tidy(directory.system)
        assert layout_of(server, "pages") == layout_of(server, "keywords") == [1, 1]
        assert "run `acird reindex`" in cluster("status").stderr
        cluster("reindex")
        assert (layout_of(server, "pages"), directory.system.index.unmet_setting()) == (
            [2, 1],
            None,
        )
        assert directory.search("bank loan").pages == expected
    # A command that is run without the settings does not undo them.
    with opened() as directory:
        with directory.system.index.rebuild("one"):
            assert layout_of(server, "rebuild") == [2, 1]
        directory.system.index.drop()
        directory.system.index.create("another")
    assert layout_of(server, "pages") == [2, 1]


def test_a_removed_page_stays_so_when_the_server_forgets_deletions(opened, server):
    with opened(shards=2) as directory:
        index = directory.system.index
        # In place of waiting for a minute.
        server("PUT", "pages/_settings", {"index.gc_deletes": "-1"})
        index.put([IndexedPage(n, 1, "gone") for n in range(1, 9)])
        index.put([IndexedPage(n, 3, None) for n in range(1, 9)])
        index.put([IndexedPage(n, 2, "gone") for n in range(1, 9)])
        assert index.search(Search(Phrase(("gone",)), depth=9))[0].hits == []


@pytest.mark.parametrize("alias", ["pages", "keywords"])
def test_an_index_whose_shards_are_unassigned_is_not_ready(opened, server, alias):
    with opened() as directory:
        assert all(backends_up(directory.system).values())
        [(name, index)] = server("GET", alias).items()
        server("DELETE", name.partition(f"{directory.system.settings.prefix}-")[2])
        nowhere = {"index.routing.allocation.require._name": "no such node"}
        body = {"settings": nowhere, "mappings": index["mappings"], "aliases": index["aliases"]}
        server("PUT", "lost?wait_for_active_shards=0", body)
        up = backends_up(directory.system)
    assert up == {"PostgreSQL": True, "OpenSearch": False, "Redis": True}


def test_a_write_that_another_has_just_made_is_searchable_on_return(opened, server):
    with opened() as directory:
        directory.add(filed_pages(1))
        index, page = directory.system.index, IndexedPage(1_000, 1, "quagga")
        server("PUT", "pages/_settings", {"refresh_interval": -1})
        BulkWriter(index._client, index._pages).write_pages([page])

        def found():
            return server("GET", "pages/_count?q=text:quagga")["count"]

        assert found() == 0
        index.put([page])
        assert found() == 1
