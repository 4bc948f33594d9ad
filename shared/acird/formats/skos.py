"""SKOS concept schemes, in Turtle, N-Triples, RDF/XML and JSON-LD."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lxml import etree

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, Item, StatementsItem
from acird.formats.skos_concepts import Concepts
from acird.formats.statements import Statements, is_blank, uri_term
from acird.formats.triples import parse_statements
from acird.messages import Foreign
from acird.method.knowledge.classes import OWN_URIS


def read_turtle(file: InputFile) -> Iterator[Item]:
    content = file.read_whole()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = 1 + content.count(b"\n", 0, error.start)
        raise InputError(
            "line {0} is not UTF-8, as Turtle must be; save the file so", line
        ) from None
    # rdflib does not take a lone carriage return for a line's end.
    return _items(parse_statements(text if "\n" in text else text.replace("\r", "\n"), "turtle"))


def read_rdf_xml(file: InputFile) -> Iterator[Item]:
    # lxml bounds what entities expand to, and loads none from elsewhere.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    try:
        root = etree.fromstring(file.read_whole().lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError("not valid XML: {0}", Foreign(error.msg)) from None
    return _items(parse_statements(etree.tostring(root, encoding="unicode"), "xml"))


def read_json_ld(file: InputFile) -> Iterator[Item]:
    try:
        document = json.loads(file.read_whole(), object_hook=_refuse_remote_context)
    except (ValueError, RecursionError) as error:
        raise InputError("not valid JSON: {0}", error) from None
    return _items(parse_statements(json.dumps(document), "json-ld"))


def _refuse_remote_context(node: dict[str, Any]) -> dict[str, Any]:
    waiting = [node.get("@context"), node.get("@import")]
    while waiting:
        if isinstance(context := waiting.pop(), str):
            raise InputError(
                "the context {0} is not fetched; put it in the file, or use Turtle", context[:200]
            )
        if isinstance(context, list):
            waiting += context
    return node


def _items(statements: Statements) -> Iterator[Item]:
    _give_uris(statements)
    concepts = Concepts(statements)
    if not concepts.terms:
        raise InputError("the file has no SKOS concepts")
    yield StatementsItem(statements)
    for record in sorted(map(concepts.record, concepts.terms), key=lambda each: each.key):
        yield ClassItem(None, record)


def _give_uris(statements: Statements) -> None:
    """Give a URI to each concept that is a blank node, by which it is known when it comes again."""
    concepts, uris = Concepts(statements), {}
    met: Counter[str] = Counter()
    for term in statements.about:
        if is_blank(term) and term in concepts.terms:
            names = " ".join(
                concepts.name(each) if is_blank(each) else each
                for each in (term, *concepts.parents(term))
            )
            met[names] += 1
            digest = hashlib.sha256(f"{names} {met[names]}".encode(errors="replace")).hexdigest()
            uris[term] = uri_term(OWN_URIS + digest[:32])
    if uris:
        statements.about = {
            uris.get(subject, subject): {
                predicate: [uris.get(value, value) for value in values]
                for predicate, values in said.items()
            }
            for subject, said in statements.about.items()
        }
