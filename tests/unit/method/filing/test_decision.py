"""The thresholds, against trying every one with SciPy's Wilson interval."""

import random
from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest

from acird.method.filing.decision import (
    NEVER,
    Choice,
    Thresholds,
    lowest_sure_confidence,
    pages_to_prove,
    precision_bound,
)
from acird.method.knowledge.taxonomy import taxonomy_of

LEAVES = [f"{top}/{leaf}" for top in "AB" for leaf in "xyz"]
TAXONOMY = taxonomy_of(LEAVES)


@cache
def wilson(right, total):
    return binomtest(right, total, alternative="greater").proportion_ci(0.9, "wilson").low


def reaches(target, outcomes):
    return bool(outcomes) and wilson(sum(outcomes), len(outcomes)) >= target


def slow_threshold(filings, target):
    """`filings` are pairs of a confidence and whether the class was right."""
    for threshold in sorted({confidence for confidence, _ in filings}):
        made = [right for confidence, right in filings if confidence >= threshold]
        if threshold >= 0.5 and reaches(target, made):
            return threshold
    return NEVER


def choices(*listed):
    return [Choice(TAXONOMY.resolve(path), confidence) for path, confidence in listed]


def drawn_page(chance):
    """Two ranked choices, mostly siblings, and true classes that are as likely as the choices say."""
    best, other = chance.sample(LEAVES[:4], 2)
    # Few different confidences keep the slow search quick; the odd ends keep them off its steps.
    first = chance.randint(20, 99) / 100 + 0.002
    second = round(first * chance.random() ** 0.4, 2) + 0.001
    ranked = choices((best, first), (other, second))
    # The second is right where the first is wrong, as far as its chance allows.
    draw = chance.random()
    truth = set()
    if draw < first:
        truth.add(ranked[0].class_id)
    if 1 - draw < second:
        truth.add(ranked[1].class_id)
    return ranked, truth


@pytest.mark.parametrize(("right", "total"), [(1, 1), (1, 7), (9, 10), (93, 100), (1_800, 2_000)])
def test_the_bound_is_wilsons(right, total):
    assert precision_bound(np.array(right), np.array(total)) == pytest.approx(
        wilson(right, total), abs=1e-4
    )


@pytest.mark.parametrize("target", [0.7, 0.9, 0.99])
def test_pages_to_prove_is_the_fewest_that_can(target):
    count = pages_to_prove(target)
    assert wilson(count, count) >= target > wilson(count - 1, count - 1)


@pytest.mark.parametrize("target", [0.6, 0.8, 0.9])
@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_the_lowest_that_reaches_the_target(seed, target):
    chance = np.random.default_rng(seed)
    # Rounding makes ties, which a threshold cannot part.
    confidences = (chance.beta(2, 1, 300) * 20).round() / 20
    right = chance.random(300) < confidences
    filings = list(zip(confidences.tolist(), right.tolist(), strict=True))
    assert lowest_sure_confidence(confidences, right, target) == slow_threshold(filings, target)


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_of_filing_reaches_the_target_by_itself(seed):
    chance = random.Random(seed)
    target = 0.8
    pages = [drawn_page(chance) for _ in range(1_500)]
    fitted = Thresholds.fit(*zip(*pages, strict=True), TAXONOMY, target)

    firsts = [(best.confidence, best.class_id in truth) for (best, _), truth in pages]
    assert fitted.first == slow_threshold(firsts, target) < NEVER

    seconds, parents = [], []
    for (best, other), truth in pages:
        [parent] = TAXONOMY[best.class_id].parents
        if best.confidence >= fitted.first:
            seconds.append((other.confidence, other.class_id in truth))
        elif parent in TAXONOMY[other.class_id].parents:
            is_right = any(parent in TAXONOMY[each].parents for each in truth)
            parents.append((best.confidence + other.confidence, is_right))
    assert fitted.further == slow_threshold(seconds, target) < NEVER

    steps = [step / 100 for step in range(50, 99)]
    sure = [
        at for at in steps if reaches(target, [right for total, right in parents if total >= at])
    ]
    assert fitted.ancestor == pytest.approx(min(sure))


@pytest.mark.parametrize(
    ("ranked", "filed"),
    [
        ([("A/x", 0.8), ("B/x", 0.69)], ["A/x"]),
        ([("A/x", 0.9), ("B/x", 0.7)], ["A/x", "B/x"]),
        ([("A/x", 0.9), ("A", 0.9)], ["A/x"]),
        ([("A", 0.9), ("A/x", 0.9)], ["A"]),
        ([(path, 0.9) for path in LEAVES], LEAVES[:3]),
        ([("A/x", 0.5), ("A/y", 0.41)], ["A"]),
        ([("A/x", 0.5), ("A/y", 0.39), ("B/x", 0.1)], []),
        ([], []),
    ],
)
def test_a_page_is_filed_where_the_thresholds_allow(ranked, filed):
    decided = Thresholds(first=0.8, further=0.7, ancestor=0.9).decide(choices(*ranked), TAXONOMY)
    assert [TAXONOMY.path(each.class_id) for each in decided] == filed


@pytest.mark.parametrize("usual", [1, 2, 5])
def test_a_page_gets_as_many_classes_as_people_give(usual):
    ranked = choices(*((path, 0.99) for path in LEAVES))
    truth = {choice.class_id for choice in ranked[:usual]}
    fitted = Thresholds.fit([ranked] * 100, [truth] * 100, TAXONOMY, 0.9)
    assert fitted.decide(ranked, TAXONOMY) == ranked[:usual]
