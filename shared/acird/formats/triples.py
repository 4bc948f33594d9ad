"""A store for rdflib that is small enough for a large scheme to be read within the cap on memory."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rdflib.store import Store
from rdflib.term import Literal, Node

_Links = dict[Node, list[Node]]


class TriplesByPredicate(Store):
    """Holds each triple once, where rdflib's own store has three indexes. A query must name its predicate."""

    # The JSON-LD parser insists on these. All graphs are held as one.
    context_aware = graph_aware = True

    def __init__(self) -> None:
        super().__init__()
        self._objects: dict[Node, _Links] = defaultdict(dict)
        self._subjects: dict[Node, _Links] = {}
        self._nodes: dict[Node, Node] = {}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = map(self._shared, triple)
        self._objects[predicate].setdefault(subject, []).append(value)
        self._subjects.clear()

    def add_graph(self, graph: Any) -> None:
        pass

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        subject, predicate, value = triple_pattern
        objects = self._objects[predicate]
        if subject is None and value is not None:
            for each in self._subjects_of(predicate, value):
                yield (each, predicate, value), iter(())
            return
        for each in objects if subject is None else [subject]:
            for found in dict.fromkeys(objects.get(each, ())):
                if value is None or found == value:
                    yield (each, predicate, found), iter(())

    def _shared(self, node: Node) -> Node:
        """Return the one copy of a URI, which the parser makes anew at every mention."""
        return node if isinstance(node, Literal) else self._nodes.setdefault(node, node)

    def _subjects_of(self, predicate: Node, value: Node) -> list[Node]:
        if predicate not in self._subjects:
            subjects = self._subjects[predicate] = defaultdict(list)
            for subject, values in self._objects[predicate].items():
                for each in dict.fromkeys(values):
                    subjects[each].append(subject)
        return self._subjects[predicate].get(value, [])
