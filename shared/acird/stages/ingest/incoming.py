"""How records of one address add up, among themselves and to a stored page."""

import time
from dataclasses import dataclass, field

from acird.formats.records import Record, distinct_tags
from acird.storage.catalog.page_parts import PackedContent
from acird.storage.catalog.page_values import Origin, PageChanges, StoredPage


@dataclass
class Incoming:
    """All of a batch's records of one page.

    The later title and content win, and the earlier date. Notes, tags and classes add up.
    """

    url: str
    title: str = ""
    description: str = ""
    tags: list[str] = field(default_factory=list)
    saved_at: float | None = None
    content: PackedContent | None = None
    size: int = 0
    is_fetched: bool = False
    is_found: bool = True
    classes: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)

    def add(self, record: Record) -> None:
        # Services write the address where they know no title. It would hide the page's own.
        if record.title not in ("", record.url):
            self.title = record.title
        self.description = _joined(self.description, record.description)
        if record.tags:
            self.tags = distinct_tags(self.tags + record.tags)
        if record.saved:
            self.saved_at = _earlier(self.saved_at, record.saved.timestamp())
        # An empty text says "do not fetch"; it does not wipe text that came before.
        if record.has_content and (record.content_size or not self.content):
            self.content = PackedContent.of(record.text, record.html)
            self.size = record.content_size
            self.is_fetched = record.fetched
        elif not self.content:
            self.is_fetched |= record.fetched
        self.is_found &= record.found
        self.classes += record.classes
        self.rejected += record.rejected

    def as_new(self, default_saved_at: float | None) -> PageChanges:
        return PageChanges(
            origin=Origin.FOUND if self.is_found and self.content else Origin.LISTED,
            given_title=self.title,
            description=self.description,
            tag_lines="\n".join(self.tags),
            saved_at=default_saved_at if self.saved_at is None else self.saved_at,
            supplied=bool(self.content) and not self.is_fetched,
            content=self.content.digest if self.content else "",
            # From this moment on, the days until its next crawl are counted.
            checked_at=time.time() if self.is_fetched else None,
        )

    def changes_to(self, page: StoredPage, *, is_repeat: bool) -> PageChanges:
        """What the records change. `is_repeat` says that this import has named the page before."""
        changes = self._content_changes(page)
        edited = page.edited_fields.split()
        # An export of a page that only a crawl found gives its own title back, not a person's.
        is_own_title = self.title == page.title and (page.supplied or page.origin == Origin.FOUND)
        if self.title not in ("", page.given_title) and "title" not in edited and not is_own_title:
            changes["given_title"] = self.title
        if not _holds(page.description, self.description) and "description" not in edited:
            earlier = page.description if is_repeat else ""
            changes["description"] = _joined(earlier, self.description)
        if self.tags and "tags" not in edited:
            tags = distinct_tags(page.tags + self.tags)
            if tags != page.tags:
                changes["tag_lines"] = "\n".join(tags)
        if self.saved_at is not None and "saved" not in edited:
            saved_at = _earlier(page.saved_at, self.saved_at)
            if saved_at != page.saved_at:
                changes["saved_at"] = saved_at
        if page.origin != Origin.LISTED and not self.is_found:
            changes["origin"] = Origin.LISTED
        return changes

    def _content_changes(self, page: StoredPage) -> PageChanges:
        # A text that a crawl has since replaced comes from an old export.
        if not self.content or self.content.digest in (page.content, page.former_content):
            return PageChanges()
        # Neither an empty text nor a crawl's replaces what a person gave.
        if page.content and (not self.size or (self.is_fetched and page.supplied)):
            return PageChanges()
        return PageChanges(
            supplied=not self.is_fetched,
            content=self.content.digest,
            doubted_content="",
            former_content="",
            served_digest="",
            canonical_key="",
            etag=None,
            last_modified=None,
            checked_at=time.time() if self.is_fetched else page.checked_at,
        )


def _joined(note: str, more: str) -> str:
    return note if _holds(note, more) else f"{note}\n\n{more}".lstrip("\n")


def _holds(note: str, part: str) -> bool:
    """Whether `part` is empty, or is whole paragraphs of the note."""
    return not part or f"\n\n{part}\n\n" in f"\n\n{note}\n\n"


def _earlier(known: float | None, given: float) -> float:
    return given if known is None else min(known, given)
