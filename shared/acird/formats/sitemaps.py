"""Sitemaps and sitemap indexes."""

from lxml import etree

from acird.errors import InputError


def read_sitemap(content: bytes) -> list[str]:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(content.strip(), parser)
    if root is None:
        raise InputError("the sitemap is not XML")
    # Only an entry's own `loc`: those nested deeper name its images and videos. Some have no `loc`.
    places = (
        entry.findtext("{*}loc", entry.text) for entry in root.iterchildren("{*}url", "{*}sitemap")
    )
    return [place.strip() for place in places if place and place.strip()]
