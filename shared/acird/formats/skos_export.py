"""Write classes as SKOS: what their vocabularies said, changed only where the classes now differ."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from acird.formats.skos_concepts import (
    ALTERNATIVE,
    HIDDEN,
    NOTES,
    PREFERRED,
    Concepts,
    as_label,
)
from acird.formats.statements import (
    ACIRD,
    DCT,
    OWL,
    RDF,
    RDFS,
    SKOS,
    TRUE,
    XL,
    XSD,
    Statements,
    Text,
    literal_term,
    text_term,
    uri_of,
    uri_term,
)
from acird.formats.turtle import write_turtle
from acird.method.knowledge.classes import (
    Class,
    Edited,
    edited_labels,
    is_named,
    is_vocabulary_uri,
    scheme_name,
)
from acird.method.knowledge.labels import NO_LANGUAGE
from acird.method.knowledge.layout import with_free_names
from acird.method.knowledge.taxonomy import Taxonomy

_OWN_SCHEME = "<urn:acird:scheme>"
_PREFIXES = {"acird": ACIRD.base, "skos": SKOS.base, "xsd": XSD.base}


def write_skos(
    taxonomy: Taxonomy, statements: Statements, merged: Collection[str], deleted: Collection[str]
) -> Iterator[str]:
    """`statements` are those of all imported vocabularies. They are changed in place.

    `merged` and `deleted` are the URIs of the classes that people took away.
    """
    _Restatement(taxonomy, statements).run(merged, deleted)
    statements.prefixes = _PREFIXES | statements.prefixes
    return write_turtle(statements)


class _Restatement:
    def __init__(self, taxonomy: Taxonomy, statements: Statements) -> None:
        self._taxonomy, self._statements = taxonomy, statements
        self._terms = {each.id: uri_term(each.uri) for each in taxonomy}
        self._ids = {term: class_id for class_id, term in self._terms.items()}
        self._said = Concepts(statements)
        self._imported = self._said.terms
        self._schemes = statements.of_type(SKOS.ConceptScheme)
        self._top_of = statements.subjects_by_value(SKOS.hasTopConcept)
        self._uses_narrower = any(statements.pairs(SKOS.narrower))
        self._blanks = (f"_:label{number}" for number in count())
        self._loose: list[str] = []
        # Links from above are changed last, all together, since a parent may have thousands.
        self._new_children: list[tuple[str, str]] = []
        self._former_children: list[tuple[str, str]] = []
        self._former_tops: list[tuple[str, str]] = []

    def run(self, merged: Collection[str], deleted: Collection[str]) -> None:
        in_use = self._ids.keys()
        self._retire(set(map(uri_term, merged)) - in_use, set(map(uri_term, deleted)) - in_use)
        # Taken before any change, since a link is stated at either end.
        now = Concepts(self._statements)
        parents = {term: now.parents(term) for term in self._ids}
        for each in self._taxonomy:
            term = self._terms[each.id]
            if term not in self._imported:
                self._introduce(each, term)
            self._restate_parents(each, term, parents[term])
            self._restate_labels(each, term)
            self._restate_description(each, term)
            self._restate_marks(each, term)
        self._statements.remove_pairs(SKOS.hasTopConcept, self._former_tops)
        self._statements.remove_pairs(SKOS.narrower, self._former_children)
        self._statements.add_pairs(SKOS.narrower, self._new_children)
        self._statements.drop_unused_parts(self._loose)
        self._mark_paths()

    def _retire(self, merged: set[str], deleted: set[str]) -> None:
        """Remove the concepts that were deleted, and point those that were merged to their heirs."""
        statements, heirs = self._statements, {}
        for term in self._imported - self._ids.keys() - deleted:
            said = statements.values(term, DCT.isReplacedBy)
            heir_id = self._taxonomy.with_uri(uri_of(term))
            if heir_id and (term in merged or deleted.issuperset(said)):
                heirs[term] = self._terms[heir_id]
            elif said and deleted.issuperset(said):
                statements.about[term][OWL.deprecated] = [TRUE]
        for term, heir in heirs.items():
            if not is_vocabulary_uri(uri_of(term)):
                deleted.add(term)
            elif term in merged or heir not in self._said.successors(term):
                statements.about[term] |= {OWL.deprecated: [TRUE], DCT.isReplacedBy: [heir]}
        for link in (SKOS.broader, SKOS.narrower, SKOS.topConceptOf, SKOS.hasTopConcept):
            ended = [pair for pair in statements.pairs(link) if not merged.isdisjoint(pair)]
            statements.remove_pairs(link, ended)
        if deleted:
            statements.remove_subjects(deleted)

    def _introduce(self, new: Class, term: str) -> None:
        """State a class that no SKOS file brought. It is in its parent's scheme."""
        statements = self._statements
        statements.add(term, RDF.type, SKOS.Concept)
        if new.parents:
            schemes = statements.values(self._terms[new.parents[0]], SKOS.inScheme)
            statements.add(term, SKOS.inScheme, *schemes)
        else:
            statements.add(_OWN_SCHEME, RDF.type, SKOS.ConceptScheme)
            statements.add(term, SKOS.inScheme, _OWN_SCHEME)
            statements.add(term, SKOS.topConceptOf, _OWN_SCHEME)

    def _restate_parents(self, this: Class, term: str, said: list[str]) -> None:
        statements = self._statements
        parents = [self._terms[each] for each in this.parents]
        added = [each for each in parents if each not in said]
        removed = [each for each in said if each not in parents and self._is_undone(this, each)]
        for parent in removed:
            statements.remove(term, SKOS.broader, parent)
            self._former_children.append((parent, term))
        for parent in added:
            statements.add(term, SKOS.broader, parent)
            if self._uses_narrower:
                self._new_children.append((parent, term))
        if added and not said:
            for scheme in self._schemes.intersection(self._top_of.get(term, ())):
                self._former_tops.append((scheme, term))
            statements.about[term].pop(SKOS.topConceptOf, None)
        if removed and not parents:
            statements.add(term, SKOS.topConceptOf, *statements.values(term, SKOS.inScheme))

    def _is_undone(self, this: Class, parent: str) -> bool:
        """Whether an edit undid a link that the class lacks. Else it stays, even in a cycle."""
        if Edited.PARENTS in this.edited_fields:
            return parent in self._imported or parent in self._ids
        above = self._taxonomy.lineage(self._ids.get(parent, 0))
        return this.id in above and any(self._taxonomy[each].edited_fields for each in above)

    def _restate_labels(self, this: Class, term: str) -> None:
        labels = {tag: list(own) for tag, own in this.labels.items() if own}
        is_as_said = term in self._imported and is_named(this.name, self._said.name(term))
        if not (this.name_language or is_as_said):
            labels[NO_LANGUAGE] = [this.name, *labels.get(NO_LANGUAGE, [])]
        stated = self._labels(term, (*PREFERRED, *ALTERNATIVE))
        has_xl = bool(self._statements.values(term, XL.prefLabel))
        for predicate, value, (tag, text) in stated:
            own = labels.get(tag, [])
            is_dropped = text not in own and not (tag == NO_LANGUAGE and text == this.name)
            if is_dropped and edited_labels(tag) in this.edited_fields:
                self._statements.remove(term, predicate, value)
                self._loose.append(value)
        for tag, own in labels.items():
            self._restate_language(this, term, tag, own, has_xl=has_xl)

    def _restate_language(
        self, this: Class, term: str, tag: str, labels: list[str], *, has_xl: bool
    ) -> None:
        """Make the first of `labels` the preferred one, and add the others that are missing."""
        statements = self._statements
        kinds = (*PREFERRED, *ALTERNATIVE, *HIDDEN, RDFS.label)
        stated = [each for each in self._labels(term, kinds) if each[2].language == tag]
        texts = {text for _, _, (_, text) in stated}
        preferred = {text for predicate, _, (_, text) in stated if predicate in PREFERRED}
        # A language may have come with other labels alone.
        is_chosen = preferred or labels[0] not in texts or edited_labels(tag) in this.edited_fields
        if is_chosen and labels[0] not in preferred:
            for predicate, value, (_, text) in stated:
                if predicate in PREFERRED:
                    statements.remove(term, predicate, value)
                    statements.add(term, ALTERNATIVE[PREFERRED.index(predicate)], value)
                elif text == labels[0] and predicate != RDFS.label:
                    statements.remove(term, predicate, value)
                    self._loose.append(value)
            label = text_term(Text(tag, labels[0]))
            statements.add(term, SKOS.prefLabel, label)
            if has_xl:
                statements.add(term, XL.prefLabel, holder := next(self._blanks))
                statements.add(holder, RDF.type, XL.Label)
                statements.add(holder, XL.literalForm, label)
        missing = (text_term(Text(tag, each)) for each in labels[1:] if each not in texts)
        statements.add(term, SKOS.altLabel, *missing)

    def _labels(self, term: str, predicates: tuple[str, ...]) -> list[tuple[str, str, Text]]:
        """Each label's predicate and value, and its text as a class holds it."""
        return [
            (predicate, value, Text(language, as_label(text)))
            for predicate in predicates
            for value in self._statements.values(term, predicate)
            for language, text in self._statements.texts(value)
        ]

    def _restate_description(self, this: Class, term: str) -> None:
        """A new description takes the place of the note that gave the old one."""
        statements, notes = self._statements, self._said.texts(term, *NOTES)
        if " ".join(this.description.split()) in (each.text.replace("\x00", "") for each in notes):
            return
        kind, language = SKOS.definition, NO_LANGUAGE
        if notes and Edited.DESCRIPTION in this.edited_fields:
            kind, old = next(
                (predicate, value)
                for predicate in NOTES
                for value in statements.values(term, predicate)
                if notes[0] in statements.texts(value)
            )
            language = notes[0].language
            statements.remove(term, kind, old)
            self._loose.append(old)
        if this.description:
            statements.add(term, kind, text_term(Text(language, this.description)))

    def _restate_marks(self, this: Class, term: str) -> None:
        statements = self._statements
        if this.code and not statements.values(term, SKOS.notation):
            statements.add(term, SKOS.notation, literal_term(this.code))
        marks = {
            ACIRD.manualOnly: this.manual_only,
            ACIRD.inbox: this.inbox,
            # Or else an import would make no class of it, and its pages would have none.
            ACIRD.kept: this.deprecated,
        }
        for predicate, is_set in marks.items():
            if bool(self._said.flag(term, predicate)) != is_set:
                statements.about[term].pop(predicate, None)
                if is_set:
                    statements.add(term, predicate, TRUE)

    def _mark_paths(self) -> None:
        """State a class's name and first parent, where an import would choose others."""
        about, read_back = self._statements.about, Concepts(self._statements)
        misnamed = self._misnamed(read_back)
        for each in self._taxonomy:
            term = self._terms[each.id]
            # A new class's marks are stated outright, since later imports may bring other languages.
            is_new = term not in self._imported
            if each.id in misnamed or (is_new and len(about[term][SKOS.prefLabel]) > 1):
                about[term][ACIRD.name] = [literal_term(each.name)]
            parents, said = [self._terms[i] for i in each.parents], read_back.parents(term)
            if len(parents) > 1 and (is_new or parents[0] != said[0]):
                about[term][ACIRD.firstParent] = parents[:1]

    def _misnamed(self, read_back: Concepts) -> set[int]:
        """The classes whose labels give other names. If namesakes would swap numbers, they too."""
        classes = list(self._taxonomy)
        given = {each.id: scheme_name(read_back.name(self._terms[each.id])) for each in classes}
        misnamed = {each.id for each in classes if not is_named(each.name, given[each.id])}
        numbered = {each.id for each in classes if each.name != given[each.id]} - misnamed
        plain = {c.id: replace(c, name=given[c.id]) if c.id in numbered else c for c in classes}
        named = with_free_names(Taxonomy(), plain) if numbered else plain
        is_alike = all(named[each.id].name == each.name for each in classes)
        return misnamed if is_alike else misnamed | numbered
