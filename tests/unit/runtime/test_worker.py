import threading

from acird.formats.records import Record
from acird.runtime import worker
from acird.stages.curate.page_edits import tag_pages
from acird.stages.ingest.intake import submit_records
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.job_kinds import Kind, QueueName
from tests.support.commands import eventually
from tests.support.pages import texts


def test_heartbeat_and_recovery_go_on_while_upkeep_waits_for_a_server(system, monkeypatch):
    is_waiting, answered, beats, recoveries = threading.Event(), threading.Event(), [], []
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(worker, "sweep_servers", lambda _: is_waiting.set() or answered.wait())
    monkeypatch.setattr(worker, "beat", lambda *_: beats.append(is_waiting.is_set()))
    monkeypatch.setattr(worker, "sweep_catalog", lambda _: recoveries.append(is_waiting.is_set()))
    with worker.Worker(system, QueueName.PARSE, {}):
        try:
            eventually(lambda: beats.count(True) > 2 and recoveries.count(True) > 2)
        finally:
            answered.set()


def test_a_request_that_does_jobs_starts_no_sweep_to_wait_for(system, monkeypatch):
    sweeps, beats = [], []

    def slowly(_, batch):
        eventually(lambda: len(beats) > 20)
        system.catalog.write_shared(leases.finish, batch)

    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(worker, "sweep_servers", sweeps.append)
    monkeypatch.setattr(worker, "beat", lambda *_: beats.append(1))
    system.catalog.write_shared(jobs.enqueue, Kind.INDEX, [1])
    assert (worker.work_here(system, QueueName.PARSE, {Kind.INDEX: slowly}), sweeps) == (1, [])


def test_an_edit_does_not_wait_for_another_persons_page(directory, system):
    directory.add(texts("regatta"))
    submit_records(system, [Record.read({"url": "urn:slow", "text": "very long"})])
    tag_pages(system, [1], ["boats"])
    with system.catalog.read() as db:
        assert jobs.open_subjects(db, Kind.PARSE, [1, 2]) == {2}
