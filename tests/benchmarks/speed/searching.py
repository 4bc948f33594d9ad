"""Whole searches through HTTP, with tree and snippets, beside Meilisearch."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import numpy as np

from acird import Directory
from acird.runtime.lexicon import refresh_lexicon
from tests.benchmarks import meilisearch as peer
from tests.benchmarks.common import acird
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import ORDINARY, made_up_queries, write_made_up_pages
from tests.benchmarks.speed.ratio import Ratio
from tests.support.commands import eventually, is_idle

CLIENTS, ROUNDS, ALONE, TOGETHER, WARM_UP = 8, 4, 150, 600, 400


def our_path(query):
    return "/api/v1/search?" + urlencode({"q": query})


def ask_each(port, paths):
    """The seconds that each answer took, over one connection. The client does as little as it can."""
    seconds = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for path in paths:
            started = time.perf_counter()
            connection.request("GET", path)
            reply = connection.getresponse()
            body = reply.read()
            seconds.append(time.perf_counter() - started)
            assert reply.status == 200, body
    return seconds, json.loads(body)


def ask_together(port, paths):
    """The seconds of each answer and of all, with clients that share one queue of searches."""
    started, waiting = time.perf_counter(), iter(paths)
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = list(pool.map(ask_each, [port] * CLIENTS, [waiting] * CLIENTS))
    return [each for seconds, _ in answers for each in seconds], time.perf_counter() - started


def compare(name, sides, queries):
    alone, together, wall = [[], []], [[], []], [0, 0]

    def take(count):
        taken = [next(queries) for _ in range(count)]
        return [(port, list(map(path_for, taken))) for port, path_for in sides]

    for port, paths in take(WARM_UP):
        ask_together(port, paths)
    # The sides take turns, so that other work on the machine slows both alike.
    for _ in range(ROUNDS):
        for side, (port, paths) in enumerate(take(ALONE)):
            seconds, last = ask_each(port, paths)
            assert last.keys() & {"classes", "facetDistribution"}
            alone[side] += seconds
        for side, (port, paths) in enumerate(take(TOGETHER)):
            seconds, total = ask_together(port, paths)
            together[side] += seconds
            wall[side] += total
    for share in (50, 95):
        figures = 1000 * np.percentile(alone, share, axis=1)
        yield Ratio(f"Search, {name}, p{share}", "ms", *figures, at_most=0.5)
    rates = [ROUNDS * TOGETHER / each for each in wall]
    yield Ratio(f"Search, {name}, {CLIENTS} clients", "a second", *rates, at_least=2)
    figures = 1000 * np.percentile(together, 95, axis=1)
    yield Ratio(f"Search, {name}, {CLIENTS} clients, p95", "ms", *figures, at_most=0.5)


def measure(options, count=100_000, sentences=ORDINARY, learns=True):
    with (
        embedded(options.keep, f"made-up-{count}") as commands,
        peer.meilisearch(commands.folder / "meilisearch") as theirs,
    ):
        lacks_ours, lacks_theirs = (
            not commands.json("status")["pages"],
            peer.count_pages(theirs) < count,
        )
        if lacks_ours or lacks_theirs:
            path = write_made_up_pages(options.data, count, sentences, commands.folder)
        if lacks_ours:
            acird(commands.folder, "import", path, *[] if learns else ["--no-learn"])
        with Directory(commands.folder) as directory:
            refresh_lexicon(directory.system.catalog)
        if lacks_theirs:
            peer.import_pages(theirs, path)
        ours = commands.serve()
        eventually(lambda: is_idle(ours), 3_600)
        # The gateway's other processes start after the first.
        time.sleep(5)
        sides = [(ours.base_url.port, our_path), (theirs.base_url.port, peer.search_path)]
        # No query is asked twice, so that no cache of answers can help either side.
        queries = iter(dict.fromkeys(made_up_queries(options.data, 40_000)))
        for order, facets in (("count", "largest"), ("alpha", "first")):
            peer.order_facets(theirs, order)
            yield from compare(f"{count:,} pages, {facets} facets", sides, queries)
