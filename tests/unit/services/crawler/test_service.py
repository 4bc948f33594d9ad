"""The running crawler is fair: no host holds up another, or its own later work."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from acird import limits
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.submissions import cancel_submission
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind
from acird.storage.catalog.pages import find_page
from acird_services.crawler import pacer
from tests.support.commands import eventually
from tests.support.crawling import StubResolver, change_settings, crawl, crawlers, wait_for
from tests.support.sites import Answer, redirect


@pytest.fixture
def stall(monkeypatch):
    """`stall.route` answers only after `stall.end()`, and no time-out comes first."""
    monkeypatch.setattr(limits, "FETCH_SECONDS", 600)
    ended = threading.Event()
    yield SimpleNamespace(route=lambda _: ended.wait() and "late", end=ended.set, ended=ended)
    ended.set()


def test_stalled_hosts_hold_up_no_other(system, site, make_site, stall):
    stalled = [make_site(), make_site(), make_site()]
    for each in stalled:
        each.fallback, each["/robots.txt"] = stall.route, Answer(status=404)
    site.fallback = lambda visit: visit.path
    submit_urls(system, [each / number for each in stalled for number in range(500)])
    with crawlers(system):
        eventually(lambda: all(len(each.paths()) == 8 for each in stalled))
        assert wait_for(system, submit_urls(system, [site / at for at in range(30)])).done == 30
        assert [len(each.paths()) for each in stalled] == [8, 8, 8]
        stall.end()


def test_stalled_name_servers_hold_up_no_other_host(system, site, stall, monkeypatch):
    resolve, asked = StubResolver.resolve, []

    async def resolve_late(*arguments, **options):
        asked.append(arguments)
        await asyncio.to_thread(stall.ended.wait)
        return await resolve(*arguments, **options)

    monkeypatch.setattr(StubResolver, "resolve", resolve_late)
    site["/p"] = "page"
    submit_urls(system, [f"http://host{number}.test/" for number in range(40)])
    with crawlers(system):
        try:
            eventually(lambda: len(asked) == 40)
            assert wait_for(system, submit_urls(system, [site / "p"])).done == 1
        finally:
            stall.end()


def test_new_work_does_not_wait_for_a_cancelled_crawls_requests(system, site, stall):
    site.fallback, site["/robots.txt"], site["/new"] = stall.route, Answer(status=404), "page"
    big = submit_urls(system, [site / number for number in range(100)])
    with crawlers(system):
        eventually(lambda: len(site.paths()) == 8)
        cancel_submission(system.catalog, big)
        assert wait_for(system, submit_urls(system, [site / "new"])).done == 1
    assert len(site.paths()) == 9


def test_a_redirect_to_a_paused_host_waits_in_the_catalog(system, site, make_site):
    paused = make_site()
    paused["/p"] = [Answer(status=429, headers={"Retry-After": "3600"}), "page"]
    site["/a"] = site["/b"] = redirect(paused / "p")
    assert [crawl(system, site / path).postponed for path in "ab"] == [1, 1]
    assert paused.paths() == ["/p"]


def test_a_reopened_host_is_asked_at_once(system, site):
    site["/robots.txt"] = [Answer(status=503, headers={"Retry-After": "3600"}), Answer(status=404)]
    site["/p"] = "page"
    with crawlers(system):
        submission_id = submit_urls(system, [site / "p"])
        assert wait_for(system, submission_id).postponed == 1
        system.broker.reopen([f"127.0.0.1:{site.port}"])
        with system.catalog.write() as db:
            jobs.enqueue(db, Kind.FETCH, [find_page(db, site / "p").id])
        assert wait_for(system, submission_id).done == 1


def test_a_long_delay_does_not_keep_a_redirect_from_ever_ending(system, site, monkeypatch):
    monkeypatch.setattr(pacer, "LONGEST_WAIT_SECONDS", 0.05)
    change_settings(system, host_delay=0.3)
    site["/p"], site["/q"] = redirect("/q"), "page"
    assert crawl(system, site / "p").done == 1
    assert site.paths() == ["/p", "/q"]
