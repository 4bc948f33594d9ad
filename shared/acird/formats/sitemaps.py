"""Sitemaps and sitemap indexes."""

import io

from lxml import etree

from acird.errors import InputError


def read_sitemap(content: bytes) -> list[str]:
    """Return the addresses that it lists."""
    parsed = etree.iterparse(
        io.BytesIO(content.strip()), recover=True, resolve_entities=False, no_network=True
    )
    places = []
    try:
        for _, entry in parsed:
            root = entry.getparent()
            if root is None or root.getparent() is not None:
                continue
            # Only an entry's own `loc`: deeper ones name its images and videos. Some have no `loc`.
            if entry.tag.rpartition("}")[2] in ("url", "sitemap"):
                places.append(entry.findtext("{*}loc", entry.text) or "")
            # The whole tree of a large sitemap would be past the cap on memory.
            entry.clear()
            while entry.getprevious() is not None:
                del root[0]
    except etree.XMLSyntaxError:
        raise InputError("the sitemap is not XML") from None
    return [place.strip() for place in places if place.strip()]
