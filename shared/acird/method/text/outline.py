"""A page's text in reading order, and which stretch of it each link, heading and box holds."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from acird.method.text.hints import Hint, hint_of
from acird.method.text.tag_effects import (
    ANCHOR,
    BOX,
    CONTROL,
    COUNTED,
    HEADING,
    IMAGE,
    LISTING,
    META,
    NO_EFFECT,
    PARAGRAPH,
    TITLE,
    effects_of,
)
from acird.method.text.tags import PLAIN_WEIGHT, TagTable

# Starts a piece whose weight differs from the last one's. HTML parsers leave no NUL in text.
NEW_WEIGHT = "\0"
# Paragraphs are too many to look at. Only the first and last few can be menus or notices.
_OUTER_PARAGRAPHS = 3


class Stretch(NamedTuple):
    """The text in an outline's `pieces[start:end]`."""

    start: int
    end: int

    def holds(self, other: "Stretch") -> bool:
        return self.start <= other.start and other.end <= self.end


# A stretch's start and end, and a link's address. Plain tuples, because a page may have thousands.
Link = tuple[int, int, str]


@dataclass
class Outline:
    """Elements are listed in the order in which they end, so inner ones come first."""

    pieces: list[str] = field(default_factory=list)
    # Which pieces start a new weight; and the page's first weight, then each new one.
    weight_places: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=lambda: [PLAIN_WEIGHT])
    links: list[Link] = field(default_factory=list)
    # With their tags.
    headings: list[tuple[int, int, str]] = field(default_factory=list)
    # A box is a block that may hold others, such as a `div`, a list or a table's cell.
    boxes: list[tuple[int, int]] = field(default_factory=list)
    # Only the first and last few.
    paragraphs: list[tuple[int, int]] = field(default_factory=list)
    hinted: list[tuple[Stretch, Hint]] = field(default_factory=list)
    # Where buttons and fields stand.
    controls: list[int] = field(default_factory=list)
    titles: list[LexborNode] = field(default_factory=list)
    metas: list[LexborNode] = field(default_factory=list)
    tag_counts: Counter[str] = field(default_factory=Counter)

    def text(self, start: int, end: int) -> str:
        """The words of a stretch, on one line."""
        return " ".join("".join(self.pieces[start:end]).replace(NEW_WEIGHT, "").split())

    def metadata(self) -> Iterator[tuple[str, str]]:
        """The name and content of each `meta` tag that has a name."""
        for meta in self.metas:
            attributes = meta.attributes
            if name := attributes.get("name") or attributes.get("property"):
                yield name.lower(), " ".join((attributes.get("content") or "").split())

    def weights_in(self, start: int, end: int) -> list[float]:
        """The weight that holds where a stretch starts, then each new one in it."""
        first, last = bisect_left(self.weight_places, start), bisect_left(self.weight_places, end)
        return self.weights[first : last + 1]


def read_outline(root: LexborNode, tags: TagTable) -> Outline:
    """Walk the tree once, without recursion. Text takes the greatest enclosing weight.

    Much of the parser's time goes here, so what is done for most nodes is not put in functions.
    """
    outline = Outline()
    pieces, effects = outline.pieces, effects_of(tags)
    paragraphs: list[tuple[int, int, LexborNode]] = []
    weight = last_weight = PLAIN_WEIGHT
    enclosing: list[tuple[LexborNode, float, str, int, int]] = []
    node = root.first_child
    while True:
        if node is None:
            if not enclosing:
                break
            node, weight, edge, kind, start = enclosing.pop()
            if edge:
                pieces.append(edge)
                if kind == ANCHOR:
                    if (address := node.attrs.get("href")) is not None:
                        outline.links.append((start, len(pieces), address))
                elif kind == PARAGRAPH:
                    if len(paragraphs) == 2 * _OUTER_PARAGRAPHS:
                        del paragraphs[_OUTER_PARAGRAPHS]
                    paragraphs.append((start, len(pieces), node))
                elif kind:
                    _note(outline, node, kind, start)
        elif (text := node.text_content) is not None:
            if weight != last_weight and not text.isspace():
                text, last_weight = _start_weight(outline, text, weight), weight
            pieces.append(text)
        else:
            effect = effects.get(node.tag_id) or effects.learn(node)
            child = node.first_child
            # Most spans and the like hold one piece of text.
            if (
                effect is NO_EFFECT
                and weight == last_weight
                and child is not None
                and child.next is None
                and (text := child.text_content)
            ):
                pieces.append(text)
                node = node.next
                continue
            own_weight, edge, kind = effect
            if kind == LISTING and weight == last_weight and effects.leaves_plain(node):
                pieces += (edge, node.text(), edge)
                node = node.next
                continue
            if own_weight:
                enclosing.append((node, weight, edge, kind, len(pieces)))
                if edge:
                    pieces.append(edge)
                if own_weight > weight:
                    weight = own_weight
                node = child
                continue
            pieces.append(edge)
            if kind == IMAGE and (alt := node.attributes.get("alt")):
                last_weight = max(weight, effects.alt_weight)
                pieces.append(_start_weight(outline, f" {alt} ", last_weight))
            elif kind:
                _note(outline, node, kind, len(pieces) - 1)
        node = node.next
    for start, end, paragraph in paragraphs:
        outline.paragraphs.append((start, end))
        if hint := hint_of(paragraph):
            outline.hinted.append((Stretch(start, end), hint))
    return outline


def _start_weight(outline: Outline, text: str, weight: float) -> str:
    outline.weight_places.append(len(outline.pieces))
    outline.weights.append(weight)
    return NEW_WEIGHT + text


def _note(outline: Outline, node: LexborNode, kind: int, start: int) -> None:
    end = len(outline.pieces)
    if kind == BOX:
        # With only its two edges, it is empty.
        if end - start > 2:
            outline.boxes.append((start, end))
            if hint := hint_of(node):
                outline.hinted.append((Stretch(start, end), hint))
    elif kind == COUNTED:
        outline.tag_counts[node.tag or ""] += 1
    elif kind == META:
        outline.metas.append(node)
    elif kind == HEADING:
        outline.headings.append((start, end, node.tag or ""))
    elif kind == CONTROL:
        outline.controls.append(start)
    elif kind == TITLE and node.parent and node.parent.tag != "svg":
        outline.titles.append(node)
