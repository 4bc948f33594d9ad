"""Operations, model versions, and the screens beside the directory."""

import time

import pytest

from acird.errors import BackendDownError, NotFoundError
from acird.stages.curate.deletion import purge_pages
from acird.stages.learn import versions
from acird.stages.operate import job_control, monitor, preferences
from acird.stages.operate.backup import restore
from acird.storage.catalog.models import get_model
from tests.support.forms import Screens, words_of
from tests.support.jobs import fail_fetches, queue_fetches
from tests.support.pages import filed_pages, new_page


@pytest.fixture
def screens(system):
    return Screens(system)


def settings_of(system):
    catalog = system.catalog
    return [
        preferences.target_precision(catalog),
        preferences.list_tags(catalog),
        preferences.list_terms(catalog),
        [queue.paused for queue in monitor.queues(catalog).queues.values()],
    ]


@pytest.mark.parametrize(
    ("address", "fields", "said"),
    [
        ("/quality", {"target": 0.95}, "The target is now 95% precision."),
        ("/operations/queues/fetch", {"paused": True}, "Paused the queue “Fetch”."),
        ("/operations/tags", {"tag": "<H1>", "kind": "uninformative"}, "Saved the tag h1."),
        ("/operations/tags", {"tag": "mine", "kind": "informative", "weight": 3}, "tag mine"),
        ("/terms", {"term": "機器學習 神經網路"}, "Added 2 terms"),
        ("/terms", {"term": "望遠鏡", "ban": True}, "Banned 1 term"),
    ],
)
def test_a_setting_says_what_it_did_and_is_undone(system, screens, address, fields, said):
    preferences.change_terms(system.catalog, ["望远镜"])
    before, done = settings_of(system), screens.send((address, fields))
    assert said in words_of(done)
    assert settings_of(system) != before
    screens.undo(done)
    assert settings_of(system) == before


def test_an_undo_leaves_a_later_target(system, screens):
    done = screens.send(("/quality", {"target": 0.95}))
    preferences.set_target_precision(system.catalog, system.settings, 0.8)
    assert screens.undo(done).status_code == 409


def test_learn_now_tells_what_came_of_it_and_a_rollback_is_undone(directory, system, screens):
    def outcome():
        screen = screens.send(("/models", {"back": "/operations"})).json()["address"]
        assert "Learning waits" in screens.text(screen)
        directory.learn()
        return screens.text(screen)

    assert "nothing to learn" in outcome()
    directory.add(filed_pages(3))
    assert "Learned model 1 from 12 filed pages." in outcome()
    assert "nothing new to learn" in outcome()
    directory.add(filed_pages(5))
    assert "Learned model 2" in outcome()
    assert "Gained:" in screens.text("/models/1/compare/2")
    done = screens.send(("/models/1", {}))
    assert versions.active_model(system.catalog).version == 1
    screens.undo(done)
    assert versions.active_model(system.catalog).version == 2


def test_every_failed_job_can_be_reached_retried_and_discarded(directory, system, screens):
    fail_fetches(directory, 45)
    last = "/operations?offset=40"
    assert "down.test/44" in screens.text(last)
    retried = screens.send(screens.form(last, "//*[@id='jobs']/li[last()]/form"))
    assert "Trying 1 job again." in words_of(retried)
    assert "down.test/44" not in screens.text(last)
    asked = screens.send(screens.form(last, "//*[@id='cause-fetch-refused']/form"), discard=True)
    assert "Discard 44 failed jobs?" in words_of(asked)
    assert len(job_control.failed_jobs(system.catalog)) == 44
    assert "Discarded 44 jobs." in words_of(screens.answer(asked, "Discard"))
    assert job_control.failed_jobs(system.catalog) == []


@pytest.mark.parametrize("columns", [{"not_before": 2e10}, {"state": "running"}])
def test_oldest_counts_a_job_that_is_not_due(directory, screens, columns):
    queue_fetches(directory, 2, created_at=time.time() - 3 * 3600, **columns)
    assert "Oldest3 h" in screens.text("/operations")


def test_the_index_is_rebuilt_once_confirmed(directory, screens):
    directory.add(filed_pages(3))
    assert "English (en) 12" in screens.text("/operations/index")
    screens.answer(screens.send(("/operations/index", {})), "Rebuild")
    assert "12 pages are left" in screens.text("/operations/index")
    assert directory.search("bank").total == 3
    assert "12 pages are searchable" in screens.text("/operations/index")


def test_the_downloaded_backup_can_be_restored(directory, system, screens, tmp_path):
    directory.add(filed_pages(2))
    (saved := tmp_path / "saved").write_bytes(screens.client.get("/export/backup").content)
    assert restore(system, saved, replace=True) == 8


def test_a_text_is_classified_and_a_word_shows_its_company(directory, screens):
    assert "once it has some" in screens.text("/classify")
    directory.add(filed_pages())
    directory.learn()
    tried = screens.send(("/classify", {"text": new_page("Sport/Sailing")["text"]}))
    assert "ACIRD would file it in Sport › Sailing." in words_of(tried)
    assert "Sport › Sailing" in screens.text("/terms?word=yacht")
    assert "http://localhost/mcp" in screens.text("/connect")


def test_a_back_end_that_is_down_is_named_until_it_is_back(system, screens, monkeypatch):
    def refuse():
        raise BackendDownError(system.broker.name, "no answer")

    said = f"{system.broker.name} is down or slow"
    with monkeypatch.context() as patch:
        patch.setattr(system.broker, "ping", refuse)
        assert said in words_of(screens.client.get("/operations"))
    assert "is down" not in words_of(screens.client.get("/operations"))


def test_a_model_that_a_purge_ended_says_so(learned, system):
    purge_pages(system, [1])
    learned.learn()
    with system.catalog.read() as db, pytest.raises(NotFoundError, match="before a purge"):
        get_model(db, 1)
