import threading

from acird.stages.operate import readiness


def test_a_back_end_that_stalls_counts_as_down(system, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(readiness, "_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(system.broker, "ping", released.wait)
    try:
        assert not readiness.backends_up(system)[system.broker.name]
    finally:
        released.set()
