"""Each host has its own queue of fetches, and crawlers share themselves out among them."""

import time

import pytest

from acird.runtime.worker import Worker
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.submissions import cancel_submission, follow_submission
from acird.storage.catalog import fetch_queue, jobs
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.pages import find_page
from acird_services.crawler import scheduler
from acird_services.crawler.places import Load, Places
from acird_services.crawler.scheduler import Scheduler


@pytest.fixture
def crawler(system):
    return Scheduler(Worker(system, QueueName.FETCH, {}))


def submit(system, host, count):
    return submit_urls(system, [f"http://{host}/{number}" for number in range(count)])


def take(crawler, loads=None, delay=0):
    return [taken.page.url for taken in crawler.take(Places(loads or {}, delay))]


def test_a_long_queue_gets_no_more_than_its_host_can_use(system, crawler):
    submit(system, "big.test", 500)
    submit(system, "small.test:81", 11)
    expected = [f"http://{host}/{at}" for host in ("big.test", "small.test:81") for at in range(8)]
    assert sorted(take(crawler)) == expected
    assert take(crawler, {"big.test": Load(0, held=8)}) == [
        f"http://small.test:81/{at}" for at in (8, 9, 10)
    ]


def test_an_urgent_address_is_taken_though_its_host_is_full(system, crawler):
    submit(system, "big.test", 50)
    submit_urls(system, ["http://big.test/urgent"])
    assert take(crawler, {"big.test": Load(0, held=8)}) == ["http://big.test/urgent"]


def test_other_crawlers_stand_back_for_an_urgent_address(system, crawler):
    submit(system, "big.test", 50)
    submit_urls(system, ["http://big.test/urgent"])
    assert take(crawler, delay=60) == ["http://big.test/urgent"]
    assert take(Scheduler(Worker(system, QueueName.FETCH, {})), delay=60) == []


def test_every_host_is_reached_however_many_there_are(system, crawler, monkeypatch):
    monkeypatch.setattr(scheduler, "_HOSTS_AT_ONCE", 4)
    urls = [f"http://host{number}.test/" for number in range(11)]
    submit_urls(system, urls)
    stalled = {f"host{number}.test": Load(0, held=8) for number in range(9)}
    assert sorted(url for _ in range(3) for url in take(crawler, stalled)) == sorted(urls[9:])


def test_a_job_waits_for_its_time(system, crawler):
    submit(system, "a.test", 2)
    with system.catalog.write() as db:
        first = find_page(db, "http://a.test/0")
        jobs.enqueue(db, Kind.FETCH, [first.id], Priority.URGENT, delay=3_600)
    assert (take(crawler), take(crawler)) == (["http://a.test/1"], [])


def test_all_of_a_paused_hosts_jobs_say_why_and_until_when(system, crawler, monkeypatch):
    monkeypatch.setattr(fetch_queue, "_HELD_AT_ONCE", 10)
    submission_id = submit(system, "a.test", 25)
    system.broker.hold([("a.test", 3_600)])
    assert [take(crawler) for _ in range(3)] == [[], [], []]
    submission = follow_submission(system.catalog, submission_id)
    assert submission.postponed == 25
    for problem in submission.failures:
        assert "pause" in problem.cause
        assert problem.retry_at.timestamp() > time.time() + 3_000


def test_a_cancelled_crawl_leaves_no_booked_turns(system, crawler):
    big = submit(system, "a.test", 500)
    take(crawler, delay=1)
    cancel_submission(system.catalog, big)
    submit_urls(system, [f"http://a.test/new/{number}" for number in range(20)])
    assert take(crawler, delay=1) == [f"http://a.test/new/{number}" for number in range(3)]


def test_a_name_too_long_for_an_index_is_queued(system, crawler):
    url = f"http://{'.'.join(f'{number**3:x}' for number in range(900))}/"
    submit_urls(system, [url])
    assert take(crawler) == [url]
