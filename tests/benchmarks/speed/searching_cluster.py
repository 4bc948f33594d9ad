"""Whole searches of the cluster through HTTP, beside their one request sent straight to the engine."""

import json
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import product
from unittest.mock import patch
from urllib.parse import urlencode, urlsplit

import numpy as np

from acird.runtime.wiring import open_system
from acird.settings import Settings
from acird.stages.retrieve.search import search_answer
from tests.benchmarks.common import acird
from tests.benchmarks.deployments import cluster, started_servers
from tests.benchmarks.pages import ORDINARY, made_up_queries, write_made_up_pages
from tests.benchmarks.speed.ratio import Ratio
from tests.benchmarks.speed.searching import our_path
from tests.support.commands import eventually, is_idle

# Java takes thousands of searches to reach its speed, and a slow engine would flatter ACIRD.
PAGES, WARM_UP, MEASURED, IN_A_ROW = 20_000, 5_000, 1_000, 50


class _NotSentError(Exception):
    pass


def engine_requests(settings, queries):
    """What ACIRD sends to the engine for each query, noted without being sent."""
    options = {name.removeprefix("ACIRD_").lower(): value for name, value in settings.items()}
    requests = []

    def note(*, index, body, **parameters):
        lines = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in body)
        path = f"/{index}/_msearch?{urlencode(parameters)}"
        requests.append(("POST", path, lines.encode(), {"Content-Type": "application/x-ndjson"}))
        raise _NotSentError

    with (
        closing(open_system(Settings(**options))) as system,
        patch.object(system.index._client.official, "msearch", note),
    ):
        for query in queries:
            with suppress(_NotSentError):
                search_answer(system, query)
    assert len(requests) == len(queries)
    return requests


def milliseconds_of_each(port, requests):
    taken = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.connect()
        for request in requests:
            started = time.perf_counter()
            connection.request(*request)
            reply = connection.getresponse()
            body = reply.read()
            taken.append(1000 * (time.perf_counter() - started))
            assert reply.status == 200, body
    return taken


def milliseconds_in_turns(sides):
    """Each side is a port and its requests. They take turns at being first, since the engine caches."""
    taken = {name: [] for name in sides}
    for turn, start in enumerate(range(0, MEASURED, IN_A_ROW)):
        for name in reversed(sides) if turn % 2 else sides:
            port, requests = sides[name]
            taken[name] += milliseconds_of_each(port, requests[start : start + IN_A_ROW])
    return taken


def measure_served(commands, gateway_port, queries):
    engine_port = urlsplit(commands.settings["ACIRD_OPENSEARCH_URL"]).port
    token = commands(
        "token", "create", f"benchmark-{time.time()}", "--role", "reader"
    ).stdout.strip()
    callers = {"no token": {}, "with a token": {"Authorization": f"Bearer {token}"}}
    sides = {}
    for number, (name, headers) in enumerate(callers.items()):
        own = queries[number :: len(callers)]
        sides[name, "whole"] = gateway_port, [("GET", our_path(q), None, headers) for q in own]
        sides[name, "engine"] = engine_port, engine_requests(commands.settings, own)
    taken = milliseconds_in_turns(sides)
    for name, share in product(callers, (50, 95)):
        figures = np.percentile([taken[name, "whole"], taken[name, "engine"]], share, axis=1)
        yield Ratio(f"Search, cluster, {name}, p{share}", "ms", *figures, at_most=2, allowance=3)


def measure(options):
    if options.no_cluster:
        return
    with started_servers() as servers, cluster(servers, "parser", "miner") as commands:
        path = write_made_up_pages(options.data, PAGES, ORDINARY, commands.folder)
        acird(commands.folder, "import", path, env=commands.settings)
        commands.settings["ACIRD_GATEWAY_PROCESSES"] = "1"
        gateway = commands.serve()
        eventually(lambda: is_idle(gateway), 3_600)
        queries = list(dict.fromkeys(made_up_queries(options.data, 40_000)))
        port = gateway.base_url.port
        milliseconds_of_each(port, [("GET", our_path(query)) for query in queries[:WARM_UP]])
        yield from measure_served(commands, port, queries[WARM_UP:][: 2 * MEASURED])
