"""SKOS concept schemes, in Turtle, RDF/XML and JSON-LD."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from lxml import etree
from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from acird import limits
from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, Item, Skip
from acird.formats.records import ClassRecord
from acird.formats.triples import TriplesByPredicate
from acird.method.knowledge.paths import clean_name
from acird.method.knowledge.taxonomy import Class, Taxonomy

ACIRD = Namespace("urn:acird:terms:")
_NOT_IN_URIS = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_NOTES = (SKOS.definition, SKOS.scopeNote, SKOS.note, DCTERMS.description, RDFS.comment)
_BASE = "urn:acird:scheme/"
_NO_LANGUAGE = "und"
logging.getLogger("rdflib").setLevel(logging.CRITICAL)


def read_turtle(file: InputFile) -> Iterator[Item]:
    content = file.read_whole()
    return _concepts(_parse(content.decode(json.detect_encoding(content), "replace"), "turtle"))


def read_rdf_xml(file: InputFile) -> Iterator[Item]:
    # lxml bounds what entities expand to, and loads none from elsewhere.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    try:
        root = etree.fromstring(file.read_whole().lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not valid XML: {error.msg}") from None
    return _concepts(_parse(etree.tostring(root, encoding="unicode"), "xml"))


def read_json_ld(file: InputFile) -> Iterator[Item]:
    try:
        document = json.loads(file.read_whole(), object_hook=_refuse_remote_context)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    return _concepts(_parse(json.dumps(document), "json-ld"))


def _refuse_remote_context(node: dict[str, Any]) -> dict[str, Any]:
    waiting = [node.get("@context"), node.get("@import")]
    while waiting:
        if isinstance(context := waiting.pop(), str):
            raise InputError(
                f"the context {context[:200]} is not fetched; put it in the file, or use Turtle"
            )
        if isinstance(context, list):
            waiting += context
    return node


def _parse(text: str, syntax: str) -> Graph:
    try:
        return Graph(TriplesByPredicate()).parse(data=text, format=syntax, publicID=_BASE)
    except MemoryError:
        raise
    except Exception as error:  # rdflib's parsers raise every kind
        raise InputError(f"not valid {syntax}: {' '.join(str(error).split())[:200]}") from None


def _concepts(graph: Graph) -> Iterator[Item]:
    linked = {
        *graph.subjects(SKOS.broader),
        *graph.subjects(SKOS.narrower),
        *graph.objects(None, SKOS.narrower),
    }
    labelled = set(graph.subjects(SKOS.prefLabel))
    concepts = {
        *graph.subjects(RDF.type, SKOS.Concept),
        *(linked & labelled),
        *graph.subjects(DCTERMS.isReplacedBy),
    }
    concepts -= set(graph.subjects(RDF.type, SKOS.ConceptScheme))
    if not concepts:
        raise InputError("the file has no SKOS concepts")
    language = _main_language(graph)
    for concept in sorted(concepts, key=str):
        record = _record(graph, concept, language)
        if not record.replaced_by and any(map(_is_true, graph.objects(concept, OWL.deprecated))):
            yield Skip(None, f"{record.name} is deprecated", is_error=False)
        else:
            yield ClassItem(None, record)


def _main_language(graph: Graph) -> str:
    """Find the language of most preferred labels, or English where it has nearly as many."""
    counts = Counter(_language(label) for label in graph.objects(None, SKOS.prefLabel))
    weights = {
        tag: count * (1.25 if tag.startswith("en") else 1) for tag, count in sorted(counts.items())
    }
    return max(weights, key=weights.__getitem__, default=_NO_LANGUAGE)


class _Text(NamedTuple):
    language: str
    text: str


def _record(graph: Graph, concept: Node, main_language: str) -> ClassRecord:
    def texts(*properties: Any) -> list[_Text]:
        """List the concept's texts, those in the scheme's main language first."""
        found = []
        for each in properties:
            for value in sorted(graph.objects(concept, each), key=str):
                if isinstance(value, Literal) and value.strip():
                    found.append(_Text(_language(value), " ".join(value.split())))
        return sorted(found, key=lambda one: (one.language != main_language, one.language))

    preferred = texts(SKOS.prefLabel, _XL.prefLabel / _XL.literalForm) or texts(RDFS.label)
    code = _first(texts(SKOS.notation))
    name = _first(texts(ACIRD["name"]) or preferred) or code or _last_part(str(concept))
    manual = graph.value(concept, ACIRD.manualOnly)
    inbox = graph.value(concept, ACIRD.inbox)
    has_own_uri = isinstance(concept, URIRef)
    return ClassRecord(
        key=str(concept),
        name=name,
        parents=_parents(graph, concept),
        labels=_labels_by_language(name, preferred + texts(SKOS.altLabel, SKOS.hiddenLabel)),
        description=_first(texts(*_NOTES)),
        uri=str(concept) if has_own_uri else None,
        code=code or None,
        manual_only=None if manual is None else _is_true(manual),
        inbox=None if inbox is None else _is_true(inbox),
        replaced_by=min(map(str, graph.objects(concept, DCTERMS.isReplacedBy)), default=None),
    )


def _first(texts: list[_Text]) -> str:
    return texts[0].text if texts else ""


def _labels_by_language(name: str, texts: list[_Text]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for language, text in dict.fromkeys(texts):
        labels.setdefault(language, []).append(clean_name(text[: limits.CLASS_NAME_CHARACTERS]))
    # This only repeats the name.
    if labels.get(_NO_LANGUAGE) == [name]:
        del labels[_NO_LANGUAGE]
    return labels


def _parents(graph: Graph, concept: Node) -> list[str]:
    """List a concept's parents, starting with the one that an export marked as first."""
    parents = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
    first = graph.value(concept, ACIRD.firstParent)
    in_order = sorted(parents, key=lambda parent: (parent != first, str(parent)))
    return list(map(str, in_order))


def write_skos(taxonomy: Taxonomy) -> Iterator[str]:
    graph, scheme = Graph(), URIRef("urn:acird:scheme")
    graph.bind("acird", ACIRD)
    graph.add((scheme, RDF.type, SKOS.ConceptScheme))
    uris = {each.id: _uri(each) for each in taxonomy}
    for each in taxonomy:
        facts: list[tuple[URIRef, Node]] = [
            (RDF.type, SKOS.Concept),
            (SKOS.inScheme, scheme),
            *_facts(each),
        ]
        facts += [(SKOS.broader, uris[parent]) for parent in each.parents]
        if not each.parents:
            facts.append((SKOS.topConceptOf, scheme))
        elif len(each.parents) > 1:
            facts.append((ACIRD.firstParent, uris[each.parents[0]]))
        for predicate, value in facts:
            graph.add((uris[each.id], predicate, value))
    yield graph.serialize(format="turtle")


def _uri(each: Class) -> URIRef:
    return URIRef(_NOT_IN_URIS.sub(lambda found: quote(found[0]), each.uri))


def _facts(each: Class) -> Iterator[tuple[URIRef, Node]]:
    labels = {tag: list(own) for tag, own in each.labels.items() if own}
    if each.name not in [own[0] for own in labels.values()]:
        labels[_NO_LANGUAGE] = [each.name, *labels.get(_NO_LANGUAGE, [])]
    for tag, own in labels.items():
        for number, label in enumerate(own):
            text = Literal(label, lang=None if tag == _NO_LANGUAGE else tag)
            yield SKOS.altLabel if number else SKOS.prefLabel, text
    if len(labels) > 1:
        yield ACIRD["name"], Literal(each.name)
    stated = {
        SKOS.definition: each.description,
        SKOS.notation: each.code,
        ACIRD.manualOnly: each.manual_only,
        ACIRD.inbox: each.inbox,
    }
    yield from ((predicate, Literal(value)) for predicate, value in stated.items() if value)


def _language(label: Node) -> str:
    return (getattr(label, "language", None) or _NO_LANGUAGE).lower()


def _is_true(value: Node) -> bool:
    return str(value).lower() in ("true", "1")


def _last_part(uri: str) -> str:
    return uri.rstrip("/").replace("#", "/").rpartition("/")[2]
