"""Content codings, and the limits of size."""

import gzip
import zlib
from itertools import chain, repeat

import pytest

from acird import limits
from tests.support.fetcher import fetch
from tests.support.sites import Answer

XML = b'<?xml version="1.0"?>\n<!-- made by <a> tool -->\n<urlset xmlns="s">'
ENTRY = b"<url><loc>http://a.test/" + b"x" * 200 + b"</loc></url>"


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("GZIP", gzip.compress(b"page")),
        ("x-gzip", gzip.compress(b"page")),
        ("deflate", zlib.compress(b"page")),
        ("deflate", zlib.compress(b"page", wbits=-15)),
        ("deflate, gzip", gzip.compress(zlib.compress(b"page"))),
        ("identity", b"page"),
        ("gzip", gzip.compress(b"pa") + gzip.compress(b"ge")),
        ("x-gzip", gzip.compress(b"pa") + gzip.compress(b"ge")),
    ],
    ids=range(8),
)
def test_content_codings_are_undone(system, site, coding, body):
    site["/p"] = Answer(body, headers={"Content-Encoding": coding})
    assert fetch(system, site / "p").download.content == b"page"


@pytest.mark.parametrize(
    "headers", [{"Content-Length": 99}, {"Content-Encoding": "x-gzip"}], ids=["short", "garbled"]
)
def test_a_broken_body_is_no_page(system, site, headers):
    site["/p"] = Answer(b"page", headers=headers)
    assert fetch(system, site / "p").code == "broken-answer"


def test_no_coding_lifts_the_limit(system, site):
    bomb = gzip.compress(bytes(limits.PAGE_BYTES // 2 + 1)) * 2
    site["/p"] = Answer(bomb, headers={"Content-Encoding": "x-gzip"})
    assert fetch(system, site / "p").code == "too-large"


@pytest.mark.parametrize("form", ["xml", "text", "encoded", "gzip file", "utf-16"])
def test_a_sitemap_may_be_larger_than_a_page_and_is_held_packed(system, site, form):
    sitemap = XML + ENTRY * 50_000
    if form == "text":
        sitemap = (b"http://a.test/" + b"x" * 200 + b"\n") * 50_000
    if form == "utf-16":
        sitemap = (XML + ENTRY * 25_000).decode().encode("utf-16")
    assert len(sitemap) > limits.PAGE_BYTES
    site["/map"] = Answer(sitemap)
    if form == "encoded":
        site["/map"] = Answer(gzip.compress(sitemap, 1), headers={"Content-Encoding": "gzip"})
    if form == "gzip file":
        site["/map"] = Answer(gzip.compress(sitemap, 0))
    assert gzip.decompress(fetch(system, site / "map").download.content) == sitemap


def test_an_endless_sitemap_stops_at_its_limit(system, site):
    site["/map"] = Answer(chain([XML], repeat(ENTRY * 1_000)))
    assert fetch(system, site / "map").message == "the sitemap is past the limit of 50 MB"
