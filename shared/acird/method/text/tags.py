"""The four kinds of tag, and the default weight table."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from acird.errors import InputError

PLAIN_WEIGHT = 1.0
MAX_WEIGHT = 10.0


class TagKind(StrEnum):
    """Whether a tag's text is weighted, read as plain, dropped, or dropped and the tag counted."""

    INFORMATIVE = "informative"
    SKIPPABLE = "skippable"
    UNINFORMATIVE = "uninformative"
    STATISTICAL = "statistical"


@dataclass(frozen=True)
class TagRule:
    kind: TagKind
    weight: float = PLAIN_WEIGHT

    def __post_init__(self) -> None:
        if not PLAIN_WEIGHT <= self.weight <= MAX_WEIGHT:
            raise InputError("a tag's weight is from {0:g} to {1:g}", PLAIN_WEIGHT, MAX_WEIGHT)

    @property
    def is_read(self) -> bool:
        return self.kind in (TagKind.INFORMATIVE, TagKind.SKIPPABLE)


TagTable = Mapping[str, TagRule]
SKIPPABLE = TagRule(TagKind.SKIPPABLE)


def _rules(tags: str, kind: TagKind, weight: float = PLAIN_WEIGHT) -> dict[str, TagRule]:
    return dict.fromkeys(tags.split(), TagRule(kind, weight))


# A tag that is not listed is skippable. `alt` and `meta:` rows stand for attribute text.
DEFAULT_TAGS: TagTable = {
    **_rules("title h1", TagKind.INFORMATIVE, 3),
    **_rules("h2 h3 meta:description meta:keywords", TagKind.INFORMATIVE, 2),
    **_rules("h4 h5 h6 b strong i em u dt caption", TagKind.INFORMATIVE, 1.5),
    **_rules("alt", TagKind.INFORMATIVE),
    **_rules("area col style template svg select datalist rt rp", TagKind.UNINFORMATIVE),
    **_rules("noscript noembed noframes", TagKind.UNINFORMATIVE),
    **_rules("!doctype script applet object embed iframe canvas audio video", TagKind.STATISTICAL),
}
