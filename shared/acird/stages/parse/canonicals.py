"""Make twins of a page and the one that it names as canonical, if they read alike."""

from collections.abc import Collection

from acird.method.text.placeholders import terms_in
from acird.storage.catalog.analyses import get_texts
from acird.storage.catalog.database import Connection
from acird.storage.catalog.page_values import PageChanges, StoredPage
from acird.storage.catalog.pages import find_pages, update_pages
from acird.storage.catalog.twins import pages_naming_canonical

# A careless template gives unrelated pages one canonical link, so the link alone is not believed.
# A copy may add only a few words, such as "print version". Both were set by judgement.
_FEW_TERMS = 3
_SHARE_OF_TERMS = 0.02


def follow_canonicals(db: Connection, parsed: Collection[StoredPage]) -> list[StoredPage]:
    """Set the twin keys that depend on these pages. Returns the pages whose key changed."""
    fetched = [page for page in parsed if not page.supplied]
    naming = [*fetched, *pages_naming_canonical(db, [page.key for page in fetched])]
    copies = {p.id: p for p in naming if p.twin_key and p.canonical_key not in ("", p.key)}
    if not copies:
        return []
    originals = find_pages(db, {page.canonical_key for page in copies.values()})
    changed = []
    for copy in copies.values():
        original = originals.get(copy.canonical_key)
        key = copy.text_digest
        if original and original.twin_key and _adds_nothing(db, copy, original):
            key = original.text_digest
        if key != copy.twin_key:
            changed.append(copy._replace(twin_key=key))
    update_pages(db, {page.id: PageChanges(twin_key=page.twin_key) for page in changed})
    return changed


def _adds_nothing(db: Connection, copy: StoredPage, original: StoredPage) -> bool:
    if copy.title != original.title and not (copy.given_title or original.given_title):
        return False
    texts = get_texts(db, [copy.id, original.id])
    own, others = (terms_in(texts.get(page.id, "")) for page in (copy, original))
    new = own - others
    is_mostly_shared = 2 * len(own & others) >= max(len(own) - 1, len(others))
    return is_mostly_shared and len(new) <= max(_FEW_TERMS, _SHARE_OF_TERMS * len(own))
