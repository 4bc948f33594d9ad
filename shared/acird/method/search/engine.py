"""What ACIRD asks of a search engine. Engines get ready tokens, and score by plain BM25."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, TypeAlias

# Page ids are never used again, so nothing may follow a page's deletion.
LAST_REVISION = 2**53
# Weighted text is repeated in the index, so counts must saturate later than the usual 1.2.
BM25_K1 = 2.0
HINT_WEIGHT = 0.3
# A rare language's tokens are rare, and at full weight would lift its few pages above all others.
FAINT_WEIGHT = 0.05


@dataclass(frozen=True)
class IndexedPage:
    """`text` and `title` are tokens parted by spaces. A `text` of None removes the page."""

    id: int
    revision: int
    text: str | None
    title: str = ""
    # Hosts parted by spaces: the page's, and its duplicates'.
    sites: str = ""
    language: str = ""
    classes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Phrase:
    """Tokens side by side; most phrases are one token."""

    tokens: tuple[str, ...]
    in_title: bool = False


@dataclass(frozen=True)
class OnSite:
    """The host, or any host under it."""

    site: str


@dataclass(frozen=True)
class InLanguage:
    """The language, or any variety of it: `zh` takes in `zh-hant`."""

    language: str


@dataclass(frozen=True)
class InClasses:
    class_ids: frozenset[int]


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition: TypeAlias = Phrase | OnSite | InLanguage | InClasses | AllOf | AnyOf | Not
# For each term, the grade that it has in each class.
Postings: TypeAlias = Mapping[str, Mapping[int, float]]


@dataclass(frozen=True)
class Ranking:
    """A word counts each time that it is listed. `hints` only rank, and count for less.

    `faint` are the words as read in unlikely languages, and count for little.
    """

    words: Sequence[Phrase] = ()
    hints: Sequence[Phrase] = ()
    faint: Sequence[Phrase] = ()

    def finds_exactly(self, condition: Condition) -> bool:
        return isinstance(condition, AnyOf) and set(condition.parts) == set(self.words)


@dataclass(frozen=True)
class Matches:
    """The best pages with their scores; and, over all matches, a count for each set of classes."""

    hits: list[tuple[int, float]]
    placements: dict[tuple[int, ...], int]


class Index(Protocol):
    name: str
    # Whether another directory may be using it too.
    is_shared: bool

    def owner(self) -> str | None:
        """The mark of the catalog that the index serves, or None if there is no index."""

    def create(self, owner: str) -> None:
        """Create the index if it is missing."""

    def drop(self) -> None:
        """Delete the index. Until it is created again, searches and writes find it down."""

    def scrub(self) -> None:
        """Leave no trace of removed pages on disk, as far as the engine can be made to."""

    def put(self, documents: Sequence[IndexedPage]) -> None:
        """Write documents, except over a later revision. They are searchable on return."""

    def search(
        self, condition: Condition, ranked_by: Ranking, depth: int, beyond: Condition | None = None
    ) -> Matches:
        """Pages that meet `condition`, by their BM25 score for `ranked_by` and then by id.

        After them come the other pages that meet `beyond`, with a score of 0. It names classes,
        and no filter that `condition` lacks.
        """

    def rebuild(
        self, owner: str
    ) -> AbstractContextManager[Callable[[Sequence[IndexedPage]], None]]:
        """Replace all pages with those written inside the block, while searches and puts go on."""

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None: ...

    def match_keywords(self, model: int, kind: str, terms: Collection[str]) -> Postings: ...

    def keep_keywords(self, models: Collection[int]) -> None:
        """Drop the keywords of all other models."""

    def close(self) -> None: ...


def encode_placement(classes: Collection[int]) -> str:
    return " ".join(map(str, sorted(classes)))


@lru_cache(maxsize=100_000)
def decode_placement(encoded: str) -> tuple[int, ...]:
    return tuple(map(int, encoded.split()))
