import re
import threading
from contextlib import closing

import httpx
import psycopg
import pytest

from acird import Directory
from acird.runtime.wiring import open_system
from acird.runtime.worker import work_here
from acird.settings import load_settings
from acird.stages.learn.run import start_learning
from acird.stages.learn.versions import ask_to_learn
from acird.storage.catalog.job_kinds import Kind, QueueName
from tests.support.cluster import OWN_ELASTICSEARCH, drop_indexes
from tests.support.commands import eventually, finished, is_idle
from tests.support.pages import SUBJECTS, filed_pages, new_page, page_on

only_on_the_started_server = pytest.mark.skipif(
    bool(OWN_ELASTICSEARCH), reason="it disturbs the search server"
)


def start_workers(cluster, *names):
    return [cluster.start("worker", name) for name in names or ("crawler", "parser", "miner")]


def total(client, query):
    return client.get("/api/v1/search", params={"q": query}).json().get("total")


def begin_in_shards(commands):
    """Begin a run here, where shards can be made small. The miners do all the rest."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("acird.stages.learn.filed_pages.SHARD_FEATURES", 200_000)
        for name, value in commands.settings.items():
            patch.setenv(name, value)
        with closing(open_system(load_settings())) as system:
            ask_to_learn(system.catalog, system.broker)
            work_here(system, QueueName.LEARN, {Kind.LEARN: start_learning})


def test_a_run_fans_out_over_miners_and_learns_what_embedded_does(cluster, acird):
    many = [
        page_on(f"w{n}a w{n}b w{n}c w{n}d w{n}e w{n}f", k, [f"Many/{n}"])
        for n in range(1_000)
        for k in range(2)
    ]
    filed, tests = (
        acird.file("filed", filed_pages() + many),
        acird.file("tests", map(new_page, SUBJECTS)),
    )
    workers = start_workers(cluster, "parser")
    for commands in (acird, cluster):
        commands("import", filed, "--no-learn")
        begin_in_shards(commands)
    workers += start_workers(cluster, "miner", "miner")
    for commands in (acird, cluster):
        commands("learn")
    # Each directory makes its own URIs for its classes.
    ours, theirs = (
        re.sub(r'"urn:acird:class:[^"]*"', "", each("classify", tests, "--json").stdout)
        for each in (cluster, acird)
    )
    assert ours == theirs
    assert cluster.json("keywords", "Money") == acird.json("keywords", "Money") != []
    assert (cluster.log().count('"kind": "mine"'), len(cluster.json("models", "list"))) == (2, 1)
    cluster("worker", "miner", "--check")
    cluster("worker", "crawler", "--check", code=1)
    for each in workers:
        each.terminate()
    assert [each.wait(60) for each in workers] == [0, 0, 0]
    assert [queue["workers"] for queue in cluster.json("status")["queues"].values()] == [0, 0, 0]


def test_an_embedded_directory_moves_into_the_cluster_and_is_reindexed_while_searched(
    cluster, acird
):
    with Directory(acird.settings["ACIRD_DATA"]) as embedded:
        embedded.add(filed_pages())
        embedded.learn()
    acird("backup", backup := acird.folder / "backup")
    cluster("restore", backup)
    assert cluster("export").stdout == acird("export").stdout
    with psycopg.connect(cluster.settings["ACIRD_DATABASE_URL"]) as db:
        planned_for = db.execute("SELECT reltuples FROM pg_class WHERE relname = 'pages'")
        assert planned_for.fetchone() == (len(filed_pages()),)

    client, totals = cluster.serve(), []
    start_workers(cluster, "parser")
    reindexing = threading.Thread(target=cluster, args=["reindex"])
    reindexing.start()
    written = 0
    while reindexing.is_alive():
        totals.append(total(client, "regatta"))
        client.post(
            "/api/v1/pages",
            json={"pages": [{"url": f"urn:new:{(written := written + 1)}", "text": "meanwhile"}]},
        )
    eventually(lambda: total(client, "meanwhile") == written)
    assert set(totals) == {15}

    drop_indexes(cluster.settings)
    eventually(lambda: total(client, "regatta") == 15)


@pytest.mark.parametrize(
    ("server", "name", "accepts", "searches"),
    [
        ("redis", "Redis", 202, 200),
        ("postgresql", "PostgreSQL", 503, 503),
        pytest.param("opensearch", "OpenSearch", 202, 503, marks=only_on_the_started_server),
    ],
)
def test_an_outage_is_named_and_work_resumes(
    cluster, servers, site, server, name, accepts, searches
):
    site.fallback = lambda visit: f"page {visit.path}"
    client, workers = cluster.serve(), start_workers(cluster)
    finished(client, client.post("/api/v1/pages", json={"urls": [site / "before"]}).json()["id"])
    servers.stop(server)
    try:
        ready, found = client.get("/readyz"), client.get("/api/v1/search?q=page")
        submitted = client.post("/api/v1/pages", json={"urls": [site / "during"], "classes": ["A"]})
        assert (ready.status_code, ready.json()["down"], client.get("/healthz").status_code) == (
            503,
            [name],
            200,
        )
        assert (submitted.status_code, found.status_code) == (accepts, searches)
        assert all(name in each.text for each in (submitted, found) if each.status_code == 503)
        eventually(lambda: "waiting for a back end" in cluster.log())
    finally:
        servers.start(server)
    client.post("/api/v1/pages", json={"urls": [site / "after"], "classes": ["B"]})
    eventually(lambda: total(client, "page") == 2 + (accepts == 202) and is_idle(client))
    assert [each.poll() for each in workers] == [None] * 3
    assert client.get("/api/v1/status").json()["model"]


@only_on_the_started_server
def test_a_full_disk_delays_indexing_and_meta_names_add_no_fields(cluster):
    client = cluster.serve()
    start_workers(cluster, "parser")
    index = httpx.Client(
        base_url=f"{cluster.settings['ACIRD_OPENSEARCH_URL']}/{cluster.settings['ACIRD_PREFIX']}-pages",
        trust_env=False,
    )
    mapping = index.get("/_mapping").raise_for_status().json()
    # This is the block that the server puts on its indexes when the disk is full.
    index.put("/_settings", json={"index.blocks.read_only_allow_delete": True}).raise_for_status()
    metas = "".join(f'<meta name="name{n}" content="x">' for n in range(2_000))
    submission = client.post(
        "/api/v1/pages", json={"pages": [{"url": "urn:a", "html": metas + "patient"}]}
    ).json()
    eventually(lambda: "429" in cluster.log())
    assert client.get("/api/v1/status").json()["pages"] == 0
    index.put("/_settings", json={"index.blocks.read_only_allow_delete": None})
    assert (finished(client, submission["id"])["done"], total(client, "patient")) == (1, 1)
    assert index.get("/_mapping").json() == mapping
