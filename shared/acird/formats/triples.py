"""Parse RDF with rdflib, straight into `Statements`, so that a large scheme fits the cap on memory."""

import hashlib
import logging
import sys
from typing import Any

import rdflib
from rdflib.store import Store
from rdflib.term import BNode, Literal, Node

from acird.errors import InputError
from acird.formats.statements import Statements, literal_term, uri_term
from acird.messages import Foreign
from acird.method.knowledge.classes import BASE_URI

logging.getLogger("rdflib").setLevel(logging.CRITICAL)


def parse_statements(text: str, syntax: str) -> Statements:
    """Read a file in one of rdflib's syntaxes. All of its graphs are taken as one."""
    store = _Collector(hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8])
    # Or else the notation "007"^^xsd:integer would come out as 7.
    was_normalising, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False
    try:
        graph = rdflib.Graph(store, bind_namespaces="none")
        graph.parse(data=text, format=syntax, publicID=BASE_URI)
    except MemoryError:
        raise
    except Exception as error:  # rdflib's parsers raise every kind
        raise InputError(
            "not valid {0}: {1}", syntax, Foreign(" ".join(str(error).split())[:200])
        ) from None
    finally:
        rdflib.NORMALIZE_LITERALS = was_normalising
    for said in store.statements.about.values():
        for predicate, values in said.items():
            said[predicate] = list(dict.fromkeys(values))
    return store.statements


class _Collector(Store):
    """Blank nodes are named after their file: alike when it comes again, and unlike any other's."""

    # The JSON-LD parser insists on these.
    context_aware = graph_aware = True

    def __init__(self, file_digest: str) -> None:
        super().__init__()
        self.statements = Statements()
        self._file_digest = file_digest
        self._blanks: dict[Node, str] = {}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = map(self._term, triple)
        if subject.startswith('"') or not predicate.startswith("<"):
            raise ValueError(f"{subject} {predicate} is no RDF statement")
        self.statements.about.setdefault(subject, {}).setdefault(predicate, []).append(value)

    def add_graph(self, graph: Any) -> None:
        pass

    def bind(self, prefix: str, namespace: Any, override: bool = True) -> None:
        self.statements.prefixes[prefix] = str(namespace)

    def _term(self, node: Node) -> str:
        if isinstance(node, Literal):
            return literal_term(str(node), node.language, node.datatype)
        if isinstance(node, BNode):
            return self._blanks.setdefault(node, f"_:b{self._file_digest}n{len(self._blanks)}")
        # The parser makes a URI anew at every mention.
        return sys.intern(uri_term(str(node)))
