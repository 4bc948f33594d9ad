import pytest
from scipy.stats import binomtest

from acird.method.filing.audit import AuditedFiling, least_confidence, precision_interval


def audited(confidence, right, wrong):
    return [AuditedFiling(confidence, True)] * right + [AuditedFiling(confidence, False)] * wrong


@pytest.mark.parametrize(("right", "wrong"), [(0, 3), (8, 4), (50, 0), (171, 29)])
def test_the_interval_is_wilsons(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(0.9, "wilson")
    assert precision_interval(audited(0.9, right, wrong)) == pytest.approx(expected, abs=1e-4)


def test_only_a_shortfall_beyond_chance_tightens():
    assert least_confidence(audited(0.8, 0, 5), 0.9) == 0
    assert least_confidence(audited(0.8, 17, 3), 0.9) == 0
    assert least_confidence(audited(0.8, 85, 15), 0.9) > 0.8


def test_it_tightens_no_further_than_the_answers_demand():
    answers = audited(0.95, 19, 1) + audited(0.8, 9, 1) + audited(0.6, 2, 8)
    assert 0.6 < least_confidence(answers, 0.9) < 0.601
