"""Derive which pages show as one. Nothing is merged: each keeps all that is its own."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from acird.storage.catalog.database import Connection
from acird.storage.catalog.page_values import Origin, PageChanges, StoredPage
from acird.storage.catalog.pages import get_pages, update_pages
from acird.storage.catalog.twins import get_duplicates, pages_sharing_twin_keys

_FOREMOST_FIRST = (Origin.LISTED, Origin.ADDED, Origin.FOUND)


def regroup(db: Connection, changed: Collection[StoredPage]) -> set[int]:
    """Bring twins into line after these pages' twin keys changed, or they were deleted.

    Returns the pages whose place in the index must follow.
    """
    affected = {page.id: page for page in changed if page.duplicate_of or page.has_twins}
    shown_ids = {page.duplicate_of or page.id for page in affected.values()}
    if shown_ids:
        affected |= get_pages(db, shown_ids)
        for duplicates in get_duplicates(db, shown_ids).values():
            affected |= {page.id: page for page in duplicates}
    keys = {page.twin_key for page in (*changed, *affected.values())} - {""}
    affected |= {page.id: page for page in pages_sharing_twin_keys(db, keys)}

    changes: dict[int, PageChanges] = {}
    outdated = set()
    for shown, *duplicates in _groups(affected.values()):
        outdated.add(shown.id)
        has_twins = bool(duplicates)
        changes[shown.id] = {
            "duplicate_of": None,
            "has_twins": has_twins,
            "visible": shown.is_readable,
        }
        for page in duplicates:
            if page.duplicate_of != shown.id:
                outdated.add(page.id)
            if page.duplicate_of != shown.id or page.visible:
                changes[page.id] = {"duplicate_of": shown.id, "has_twins": False, "visible": False}
    update_pages(db, changes)
    return outdated


def _groups(pages: Iterable[StoredPage]) -> Iterable[list[StoredPage]]:
    """Twins together, with the one to show first. A page without a twin key stands alone."""
    groups = defaultdict(list)
    for page in sorted(pages, key=_precedence):
        groups[page.twin_key or page.id].append(page)
    return groups.values()


def _precedence(page: StoredPage) -> tuple[int, bool, int]:
    names_another = page.canonical_key not in ("", page.key)
    return _FOREMOST_FIRST.index(page.origin), names_another, page.id
