"""A page's row as plain values. A parsing child imports this, so it holds no SQL."""

from enum import StrEnum
from typing import NamedTuple, TypedDict

from acird.urls import shown

# Before the key of a row that stands in for a deleted page, so that its links can be followed.
STAND_IN = "links of "
_NAME_CHARACTERS = 80


class Origin(StrEnum):
    """How a page came in. Only a `FOUND` page is the crawler's to take away."""

    FOUND = "found"
    # A person named the address, or gave advice on it.
    ADDED = "added"
    # A person gave a record of it, which is searchable with or without content.
    LISTED = "listed"


class LinkState(StrEnum):
    UNCHECKED = "unchecked"
    LIVE = "live"
    MOVED = "moved"
    UNREACHABLE = "unreachable"
    DEAD = "dead"
    BLOCKED = "blocked"
    SUSPECT = "suspect"


class StoredPage(NamedTuple):
    id: int
    key: str
    url: str
    site: str
    added_at: float

    origin: str
    given_title: str
    description: str
    tag_lines: str
    # None when a file gave no date, or only a crawl found the page.
    saved_at: float | None
    # The fields that an editor has set, which imports then leave alone.
    edited_fields: str
    # A person gave the content, so the page is never fetched.
    supplied: bool
    # A digest of a text in doubt, which an editor has said is this page's own.
    trusted_digest: str
    deleted_at: float | None

    # The last good content; what the last fetch showed, if that is in doubt; and the good content
    # before this one, in case this one turns out to be a placeholder.
    content: str
    doubted_content: str
    former_content: str

    title: str
    language: str
    # The version of the analyser that last read it.
    analyser: str
    # Digests of main text: the good content's, the former content's, and the last fetch's.
    text_digest: str
    former_text_digest: str
    served_digest: str
    # A digest of the words that are learned. It is empty while there is nothing to show.
    words_digest: str
    signature: str
    canonical_key: str
    # A sitemap or a feed, which is followed but is no page itself.
    lists_pages: bool
    # Such as `pdf`, as the last good fetch showed.
    file_type: str

    # Pages with one key are twins. One of them is visible, and the others are its duplicates.
    twin_key: str
    duplicate_of: int | None
    has_twins: bool
    visible: bool
    revision: int
    indexed: bool
    # The ids of its classes; and those or else its best suggestions, with weights.
    placement: str
    soft_labels: str

    link: str
    cause: str
    final_url: str | None
    etag: str | None
    last_modified: str | None
    checked_at: float | None

    @property
    def tags(self) -> list[str]:
        return self.tag_lines.split("\n") if self.tag_lines else []

    @property
    def name(self) -> str:
        """What to call it in a sentence."""
        name = self.title or self.given_title or shown(self.url)
        return name if len(name) <= _NAME_CHARACTERS else name[:_NAME_CHARACTERS] + "…"

    @property
    def saved(self) -> float:
        return self.added_at if self.saved_at is None else self.saved_at

    @property
    def is_stand_in(self) -> bool:
        return self.key.startswith(STAND_IN)

    @property
    def is_blank(self) -> bool:
        """Whether it has nothing to show: it is a sitemap, say, or a link that never worked."""
        return not (self.content or self.words_digest)

    @property
    def is_readable(self) -> bool:
        return bool(self.words_digest) and self.deleted_at is None


class PageChanges(TypedDict, total=False):
    """New values for some of a page's columns."""

    origin: str
    given_title: str
    description: str
    tag_lines: str
    saved_at: float | None
    edited_fields: str
    supplied: bool
    trusted_digest: str
    content: str
    doubted_content: str
    former_content: str
    title: str
    language: str
    text_digest: str
    former_text_digest: str
    served_digest: str
    words_digest: str
    analyser: str
    signature: str
    canonical_key: str
    lists_pages: bool
    file_type: str
    twin_key: str
    duplicate_of: int | None
    has_twins: bool
    visible: bool
    placement: str
    soft_labels: str
    link: str
    cause: str
    final_url: str | None
    etag: str | None
    last_modified: str | None
    checked_at: float | None
