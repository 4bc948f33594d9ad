"""What a search returns."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from acird.results import ClassName, ClassPath, ClassPaths, PageLink, Result


class Mode(StrEnum):
    BLENDED = "blended"
    PAPER = "paper"
    FLAT = "flat"


class Sort(StrEnum):
    RELEVANCE = "relevance"
    SAVED = "saved"


class ScoreParts(Result):
    """The parts add up to the score."""

    text: float = Field(description="BM25 on tag-weighted text, where the best page has 1")
    keywords: float = Field(description="Added because the query matches the page's class")
    votes: float = Field(description="Added because other good pages share its class")
    feedback: float = Field(description="Added because other good pages resemble it")
    meaning: float = Field(description="Added because its embedding is near the query's")
    exact: float = Field(description="Added because it holds the query just as it was typed")


class Hit(PageLink):
    score: float
    snippet: str
    classes: ClassPaths
    tags: list[str]
    saved: datetime | None = Field(description="When a person saved it, if that is known")
    highlights: list[tuple[int, int]] = Field(description="Start and end, in the snippet")
    title_highlights: list[tuple[int, int]]
    found_by_class: bool = Field(description="The page lacks the query's words; its class has them")
    found_by_meaning: bool = Field(description="The page lacks the query's words; it means alike")
    why: ScoreParts
    duplicates: list[PageLink] = Field(description="Up to 20 other addresses with the same text")
    suspect: bool = Field(description="What the address last showed may not be the page itself")
    dead: bool = Field(description="The address no longer leads to a page")


class ClassBranch(Result):
    id: int
    path: ClassPath
    name: ClassName
    probability: float
    count: int = Field(description="The total of the same search within this class")
    pages: list[PageLink]
    children: list["ClassBranch"]


class Respelling(Result):
    """A word that is on no page, and the one that was searched for in its place."""

    typed: str
    word: str
    how: Literal["completed", "corrected"]


class SearchResult(Result):
    total: int = Field(description="The sum of the next three")
    by_words: int = Field(description="Pages that meet the query itself")
    by_meaning: int
    by_class: int
    unfiled: int
    pages: list[Hit]
    classes: list[ClassBranch]
    more_classes: int = Field(description="Top classes, or children of `within`, left unlisted")
    rebuilding: bool = Field(description="The index is being built again, so pages may be missing")
    respelled: list[Respelling]
    did_you_mean: str | None = Field(None, description="The query with its unknown words mended")
