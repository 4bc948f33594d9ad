"""What a search returns."""

from enum import StrEnum

from pydantic import Field

from acird.results import ClassName, ClassPath, ClassPaths, PageLink, Result


class Mode(StrEnum):
    BLENDED = "blended"
    PAPER = "paper"
    FLAT = "flat"


class ScoreParts(Result):
    """The parts add up to the score."""

    text: float = Field(description="BM25 on tag-weighted text, where the best page has 1")
    keywords: float = Field(description="Added because the query matches the page's class")
    votes: float = Field(description="Added because other good pages share its class")
    feedback: float = Field(description="Added because other good pages resemble it")

    meaning: float = Field(description="Added because its embedding is near the query's")


class Hit(PageLink):
    score: float
    snippet: str
    classes: ClassPaths
    highlights: list[tuple[int, int]] = Field(description="Start and end, in the snippet")
    title_highlights: list[tuple[int, int]]
    found_by_class: bool = Field(description="The page lacks the query's words; its class has them")
    why: ScoreParts
    duplicates: list[PageLink] = Field(description="Up to 20 other addresses with the same text")
    suspect: bool = Field(description="What the address last showed may not be the page itself")


class ClassBranch(Result):
    id: int
    path: ClassPath
    name: ClassName
    probability: float
    count: int
    pages: list[PageLink]
    children: list["ClassBranch"]


class SearchResult(Result):
    total: int
    unfiled: int
    pages: list[Hit]
    classes: list[ClassBranch]
    did_you_mean: str | None = None
