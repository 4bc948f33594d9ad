"""A page's text in reading order, and which stretch of it each link, heading and box holds."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from acird.method.text.tags import PLAIN_WEIGHT, SKIPPABLE, TagKind, TagTable

# These two stand among the pieces of text. Python takes them for white space, so they have no size.
BLOCK_END = "\x1e"
# A link ends a word, but needs no space before punctuation.
WORD_END = "\x1f"
# Starts a piece whose weight differs from the last one's. HTML parsers leave no NUL in text.
NEW_WEIGHT = "\0"

# The elements that an outline notes, by kind. Any tag that is not listed below is a box.
_UNNOTED, _ANCHOR, _HEADING, _CONTROL, _PARAGRAPH, _BOX = range(6)
_INSIDE_WORD = (
    "abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr rb rp rt ruby s samp small "
    "span strike strong sub sup tt u var wbr"
)
_PLAIN_BLOCKS = "body dd dt head hr li link meta pre tbody th thead tr"
# What each tag leaves in the text at its edges, and its kind.
_SHAPES = {
    **dict.fromkeys(_INSIDE_WORD.split(), ("", _UNNOTED)),
    **dict.fromkeys(_PLAIN_BLOCKS.split(), (BLOCK_END, _UNNOTED)),
    **dict.fromkeys(["label", "q", "time"], (WORD_END, _UNNOTED)),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], (BLOCK_END, _HEADING)),
    **dict.fromkeys(["button", "input"], (BLOCK_END, _CONTROL)),
    "a": (WORD_END, _ANCHOR),
    "p": (BLOCK_END, _PARAGRAPH),
    "br": (" ", _UNNOTED),
}
_OUTER_PARAGRAPHS = 3
_BOX_SHAPE = (BLOCK_END, _BOX)
# A page has thousands of these two, so they are plain tuples.
# An element holds the text in `pieces[start:end]`.
Element = tuple[int, int, LexborNode]
# A tag's weight, which is 0 if its text is not read, then its edge and its kind.
_Effect = tuple[float, str, int]
_NO_EFFECT: _Effect = (PLAIN_WEIGHT, "", _UNNOTED)


class Stretch(NamedTuple):
    """The text in an outline's `pieces[start:end]`."""

    start: int
    end: int

    def holds(self, other: "Stretch") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass
class Outline:
    """Elements are listed in the order in which they end, so inner ones come first."""

    pieces: list[str]
    # The places of the pieces that start a new weight, and the weights: the first, then each new one.
    weight_places: list[int]
    weights: list[float]
    tag_counts: Counter[str]
    anchors: list[Element]
    headings: list[Element]
    controls: list[Element]
    paragraphs: list[Element]
    boxes: list[Element]

    def text(self, start: int, end: int) -> str:
        """The words of a stretch, on one line."""
        return " ".join("".join(self.pieces[start:end]).replace(NEW_WEIGHT, "").split())

    def outer_paragraphs(self) -> list[Element]:
        """The first and last few paragraphs. Those between are too many to look at, and are text."""
        inner = self.paragraphs[_OUTER_PARAGRAPHS:]
        return self.paragraphs[:_OUTER_PARAGRAPHS] + inner[-_OUTER_PARAGRAPHS:]

    def weights_in(self, start: int, end: int) -> list[float]:
        """The weight that holds where a stretch starts, then each new one in it."""
        first, last = bisect_left(self.weight_places, start), bisect_left(self.weight_places, end)
        return self.weights[first : last + 1]


def read_outline(root: LexborNode, tags: TagTable) -> Outline:
    """Walk the tree once, without recursion. Text takes the greatest enclosing weight.

    Much of the parser's time goes here, so the loop is not split into functions.
    """
    noted: list[list[Element]] = [[] for _ in range(_BOX + 1)]
    outline = Outline([], [], [PLAIN_WEIGHT], Counter(), *noted[_ANCHOR:])
    pieces = outline.pieces
    effects: dict[int, _Effect] = {}
    weight = last_weight = PLAIN_WEIGHT
    enclosing: list[tuple[LexborNode, float, str, int, int]] = []
    node = root.first_child
    while True:
        if node is None:
            if not enclosing:
                return outline
            node, weight, edge, kind, start = enclosing.pop()
            if edge:
                pieces.append(edge)
                if kind:
                    noted[kind].append((start, len(pieces), node))
        elif (text := node.text_content) is not None:
            if weight != last_weight and not text.isspace():
                text, last_weight = _start_weight(outline, text, weight), weight
            pieces.append(text)
        else:
            try:
                effect = effects[node.tag_id]
            except KeyError:
                effect = effects[node.tag_id] = _effect_of(node.tag, tags)
            own_weight, edge, kind = effect
            if effect is _NO_EFFECT and weight == last_weight:
                # Highlighted code is thousands of spans that hold one piece of text each.
                child = node.first_child
                if child is not None and child.next is None and (text := child.text_content):
                    pieces.append(text)
                    node = node.next
                    continue
            if own_weight:
                enclosing.append((node, weight, edge, kind, len(pieces)))
                if edge:
                    pieces.append(edge)
                if own_weight > weight:
                    weight = own_weight
                node = node.first_child
                continue
            _pass_over(node, weight, edge, tags, outline)
            last_weight = outline.weights[-1]
        node = node.next


def _start_weight(outline: Outline, text: str, weight: float) -> str:
    outline.weight_places.append(len(outline.pieces))
    outline.weights.append(weight)
    return NEW_WEIGHT + text


def _effect_of(tag: str | None, tags: TagTable) -> _Effect:
    if tag is None or tag == "-comment":
        return 0, "", _UNNOTED
    edge, kind = _SHAPES.get(tag, _BOX_SHAPE)
    rule = tags.get(tag)
    if tag in ("title", "img") or (rule and not rule.is_read):
        return 0, edge.replace(BLOCK_END, " "), _UNNOTED
    effect = (rule.weight if rule else PLAIN_WEIGHT, edge, kind)
    return _NO_EFFECT if effect == _NO_EFFECT else effect


def _pass_over(
    node: LexborNode, weight: float, edge: str, tags: TagTable, outline: Outline
) -> None:
    """Count a tag whose text is not read, or read an image's `alt` in its place."""
    tag = node.tag or ""
    rule = tags.get(tag, SKIPPABLE)
    if rule.kind is TagKind.STATISTICAL:
        outline.tag_counts[tag] += 1
    elif tag == "img" and rule.is_read:
        alt, alt_rule = node.attrs.get("alt"), tags.get("alt", SKIPPABLE)
        edge = ""
        if alt and alt_rule.is_read:
            edge = _start_weight(outline, f" {alt} ", max(weight, alt_rule.weight))
    outline.pieces.append(edge)
