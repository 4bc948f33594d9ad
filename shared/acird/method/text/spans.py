"""Read HTML or plain text into spans: stretches of text that share one weight."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from acird.method.text.layout import between
from acird.method.text.outline import (
    BLOCK_END,
    NEW_WEIGHT,
    WORD_END,
    Outline,
    Stretch,
    read_outline,
)
from acird.method.text.side_text import find_side_text
from acird.method.text.tags import PLAIN_WEIGHT, SKIPPABLE, TagKind, TagTable
from acird.method.text.titles import page_title
from acird.method.text.xhtml import close_empty_tags

_NEEDLESS_SPACE = re.compile(f"{WORD_END}{WORD_END}*(?={NEW_WEIGHT}?[,.;:!?)，。、；：！？）])")
_BLOCK_ENDS = re.compile(r"\x01[\x01 ]*")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_WORD_START = re.compile(r"[A-Za-zÀ-ɏ]+")


class Span(NamedTuple):
    weight: float
    text: str


@dataclass
class Markup:
    """What a page's markup says. `spans` are its main text. Blocks end with a line break."""

    title: str = ""
    language: str = ""
    metadata: list[Span] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    side_spans: list[Span] = field(default_factory=list)
    tag_counts: Counter[str] = field(default_factory=Counter)

    @property
    def text(self) -> str:
        return "".join([span.text for span in self.spans]).strip()

    @property
    def side_text(self) -> str:
        return "".join([span.text for span in self.side_spans]).strip()


def parse_html(html: str) -> LexborHTMLParser:
    """Parse HTML. That can take gigabytes and minutes, so strangers' goes through `formats.cap`."""
    return LexborHTMLParser(close_empty_tags(html))


def plain_text(html: str) -> str:
    body = parse_html(html).body
    return " ".join(body.text(separator=" ").split()) if body else ""


def read_text(text: str) -> Markup:
    blocks = _PARAGRAPH_END.sub(BLOCK_END, text).replace("\0", BLOCK_END)
    return Markup(spans=[Span(PLAIN_WEIGHT, _collapse(blocks))])


def read_html(tree: LexborHTMLParser, tags: TagTable) -> Markup:
    """Read a page's title, its metadata, its main text and its side text."""
    root = tree.root
    if root is None:
        return Markup()
    outline = read_outline(root, tags)
    side = find_side_text(outline)
    markup = Markup(
        title=page_title(tree, outline, side),
        language=root.attributes.get("lang") or "",
        metadata=_read_metadata(tree, tags),
        spans=_spans_of(outline, between(side, len(outline.pieces))),
        side_spans=_spans_of(outline, side),
        tag_counts=outline.tag_counts,
    )
    counts_doctype = tags.get("!doctype", SKIPPABLE).kind is TagKind.STATISTICAL
    if counts_doctype and root.prev and root.prev.tag == "-doctype":
        markup.tag_counts["!doctype"] = 1
    return markup


def _read_metadata(tree: LexborHTMLParser, tags: TagTable) -> list[Span]:
    found: dict[str, Span] = {}
    for meta in tree.tags("meta"):
        attributes = meta.attributes
        name = (attributes.get("name") or attributes.get("property") or "").lower()
        tag = "meta:" + name.removeprefix("og:")
        content = " ".join((attributes.get("content") or "").split())
        if content and tag in tags and tags[tag].is_read:
            found.setdefault(tag, Span(tags[tag].weight, content + "\n"))
    return list(found.values())


def _spans_of(outline: Outline, stretches: list[Stretch]) -> list[Span]:
    texts = ["".join(outline.pieces[start:end]) for start, end in stretches]
    weights = [weight for stretch in stretches for weight in outline.weights_in(*stretch)]
    # A block ends at each cut, since the words on its two sides were never side by side.
    collapsed = _collapse((BLOCK_END + NEW_WEIGHT).join(texts))
    spans: list[Span] = []
    for weight, text in zip(weights, collapsed.split(NEW_WEIGHT), strict=False):
        # In `<b>W</b>ord` the word belongs to the span where it starts.
        if spans and _WORD_START.match(spans[-1].text[-1]) and (rest := _WORD_START.match(text)):
            spans[-1] = Span(spans[-1].weight, spans[-1].text + rest[0])
            text = text[rest.end() :]
        if text:
            spans.append(Span(weight, text))
    return spans


def _collapse(text: str) -> str:
    """Leave one space between words, and one line break between blocks."""
    if WORD_END in text:
        text = _NEEDLESS_SPACE.sub("", text)
    # `split` would take the block ends for spaces, so another character stands in for them.
    spaced = " ".join(text.replace(BLOCK_END, "\x01").split())
    return _BLOCK_ENDS.sub("\n", spaced)
