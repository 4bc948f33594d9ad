"""A directory of several shards, learned in many jobs."""

import random
from collections import Counter

import pytest

from acird import Directory
from acird.method.filing.training import svms
from acird.runtime.worker import work_here
from acird.stages.curate.deletion import delete_pages
from acird.stages.learn import filed_pages, versions
from acird.stages.learn.handlers import LEARN_HANDLERS
from acird.storage.catalog import jobs, leases, models
from acird.storage.catalog.job_kinds import Kind, QueueName
from tests.support.topics import make_page, make_topics

CHANCE = random.Random(0)
TOPICS = make_topics(CHANCE, branches=2, classes=2, topics=1)
PAGES = [make_page(CHANCE, topic, 20, 0.5) for topic in TOPICS * 30]
TESTS = [make_page(CHANCE, topic, 20, 0.5) for topic in TOPICS * 2]


def answers(directory):
    found = [directory.classify(text=page["text"]).suggestions[0] for page in TESTS]
    # Phrases are left out, since each shard finds its own.
    mined = directory.keywords(TOPICS[0].path)
    keywords = {each.term: each.support for each in mined if " " not in each.term}
    return [each.path for each in found], [each.confidence for each in found], keywords


def learn_with(directory, watch):
    """Learn, calling `watch(job, do)` for each job of training."""

    def train(system, batch):
        watch(batch[0], lambda: LEARN_HANDLERS[Kind.TRAIN](system, batch))

    system = directory.system
    versions.ask_to_learn(system.catalog, system.broker)
    work_here(system, QueueName.LEARN, {**LEARN_HANDLERS, Kind.TRAIN: train})
    return versions.active_model(system.catalog)


def steps_of_learning(directory):
    steps = Counter()

    def count(job, do):
        steps[job.payload["step"]] += 1
        do()

    return learn_with(directory, count), steps


@pytest.fixture(scope="module")
def in_one_job(tmp_path_factory):
    with Directory(tmp_path_factory.mktemp("whole")) as directory:
        directory.add(PAGES)
        assert steps_of_learning(directory)[1] == {"whole": 1}
        return answers(directory)


@pytest.fixture
def sharded(directory, monkeypatch):
    monkeypatch.setattr(filed_pages, "SHARD_FEATURES", 20_000)
    directory.add(PAGES)
    return directory


def test_shards_teach_what_one_job_does_though_jobs_are_lost(sharded, in_one_job):
    lost, shards = set(), set()

    def lose_one_job_a_step(job, do):
        step = job.payload["step"]
        if step == "read":
            shards.add(job.subject)
        if step not in lost:
            lost.add(step)
            with sharded.system.catalog.write() as db:
                leases.release(db, [job])
        do()

    model = learn_with(sharded, lose_one_job_a_step)
    assert (model.version, model.pages, shards) == (1, len(PAGES), {0, 1})
    classes, confidences, keywords = answers(sharded)
    assert classes == in_one_job[0]
    assert confidences == pytest.approx(in_one_job[1], abs=0.02)
    assert keywords == pytest.approx(in_one_job[2]) != {}
    with sharded.system.catalog.read() as db:
        assert models.working_parts(db, model.version) == []


def test_svms_too_large_for_memory_are_solved_in_parts(sharded, monkeypatch):
    monkeypatch.setattr(svms, "_PROBLEM_VALUES", 6_000)
    monkeypatch.setattr(svms, "_GROUP_WORK", 50_000)
    model, steps = steps_of_learning(sharded)
    assert steps["svms"] > steps["sums"]
    assert model.top1 > 0.9
    assert model.weights["linear"] > 1


def test_a_page_deleted_during_a_run_does_not_shift_the_others(sharded):
    def delete_first(job, do):
        if (job.payload["step"], job.subject) == ("read", 0):
            delete_pages(sharded.system, [1, 2, 3])
        do()

    assert learn_with(sharded, delete_first).top1 > 0.9


def test_a_run_that_an_earlier_release_began_is_begun_again(directory):
    directory.add(PAGES)
    with directory.system.catalog.write() as db:
        jobs.remove_all_jobs(db, [Kind.LEARN])
        version = models.start_model(db, "an earlier fingerprint", 0)
        models.store_part(db, version, "snapshot", b"no longer readable")
        jobs.enqueue(db, Kind.TRAIN, [0], payload={"model": version})
        jobs.enqueue(db, Kind.MINE, [0], payload={"model": version, "groups": 1})
    work_here(directory.system, QueueName.LEARN, LEARN_HANDLERS)
    assert versions.active_model(directory.system.catalog).pages == len(PAGES)
    with directory.system.catalog.read() as db:
        assert not models.get_part(db, version, "snapshot")


def test_long_pages_fill_shards_however_well_they_compress(directory, monkeypatch):
    monkeypatch.setattr(filed_pages, "SHARD_FEATURES", 11_000)
    directory.add(page | {"text": f"{page['text']} " * 250} for page in PAGES[:6])
    with directory.system.catalog.read() as db:
        filed = filed_pages.pages_to_learn(db, directory.system.catalog.current(db).taxonomy)
        assert len(filed_pages.shard_starts(db, filed)) == 3
