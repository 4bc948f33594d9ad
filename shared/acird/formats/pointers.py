"""Pages that only point to others: refreshes, framesets and shells. The crawler reads them under the cap."""

from collections.abc import Sequence
from typing import NamedTuple

from acird import limits
from acird.formats.documents import decode, read_document
from acird.method.text.frames import join_frames
from acird.method.text.links import frame_addresses, refresh_address
from acird.method.text.shells import Words, is_shell, words_of
from acird.method.text.spans import parse_html


class Served(NamedTuple):
    """A page as its server sent it."""

    url: str
    content_type: str
    content: bytes

    @property
    def html(self) -> str:
        return decode(self.content, self.content_type)


def refresh_target(page: Served) -> str | None:
    return refresh_address(parse_html(page.html), page.url)


def frames_of(page: Served) -> list[str]:
    return frame_addresses(parse_html(page.html), page.url)


def with_frames(frames: Sequence[Served], frameset: Served) -> Served:
    """Join a frameset and its frames into one page."""
    html = join_frames(parse_html(frameset.html), [(each.url, each.html) for each in frames])
    return Served(frameset.url, "text/html; charset=utf-8", html.encode()[: limits.PAGE_BYTES])


def shell_words(page: Served) -> Words | None:
    """What a shell shows before its scripts have run. Other pages give None."""
    html = read_document(page.content, page.content_type, page.url).html
    return words_of(tree) if html and is_shell(tree := parse_html(html)) else None


def rendered_words(html: str) -> Words:
    return words_of(parse_html(html))
