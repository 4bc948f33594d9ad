"""A page's stored copy, ready to be read."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial

from acird.errors import InputError, NotFoundError
from acird.formats import cap
from acird.formats.readable import readable_html
from acird.results import moment
from acird.stages.ingest.link_rot import LinkStatus, link_of
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.contents import get_contents, stored_at
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.pages import get_page, get_pages
from acird.urls import shown


class StoredCopy(LinkStatus):
    """`html` has been sanitised. Copies from before dates were kept have no `stored_at`."""

    html: str
    text: str
    language: str
    stored_at: datetime | None
    is_doubted: bool


def with_copies(catalog: Catalog, page_ids: Iterable[int]) -> set[int]:
    with catalog.read() as db:
        return {page.id for page in get_pages(db, page_ids).values() if page.content}


def stored_copy(catalog: Catalog, page_id: int, *, doubted: bool = False) -> StoredCopy:
    """The last good copy; or the one in doubt, if that is asked for or there is no other."""
    with catalog.read(snapshot=True) as db:
        page = get_page(db, page_id)
        digest = page.doubted_content if doubted else page.content or page.doubted_content
        if not (content := get_contents(db, [digest]).get(digest)):
            raise NotFoundError("no copy of this page is stored")
        at = stored_at(db, digest)
    link, html, text = link_of(page), "", content.text or ""
    if content.html:
        make_readable = partial(
            readable_html, url=shown(page.final_url or page.url), title=link.title
        )
        try:
            html = cap.call(make_readable, content.html)
        except InputError:
            # It is past the cap, but the words that search reads may still be there.
            with catalog.read() as db:
                text = get_texts(db, [page_id]).get(page_id, "")
            if not text or digest != page.content:
                raise
    return StoredCopy(
        **dict(link),
        html=html,
        text=text.strip(),
        language=page.language,
        stored_at=moment(at) if at else None,
        is_doubted=digest != page.content,
    )
