"""A saved sitemap or feed, as a list of links."""

from collections.abc import Iterator

from acird.errors import InputError
from acird.formats.codings import narrowed
from acird.formats.documents import read_document
from acird.formats.feeds import read_feed
from acird.formats.file_types import unknown_type
from acird.formats.input_file import InputFile
from acird.formats.items import Item, page_item


def read_link_list(file: InputFile) -> Iterator[Item]:
    content = file.read_whole()
    document = read_document(content)
    if document.lists_sitemaps:
        raise InputError("a sitemap index lists other sitemaps; give its address to `acird add`")
    if document.entries is None:
        raise InputError(unknown_type(""))
    if document.is_feed:
        for entry in read_feed(narrowed(content)).entries:
            fields = {"url": entry.url, "title": entry.title, "description": entry.summary}
            yield page_item(None, fields)
    else:
        yield from (page_item(None, {"url": url}) for url in document.entries)
    if document.is_cut_off:
        raise InputError("the sitemap is cut off; the addresses before the break were read")
