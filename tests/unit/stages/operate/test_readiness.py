import threading

from acird.stages.operate import readiness


def test_a_back_end_that_stalls_counts_as_down(system, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(system.broker, "ping", released.wait)
    try:
        assert not readiness.backends_up(system, patience=0.1)[system.broker.name]
    finally:
        released.set()
