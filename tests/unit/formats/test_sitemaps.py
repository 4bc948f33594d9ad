"""The sitemap protocol, and the ways in which real sitemaps depart from it."""

import gzip
from datetime import UTC, datetime

import pytest

from acird import limits
from acird.errors import LimitError
from acird.formats.documents import read_document
from acird.formats.sitemaps import end_of_date
from tests.support.sources import feed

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


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8"])
@pytest.mark.parametrize("is_feed", [False, True])
def test_a_sitemap_or_feed_is_read_in_any_of_unicodes_encodings(reading, codec, is_feed):
    address = f"{SITE}/茶?a=1&b=2"
    escaped = address.replace("&", "&amp;")
    written = feed(escaped) if is_feed else urlset(f"<loc>{escaped}</loc>")
    content = f'<?xml version="1.0" encoding="UTF-16"?>\n{written}'.encode(codec)
    for form in (content, gzip.compress(content)):
        document = read_document(form, "application/xml")
        assert (document.entries, document.is_cut_off) == ([address], False)
        assert [page["url"] for page in reading(form).pages] == [address]


def test_a_sitemap_in_utf_16_may_be_larger_than_a_page(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 100)
    for written in (urlset(f"<loc>{SITE}/a</loc>" + " " * 100), f"{SITE}/a" + "\n" * 100):
        assert read_document(gzip.compress(written.encode("utf-16"))).entries == [f"{SITE}/a"]


def test_every_member_of_a_gzip_is_read_within_one_limit(monkeypatch):
    addresses = [f"{SITE}/{number}" for number in range(500)]
    whole = urlset(*(f"<loc>{each}</loc>" for each in addresses)).encode()
    members = [b"", whole[:50], whole[50:9_000], whole[9_000:]]
    packed = b"".join(gzip.compress(each, 0) for each in members)
    assert read_document(packed).entries == read_document(packed + b"\n").entries == addresses
    assert read_document(packed[:-100]).is_cut_off
    monkeypatch.setattr(limits, "PAGE_BYTES", 100)
    monkeypatch.setattr(limits, "SITEMAP_BYTES", len(whole) - 1)
    with pytest.raises(LimitError, match="the sitemap is past"):
        read_document(packed)
