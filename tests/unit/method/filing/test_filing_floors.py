"""The whole classifier on a seeded directory that it cannot get all right.

Each floor lies a little under what the classifier scores, so a worse model falls through it.
"""

import random

import pytest

from acird.method.evaluation.measures import build_report
from acird.method.evaluation.trials import outcome_of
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
    judged = list(map(outcome_of, tests.labels, classifier.classify(tests.corpus, taxonomy)))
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
