"""Read HTML or plain text into spans: stretches of text that share one weight."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from acird import limits
from acird.errors import LimitError
from acird.method.text.tags import PLAIN_WEIGHT, SKIPPABLE, TagKind, TagTable

# Marks the end of a block while white space is still uncollapsed.
_BLOCK_END = "\x00"
# A link ends a word, but needs no space before punctuation.
_WORD_END = "\x01"
_NEEDLESS_SPACE = re.compile(r"\x01\x01*(?=[,.;:!?)，。、；：！？）])")
_INSIDE_WORD = (
    "abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr rb ruby s samp small span "
    "strike strong sub sup tt u var wbr"
)
# What a tag leaves in the text at its edges; any other tag ends a block.
_EDGES = dict.fromkeys(_INSIDE_WORD.split(), "") | dict.fromkeys(
    ["a", "label", "q", "time"], _WORD_END
)
_EDGES["br"] = " "
_BLOCK_ENDS = re.compile(r"\x00[\x00 ]*")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_WORD_START = re.compile(r"[A-Za-zÀ-ɏ]+")
_INNERMOST = re.compile(r"<(span|code|a)[ >][^<]*+</\1>")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+)")
_SELF_ENDING = frozenset(
    "a area base br col dd dt embed hr img input li link meta option p param path source td th tr "
    "track wbr".split()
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


def parse_html(html: str) -> LexborHTMLParser:
    _refuse_deep_nesting(html)
    return LexborHTMLParser(html)


def plain_text(html: str) -> str:
    body = parse_html(html).body
    return " ".join(body.text(separator=" ").split()) if body else ""


def read_text(text: str) -> Markup:
    blocks = _PARAGRAPH_END.sub(_BLOCK_END, text)
    return Markup(spans=[Span(PLAIN_WEIGHT, _collapse(blocks))])


def read_html(tree: LexborHTMLParser, tags: TagTable) -> Markup:
    markup = Markup(metadata=_read_metadata(tree, tags))
    if title := tree.css_first("title:not(svg title)"):
        markup.title = " ".join(title.text().split())
    if root := tree.root:
        markup.language = root.attributes.get("lang") or ""
        counts_doctype = tags.get("!doctype", SKIPPABLE).kind is TagKind.STATISTICAL
        if counts_doctype and root.prev and root.prev.tag == "-doctype":
            markup.tag_counts["!doctype"] = 1
        markup.spans = _tidy(_walk(root, tags, markup.tag_counts))
    return markup


def _refuse_deep_nesting(html: str) -> None:
    """The parser's time grows with the square of the depth, so look before parsing."""
    if html.count("<") <= limits.HTML_LEVELS:
        return
    # Links and highlighted code are most of the tags on the largest pages, and add no depth.
    if (html := _INNERMOST.sub("", html)).count("<") <= limits.HTML_LEVELS:
        return
    open_tags: dict[str, int] = defaultdict(int)
    depth = 0
    for closing, name in _TAG.findall(html.lower()):
        if name in _SELF_ENDING or (closing and not open_tags[name]):
            continue
        step = -1 if closing else 1
        open_tags[name] += step
        depth += step
        if depth > limits.HTML_LEVELS:
            raise LimitError(f"the HTML is past the limit of {limits.HTML_LEVELS:,} nested tags")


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


def _walk(root: LexborNode, tags: TagTable, counts: Counter[str]) -> list[tuple[float, list[str]]]:
    """Collect text under the greatest enclosing weight, without recursion."""
    effects = _Effects(tags)
    pieces: list[str] = []
    runs = [(PLAIN_WEIGHT, pieces)]
    weight = run_weight = PLAIN_WEIGHT
    enclosing: list[tuple[LexborNode, float, str]] = []
    node = root.first_child
    while True:
        if node is None:
            if not enclosing:
                return runs
            node, weight, edge = enclosing.pop()
            if edge:
                pieces.append(edge)
        elif (text := node.text_content) is not None:
            if weight != run_weight:
                pieces, run_weight = [], weight
                runs.append((weight, pieces))
            pieces.append(text)
        else:
            own_weight, edge = effects[tag := node.tag]
            if edge:
                pieces.append(edge)
            if own_weight and tag != "img":
                enclosing.append((node, weight, edge))
                if own_weight > weight:
                    weight = own_weight
                node = node.first_child
                continue
            if own_weight and effects["alt"][0] and (alt := node.attributes.get("alt")):
                pieces, run_weight = [f" {alt} "], max(weight, effects["alt"][0])
                runs.append((run_weight, pieces))
            elif tag and tags.get(tag, SKIPPABLE).kind is TagKind.STATISTICAL:
                counts[tag] += 1
        node = node.next


class _Effects(dict[str | None, tuple[float, str]]):
    """Each tag's weight, which is 0 if its text is not read, and what it leaves at its edges."""

    def __init__(self, tags: TagTable) -> None:
        self._tags = tags

    def __missing__(self, tag: str | None) -> tuple[float, str]:
        if tag is None or tag == "-comment":
            self[tag] = 0, ""
        elif tag == "title" or not (rule := self._tags.get(tag, SKIPPABLE)).is_read:
            self[tag] = 0, _EDGES.get(tag, "" if tag in ("rt", "rp") else " ")
        else:
            self[tag] = rule.weight, "" if tag == "img" else _EDGES.get(tag, _BLOCK_END)
        return self[tag]


def _tidy(runs: list[tuple[float, list[str]]]) -> list[Span]:
    spans: list[Span] = []
    for weight, pieces in runs:
        text = _collapse("".join(pieces))
        # In `<b>W</b>ord` the word belongs to the span where it starts.
        if (rest := _WORD_START.match(text)) and spans and _WORD_START.match(spans[-1].text[-1]):
            spans[-1] = Span(spans[-1].weight, spans[-1].text + rest[0])
            text = text[rest.end() :]
        if text:
            spans.append(Span(weight, text))
    return spans


def _collapse(text: str) -> str:
    if _WORD_END in text:
        text = _NEEDLESS_SPACE.sub("", text).replace(_WORD_END, " ")
    # The dots keep a space at either end, which may part this span from the next.
    spaced = " ".join(f".{text}.".split())[1:-1]
    return _BLOCK_ENDS.sub("\n", spaced)
