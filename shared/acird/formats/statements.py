"""RDF statements, with each term as N-Triples writes it: `<uri>`, `_:blank` or `"text"@en`.

Plain strings take a fraction of the memory of rdflib's terms, and are stored as JSON.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from acird.method.knowledge.classes import writable_uri
from acird.method.knowledge.labels import NO_LANGUAGE


class Namespace:
    """Makes terms: `SKOS.broader`."""

    def __init__(self, base: str) -> None:
        self.base = base

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        term = vars(self)[name] = f"<{self.base}{name}>"
        return term


ACIRD = Namespace("urn:acird:terms:")
DCT = Namespace("http://purl.org/dc/terms/")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
TRUE = f'"true"^^{XSD.boolean}'
_DECODER = json.JSONDecoder()
# A resource with one of these is a text: an XL label, or a note with an author or a date.
_TEXT_HOLDERS = (XL.literalForm, RDF.value)


class Text(NamedTuple):
    language: str
    text: str


def uri_term(uri: str) -> str:
    return f"<{writable_uri(uri)}>"


def literal_term(text: str, language: str | None = None, datatype: str | None = None) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if language:
        return f"{quoted}@{language}"
    return f"{quoted}^^{uri_term(datatype)}" if datatype else quoted


def text_term(text: Text) -> str:
    return literal_term(text.text, None if text.language == NO_LANGUAGE else text.language)


def uri_of(term: str) -> str:
    return term.removeprefix("<").removesuffix(">")


def is_blank(term: str) -> bool:
    return term.startswith("_:")


def language_of(term: str) -> str:
    mark = term.rpartition('"')[2]
    return mark[1:].lower() if mark.startswith("@") else NO_LANGUAGE


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The second terms of pairs, by their first."""
    groups: dict[str, list[str]] = {}
    for first, second in pairs:
        groups.setdefault(first, []).append(second)
    return groups


@dataclass
class Statements:
    """Values by subject and predicate, and the prefixes that their file declared."""

    about: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    prefixes: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, stored: str | None) -> "Statements":
        return cls(**json.loads(stored)) if stored else cls()

    def values(self, subject: str, predicate: str) -> list[str]:
        return self.about.get(subject, {}).get(predicate, [])

    def pairs(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Each subject that has this predicate, with each of its values."""
        for subject, said in self.about.items():
            for value in said.get(predicate, ()):
                yield subject, value

    def subjects_by_value(self, predicate: str) -> dict[str, list[str]]:
        return _grouped((value, subject) for subject, value in self.pairs(predicate))

    def of_type(self, *types: str) -> set[str]:
        return {subject for subject, value in self.pairs(RDF.type) if value in types}

    def texts(self, value: str) -> list[Text]:
        """The text that a value is, or those that it holds, with white space evened out."""
        terms = [value]
        if not value.startswith('"'):
            terms = [each for holder in _TEXT_HOLDERS for each in self.values(value, holder)]
        literals = (each for each in terms if each.startswith('"'))
        found = [(language_of(each), _DECODER.raw_decode(each)[0].split()) for each in literals]
        return [Text(language, " ".join(words)) for language, words in found if words]

    def add(self, subject: str, predicate: str, *values: str) -> None:
        """Add values. Like `remove`, it rewrites the whole list, so give it many at once."""
        if values:
            said = self.about.setdefault(subject, {})
            said[predicate] = list(dict.fromkeys([*said.get(predicate, ()), *values]))

    def remove(self, subject: str, predicate: str, *values: str) -> None:
        said, unwanted = self.about.get(subject, {}), set(values)
        if kept := [each for each in said.get(predicate, ()) if each not in unwanted]:
            said[predicate] = kept
        else:
            said.pop(predicate, None)

    def add_pairs(self, predicate: str, pairs: Iterable[tuple[str, str]]) -> None:
        """Add each subject's value. Many values of one subject cost one rewriting."""
        for subject, values in _grouped(pairs).items():
            self.add(subject, predicate, *values)

    def remove_pairs(self, predicate: str, pairs: Iterable[tuple[str, str]]) -> None:
        for subject, values in _grouped(pairs).items():
            self.remove(subject, predicate, *values)

    def add_all(self, other: "Statements") -> None:
        self.prefixes = other.prefixes | self.prefixes
        for subject, said in other.about.items():
            if subject not in self.about:
                self.about[subject] = dict(said)
                continue
            for predicate, values in said.items():
                self.add(subject, predicate, *values)

    def only(self, subjects: Iterable[str]) -> "Statements":
        """What is said of these subjects, and of their parts."""
        listed = [each for each in subjects if each in self.about]
        chosen = [*listed, *self._parts(self._all_values(listed))]
        return Statements({each: dict(self.about[each]) for each in chosen}, self.prefixes)

    def remove_subjects(self, subjects: Collection[str]) -> None:
        """Remove these subjects, their parts, and every mention of them. Lists close up."""
        cells = (cell for cell, first in self.pairs(RDF.first) if first in subjects)
        rests = {cell: next(iter(self.values(cell, RDF.rest)), RDF.nil) for cell in cells}
        for cell, rest in rests.items():
            seen = {cell}
            while rest in rests and rest not in seen:
                seen.add(rest)
                rest = rests[rest]
            rests[cell] = RDF.nil if rest in rests else rest
        loose = list(self._all_values(subjects))
        for each in (*subjects, *rests):
            self.about.pop(each, None)
        for said in self.about.values():
            for predicate, values in list(said.items()):
                said[predicate] = [rests.get(each, each) for each in values if each not in subjects]
                if not said[predicate]:
                    del said[predicate]
        self.drop_unused_parts(loose)

    def drop_unused_parts(self, values: Iterable[str]) -> None:
        """Drop those of these values that are parts, with their own, unless still mentioned."""
        if doubtful := self._parts(values):
            used = self._parts(self._all_values(self.about.keys() - doubtful))
            for each in doubtful - used:
                del self.about[each]

    def _all_values(self, subjects: Iterable[str]) -> Iterator[str]:
        for subject in subjects:
            for values in self.about.get(subject, {}).values():
                yield from values

    def _parts(self, values: Iterable[str]) -> set[str]:
        """The blank nodes and text holders among these values, and those that they lead to."""
        found: set[str] = set()
        waiting = [each for each in values if each in self.about]
        while waiting:
            each = waiting.pop()
            said = self.about.get(each)
            is_part = said and (is_blank(each) or any(key in said for key in _TEXT_HOLDERS))
            if is_part and each not in found:
                found.add(each)
                waiting += self._all_values([each])
        return found
