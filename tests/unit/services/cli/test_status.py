"""The operator is told why work stands still."""

from acird.stages.operate import job_control
from acird.stages.operate.backup import back_up
from acird.storage.catalog.job_kinds import QueueName
from tests.support.jobs import queue_fetches
from tests.support.pages import filed_pages


def test_a_back_end_that_is_down_is_named(directory, acird, tmp_path):
    queue_fetches(directory, 1, not_before=0)
    acird.settings["ACIRD_REDIS_URL"] = f"unix://{tmp_path}/stopped.sock"
    assert "Redis is down or slow" in acird("status").stdout


def test_a_restored_pause_that_keeps_the_index_empty_is_told(directory, system, acird, tmp_path):
    directory.add(filed_pages(1))
    job_control.set_paused(system.catalog, system.broker, QueueName.PARSE, paused=True)
    back_up(system.catalog, backup := tmp_path / "backup")
    acird.settings["ACIRD_DATA"] = str(tmp_path / "restored")
    assert "nothing yet; run `acird queue resume parse`" in acird("restore", backup).stderr
    assert "being built again" in acird("status").stdout


def test_a_search_says_when_a_pause_keeps_changes_from_it(directory, system, acird):
    directory.add(filed_pages(1))
    job_control.set_paused(system.catalog, system.broker, QueueName.PARSE, paused=True)
    assert acird("search", "regatta").stderr == ""
    directory.advise(1, "move", "Sport")
    assert "parse is paused" in acird("search", "regatta").stderr
