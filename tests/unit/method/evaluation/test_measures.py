import pytest
from sklearn.metrics import ndcg_score

from acird.method.evaluation.measures import JudgedPage, accuracy
from acird.method.knowledge.taxonomy import taxonomy_of


def test_ndcg_and_f1_are_of_the_first_five_choices():
    taxonomy = taxonomy_of("ABCDEFGH")
    ids = [each.id for each in taxonomy]
    truths = [ids[:1], [ids[1], ids[4], ids[6]], ids[1:], ids[5:6]]
    found = accuracy([JudgedPage(truth, ids, 0.5, []) for truth in truths], taxonomy)
    relevant = [[each in truth for each in ids] for truth in truths]
    assert found.ndcg5 == pytest.approx(ndcg_score(relevant, [range(8, 0, -1)] * 4, k=5))
    assert found.f1_5 == pytest.approx((2 / 6 + 4 / 8 + 8 / 12 + 0) / 4)
