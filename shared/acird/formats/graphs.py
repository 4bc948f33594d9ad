"""A term semantic network as GraphML or DOT."""

import json
from collections.abc import Sequence
from xml.etree import ElementTree

GraphNode = tuple[str, float, float]
GraphEdge = tuple[str, str, float]


def write_graphml(name: str, terms: Sequence[GraphNode], rules: Sequence[GraphEdge]) -> str:
    """Write terms with their support and grade, and rules with their confidence."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    keys = [
        ("name", "graph"),
        ("label", "node"),
        ("support", "node"),
        ("grade", "node"),
        ("confidence", "edge"),
    ]
    for key, owner in keys:
        kind = "string" if key in ("name", "label") else "double"
        ElementTree.SubElement(
            root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind}
        )

    def add(
        parent: ElementTree.Element, tag: str, attributes: dict[str, str], **values: object
    ) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag, attributes)
        for key, value in values.items():
            ElementTree.SubElement(element, "data", key=key).text = str(value)
        return element

    graph = add(root, "graph", {"edgedefault": "directed"}, name=name)
    ids = {term: f"n{number}" for number, (term, _, _) in enumerate(terms)}
    for term, support, grade in terms:
        add(graph, "node", {"id": ids[term]}, label=term, support=support, grade=grade)
    for source, target, confidence in rules:
        add(graph, "edge", {"source": ids[source], "target": ids[target]}, confidence=confidence)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def write_dot(name: str, terms: Sequence[GraphNode], rules: Sequence[GraphEdge]) -> str:
    lines = [f"digraph {_quoted(name)} {{"]
    lines += [
        f"  {_quoted(term)} [support={support:.4f}, grade={grade:.4f}];"
        for term, support, grade in terms
    ]
    lines += [
        f'  {_quoted(source)} -> {_quoted(target)} [label="{confidence:.2f}"];'
        for source, target, confidence in rules
    ]
    return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
