"""The precision promise among pages whose subject has no class, and its audit."""

import random
import shutil
from statistics import fmean

import pytest
from fastapi.testclient import TestClient

from acird import Directory
from acird.formats.records import Page
from acird.stages.curate import advice, proposals
from acird.stages.curate.advice import Action
from acird.stages.curate.review import review_queue
from acird.stages.learn import quality
from acird.stages.learn.promise import promise
from acird.stages.retrieve.classification import classify
from acird.storage.catalog.reviews import Reason
from acird_services.gateway.app import create_app
from tests.support.crawling import where
from tests.support.topics import make_page, make_topics

# Each branch has three classes. The last of each is never learned, and is much like its siblings.
TOPICS = make_topics(random.Random(0), branches=3, classes=3, topics=1)
UNSEEN = TOPICS[2::3]
KNOWN = [topic for topic in TOPICS if topic not in UNSEEN]


def pages_on(topics, count, seed):
    chance = random.Random(seed)
    return [make_page(chance, topic, 40, 0.5) for topic in topics * count]


def unlabelled(pages):
    return [{"url": page["url"], "text": page["text"]} for page in pages]


ON_KNOWN, STRANGERS = pages_on(KNOWN, 12, 1), pages_on(UNSEEN, 12, 2)
MIXED = random.Random(3).sample(ON_KNOWN + STRANGERS, 108)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with Directory(folder := tmp_path_factory.mktemp("trained")) as directory:
        directory.add(pages_on(KNOWN, 25, 0))
        directory.learn()
    return folder


@pytest.fixture
def directory(trained, tmp_path):
    with Directory(shutil.copytree(trained, tmp_path / "data")) as opened:
        yield opened


def assert_the_promise_holds(pages, filings):
    pairs = list(zip(pages, filings, strict=True))
    right = [page["classes"][0].startswith(path) for page, filed in pairs for path in filed]
    assert fmean(right) >= 0.9
    assert fmean(filed == page["classes"] for page, filed in pairs if page in ON_KNOWN) >= 0.8


def queue(directory, reason=Reason.UNFILED, limit=200, offset=0):
    return review_queue(directory.system.catalog, None, reason, limit, offset)


def screen(directory, path):
    client = TestClient(create_app(directory.system, is_open=True), "http://localhost:8000")
    return client.get(path)


def test_strangers_that_arrive_after_the_last_run_go_to_review_and_proposals(directory):
    system = directory.system
    directory.add(unlabelled(ON_KNOWN))
    assert promise(system.catalog).stranger_share < 0.05
    assert "so fewer are filed" not in screen(directory, "/quality").text
    directory.add(unlabelled(STRANGERS))
    assert "so fewer are filed" in screen(directory, "/quality").text
    assert_the_promise_holds(MIXED, [where(system, page["url"]).classes for page in MIXED])
    assert promise(system.catalog).stranger_share == pytest.approx(1 / 3, abs=0.1)

    marked = queue(directory, Reason.NO_CLASS).pages
    assert len(marked) > 28
    assert {page.url for page in marked} <= {page["url"] for page in STRANGERS}
    assert all(page.fits_no_class for page in marked)
    assert {page.id for page in marked} <= {page.id for page in queue(directory).pages}
    assert "seems to fit no class" in screen(directory, "/review?reason=no-class").text
    assert "of the 108 pages that people have not filed" in screen(directory, "/quality").text
    assert sum(each.fit_no_class for each in proposals.propose(system.catalog, None)) > 20


def test_answers_on_known_subjects_do_not_vouch_for_strangers(directory):
    directory.add(unlabelled(MIXED))
    sample = queue(directory, Reason.AUDIT, limit=12).pages
    advice.advise(directory.system, [page.id for page in sample], Action.ACCEPT)
    assert fmean(page.fits_no_class for page in queue(directory, Reason.NO_CLASS).pages) > 0.9


def test_the_promise_holds_in_classify_in_bulk_and_one_at_a_time(directory):
    pages = unlabelled(MIXED)
    in_bulk = classify(directory.system.catalog, None, map(Page.read, pages))
    assert_the_promise_holds(MIXED, [found.filed for found in in_bulk])
    alone = [directory.classify(**page) for page in pages[:60]]
    assert_the_promise_holds(MIXED[:60], [found.filed for found in alone])
    assert directory.classify(**pages[0]).suggestions == alone[0].suggestions


def test_a_crowd_on_one_known_subject_is_not_taken_for_strangers(directory):
    pages = map(Page.read, unlabelled(pages_on(KNOWN[:1], 60, 4)))
    found = classify(directory.system.catalog, None, pages)
    assert fmean(each.filed == [KNOWN[0].path] for each in found) > 0.9


def test_the_trial_with_unseen_subjects_hides_a_third_of_the_branches(directory):
    trial = quality.try_unseen_subjects(directory.system.catalog, None)
    assert (trial.hidden_branches, trial.stranger_share) == (2, pytest.approx(1 / 3))
    assert trial.estimated_share == pytest.approx(1 / 3, abs=0.15)
    assert min(trial.precision, trial.known_exact) > 0.8


def test_answers_on_the_random_sample_measure_precision_and_tighten_thresholds(directory):
    system = directory.system
    directory.add(unlabelled(ON_KNOWN))
    sample = queue(directory, Reason.AUDIT).pages
    assert len(sample) == 50
    assert len({page.classes[0] for page in sample[:15]}) > 3

    # An editor who comes across a page does not audit it.
    sampled = {page.url for page in sample}
    other = next(page["url"] for page in ON_KNOWN if page["url"] not in sampled)
    advice.advise(system, [where(system, other).id], Action.ACCEPT)
    assert promise(system.catalog).audit is None

    advice.advise(system, [page.id for page in sample[:8]], Action.ACCEPT)
    audit = promise(system.catalog).audit
    assert (audit.filings, audit.precision, audit.least_confidence) == (8, 1, None)
    for page in sample[8:12]:
        advice.advise(system, [page.id], Action.REJECT, page.classes)
    audit = screen(directory, "/api/v1/precision").json()["audit"]
    assert (audit["filings"], audit["right"]) == (12, 8)
    assert "90% interval: 43% to 84%" in screen(directory, "/quality").text

    directory.learn()
    filings = [each for page in ON_KNOWN for each in where(system, page["url"]).filings]
    by_model = [each.confidence for each in filings if each.source == "model"]
    assert len(by_model) < 50
    assert all(confidence >= audit["least_confidence"] for confidence in by_model)

    for _ in range(4):
        advice.undo(system)
    assert promise(system.catalog).audit.least_confidence is None


def test_audits_are_mixed_into_the_queue_and_move_up_with_it(directory):
    directory.add(unlabelled(MIXED))
    whole = queue(directory)
    places = [place for place, page in enumerate(whole.pages) if page.reason is Reason.AUDIT]
    assert places[:3] == [9, 19, 29]
    assert whole.total == len(whole.pages) == whole.counts[Reason.UNFILED] + len(places)
    assert [page.id for page in queue(directory, limit=4, offset=8).pages] == [
        page.id for page in whole.pages[8:12]
    ]
    for page in whole.pages[:9]:
        advice.skip(directory.system.catalog, [page.id])
    assert "picked at random" in screen(directory, "/review").text
    advice.skip(directory.system.catalog, [whole.pages[9].id])
    assert queue(directory, Reason.AUDIT, limit=1).pages[0].id == whole.pages[19].id
