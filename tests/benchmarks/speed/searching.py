"""A whole search at 100,000 pages, beside the ten best by bare BM25 from the same index."""

import os
import sqlite3
from contextlib import closing
from unittest.mock import patch

import numpy as np
from acird.storage.index.fts5 import CACHE_KIB

from acird import Directory
from acird.method.text.words import term_of
from acird.stages.retrieve.search import search_pages
from tests.benchmarks.common import acird
from tests.benchmarks.deployments import cluster, embedded, started_servers
from tests.benchmarks.pages import ORDINARY, made_up_queries, write_made_up_pages
from tests.benchmarks.speed.ratio import Ratio, timed

PAGES, QUERIES = 100_000, 400


def bare_fts5(db, terms):
    statement = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT 10"
    return db.execute(statement, [" OR ".join(f'"{term}"' for term in terms)]).fetchall()


def bare_opensearch(client, index, terms):
    body = {"query": {"match": {"text": " ".join(terms)}}, "size": 10, "track_total_hits": False}
    return client.search(index=index, body=body)["hits"]["hits"]


def compare(engine, commands, data, bare):
    if commands.json("status")["pages"] < PAGES:
        path = write_made_up_pages(data, PAGES, ORDINARY, commands.folder)
        acird(commands.folder, "import", path, env=commands.settings)
    # Other queries warm up, so that no cache of answers can help either side.
    queries, times = made_up_queries(data, 3 * QUERIES), []
    with patch.dict(os.environ, commands.settings), Directory(commands.folder) as directory:
        for number, query in enumerate(dict.fromkeys(queries)):
            terms = list(map(term_of, query.split()))
            sides = [
                lambda q=query: search_pages(directory.system, q).pages,
                lambda t=terms: bare(t),
            ]
            # They take turns to go first, since the second finds the postings in memory.
            step = 1 if number % 2 else -1
            (ours, found), (theirs, expected) = [timed(side) for side in sides[::step]][::step]
            assert len(found) >= len(expected), query
            times.append((ours, theirs))
    for share in (50, 95):
        milliseconds = 1000 * np.percentile(times[-QUERIES:], share, axis=0)
        yield Ratio(f"Search, {engine}, p{share}", "ms", *milliseconds, at_most=2, allowance=5)


def on_fts5(commands, data):
    with closing(sqlite3.connect(commands.folder / "index.sqlite")) as db:
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        yield from compare("embedded", commands, data, lambda terms: bare_fts5(db, terms))


def on_opensearch(commands, data):
    from opensearchpy import OpenSearch

    client = OpenSearch(commands.settings["ACIRD_OPENSEARCH_URL"])
    index = f"{commands.settings['ACIRD_PREFIX']}-pages"
    yield from compare("cluster", commands, data, lambda t: bare_opensearch(client, index, t))


def measure(options):
    with embedded(options.keep, f"made-up-{PAGES}") as commands:
        yield from on_fts5(commands, options.data)
    if not options.no_cluster:
        with (
            started_servers() as servers,
            cluster(servers, "parser", "parser", "miner") as commands,
        ):
            yield from on_opensearch(commands, options.data)
