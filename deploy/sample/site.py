"""The sample site, served on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_SITEMAP = "/sitemap.xml"
_FOOTER = '<footer><a href="/">Sample site</a>, written for the ACIRD project. 本站為專案自撰的範例。</footer>'


@dataclass(frozen=True)
class SamplePage:
    path: str
    title: str
    text: str
    filed_in: str | None


def sample_pages() -> list[SamplePage]:
    classes = tomllib.loads(Path(__file__).with_name("pages.toml").read_text("utf-8"))
    listed = [
        (line.partition(": "), path if kind == "filed" else None)
        for path, kinds in classes.items()
        for kind, lines in kinds.items()
        for line in lines
    ]
    return [
        SamplePage(f"/{n}.html", title, text, path)
        for n, ((title, _, text), path) in enumerate(listed, 1)
    ]


@contextmanager
def serve_site(port: int = 0) -> Iterator[str]:
    """Serve the sample pages, a front page and a sitemap, and yield the site's address."""
    pages = sample_pages()
    # The front page only links, so that it is not itself a page on every subject.
    links = " ".join(f'<a href="{page.path}">{number}</a>' for number, page in enumerate(pages, 1))
    documents = {page.path: _document(page.title, escape(page.text)) for page in pages}
    documents["/"] = _document("Sample site", links)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            kind = "application/xml" if self.path == _SITEMAP else "text/html"
            self.send_response(200 if self.path in documents else 404)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.end_headers()
            self.wfile.write(documents.get(self.path, b""))

        def log_message(self, *_: object) -> None:
            """Stay quiet."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", port), Handler) as server:
        site = f"http://127.0.0.1:{server.server_port}"
        documents[_SITEMAP] = _sitemap([site + page.path for page in pages])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield site
        server.shutdown()


def _sitemap(urls: list[str]) -> bytes:
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return (
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'.encode()
    )


def _document(title: str, body: str) -> bytes:
    return f"<!doctype html><title>{escape(title)}</title><p>{body}</p>{_FOOTER}".encode()
