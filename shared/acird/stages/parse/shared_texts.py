"""Notice many addresses that show one text, which none of them could tell alone."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from acird.messages import Message
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Kind
from acird.storage.catalog.jobs import enqueue
from acird.storage.catalog.page_values import LinkState, PageChanges, StoredPage
from acird.storage.catalog.pages import update_pages
from acird.storage.catalog.twins import pages_sharing_served_text
from acird.urls import is_front_page, place_of

# This many different texts do not turn into one by chance. Both were set by judgement.
_TURNED_TEXTS = 3
# Nor do this many unrelated addresses begin with the same few words.
_UNRELATED_PLACES = 5
_CAUSE = Message("the address shows the same text as several unrelated ones")


def doubt_shared_texts(db: Connection, is_short_by_digest: Mapping[str, bool]) -> None:
    """Put such pages in doubt, give them their former content back, and have them read again."""
    groups = defaultdict(list)
    for page in pages_sharing_served_text(db, is_short_by_digest):
        groups[page.served_digest].append(page)
    changes = {
        page.id: _back_to_former(page)
        for served, pages in groups.items()
        for page in _doubtful(pages, is_short=is_short_by_digest[served])
        if not page.doubted_content and page.trusted_digest != served
    }
    update_pages(db, changes)
    enqueue(db, Kind.PARSE, changes)


def _doubtful(pages: Collection[StoredPage], *, is_short: bool) -> list[StoredPage]:
    """Of pages that show one text, those for which it is not their own."""
    # The page to which the others redirect shows its own text.
    targets = {place_of(page.final_url or "") for page in pages if _is_redirected(page)}
    strays = [page for page in pages if place_of(page.url) not in targets]
    fronts = [page for page in pages if is_front_page(page.url) and not page.doubted_content]
    texts_before = set(map(_text_before, pages)) - {""}

    if len(texts_before) >= _TURNED_TEXTS:
        # A long text may be real, and then it belongs to the page that had it first.
        return strays if is_short else [page for page in strays if _text_before(page)]
    if not texts_before:
        places = {place_of(page.final_url or page.url) for page in pages}
        return strays if is_short and len(places) >= _UNRELATED_PLACES else []
    if fronts:
        # A front page's twins change along with it. Other pages have lost their own text.
        harmless = {"", *map(_text_before, fronts)}
        return [page for page in strays if _text_before(page) not in harmless]
    return []


def _text_before(page: StoredPage) -> str:
    """A digest of the good text that the page had before it showed this one."""
    if page.doubted_content:
        return page.text_digest if page.content else ""
    return page.former_text_digest if page.former_content else ""


def _is_redirected(page: StoredPage) -> bool:
    return place_of(page.final_url or page.url) != place_of(page.url)


def _back_to_former(page: StoredPage) -> PageChanges:
    return {
        "content": page.former_content,
        "text_digest": page.former_text_digest,
        "doubted_content": page.content,
        "former_content": "",
        "former_text_digest": "",
        "link": LinkState.SUSPECT,
        "cause": _CAUSE,
    }
