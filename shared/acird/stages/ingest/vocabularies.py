"""Tell which stored vocabularies a scheme file is a version of, and store what it says."""

from collections.abc import Collection
from functools import cached_property

from acird.formats.records import ClassRecord
from acird.formats.skos_concepts import Concepts
from acird.formats.skos_versions import next_version
from acird.formats.statements import SKOS, Statements, uri_term
from acird.method.knowledge.classes import is_vocabulary_uri
from acird.storage.catalog.database import Connection
from acird.storage.catalog.vocabularies import (
    Vocabulary,
    get_statements,
    list_vocabularies,
    store_vocabulary,
)

# Policy. A file with less of a vocabulary than this only amends it, and leaves out nothing.
_LEAST_SHARE_OF_WHOLE = 1 / 3


class Version:
    """A file beside the vocabularies that it continues. An export may continue several.

    Files are told by the classes that they share, since many declare no scheme, or one per version.
    """

    def __init__(
        self, db: Connection, uris: Collection[str], statements: Statements | None
    ) -> None:
        """`uris` are those of the classes that the file describes, as far as they have any yet."""
        self._db, self._uris, self._statements = db, frozenset(uris), statements
        self._schemes = frozenset(statements.of_type(SKOS.ConceptScheme) if statements else ())
        self._is_of_own_classes = bool(statements) and not any(map(is_vocabulary_uri, uris))
        stored = list_vocabularies(db)
        self._continued = [each for each in stored if self._continues(each)]
        older = stored[: stored.index(self._continued[0])] if self._continued else stored
        # A class that two vocabularies list follows the first. The other only adds to it.
        self.borrowed = frozenset[str]().union(*(each.members for each in older))

    @property
    def is_first(self) -> bool:
        return not self._continued

    def left_out(self, listed: Collection[str]) -> set[str]:
        """The URIs that the last version had, and this one lacks."""
        whole = filter(self._is_whole, self._continued)
        return set().union(*(each.members for each in whole)).difference(listed)

    def earlier_record(self, uri: str | None) -> ClassRecord | None:
        """What the last SKOS file said of a concept, if this is one too."""
        if self._statements and uri:
            for _, concepts in self._earlier:
                if uri_term(uri) in concepts.terms:
                    return concepts.record(uri_term(uri))
        return None

    def store(self, members: Collection[str]) -> None:
        """Give each continued vocabulary its own share of the file, and the first what is new."""
        if not self._continued:
            new = Vocabulary(None, self._schemes, frozenset(members))
            store_vocabulary(
                self._db, new, self._statements.to_json() if self._statements else None
            )
            return
        self._set_large_addition_apart(members)
        others_members = frozenset[str]().union(*(each.members for each in self._continued[1:]))
        for place, each in enumerate(self._continued):
            own = each.members.intersection(members)
            if place == 0:
                own |= set(members) - others_members
            is_whole, stored = self._is_whole(each), None
            if self._statements:
                share = self._share(self._statements, place)
                joined = next_version(self._earlier[place][0], share, is_whole=is_whole)
                each = each._replace(scheme_uris=frozenset(joined.of_type(SKOS.ConceptScheme)))
                stored = joined.to_json()
            now = own if is_whole else own | each.members
            store_vocabulary(self._db, each._replace(members=now), stored)

    def _set_large_addition_apart(self, members: Collection[str]) -> None:
        """Or the same file, imported again, would pass for a whole version that drops the rest."""
        first = self._continued[0]
        added = frozenset(members).difference(*(each.members for each in self._continued))
        grown = first._replace(members=first.members | added)
        if self._is_whole(grown) and not self._is_whole(first) and first.members:
            self._earlier.append((Statements(), Concepts(Statements())))
            self._continued.append(Vocabulary(None, frozenset(), added))

    @cached_property
    def _earlier(self) -> list[tuple[Statements, Concepts]]:
        stored = (get_statements(self._db, each.id) for each in self._continued)
        return [(each, Concepts(each)) for each in map(Statements.from_json, stored)]

    def _share(self, statements: Statements, place: int) -> Statements:
        subjects = [
            earlier.about.keys() | set(map(uri_term, each.members))
            for each, (earlier, _) in zip(self._continued, self._earlier, strict=True)
        ]
        if place:
            return statements.only(subjects[place])
        taken = statements.only(set().union(*subjects[1:])).about.keys() - subjects[0]
        return statements.only(statements.about.keys() - taken)

    def _continues(self, stored: Vocabulary) -> bool:
        shared = len(stored.members & self._uris)
        most_of_stored = 2 * shared >= len(stored.members)
        most_of_file = 2 * shared >= len(self._uris)
        if not shared:
            # Exports of classes that people made have no members, and are all kept as one.
            return self._is_of_own_classes and not stored.members
        if not (stored.scheme_uris and self._schemes):
            return most_of_stored or most_of_file
        return bool(stored.scheme_uris & self._schemes) or (most_of_stored and most_of_file)

    def _is_whole(self, stored: Vocabulary) -> bool:
        shared = len(stored.members & self._uris)
        return shared > 0 and shared >= _LEAST_SHARE_OF_WHOLE * len(stored.members)
