"""Read SKOS statements as classes."""

from collections import Counter
from functools import cached_property

from acird import limits
from acird.formats.records import ClassRecord
from acird.formats.statements import (
    ACIRD,
    DCT,
    OWL,
    RDFS,
    SKOS,
    XL,
    Statements,
    Text,
    uri_of,
)
from acird.method.knowledge.labels import NO_LANGUAGE
from acird.method.knowledge.paths import clean_name

PREFERRED = (SKOS.prefLabel, XL.prefLabel)
ALTERNATIVE = (SKOS.altLabel, XL.altLabel)
HIDDEN = (SKOS.hiddenLabel, XL.hiddenLabel)
NOTES = (SKOS.definition, SKOS.scopeNote, SKOS.note, DCT.description, RDFS.comment)
_NO_CONCEPTS = (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, XL.Label, OWL.Ontology)


class Concepts:
    """A view of statements. It does not follow changes to them, once it has been asked."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements

    @cached_property
    def terms(self) -> set[str]:
        """The concepts. One that lacks its type is known by a label and a link."""
        statements = self._statements
        linked = set(self._narrower_of)
        for predicate in (SKOS.broader, SKOS.narrower, SKOS.topConceptOf):
            linked |= {subject for subject, _ in statements.pairs(predicate)}
        found = statements.of_type(SKOS.Concept) - statements.of_type(SKOS.ConceptScheme)
        untyped = {each for each in linked - found if self.texts(each, *PREFERRED)}
        untyped |= {subject for subject, _ in statements.pairs(DCT.isReplacedBy)}
        return found | (untyped - statements.of_type(*_NO_CONCEPTS))

    @cached_property
    def language_counts(self) -> Counter[str]:
        """How many preferred labels each language has."""
        labels = (value for each in PREFERRED for _, value in self._statements.pairs(each))
        return Counter(text.language for each in labels for text in self._statements.texts(each))

    @cached_property
    def main_language(self) -> str:
        """The language of most preferred labels, or English where it has nearly as many."""
        weights = {
            tag: count * (1.25 if tag.startswith("en") else 1)
            for tag, count in sorted(self.language_counts.items())
        }
        return max(weights, key=weights.__getitem__, default=NO_LANGUAGE)

    def record(self, concept: str) -> ClassRecord:
        preferred = self._preferred(concept)
        name = self.name(concept)
        hidden = (as_label(each.text) for each in self.texts(concept, *HIDDEN))
        successors = self.successors(concept)
        return ClassRecord(
            key=uri_of(concept),
            name=name,
            parents=list(map(uri_of, self.parents(concept))),
            labels=_by_language(name, preferred + self.texts(concept, *ALTERNATIVE)),
            description=_first(self.texts(concept, *NOTES)),
            uri=uri_of(concept),
            code=_first(self.texts(concept, SKOS.notation)) or None,
            manual_only=self.flag(concept, ACIRD.manualOnly),
            inbox=self.flag(concept, ACIRD.inbox),
            hidden_labels=list(dict.fromkeys(hidden)),
            deprecated=bool(successors or self.flag(concept, OWL.deprecated)),
            replaced_by=sorted({uri_of(each) for each in successors}),
            is_unnamed=not preferred,
            is_kept=bool(self.flag(concept, ACIRD.kept)),
        )

    def name(self, concept: str) -> str:
        texts = (
            self.texts(concept, ACIRD.name)
            or self._preferred(concept)
            or self.texts(concept, SKOS.notation)
        )
        return _first(texts) or uri_of(concept).rstrip("/").replace("#", "/").rpartition("/")[2]

    def parents(self, concept: str) -> list[str]:
        """A concept's parents, starting with the one that an export marked as first."""
        above = self._statements.values(concept, SKOS.broader)
        first = self._statements.values(concept, ACIRD.firstParent)
        parents = {*above, *self._narrower_of.get(concept, ())}
        return sorted(parents, key=lambda parent: (parent not in first, uri_of(parent)))

    def successors(self, concept: str) -> list[str]:
        """What replaces a concept. The other end's `dct:replaces` counts only if it is deprecated."""
        claims = self._replacing.get(concept, []) if self.flag(concept, OWL.deprecated) else []
        return self._statements.values(concept, DCT.isReplacedBy) or claims

    def texts(self, concept: str, *predicates: str) -> list[Text]:
        """A concept's texts, those in the main language first."""
        found = []
        for predicate in predicates:
            values = self._statements.values(concept, predicate)
            found += sorted(text for value in values for text in self._statements.texts(value))
        return sorted(found, key=lambda each: (each.language != self.main_language, each.language))

    def flag(self, concept: str, predicate: str) -> bool | None:
        said = [each.text.lower() for each in self.texts(concept, predicate)]
        return ("true" in said or "1" in said) if said else None

    def _preferred(self, concept: str) -> list[Text]:
        return self.texts(concept, *PREFERRED) or self.texts(concept, RDFS.label)

    @cached_property
    def _narrower_of(self) -> dict[str, list[str]]:
        return self._statements.subjects_by_value(SKOS.narrower)

    @cached_property
    def _replacing(self) -> dict[str, list[str]]:
        return self._statements.subjects_by_value(DCT.replaces)


def as_label(text: str) -> str:
    """A text as a class holds it."""
    return clean_name(text[: limits.CLASS_NAME_CHARACTERS])


def _first(texts: list[Text]) -> str:
    return texts[0].text if texts else ""


def _by_language(name: str, texts: list[Text]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for language, text in dict.fromkeys(Text(tag, as_label(text)) for tag, text in texts):
        if text:
            labels.setdefault(language, []).append(text)
    # This only repeats the name.
    if labels.get(NO_LANGUAGE) == [name]:
        del labels[NO_LANGUAGE]
    return labels
