"""Pages that only point to others: meta refreshes and framesets. The crawler reads them under the cap."""

from collections.abc import Sequence
from typing import NamedTuple

from acird import limits
from acird.formats.documents import decode
from acird.method.text.frames import join_frames
from acird.method.text.links import frame_addresses, refresh_address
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
