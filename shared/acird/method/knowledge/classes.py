"""One class: what it is called, and what identifies it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import quote
from uuid import uuid4

from acird import limits
from acird.method.knowledge.labels import Labels, Languages, Match, language_read
from acird.method.knowledge.paths import clean_name

# What a relative URI is read against.
BASE_URI = "urn:acird:scheme/"
OWN_URIS = "urn:acird:class:"
_ABSOLUTE_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NOT_IN_URIS = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_NUMBER = re.compile(r" \(\d+\)")
_ROOM_FOR_A_NUMBER = 10
_ADDED_PARENT = "parent "


class Edited(StrEnum):
    """Entries of `Class.edited_fields`. `edited_labels` and `edited_parent` make the others."""

    NAME = "name"
    PARENTS = "parents"
    DESCRIPTION = "description"
    MANUAL_ONLY = "manual_only"


@dataclass(frozen=True, slots=True)
class Class:
    """A class of the directory. The first of `parents` gives it its path."""

    id: int
    name: str
    parents: tuple[int, ...] = ()
    labels: Labels = field(default_factory=dict)
    description: str = ""
    # Its vocabulary's, or else one that ACIRD made. Only a class that is not stored has none.
    uri: str = ""
    code: str | None = None
    manual_only: bool = False
    # A manual-only class that a page leaves once it is filed elsewhere.
    inbox: bool = False
    # Matched like other labels, but never shown.
    hidden_labels: Sequence[str] = ()
    # Its vocabulary has withdrawn it. It keeps its pages, and is never suggested.
    deprecated: bool = False
    # The URIs of the classes that a deprecated class was split into.
    split_into: Sequence[str] = ()
    # What people have changed here, which no import changes back.
    edited_fields: Sequence[str] = field(default=(), compare=False, repr=False)

    @property
    def names(self) -> list[str]:
        """All that it is matched by."""
        return list(dict.fromkeys([*self.shown_names, *self.hidden_labels]))

    @property
    def shown_names(self) -> list[str]:
        others = (label for labels in self.labels.values() for label in labels)
        return list(dict.fromkeys([self.name, *others]))

    @property
    def preferred_labels(self) -> list[str]:
        """The first label of each language."""
        return [labels[0] for labels in self.labels.values() if labels]

    @property
    def is_from_scheme(self) -> bool:
        return bool(self.code or self.labels or is_vocabulary_uri(self.uri))

    @property
    def name_language(self) -> str | None:
        """The language whose preferred label the class is named by, if any."""
        for language, labels in self.labels.items():
            if labels and (labels[0] == self.name or is_named(self.name, labels[0])):
                return language
        return None

    def translated_into(self, languages: Languages) -> str | None:
        """The language of the label that such a reader sees in place of the name, if any."""
        language = language_read(self.labels, languages)
        return None if language == self.name_language else language

    def spellings(self) -> dict[str, Match]:
        """What the class may be called, in lower case."""
        preferred = self.preferred_labels
        spellings = {}
        if self.code:
            # Printed schemes tell namesakes apart in this way.
            preferred += [f"{label} ({self.code})" for label in (self.name, *preferred)]
            spellings[self.code.casefold()] = Match.NOTATION
        spellings |= {label.casefold(): Match.OTHER_LABEL for label in self.names}
        spellings |= {label.casefold(): Match.PREFERRED_LABEL for label in preferred}
        spellings[self.name.casefold()] = Match.NAME
        return spellings


def new_uri() -> str:
    return OWN_URIS + uuid4().hex


def is_vocabulary_uri(uri: str | None) -> bool:
    """Whether a vocabulary gave this URI, and not ACIRD."""
    return bool(uri and not uri.startswith(OWN_URIS))


def writable_uri(uri: str) -> str:
    """A URI as RDF can hold it: absolute, and with no spaces or brackets."""
    absolute = uri if _ABSOLUTE_URI.match(uri) else BASE_URI + uri
    return _NOT_IN_URIS.sub(lambda found: quote(found[0]), absolute)


def scheme_name(given: str) -> str:
    """The name that a class gets from a scheme."""
    return clean_name(given[: limits.CLASS_NAME_CHARACTERS - _ROOM_FOR_A_NUMBER]) or "Unnamed"


def is_named(name: str, given: str) -> bool:
    """Whether a class has the name that a scheme gave it, perhaps numbered as in `History (2)`."""
    plain = scheme_name(given)
    return name == plain or (name.startswith(plain) and bool(_NUMBER.fullmatch(name, len(plain))))


def edited_labels(language: str) -> str:
    return f"labels {language}"


def edited_parent(uri: str) -> str:
    """Marks a parent that a person added to the others."""
    return _ADDED_PARENT + uri


def added_parents(this: Class) -> list[str]:
    marks = (each for each in this.edited_fields if each.startswith(_ADDED_PARENT))
    return [each.removeprefix(_ADDED_PARENT) for each in marks]
