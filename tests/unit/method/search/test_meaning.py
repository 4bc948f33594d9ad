import numpy as np
import pytest

from acird.method.search import meaning
from acird.method.search.meaning import Meaning
from acird.method.search.page_phase import Candidate

ASKED, NO_CENTRE = np.array([1.0, 0, 0]), np.zeros(3)


def raised(parts, texts, asked=ASKED, centre=NO_CENTRE):
    """The `meaning` of a page for each text score. Those past the end of `parts` are not embedded."""
    pool = [Candidate(number, text) for number, text in enumerate(texts)]
    rows = dict(enumerate(map(np.array, parts)))
    Meaning(asked, centre, [], lambda ids: {i: rows[i] for i in ids if i in rows}).raise_pages(pool)
    return [page.meaning / meaning._WEIGHT for page in pool]


@pytest.fixture
def _no_feedback(monkeypatch):
    monkeypatch.setattr(meaning, "_FEEDBACK_WEIGHT", 0)


@pytest.mark.usefixtures("_no_feedback")
def test_a_page_is_as_near_as_the_mean_of_itself_and_its_best_passage():
    in_passages = [[0.6, 0.8, 0], [0, 1, 0], [1, 0, 0]]
    assert raised([[[0.6, 0.8, 0]], in_passages], [1, 1]) == pytest.approx([0.6, 0.8])


@pytest.mark.usefixtures("_no_feedback")
def test_what_unrelated_texts_share_counts_for_nothing():
    parts = [[[0.6, 0.8, 0]], [[0.8, 0.6, 0]], [[1, 0, 0]]]
    found = raised(parts, [1, 1, 1], centre=np.array([0.6, 0, 0]))
    assert found == pytest.approx([0, 0.5, 1], abs=1e-6)


@pytest.mark.usefixtures("_no_feedback")
def test_an_unread_page_and_an_unembedded_one_gain_as_the_median_one_does():
    parts = [[[0.28, 0.96, 0]], [[0.6, 0.8, 0]], [[1, 0, 0]], [[0, 0, 0]]]
    assert raised(parts, [1] * 5) == pytest.approx([0.28, 0.6, 1, 0.6, 0.6])


def test_of_two_pages_as_near_to_the_query_the_one_like_the_best_page_gains_more():
    _, alike, unlike = raised([[[0.6, 0.8, 0]], [[0.6, 0.8, 0]], [[0.6, 0, 0.8]]], [2, 0, 0])
    assert alike - unlike == pytest.approx(meaning._FEEDBACK_WEIGHT * (1 - 0.36), abs=1e-3)
