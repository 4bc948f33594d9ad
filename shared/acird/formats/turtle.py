"""Write statements as Turtle, a subject at a time. rdflib's writer respells numbers, and is slow."""

import re
from collections.abc import Iterator
from functools import cache

from acird.formats.statements import RDF, TRUE, Statements, uri_of, uri_term

_PREFIX = re.compile(r"(?:[A-Za-z][A-Za-z0-9_-]*)?")
_LOCAL_NAME = re.compile(r"(.*[/#:])([A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_])?)")


def write_turtle(statements: Statements) -> Iterator[str]:
    usable = sorted(each for each in statements.prefixes.items() if _PREFIX.fullmatch(each[0]))
    prefixes = {namespace: prefix for prefix, namespace in usable}

    @cache
    def shortened(uri: str) -> str:
        parts = _LOCAL_NAME.fullmatch(uri_of(uri))
        return f"{prefixes[parts[1]]}:{parts[2]}" if parts and parts[1] in prefixes else uri

    def written(term: str) -> str:
        if term.startswith("<"):
            return shortened(term)
        return "true" if term == TRUE else term

    def line(predicate: str, values: list[str]) -> str:
        verb = "a" if predicate == RDF.type else written(predicate)
        return f"{verb} " + ",\n        ".join(map(written, sorted(values)))

    yield "".join(f"@prefix {prefix}: {uri_term(uri)} .\n" for uri, prefix in prefixes.items())
    for subject, said in sorted(statements.about.items()):
        type_first = sorted(said, key=lambda each: (each != RDF.type, each))
        lines = [line(predicate, said[predicate]) for predicate in type_first]
        if lines:
            yield f"\n{written(subject)} " + " ;\n    ".join(lines) + " .\n"
    yield "\n"
