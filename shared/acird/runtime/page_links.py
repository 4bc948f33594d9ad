"""Name a page in a result."""

from acird.results import PageLink
from acird.storage.catalog.page_values import StoredPage
from acird.urls import shown


def link_to(page: StoredPage) -> PageLink:
    return PageLink(id=page.id, url=shown(page.url), title=page.title or page.given_title)
