"""From two pages a class: top-1 after advice in the review queue's order, and in random order."""

from collections import Counter
from statistics import fmean

import numpy as np

from tests.benchmarks.common import arguments, print_heading, print_row
from tests.benchmarks.in_memory import Loaded

ROUNDS, SEEDS = 4, 2
CORPORA = ["dmoz-victoria", "webkb", "csl-zh-hans", "awesome512"]
# The pages that wait for advice; a sample keeps the run short.
POOL = 4_000


def queue_order(loaded, classifier, waiting, _):
    """As `review_order` sorts: unfiled pages, the suggested classes in turn, most useful first."""
    verdicts = dict(
        zip(
            waiting,
            classifier.classify(loaded.training.corpus.take(np.array(waiting)), loaded.taxonomy),
            strict=True,
        )
    )
    turns, places = Counter(), {}
    for row in sorted(waiting, key=lambda each: -verdicts[each].usefulness):
        group = (bool(verdicts[row].filed), verdicts[row].suggestions[0].class_id)
        turns[group] += 1
        places[row] = (group[0], turns[group])
    return sorted(places, key=places.__getitem__)


def random_order(_, __, waiting, seed):
    return np.random.default_rng(seed).permutation(waiting).tolist()


def curve(loaded, order, seed, step):
    filed = loaded.first_of_each_class(2, seed)
    waiting = random_order(
        None, None, sorted(set(range(len(loaded.training.labels))) - set(filed)), seed + 100
    )[:POOL]
    tests, scores = loaded.tests.take(np.arange(len(loaded.tests.labels))[:3_000]), []
    for done in range(ROUNDS + 1):
        classifier = loaded.trainer(sorted(filed)).train(0.9).classifier
        verdicts = zip(
            classifier.classify(tests.corpus, loaded.taxonomy), tests.labels, strict=True
        )
        scores.append(fmean(verdict.suggestions[0].class_id in own for verdict, own in verdicts))
        if done < ROUNDS:
            ordered = order(loaded, classifier, waiting, seed)
            filed, waiting = filed + ordered[:step], sorted(ordered[step:])
    return scores


def main():
    options = arguments(__doc__, CORPORA)
    print_heading("Corpus", "Answers a round", "Order", *(f"Round {n}" for n in range(ROUNDS + 1)))
    for name in options.names:
        loaded = Loaded(options.data / name)
        step = min(400, max(30, 2 * len({own[0] for own in loaded.training.labels})))
        for label, order in (("queue", queue_order), ("random", random_order)):
            curves = [curve(loaded, order, seed, step) for seed in range(SEEDS)]
            print_row(name, step, label, *map(fmean, zip(*curves, strict=True)))


if __name__ == "__main__":
    main()
