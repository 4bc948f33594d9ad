import time

import fakeredis
import pytest

from acird.storage.catalog import jobs, leases
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.state import set_state
from acird.storage.queues import streams
from acird.storage.queues.embedded import EmbeddedQueue
from acird.storage.queues.streams import StreamQueue


@pytest.fixture(params=["embedded", "streams"])
def queue(request, system):
    if request.param == "embedded":
        return EmbeddedQueue(system.catalog)
    if request.config.getoption("cluster"):
        return system.broker
    return StreamQueue(system.catalog, fakeredis.FakeRedis(protocol=2), "test", print)


def enqueue(system, subjects, priority=Priority.BULK, **options):
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.PARSE, subjects, priority, **options)


def take(system, queue, limit=10):
    with (
        queue.receive(QueueName.PARSE, "worker", limit, 0) as job_ids,
        system.catalog.write() as db,
    ):
        return [job.subject for job in leases.claim(db, "worker", QueueName.PARSE, job_ids)]


def test_every_job_of_a_long_queue_is_taken_once(system, queue):
    enqueue(system, range(1, 2_501))
    taken = [subject for _ in range(14) for subject in take(system, queue, 250)]
    assert sorted(taken) == list(range(1, 2_501))


def test_an_urgent_job_overtakes(system, queue):
    enqueue(system, range(1, 101))
    take(system, queue)
    enqueue(system, [500], Priority.URGENT)
    assert take(system, queue)[0] == 500


def test_a_job_waits_for_its_time(system, queue):
    enqueue(system, [1], delay=3_600)
    assert take(system, queue) == []


def test_a_paused_queue_gives_nothing_until_resumed(system, queue):
    enqueue(system, [1])
    for paused, expected in ((["parse"], []), ([], [1])):
        with system.catalog.write() as db:
            set_state(db, paused=paused)
        assert take(system, queue) == expected


def test_a_job_whose_message_was_lost_comes_again(system, queue, monkeypatch):
    enqueue(system, [1])
    with queue.receive(QueueName.PARSE, "forgetful", 10, 0) as job_ids:
        assert job_ids
    monkeypatch.setattr(streams, "OVERDUE_SECONDS", 0)
    assert take(system, queue) == [1]


def test_hosts_are_taken_in_turn(queue):
    assert queue.take_turns([("a.test", 600)]) == [(0, True)]
    turns = queue.take_turns([("a.test", 600), ("b.test", 600), ("b.test", 600), ("c.test", 0)])
    assert [turn.is_taken for turn in turns] == [False, True, False, True]
    assert [0 < turn.wait <= 600.001 for turn in turns] == [True, False, True, False]


def test_a_turn_that_is_asked_for_early_is_not_given_early_or_twice(queue):
    free_at = time.time() + 0.4
    queue.hold([("a.test", 0.4)])
    first, second = queue.take_turns([("a.test", 600), ("a.test", 600)])
    assert time.time() + first.wait >= free_at - 0.002
    assert not second.is_taken


def test_a_hold_only_lengthens_the_wait(queue):
    queue.hold([("a.test", 3_600), ("a.test", 2)])
    queue.hold([("a.test", 1)])
    assert queue.take_turns([("a.test", 0)])[0].wait > 600


def test_a_reopened_host_is_free_at_once(queue):
    queue.hold([("a.test", 3_600), ("b.test", 3_600)])
    queue.reopen(["a.test", "c.test"])
    turns = queue.take_turns([("a.test", 1), ("b.test", 1)])
    assert [turn.is_taken for turn in turns] == [True, False]
