"""Read HTML or plain text into spans: stretches of text that share one weight."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from acird.method.text.layout import between
from acird.method.text.outline import NEW_WEIGHT, Outline, Stretch, read_outline
from acird.method.text.side_text import find_side_text
from acird.method.text.tag_effects import BLOCK_END, WORD_END
from acird.method.text.tags import PLAIN_WEIGHT, SKIPPABLE, TagKind, TagTable
from acird.method.text.titles import page_title
from acird.method.text.xhtml import close_empty_tags

# Tried only from the first of many word ends, or the time would grow with their square.
_NEEDLESS_SPACE = re.compile(
    f"{WORD_END}(?<!{WORD_END}{WORD_END}){WORD_END}*+(?={NEW_WEIGHT}?[,.;:!?)，。、；：！？）])"
)
_BLOCK_ENDS = re.compile(f"{BLOCK_END}[{BLOCK_END} ]*")
_SPACES = re.compile("  +")
_OTHER_SPACES = f"\n\t\r\f\v\xa0\u3000{WORD_END}"
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_LANGUAGE_ATTRIBUTE = re.compile(rb"lang\s*=")
_LETTERS = "A-Za-zÀ-ɏ"
_WEIGHT_INSIDE_WORD = re.compile(
    f"{NEW_WEIGHT}(?<=[{_LETTERS}]{NEW_WEIGHT})[{_LETTERS}][{_LETTERS}{NEW_WEIGHT}]*"
)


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
        title=page_title(outline, side),
        language=_declared_language(root, tree.raw_html),
        metadata=_read_metadata(outline, tags),
        spans=_spans_of(outline, between(side, len(outline.pieces))),
        side_spans=_spans_of(outline, side),
        tag_counts=outline.tag_counts,
    )
    counts_doctype = tags.get("!doctype", SKIPPABLE).kind is TagKind.STATISTICAL
    if counts_doctype and root.prev and root.prev.tag == "-doctype":
        markup.tag_counts["!doctype"] = 1
    return markup


def _declared_language(root: LexborNode, source: bytes) -> str:
    """That of the page, or else of its first block that has one. A link's is another page's."""
    if declared := root.attributes.get("lang") or root.attributes.get("xml:lang"):
        return declared
    # Searching the source takes a fifth as long as searching the tree.
    if not _LANGUAGE_ATTRIBUTE.search(source.lower()):
        return ""
    block = root.css_first("[lang]:is(body, main, article, section, div, p)")
    return (block and block.attributes.get("lang")) or ""


def _read_metadata(outline: Outline, tags: TagTable) -> list[Span]:
    found: dict[str, Span] = {}
    for name, content in outline.metadata():
        tag = "meta:" + name.removeprefix("og:")
        if content and tag in tags and tags[tag].is_read:
            found.setdefault(tag, Span(tags[tag].weight, content + "\n"))
    return list(found.values())


def _spans_of(outline: Outline, stretches: list[Stretch]) -> list[Span]:
    texts = ["".join(outline.pieces[start:end]) for start, end in stretches]
    weights = [weight for stretch in stretches for weight in outline.weights_in(*stretch)]
    # A block ends at each cut, since the words on its two sides were never side by side.
    collapsed = _collapse((BLOCK_END + NEW_WEIGHT).join(texts))
    texts = _WEIGHT_INSIDE_WORD.sub(_change_weight_after_word, collapsed).split(NEW_WEIGHT)
    return [Span(weight, text) for weight, text in zip(weights, texts, strict=False) if text]


def _change_weight_after_word(rest: re.Match[str]) -> str:
    """In `<b>W</b>ord` the word belongs to the span where it starts."""
    return rest[0].replace(NEW_WEIGHT, "") + NEW_WEIGHT * rest[0].count(NEW_WEIGHT)


def _collapse(text: str) -> str:
    """Leave one space between words, and one line break between blocks."""
    if WORD_END in text:
        text = _NEEDLESS_SPACE.sub("", text)
    # This takes a third less time than splitting the text into words and joining them.
    for space in _OTHER_SPACES:
        text = text.replace(space, " ")
    return _SPACES.sub(" ", _BLOCK_ENDS.sub("\n", text))
