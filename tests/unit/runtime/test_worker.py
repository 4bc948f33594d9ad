import threading

from acird.runtime import worker
from acird.storage.catalog.job_kinds import QueueName
from tests.support.commands import eventually


def test_the_heart_beats_while_upkeep_waits_for_a_server(system, monkeypatch):
    is_waiting, answered, beats = threading.Event(), threading.Event(), []
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(worker, "sweep", lambda _: is_waiting.set() or answered.wait())
    monkeypatch.setattr(worker, "beat", lambda *_: beats.append(is_waiting.is_set()))
    with worker.Worker(system, QueueName.PARSE, {}):
        try:
            eventually(lambda: beats.count(True) > 2)
        finally:
            answered.set()
