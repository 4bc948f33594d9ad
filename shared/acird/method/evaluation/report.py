"""The figures of an evaluation. docs/learning.md says how each is defined."""

import math
from typing import Annotated

from pydantic import Field

from acird.results import ClassPath, ClassPaths, Holds, Result


class Accuracy(Result):
    top: list[float] = Field(description="Pages with a true class among the first 1 to 5 choices")
    level1: float
    macro_f1: float
    hierarchical_f1: float
    multilabel_f1: float
    ndcg5: float | None = Field(None, description="nDCG of the first five choices")
    f1_5: float | None = Field(None, description="F1 of the first five choices")


class AutomaticFiling(Result):
    share_filed: float
    share_exact: float = Field(description="Pages filed in exactly a true class")
    precision: float | None = Field(description="Filings in a true class or an ancestor of one")


class CurvePoint(Result):
    """What filing every first choice of at least this confidence would give."""

    confidence: float
    share: float
    precision: float
    precision_bound: float


class CalibrationBin(Result):
    confidence: float
    accuracy: float
    pages: int


class Confusion(Result):
    path: ClassPath
    taken_for: Annotated[str, Holds.PATHS]
    pages: int


class KeywordBand(Result):
    """Top-1 on the pages of classes that have at least this many keywords."""

    least_keywords: int
    pages: int
    top1: float


class UnseenTrial(Result):
    """Filing while a third of the branches are hidden, so that their pages are strangers."""

    hidden_branches: int
    pages: int
    stranger_share: float
    estimated_share: float | None
    precision: float | None
    known_exact: float = Field(description="Pages of the other branches filed in a true class")


class Report(Result):
    source: str
    pages: int
    top1: float
    target_precision: float
    automatic: AutomaticFiling
    methods: dict[str, Accuracy]
    by_keywords: dict[str, list[KeywordBand]] = {}
    curve: list[CurvePoint]
    calibration_error: float
    calibration: list[CalibrationBin]
    confusions: list[Confusion]
    unseen: UnseenTrial | None = None


class ModelSummary(Result):
    """The figures are from filed pages, each judged while it was held out."""

    pages: int = 0
    classes: int = 0
    top1: float | None = None
    automatic: AutomaticFiling | None = None
    target_precision: float = 0.9
    weights: dict[str, float] = {}
    not_topics: ClassPaths = []
    is_one_class: bool = Field(False, description="All filed pages are in one class")
    pages_needed: int = Field(0, description="At least this many more filings, before it can file")
    notes: list[str] = []


class KeywordScore(Result):
    selection: str
    method: str
    promoted: bool
    precision: float
    recall: float


class KeywordReport(Result):
    reference: str
    classes: int
    scores: list[KeywordScore]


def whole_percents(share: float) -> float:
    """Round a share down, so that 100% is never nearly all."""
    return math.floor(round(share * 100, 6)) / 100
