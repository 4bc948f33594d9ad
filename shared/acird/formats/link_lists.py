"""A saved sitemap or feed, as a list of links."""

from collections.abc import Iterator

from acird.errors import InputError
from acird.formats.documents import read_document
from acird.formats.feeds import read_feed
from acird.formats.input_file import InputFile
from acird.formats.items import Item, page_item


def read_link_list(file: InputFile) -> Iterator[Item]:
    content = file.read_whole()
    document = read_document(content)
    if document.lists_sitemaps:
        raise InputError("a sitemap index lists other sitemaps; give its address to `acird add`")
    if document.is_feed:
        for entry in read_feed(content).entries:
            yield page_item(
                None, {"url": entry.url, "title": entry.title, "description": entry.summary}
            )
    else:
        yield from (page_item(None, {"url": url}) for url in document.entries or [])
