"""Supports, rules and PTS as printed, for every class, beside mlxtend's Apriori and networkx."""

import gc
import math
from collections import Counter

import networkx
import numpy as np
import pandas
from mlxtend.frequent_patterns import apriori, association_rules
from mlxtend.preprocessing import TransactionEncoder
from threadpoolctl import threadpool_limits

from acird.method.arrays import row_slice
from acird.method.knowledge.keywords import KEYWORD_GRADE, Method
from acird.method.knowledge.mining import SETTINGS, Miner, pages_under_classes
from acird.method.knowledge.promotion import promote
from tests.benchmarks.in_memory import Loaded
from tests.benchmarks.speed.ratio import Ratio, timed

THE_CLASS = object()
TOLERANCE, ROUNDS = 1e-9, 3


def baseline_grades(pages):
    """`pages` are the class's pages, each as its terms' supports."""
    sums = Counter()
    for page in pages:
        sums.update(page)
    graph, largest = networkx.DiGraph(), max(sums.values())
    graph.add_weighted_edges_from(
        (THE_CLASS, term, math.log(largest / total)) for term, total in sums.items()
    )
    encoder = TransactionEncoder()
    table = pandas.DataFrame(encoder.fit_transform(pages), columns=encoder.columns_)
    share = SETTINGS[Method.PAPER].rule_share - TOLERANCE
    if len(frequent := apriori(table, share, use_colnames=True, max_len=2)):
        rules = association_rules(frequent, min_threshold=0, return_metrics=["confidence"])
        graph.add_weighted_edges_from(
            (target, source, -math.log(confidence))
            for (source,), (target,), confidence in rules.itertuples(index=False)
        )
    cutoff = TOLERANCE - math.log(KEYWORD_GRADE)
    lengths = networkx.single_source_dijkstra_path_length(graph, THE_CLASS, cutoff)
    return {term: math.exp(-length) for term, length in lengths.items() if term is not THE_CLASS}


def our_grades(miner, pages):
    network = miner.network(pages)
    promotion = promote(network.supports, network.confidences, KEYWORD_GRADE)
    return {network.keys[term]: promotion.grades[term] for term in promotion.settled}


def measure(options):
    loaded = Loaded(options.data / "awesome512")
    members = pages_under_classes(loaded.training.labels, loaded.taxonomy).values()
    # Both sides start from the same page supports.
    miner = Miner(loaded.training.corpus, SETTINGS[Method.PAPER])
    rows = (row_slice(miner.supports, page) for page in range(len(loaded.training.labels)))
    pages = [
        {miner.table.keys[term]: support for term, support in zip(*row, strict=True)}
        for row in rows
    ]
    sides = (
        lambda own: our_grades(miner, own),
        lambda own: baseline_grades([pages[p] for p in own]),
    )
    # One full collection of what earlier parts left would outlast ACIRD's whole round.
    gc.freeze()
    with threadpool_limits(1):
        rounds = [[timed(list, map(side, members)) for side in sides] for _ in range(ROUNDS)]
    (_, ours), (_, theirs) = rounds[0]
    seconds, baseline = np.median([[each for each, _ in both] for both in rounds], axis=0)
    for grades, expected in zip(ours, theirs, strict=True):
        assert all(math.isclose(grade, expected[key]) for key, grade in grades.items())
        assert {key for key in expected if expected[key] > KEYWORD_GRADE + TOLERANCE} <= set(grades)
    rates = (len(members) / each for each in (seconds, baseline))
    yield Ratio("Mining and PTS, awesome512", "classes/s", *rates, at_least=20)
