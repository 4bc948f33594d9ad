"""Ranking on a seeded collection in which a query's words also stand on pages of other topics.

Each floor lies a little under what the ranking scores, so a worse one falls through it.
"""

import math
import random
from statistics import fmean

from acird.method.search import page_phase
from tests.support.topics import make_page, make_topics

PAGES_PER_TOPIC = 10


def ndcg(is_relevant):
    """nDCG@10, for a query with ten relevant pages."""
    discounts = [1 / math.log2(rank + 2) for rank in range(10)]
    return sum(discounts[rank] for rank, found in enumerate(is_relevant) if found) / sum(discounts)


def test_votes_and_feedback_each_improve_the_ranking(directory, monkeypatch):
    chance = random.Random(0)
    queries = {}
    pages = []
    for topic in make_topics(chance, branches=4, classes=4, topics=2):
        own = [make_page(chance, topic, 40, 0.45) for _ in range(PAGES_PER_TOPIC)]
        pages += own
        for _ in range(3):
            queries[" ".join(chance.sample(topic.words, 3))] = {page["url"] for page in own}
    directory.add(pages)
    directory.learn()

    def score(*switched_off):
        with monkeypatch.context() as patch:
            for weight in switched_off:
                patch.setattr(page_phase, weight, 0)
            return fmean(
                ndcg([page.url in relevant for page in directory.search(query).pages])
                for query, relevant in queries.items()
            )

    neither = score("_VOTE_WEIGHT", "_FEEDBACK_WEIGHT")
    votes_alone = score("_FEEDBACK_WEIGHT")
    feedback_alone = score("_VOTE_WEIGHT")
    both = score()
    assert votes_alone >= neither + 0.035
    assert feedback_alone >= neither + 0.02
    assert both >= max(votes_alone, feedback_alone) + 0.01
    assert both >= 0.83
