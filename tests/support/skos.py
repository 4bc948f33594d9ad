"""Small vocabularies, and what a directory exports of them."""

from rdflib import Graph

from acird.stages.curate.class_edits import ClassChanges, change_class
from acird.stages.retrieve.lattice import resolve_class
from tests.support.contents import exported

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://v.test/> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
"""


def graph(turtle):
    return Graph().parse(data=PREFIXES + turtle, format="turtle")


def exported_graph(directory):
    return Graph().parse(data=exported(directory, "skos"), format="turtle")


def class_id(directory, reference):
    return resolve_class(directory.system.catalog, reference)


def edit(directory, reference, **changes):
    change_class(directory.system, class_id(directory, reference), ClassChanges(**changes))
