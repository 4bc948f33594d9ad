"""Searching alone finishes an upgrade of the analysis."""

import pytest

from acird.stages.parse import search_upkeep
from acird.stages.parse.search_upkeep import prepare_search
from acird.storage.catalog.job_kinds import JobState, QueueName
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.state import set_state
from acird.storage.catalog.tables import pages
from acird.storage.catalog.workers import beat
from tests.support.pages import texts


@pytest.fixture
def outdated(directory):
    directory.add(texts("Die Drucker stehen in den Häusern, und sie sind für alle da."))
    with directory.system.catalog.write() as db:
        db.execute(pages.update().values(analyser="earlier", language=""))
        set_state(db, analysed_with="earlier")
    return directory


def is_analysed_again(directory):
    with directory.system.catalog.read() as db:
        return db.execute(pages.select()).one().language == "de"


def test_a_search_analyses_outdated_pages(outdated):
    assert outdated.search("Haus lang:de").total == outdated.search("lang:German").total == 1
    assert is_analysed_again(outdated)


def test_what_one_search_has_no_time_for_is_left_to_the_next(outdated, monkeypatch):
    monkeypatch.setattr(search_upkeep, "ANALYSING_SECONDS", 0)
    assert prepare_search(outdated.system)
    assert not is_analysed_again(outdated)
    assert not prepare_search(outdated.system)
    assert is_analysed_again(outdated)


def test_a_search_takes_over_from_one_that_was_killed(outdated, monkeypatch):
    monkeypatch.setattr(search_upkeep, "ANALYSING_SECONDS", 0)
    prepare_search(outdated.system)
    with outdated.system.catalog.write() as db:
        db.execute(jobs.update().values(state=JobState.RUNNING, worker="killed"))
    prepare_search(outdated.system)
    with outdated.system.catalog.read() as db:
        assert not db.execute(jobs.select().where(jobs.c.state == JobState.RUNNING)).all()


def test_a_search_leaves_the_pages_to_a_running_worker(outdated):
    with outdated.system.catalog.write() as db:
        beat(db, "another", QueueName.PARSE)
    assert not prepare_search(outdated.system)
    assert not is_analysed_again(outdated)
