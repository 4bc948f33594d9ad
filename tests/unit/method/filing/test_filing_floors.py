"""The whole classifier on a seeded directory that it cannot get all right.

Each floor lies a little under what the classifier scores, so a worse model falls through it.
"""

import random

import numpy as np
import pytest

from acird.method.evaluation.measures import build_report
from acird.method.evaluation.trials import judged_page
from acird.method.filing.examples import Examples, fileable_classes, name_pages
from acird.method.filing.trainer import Trainer
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.taxonomy import taxonomy_of
from acird.method.text.analyser import Analyser
from tests.support.topics import make_page, make_topics

TARGET = 0.9


@pytest.fixture(scope="module")
def report():
    chance = random.Random(0)
    topics = make_topics(chance, branches=4, classes=4, topics=2)
    taxonomy = taxonomy_of(topic.path for topic in topics)
    analyser = Analyser()

    def examples(count):
        pages = [make_page(chance, topic, 20, chance.uniform(0.1, 0.6)) for topic in topics * count]
        corpus = Corpus.of(PageWords(analyser.analyse("", page["text"]).runs) for page in pages)
        return Examples.of(corpus, [[taxonomy.resolve(*page["classes"])] for page in pages])

    training, tests = examples(20), examples(50)
    names = Corpus.of(name_pages(fileable_classes(training.labels, taxonomy), taxonomy, analyser))
    classifier = Trainer(training, names, taxonomy).train(TARGET).classifier
    judged = list(map(judged_page, tests.labels, classifier.classify(tests.corpus, taxonomy)))
    return build_report("made-up pages", {Method.DEFAULT: judged}, taxonomy, TARGET)


def test_most_first_choices_are_right(report):
    assert report.top1 >= 0.745


def test_filings_reach_the_target_precision(report):
    assert report.automatic.precision >= TARGET


def test_precision_is_not_bought_by_filing_little(report):
    assert report.automatic.share_filed >= 0.70
    assert report.automatic.share_exact >= 0.60


def test_confidence_is_close_to_accuracy(report):
    assert report.calibration_error <= 0.04


def test_embeddings_tell_apart_what_words_cannot():
    taxonomy, analyser = taxonomy_of(["A", "B", "C"]), Analyser()
    classes = fileable_classes([], taxonomy)
    noise = np.random.default_rng(0).normal(0, 0.1, (60, 3))
    runs = analyser.analyse("", "the same words").runs
    pages = [PageWords(runs, embedding=np.eye(3)[n % 3] + noise[n]) for n in range(60)]
    examples = Examples.of(Corpus.of(pages, "model"), [[classes[n % 3]] for n in range(60)])
    names = Corpus.of(name_pages(classes, taxonomy, analyser, lambda _: np.ones(3)), "model")
    classifier = Trainer(examples, names, taxonomy).train(TARGET).classifier
    verdicts = classifier.classify(Corpus.of(pages[:3], "model"), taxonomy)
    assert [verdict.suggestions[0].class_id for verdict in verdicts] == classes
