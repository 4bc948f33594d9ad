"""What a content shows, worked out only as far as a reading needs it."""

from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from acird.method.text.analyser import Analyser
from acird.method.text.placeholders import (
    NOT_FOUND,
    SHELL,
    Placeholder,
    asks_for_password,
    find_placeholder,
)
from acird.method.text.shells import says_nothing
from acird.method.text.spans import Markup, parse_html, read_html
from acird.stages.parse.doubts import Shown
from acird.storage.catalog.page_parts import Content, digest

_QUOTED_CHARACTERS = 80


class Parsed:
    """A content, parsed when it is first looked at."""

    def __init__(self, content: Content, analyser: Analyser) -> None:
        self.content, self._analyser = content, analyser

    @cached_property
    def tree(self) -> LexborHTMLParser | None:
        return parse_html(self.content.html) if self.content.html else None

    @cached_property
    def markup(self) -> Markup:
        return read_html(self.tree, self._analyser.tags) if self.tree else Markup()

    @cached_property
    def text(self) -> str:
        return self.markup.text or (self.content.text or "").strip()

    @cached_property
    def text_digest(self) -> str:
        return digest(self.markup.title, " ".join(self.text.split())) if self.text else ""

    @cached_property
    def placeholder(self) -> Placeholder | None:
        return find_placeholder(self.tree, self.markup.title, self.text, self.markup.side_text)

    @property
    def is_shell(self) -> bool:
        return self.placeholder is not None and self.placeholder.kind == SHELL

    @property
    def is_not_found(self) -> bool:
        return self.placeholder is not None and self.placeholder.kind == NOT_FOUND

    @property
    def is_empty_file(self) -> bool:
        return self.content.html is None and not self.text

    @property
    def is_empty_shell(self) -> bool:
        return self.is_shell and self.tree is not None and says_nothing(self.tree)

    @property
    def start(self) -> str:
        """Enough of it for an editor to tell what it is."""
        text = self.text.removeprefix(self.markup.title)[:_QUOTED_CHARACTERS]
        words = " ".join(f"{self.markup.title} {text}".split())
        return words.replace("\x00", "")[:_QUOTED_CHARACTERS]

    def shown_at(self, url: str) -> Shown:
        return Shown(url, self.markup.title, self.text, asks_for_password(self.tree))
