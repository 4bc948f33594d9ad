"""Fifty loopback hosts that answer after 50 ms, and fifty that stall, served by a process of their own."""

import asyncio
import multiprocessing
import socket
from contextlib import contextmanager
from itertools import cycle, islice
from urllib.parse import urlsplit

from aiohttp import web

from deploy.local import free_port
from tests.support.commands import eventually

HOSTS = [f"127.0.0.{number}" for number in range(1, 51)]
# These answer for robots.txt, and never for a page.
STALLED_HOSTS = [f"127.0.0.{number}" for number in range(51, 101)]
LATENCY = 0.05
SETTINGS = {"ACIRD_ALLOW_HOSTS": "127.0.0.0/24"}


@contextmanager
def slow_hosts(bodies):
    """Yields an address for each body."""
    port = free_port()
    server = multiprocessing.Process(target=_serve, args=(bodies, port), daemon=True)
    server.start()
    try:
        eventually(lambda: _is_listening(port))
        yield [f"http://{HOSTS[at % len(HOSTS)]}:{port}/{at}" for at in range(len(bodies))]
    finally:
        server.kill()


def stalled_addresses(answering_url, count):
    """Addresses at the stalled hosts of the server that `answering_url` is at."""
    port = urlsplit(answering_url).port
    hosts = islice(cycle(STALLED_HOSTS), count)
    return [f"http://{host}:{port}/stalled-{at}" for at, host in enumerate(hosts)]


def _is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex((HOSTS[-1], port))


def _serve(bodies, port):
    async def answer(request):
        await asyncio.sleep(LATENCY)
        if (name := request.match_info["name"]) == "robots.txt":
            return web.Response(text="User-agent: *\nDisallow: /private\n")
        if name.startswith("stalled"):
            await asyncio.Event().wait()
        return web.Response(text=bodies[int(name)], content_type="text/html")

    app = web.Application()
    app.router.add_get("/{name}", answer)
    web.run_app(app, host=STALLED_HOSTS + HOSTS, port=port, print=None, access_log=None)
