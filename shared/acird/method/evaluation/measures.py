"""Measures over judged pages."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from acird.method.arrays import Array
from acird.method.evaluation.report import (
    Accuracy,
    AutomaticFiling,
    CalibrationBin,
    Confusion,
    CurvePoint,
    KeywordBand,
    Report,
)
from acird.method.filing.decision import precision_bound
from acird.method.filing.suggestions import SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.taxonomy import Taxonomy

# How finely the report is drawn. None of these affects a model.
_BINS = 10
_CURVE_POINTS = 200
_CONFUSIONS = 15
_KEYWORD_BANDS = (0, 10, 20, 30, 40, 50)


@dataclass(frozen=True)
class JudgedPage:
    """What people chose for a page, and what a classifier did. `confidence` is the first choice's."""

    truth: Collection[int]
    ranked: Sequence[int]
    confidence: float
    filed: Sequence[int]

    @property
    def is_right(self) -> bool:
        return bool(self.ranked) and self.ranked[0] in self.truth


def build_report(
    source: str, by_method: Mapping[str, Sequence[JudgedPage]], taxonomy: Taxonomy, target: float
) -> Report:
    """Work out every figure, from the pages that each method judged."""
    default = by_method[Method.DEFAULT]
    methods = {str(name): accuracy(judged, taxonomy) for name, judged in by_method.items()}
    bins = calibration_bins(default)
    total_gap = sum(abs(each.confidence - each.accuracy) * each.pages for each in bins)
    return Report(
        source=source,
        pages=len(default),
        top1=methods[Method.DEFAULT].top[0],
        target_precision=target,
        automatic=automatic_filing(default, taxonomy),
        methods=methods,
        curve=precision_curve(default),
        calibration_error=total_gap / len(default),
        calibration=bins,
        confusions=confusions(default, taxonomy),
    )


def accuracy(pages: Sequence[JudgedPage], taxonomy: Taxonomy) -> Accuracy:
    def tops(classes: Collection[int]) -> set[int]:
        return {each for each in taxonomy.covering(classes) if not taxonomy[each].parents}

    def answer(page: JudgedPage) -> set[int]:
        """The first choice and any further filings, but no filing at an ancestor."""
        first = set(page.ranked[:1])
        return set(page.filed) if first.issubset(page.filed) else first

    pairs = [(set(each.truth), answer(each)) for each in pages]
    with_ancestors = [
        (taxonomy.covering(truth), taxonomy.covering(given)) for truth, given in pairs
    ]
    return Accuracy(
        top=[
            fmean(not set(each.ranked[:count]).isdisjoint(each.truth) for each in pages)
            for count in range(1, SUGGESTIONS + 1)
        ],
        level1=fmean(bool(tops(each.ranked[:1]) & tops(each.truth)) for each in pages),
        macro_f1=_macro_f1(pairs),
        hierarchical_f1=_micro_f1(with_ancestors),
        multilabel_f1=_micro_f1(pairs),
        ndcg5=fmean(map(_ndcg, pages)),
        f1_5=fmean(map(_f1_of_suggestions, pages)),
    )


def automatic_filing(pages: Sequence[JudgedPage], taxonomy: Taxonomy) -> AutomaticFiling:
    right = [filed in taxonomy.covering(each.truth) for each in pages for filed in each.filed]
    return AutomaticFiling(
        share_filed=fmean(bool(each.filed) for each in pages),
        share_exact=fmean(not set(each.filed).isdisjoint(each.truth) for each in pages),
        precision=fmean(right) if right else None,
    )


def precision_curve(pages: Sequence[JudgedPage]) -> list[CurvePoint]:
    """Precision against the share of pages filed, as the threshold falls."""
    confidences, right = _first_choices(pages)
    order = np.argsort(-confidences, kind="stable")
    totals = np.unique(np.linspace(1, len(order), _CURVE_POINTS).round().astype(int))
    hits = np.cumsum(right[order])[totals - 1]
    columns = (
        confidences[order][totals - 1],
        totals / len(order),
        hits / totals,
        precision_bound(hits, totals),
    )
    return [
        CurvePoint(confidence=confidence, share=share, precision=precision, precision_bound=bound)
        for confidence, share, precision, bound in np.round(columns, 4).T.tolist()
    ]


def calibration_bins(pages: Sequence[JudgedPage]) -> list[CalibrationBin]:
    """Mean confidence and accuracy of first choices, in bins of equal width."""
    confidences, right = _first_choices(pages)
    numbers = np.minimum((confidences * _BINS).astype(int), _BINS - 1)
    members = (numbers == number for number in np.unique(numbers))
    return [
        CalibrationBin(
            confidence=confidences[m].mean(), accuracy=right[m].mean(), pages=int(m.sum())
        )
        for m in members
    ]


def confusions(pages: Sequence[JudgedPage], taxonomy: Taxonomy) -> list[Confusion]:
    """The commonest pairs of a true class and a wrong first choice."""
    wrong = (each for each in pages if each.ranked and not each.is_right)
    pairs = Counter((true, each.ranked[0]) for each in wrong for true in each.truth)
    return [
        Confusion(path=taxonomy.path(true), taken_for=taxonomy.path(chosen), pages=count)
        for (true, chosen), count in pairs.most_common(_CONFUSIONS)
    ]


def keyword_bands(pages: Sequence[JudgedPage], keyword_counts: Sequence[int]) -> list[KeywordBand]:
    """Top-1 by how many keywords a page's class has.

    `keyword_counts` has, for each page, the most keywords that one of its classes has.
    """
    counted = list(zip(pages, keyword_counts, strict=True))
    bands = []
    for least in _KEYWORD_BANDS:
        right = [page.is_right for page, count in counted if count >= least]
        if right:
            bands.append(KeywordBand(least_keywords=least, pages=len(right), top1=fmean(right)))
    return bands


def _first_choices(pages: Sequence[JudgedPage]) -> tuple[Array, Array]:
    """Each first choice's confidence, and whether it is right."""
    return np.array([p.confidence for p in pages]), np.array([p.is_right for p in pages])


def _ndcg(page: JudgedPage) -> float:
    """Normalised discounted cumulative gain of the first five choices (Järvelin and Kekäläinen)."""
    gains = [1 / math.log2(rank + 2) for rank in range(SUGGESTIONS)]
    gained = sum(gain for gain, each in zip(gains, page.ranked, strict=False) if each in page.truth)
    return gained / sum(gains[: len(set(page.truth))])


def _f1_of_suggestions(page: JudgedPage) -> float:
    """F1 of the first five choices. They count as five even where there are fewer classes."""
    truth = set(page.truth)
    return 2 * len(truth.intersection(page.ranked[:SUGGESTIONS])) / (SUGGESTIONS + len(truth))


def _micro_f1(pairs: Sequence[tuple[set[int], set[int]]]) -> float:
    shared = sum(len(truth & answer) for truth, answer in pairs)
    return 2 * shared / sum(len(truth) + len(answer) for truth, answer in pairs)


def _macro_f1(pairs: Sequence[tuple[set[int], set[int]]]) -> float:
    true = Counter(each for truth, _ in pairs for each in truth)
    given = Counter(each for _, answer in pairs for each in answer)
    shared = Counter(each for truth, answer in pairs for each in truth & answer)
    return fmean(2 * shared[each] / (true[each] + given[each]) for each in true)
