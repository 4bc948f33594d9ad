"""Lay out a class's term semantic network: the class on the left, each chain running rightwards."""

from dataclasses import dataclass, field
from unicodedata import east_asian_width

from acird.stages.curate.keywords import ClassKeyword, TermNetwork

# More terms, or weaker rules, make the drawing too dense to read.
_MOST_TERMS = 24
_STRONG_RULE = 0.5
# In pixels.
_ROW, _GAP, _CLASS_WIDTH, _PADDING = 30, 64, 40, 18


@dataclass(eq=False)
class Node:
    keyword: ClassKeyword
    is_lit: bool
    children: list["Node"] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return _PADDING + sum(map(_character_width, self.keyword.term))


@dataclass(frozen=True)
class Edge:
    path: str
    kind: str
    label: str = ""
    label_at: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    nodes: list[Node]
    edges: list[Edge]


def _character_width(character: str) -> float:
    """Estimate a character's width in pixels, since the server has no font to measure."""
    if east_asian_width(character) in "WF":
        return 13.5
    return 9 if character.isupper() else 7.2


def draw(network: TermNetwork, chosen: ClassKeyword | None) -> Drawing:
    lit = {chosen.term, *(step.term for step in chosen.chain)} if chosen else set()
    shown = [
        each for place, each in enumerate(network.terms) if place < _MOST_TERMS or each.term in lit
    ]
    nodes = {each.term: Node(each, each.term in lit) for each in shown}
    roots: list[Node] = []
    for node in nodes.values():
        parent = nodes.get(node.keyword.chain[0].term) if node.keyword.chain else None
        if parent:
            parent.children.append(node)
        else:
            roots.append(node)
    rows = _place(roots, _CLASS_WIDTH + _GAP, 0)
    height = max(rows, 2) * _ROW
    edges = _other_rules(network, nodes)
    edges += [_edge(_CLASS_WIDTH, height / 2, root, root.keyword.support) for root in roots]
    for node in nodes.values():
        edges += [
            _edge(node.x + node.width, node.y, child, child.keyword.chain[0].confidence)
            for child in node.children
        ]
    width = max((node.x + node.width for node in nodes.values()), default=0) + _GAP / 2
    # Lit edges come last, so that they are drawn on top.
    edges.sort(key=lambda edge: edge.kind == "lit")
    return Drawing(width, height, list(nodes.values()), edges)


def _place(siblings: list[Node], x: float, row: int) -> int:
    """Place nodes and their descendants from `row` down, and return the next free row."""
    following_x = x + max((each.width for each in siblings), default=0) + _GAP
    for node in siblings:
        first = row
        row = max(first + 1, _place(node.children, following_x, first))
        node.x, node.y = x, (first + row) * _ROW / 2
    return row


def _edge(x: float, y: float, node: Node, strength: float) -> Edge:
    middle = node.x - _GAP / 2
    path = f"M{node.x:.0f},{node.y:.0f} C{middle:.0f},{node.y:.0f} {middle:.0f},{y:.0f} {x:.0f},{y:.0f}"
    if not node.is_lit:
        return Edge(path, "chain")
    return Edge(path, "lit", f"{strength:.2f}", (node.x - 6, node.y - 6))


def _other_rules(network: TermNetwork, nodes: dict[str, Node]) -> list[Edge]:
    """Draw, faintly, each term's strongest rule besides its chain's."""
    edges = {}
    for rule in sorted(network.rules, key=lambda each: each.confidence):
        source, target = nodes.get(rule.source), nodes.get(rule.target)
        if source and target and rule.confidence >= _STRONG_RULE and source not in target.children:
            x1, y1 = source.x + source.width, source.y
            x2, y2 = target.x + target.width, target.y
            bend = max(x1, x2) + _GAP / 2
            edges[rule.source] = Edge(
                f"M{x1:.0f},{y1:.0f} C{bend:.0f},{y1:.0f} {bend:.0f},{y2:.0f} {x2:.0f},{y2:.0f}",
                "rule",
            )
    return list(edges.values())
