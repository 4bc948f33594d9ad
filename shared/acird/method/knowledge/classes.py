"""One class: what it is called, and what identifies it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from acird.method.knowledge.labels import Labels, Match

_OWN_URIS = "urn:acird:class:"


@dataclass(frozen=True)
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
    return _OWN_URIS + uuid4().hex


def is_vocabulary_uri(uri: str | None) -> bool:
    """Whether a vocabulary gave this URI, and not ACIRD."""
    return bool(uri and not uri.startswith(_OWN_URIS))
