"""A web server on loopback whose every answer the test chooses."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    """`body` may be an iterable of chunks, which is sent without a length."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    method: str
    path: str
    headers: dict
    body: bytes
    at: float


def redirect(location, status=302, **headers):
    return Answer(status=status, headers={"Location": location, **headers})


class Site:
    """A route is HTML, an Answer, a function of the Visit, or a list of those to give in turn."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes, self.visits, self.fallback = {}, [], Answer(status=404)
        self._server = _Server((host, 0), _Handler)
        self._server.site, self.port = self, self._server.server_port
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __setitem__(self, path, route):
        self.routes[path] = route

    def __truediv__(self, path):
        return f"{self.url}/{path}"

    def paths(self):
        return [visit.path for visit in self.visits if visit.path != "/robots.txt"]

    def answer(self, visit):
        self.visits.append(visit)
        route = self.routes.get(visit.path, self.fallback)
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        route = route(visit) if callable(route) else route
        return route if isinstance(route, Answer) else Answer(route)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.site.answer(Visit(self.command, self.path, headers, sent, time.time()))
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        own = {"Content-Type": "text/html" + "; charset=utf-8" * isinstance(answer.body, str)}
        own |= {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        own["Date"] = self.date_time_string()
        self.send_response_only(answer.status)
        for name, value in (own | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        with suppress(OSError):
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

    def log_message(self, *_):
        pass
