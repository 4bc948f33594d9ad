"""A class's labels: which one a reader sees, and how well a spelling matches."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

# By language tag, in lower case. The first of each language is its preferred label.
Labels = Mapping[str, Sequence[str]]
# A reader's language tags, in lower case, the most wanted first.
Languages = tuple[str, ...]
NO_LANGUAGE = "und"

_TRADITIONAL = {"hant", "tw", "hk", "mo"}


class Match(IntEnum):
    """How a spelling matches a class. The lower wins."""

    NAME = 0
    PREFERRED_LABEL = 1
    OTHER_LABEL = 2
    NOTATION = 3


def label_in(labels: Labels, languages: Languages) -> str | None:
    """The preferred label in the first of these languages that has one. `en-gb` will do for `en`."""
    tag = language_read(labels, languages)
    return labels[tag][0] if tag else None


def language_read(labels: Labels, languages: Languages) -> str | None:
    """The language of the label that a reader of these languages sees."""
    return _best_tag(tuple([tag for tag, own in labels.items() if own]), languages)


# The classes of a scheme nearly all have the same languages.
@lru_cache(maxsize=1_000)
def _best_tag(tags: tuple[str, ...], languages: Languages) -> str | None:
    for wanted in languages:
        if near := [tag for tag in tags if _base(tag) == _base(wanted)]:
            return min(near, key=lambda tag: _distance(tag, wanted))
    return None


def preferring(labels: Labels, language: str, label: str) -> dict[str, Sequence[str]]:
    """The labels with this one as a language's preferred. The one before becomes an alternative."""
    return {**labels, language: list(dict.fromkeys([label, *labels.get(language, ())]))}


def language_tags(given: Iterable[str]) -> Languages:
    """Tags as people write them, such as `pt_BR`, in the form that labels have."""
    return tuple(dict.fromkeys(tag.strip().lower().replace("_", "-") for tag in given if tag))


def is_traditional_chinese(tag: str) -> bool:
    base, *rest = tag.split("-")
    return base == "zh" and "hans" not in rest and not _TRADITIONAL.isdisjoint(rest)


def _base(tag: str) -> str:
    return tag.partition("-")[0]


def _distance(tag: str, wanted: str) -> tuple[bool, bool, int]:
    other_script = is_traditional_chinese(tag) != is_traditional_chinese(wanted)
    return tag != wanted, other_script, len(tag)
