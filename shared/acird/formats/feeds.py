"""RSS and Atom feeds."""

import io
from dataclasses import dataclass
from html import escape

from acird.method.text.spans import plain_text


@dataclass(frozen=True)
class FeedEntry:
    url: str
    title: str
    summary: str


@dataclass(frozen=True)
class Feed:
    title: str
    description: str
    entries: list[FeedEntry]

    def as_html(self) -> str:
        """The feed as a page of its own, for people who filed the feed itself."""
        entries = (f"<h4>{escape(e.title)}</h4><p>{escape(e.summary)}</p>" for e in self.entries)
        return f"<title>{escape(self.title)}</title><p>{escape(self.description)}</p>{''.join(entries)}"


def read_feed(content: bytes) -> Feed:
    import feedparser

    # Given a stream, feedparser cannot take the content for an address to fetch.
    parsed = feedparser.parse(io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False)
    entries = [
        FeedEntry(
            entry["link"], plain_text(entry.get("title", "")), plain_text(entry.get("summary", ""))
        )
        for entry in parsed.entries
        if entry.get("link")
    ]
    return Feed(
        plain_text(parsed.feed.get("title", "")),
        plain_text(parsed.feed.get("subtitle", "")),
        entries,
    )
