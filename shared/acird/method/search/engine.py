"""What ACIRD asks of a search engine. Engines get ready tokens, and score by plain BM25."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias

from acird.method.search.placements import Placements

# Raise this when pages are to be indexed otherwise: every index is then made again.
INDEX_FORMAT = 3
# Page ids are never used again, so nothing may follow a page's deletion.
LAST_REVISION = 2**53
# The most buckets that the engines count by default.
MOST_PLACEMENTS = 65_000


@dataclass(frozen=True)
class IndexedPage:
    """`text` and `title` are tokens parted by spaces. A `text` of None removes the page."""

    id: int
    revision: int
    text: str | None
    title: str = ""
    # What the filters find it by, such as `site:example.org`.
    marks: tuple[str, ...] = ()
    saved: int = 0
    classes: tuple[int, ...] = ()


class Phrase(NamedTuple):
    """Tokens side by side; most phrases are one token. With `gaps`, they may stand a little apart.

    Engines measure that differently: tantivy may count one gap once for each token but the first.
    """

    tokens: tuple[str, ...]
    in_title: bool = False
    gaps: int = 0


@dataclass(frozen=True)
class Prefix:
    """Any common term that starts with these letters or digits."""

    start: str
    in_title: bool = False

    @property
    def pattern(self) -> str:
        # Only a language's own tokens hold this sign.
        return self.start + "[^#]*"


@dataclass(frozen=True)
class Near:
    """Any token that is at most one edit away from this one."""

    token: str


@dataclass(frozen=True)
class Marked:
    mark: str


@dataclass(frozen=True)
class SavedSince:
    seconds: int


@dataclass(frozen=True)
class InClasses:
    class_ids: frozenset[int]


@dataclass(frozen=True)
class Among:
    page_ids: frozenset[int]


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition: TypeAlias = (
    Phrase | Prefix | Near | Marked | SavedSince | InClasses | Among | AllOf | AnyOf | Not
)
# A phrase adds its BM25 score times its weight. Any other condition adds its weight, where it holds.
Weights: TypeAlias = Mapping[Condition, float]
# For each term, the grade that it has in each class.
Postings: TypeAlias = Mapping[str, Mapping[int, float]]


@dataclass(frozen=True)
class Search:
    """Asks for the best `depth` pages that meet a condition. With no `weights`, for the newest.

    Pages with equal scores come by their ids. If no page is listed, the search
    `instead` is made too. One that `fills_up` a request's first search need list only as many pages
    as that one falls short.
    """

    condition: Condition
    weights: Weights = field(default_factory=dict)
    depth: int = 0
    is_counted: bool = False
    instead: "Search | None" = None
    fills_up: bool = False

    def finders(self) -> Sequence[Condition]:
        """The condition's parts, if any one finds a page and all score. They need one reading only."""
        parts = self.condition.parts if isinstance(self.condition, AnyOf) else ()
        return parts if all(map(self.weights.__contains__, parts)) else ()


class Matches(NamedTuple):
    """The listed pages with their scores; and, if it was counted, the placements of all matches."""

    hits: list[tuple[int, float]]
    placements: Placements
    instead: "Matches | None" = None


class Index(Protocol):
    name: str
    # Whether it is on a server, where another directory may be using it too.
    is_shared: bool

    def owner(self) -> str | None:
        """The mark of the catalog that the index serves, or None if there is no index."""

    def create(self, owner: str) -> None:
        """Create the index if it is missing."""

    def apply_settings(self) -> None:
        """Give an existing index those of the settings that need no rebuild."""

    def unmet_setting(self) -> str | None:
        """Name a setting that only a rebuild can apply, if the index differs from one."""

    def drop(self) -> None:
        """Delete the index. Until it is created again, searches and writes find it down."""

    def put(self, documents: Sequence[IndexedPage]) -> None:
        """Write documents, except over a later revision. They are searchable on return."""

    def search(self, *searches: Search) -> list[Matches]:
        """Answer each search, all in one request."""

    def rebuild(
        self, owner: str
    ) -> AbstractContextManager[Callable[[Sequence[IndexedPage]], None]]:
        """Replace all pages with those written inside the block, while searches and puts go on.

        Afterwards no trace is left on disk of the pages that had been removed before.
        """

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None: ...

    def get_keywords(
        self, model: int, kind: str, terms: Collection[str] | None = None
    ) -> dict[str, str]:
        """Each term's grades as `encode_grades` wrote them; without `terms`, of all terms."""

    def keep_keywords(self, models: Collection[int]) -> None:
        """Drop the keywords of all other models."""

    def close(self) -> None: ...


def field_of(part: Phrase | Prefix) -> str:
    return "title" if part.in_title else "text"


def encode_placement(classes: Collection[int]) -> str:
    return " ".join(map(str, sorted(classes)))


@lru_cache(maxsize=100_000)
def decode_placement(encoded: str) -> tuple[int, ...]:
    return tuple(map(int, encoded.split()))


def encode_grades(grades: Mapping[int, float]) -> str:
    """As text, a whole model's keywords take a tenth of the memory."""
    return " ".join(f"{class_id} {grade:g}" for class_id, grade in grades.items())


@lru_cache(maxsize=10_000)
def decode_grades(encoded: str) -> Mapping[int, float]:
    parts = encoded.split()
    return dict(zip(map(int, parts[::2]), map(float, parts[1::2]), strict=True))
