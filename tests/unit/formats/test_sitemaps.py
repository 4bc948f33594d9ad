"""The sitemap protocol, and the ways in which real sitemaps depart from it."""

import gzip
from datetime import UTC, datetime

import pytest

from acird import limits
from acird.errors import LimitError
from acird.formats.documents import read_document
from acird.formats.sitemaps import end_of_date

SITE = "https://example.test"
OPENING = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:i">'


def urlset(*entries):
    return OPENING + "".join(f"<url>{each}</url>" for each in entries) + "</urlset>"


@pytest.mark.parametrize(
    "loc",
    ["/?a=1&amp;b=ü", "/?a=1&#38;b=&#xfc;", "<![CDATA[/?a=1&b=ü]]>", "/?a=1&b=ü"],
    ids=["entity", "numbers", "cdata", "bare ampersand"],
)
@pytest.mark.parametrize(
    "prologue",
    ["", '\ufeff\n<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?>', f"<!-- {'x' * 5_000} -->"],
    ids=["plain", "mark and style sheet", "long comment"],
)
def test_an_address_is_read_however_it_is_spelled(prologue, loc):
    image = f"<image:image><image:loc>{SITE}/i</image:loc></image:image>"
    written = urlset(f"{image}<loc>\n {SITE}{loc} </loc><lastmod> 2024-01-31 </lastmod>")
    document = read_document((prologue + written).encode())
    assert (document.entries, document.is_cut_off) == ([f"{SITE}/?a=1&b=ü"], False)
    assert document.dates == {f"{SITE}/?a=1&b=ü": "2024-01-31"}


def test_a_sitemap_cut_off_anywhere_says_so_and_invents_no_address():
    addresses = [f"{SITE}/first", f"{SITE}/second"]
    whole = urlset(*(f"<loc>{each}</loc>" for each in addresses)).encode()
    for end in range(len(OPENING), len(whole)):
        document = read_document(whole[:end])
        assert document.is_cut_off
        assert document.entries == addresses[: len(document.entries)]
    empty = read_document(b"<urlset/>")
    assert (empty.entries, empty.is_cut_off) == ([], False)


@pytest.mark.parametrize("is_xml", [True, False])
def test_a_sitemap_may_be_larger_than_a_page(is_xml, monkeypatch):
    addresses = [f"{SITE}/{'long/' * 40}{number}" for number in range(50_000)]
    written = (
        urlset(*(f"<loc>{each}</loc>" for each in addresses)) if is_xml else "\n".join(addresses)
    )
    packed = gzip.compress(written.encode(), 1)
    assert len(written) > limits.PAGE_BYTES
    assert read_document(packed).entries == addresses
    monkeypatch.setattr(limits, "SITEMAP_BYTES", len(written) - 1)
    with pytest.raises(LimitError, match="the sitemap is past"):
        read_document(packed)


def test_a_page_may_not_pass_for_a_large_sitemap():
    with pytest.raises(LimitError, match="the page is past"):
        read_document(gzip.compress(b"http is a protocol. " * 600_000, 1))


@pytest.mark.parametrize(
    ("lastmod", "end"),
    [
        ("2024", "2025-01-01T12:00"),
        ("2024-01", "2024-02-01T12:00"),
        ("2024-01-31", "2024-02-01T12:00"),
        ("2024-01-31T10:00+02:00", "2024-01-31T08:00"),
        ("2024-01-31T10:00:30.000Z", "2024-01-31T10:00:30"),
        ("yesterday", "9999-12-31T23:59:59.999999"),
    ],
)
def test_a_date_lasts_as_long_as_it_may_anywhere(lastmod, end):
    assert end_of_date(lastmod) == datetime.fromisoformat(end).replace(tzinfo=UTC).timestamp()
