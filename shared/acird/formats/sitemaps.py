"""Sitemaps and sitemap indexes, by the protocol at sitemaps.org."""

import io
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from lxml import etree

from acird.errors import InputError

# After any slip in the XML, libxml2 drops bare ampersands and named entities, but not numbered ones.
_AMPERSAND = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:amp;|apos;|quot;|lt;|gt;|(?!#))", re.DOTALL
)
_NUMBERED = {
    b"&": b"&#38;",
    b"&amp;": b"&#38;",
    b"&apos;": b"&#39;",
    b"&quot;": b"&#34;",
    b"&lt;": b"&#60;",
    b"&gt;": b"&#62;",
}
_END = re.compile(
    rb"</(?:\w+:)?(?:urlset|sitemapindex)\s*>|<(?:\w+:)?(?:urlset|sitemapindex)\b[^<>]*/>"
)
# How long a W3C date lasts, by its length: a year, a month or a day.
_PERIODS = {4: timedelta(days=366), 7: timedelta(days=31), 10: timedelta(days=1)}
# A date with no zone ends last in the far west.
_ZONE_SLACK = timedelta(hours=12)
_DATE_CHARACTERS = 40


class Sitemap(NamedTuple):
    """`dates` are the `lastmod` of each address that has one, as written."""

    addresses: list[str]
    dates: dict[str, str]
    is_cut_off: bool


def read_sitemap(content: bytes) -> Sitemap:
    """Read as much as is there. One that is cut off loses its last entry, which may be half of one."""
    escaped = _AMPERSAND.sub(lambda found: _NUMBERED.get(found[0], found[0]), content.strip())
    parsed = etree.iterparse(
        io.BytesIO(escaped), recover=True, resolve_entities=False, no_network=True
    )
    addresses, dates = [], {}
    try:
        for _, entry in parsed:
            root = entry.getparent()
            if root is None or root.getparent() is not None:
                continue
            # Only an entry's own `loc`: deeper ones name its images and videos. Some have no `loc`.
            is_entry = entry.tag.rpartition("}")[2] in ("url", "sitemap")
            if is_entry and (address := (entry.findtext("{*}loc", entry.text) or "").strip()):
                addresses.append(address)
                if date := (entry.findtext("{*}lastmod") or "").strip():
                    dates[address] = date[:_DATE_CHARACTERS]
            # The whole tree of a large sitemap would be past the cap on memory.
            entry.clear()
            while entry.getprevious() is not None:
                del root[0]
    except etree.XMLSyntaxError:
        raise InputError("the sitemap is not XML") from None
    is_cut_off = not _END.search(content)
    if is_cut_off and addresses and f"{addresses[-1]}</".encode() not in content:
        addresses.pop()
    return Sitemap(addresses, dates, is_cut_off)


def end_of_date(lastmod: str) -> float:
    """The last moment that a `lastmod` may stand for. One that makes no sense never ends."""
    with suppress(ValueError, OverflowError):
        # A year or a month is filled up to its first day.
        start = datetime.fromisoformat(lastmod + "0000-01-01"[len(lastmod) :])
        if start.tzinfo is None:
            start = start.replace(tzinfo=UTC) + _ZONE_SLACK
        return (start + _PERIODS.get(len(lastmod), timedelta())).timestamp()
    return datetime.max.replace(tzinfo=UTC).timestamp()
