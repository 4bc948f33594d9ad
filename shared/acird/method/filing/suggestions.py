"""What classifying a page gives."""

from dataclasses import dataclass, field

SUGGESTIONS = 5
MOST_SUGGESTIONS = 100


@dataclass(frozen=True)
class Suggestion:
    class_id: int
    confidence: float
    terms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    """The classifier's answer for one page.

    `filed` is empty when the page needs a person. `usefulness` is what asking would teach.
    Unless `is_measured`, the confidences only order the suggestions, and are no chances.
    A stranger is a page whose subject seems to have no class.
    """

    suggestions: list[Suggestion] = field(default_factory=list)
    filed: list[Suggestion] = field(default_factory=list)
    similar_pages: list[int] = field(default_factory=list)
    usefulness: float = 0.0
    is_measured: bool = False
    is_stranger: bool = False
