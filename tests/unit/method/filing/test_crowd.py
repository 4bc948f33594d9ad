import numpy as np
import pytest
from scipy import sparse

from acird.method.arrays import indicator
from acird.method.filing.baseline import Baseline, Deviations
from acird.method.filing.crowd import Crowd, Sighted
from acird.method.filing.decision import NEVER, Thresholds
from acird.method.filing.recent import RecentPages

BASELINE = Baseline(np.zeros(3), np.ones(3), np.zeros((1, 3)), separation=1.0, pages=10_000)


def sighted(deviations, words):
    count = len(deviations)
    no_filed_pages = sparse.csr_array((count, 1000), dtype=np.float32)
    vectors = indicator(words, 10_000) / 2
    return Sighted(
        Deviations(*[np.array(deviations)] * 3), np.full(count, 0.9), vectors, no_filed_pages
    )


@pytest.mark.parametrize("share", [0, 0.3, 0.7])
def test_the_share_of_strangers_is_estimated(share):
    deviations = np.random.default_rng(0).normal(0.05, 1, 2_000) - (
        np.arange(2_000) < 2_000 * share
    )
    crowd = Crowd.survey(sighted(deviations, [[n] for n in range(2_000)]), BASELINE, 0.25)
    assert crowd.estimate == pytest.approx(share, abs=0.06)


def test_a_page_is_judged_by_its_neighbours_but_not_by_its_copies():
    pages = sighted([-2.0] * 20 + [1.0] * 20, [[n // 20, 100 + n] for n in range(40)])
    crowd = Crowd.survey(pages, BASELINE, 0.25)
    among_strangers, among_known = crowd.chances(sighted([3.0, 3.0], [[0], [1]]), BASELINE)
    assert among_strangers > among_known + 0.2

    copies = Crowd.survey(sighted([-2.0] * 20, [[7, 8]] * 20), BASELINE, 0.25)
    copy, unrelated = copies.chances(sighted([0.0, 0.0], [[7, 8], [9]]), BASELINE)
    assert copy == unrelated


def test_pages_that_come_alone_become_a_crowd_and_count_once():
    recent = RecentPages()
    assert not any(recent.join(sighted([-1.0], [[1]]), BASELINE, 0.25) for _ in range(30))
    crowds = [recent.join(sighted([-1.0], [[n]]), BASELINE, 0.25) for n in range(2, 30)]
    assert crowds[-1].share > 0.6


def test_pages_that_come_alone_are_filed_with_more_caution_than_a_batch():
    deviations = [0.5, -1.0, 0.0, 0.3, -0.4] * 5
    batch = Crowd.survey(sighted(deviations, [[n] for n in range(25)]), BASELINE, 0.25)
    recent = RecentPages()
    for n, deviation in enumerate(deviations):
        alone = recent.join(sighted([deviation], [[n]]), BASELINE, 0.25)
    assert alone.estimate == pytest.approx(batch.estimate)
    assert alone.share > 1.5 * batch.share


def test_strangers_only_ever_raise_thresholds():
    own = Thresholds(first=0.55, further=NEVER, ancestor=0.8)
    assert own.among_strangers(0, 0.9) == own
    raised = own.among_strangers(0.25, 0.9)
    assert (raised.first, raised.further, raised.ancestor) == pytest.approx((0.86, NEVER, 0.93))
