"""What a run makes of a site, a sitemap or a feed that has changed."""

import time

import pytest

from acird.errors import NotFoundError
from acird.runtime.worker import work_here
from acird.stages.curate.deletion import delete_pages, purge_pages, undelete_pages
from acird.stages.ingest.intake import submit_urls
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.sources import reports, runs
from acird.storage.catalog import trash
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.submissions import Scope
from tests.support.commands import eventually
from tests.support.contents import records
from tests.support.crawling import wait_for, where
from tests.support.sites import Answer, redirect
from tests.support.sources import (
    add,
    article,
    counts,
    edit,
    ended,
    feed,
    run,
    searchable,
    sitemap,
)

ALL = {"front", "a", "b", "c"}
NOTICE = "<title>Back soon</title><p>The site is down for maintenance."
LETTER = article("letter", "status").replace("common", "")


def test_new_links_are_found_behind_a_hub_that_is_unchanged(directory, system, web):
    web.publish("d", hub="a")
    add(system, web / "")
    web.publish("d", "e", hub="a")
    web.pages["b"] += "<p>amended"
    web.sent.clear()
    assert counts(run(system)) == {"new": 1, "changed": 1, "unchanged": 4}
    assert sorted(web.sent) == ["a", "b", "e"]
    assert searchable(directory) == ALL | {"d", "e"}


@pytest.mark.parametrize("linked", [("a", "b", "c"), ("a", "b")], ids=["linked", "unlinked"])
def test_a_removed_page_leaves_on_the_second_run_and_may_come_back(directory, system, web, linked):
    add(system, web / "", rules=["/c=Sea"])
    web.publish(*linked)
    del web.pages["c"]
    assert (counts(run(system)), searchable(directory)) == ({"unchanged": 3, "gone": 1}, ALL)
    [page] = run(system).pages
    assert (page.url, page.removed, page.cause) == (web / "c", True, "HTTP 404 Not Found")
    assert searchable(directory) == ALL - {"c"}
    with pytest.raises(NotFoundError, match="gone from its source"):
        where(system, web / "c")
    assert "gone" not in counts(run(system))
    assert len(records(directory)) == 3
    web.publish("a", "b", "c")
    assert (run(system).new, where(system, web / "c").classes) == (1, ["Sea"])


def test_the_two_runs_must_not_have_a_good_one_between(directory, system, web):
    add(system, web / "")
    for page in (Answer(status=410), web.pages["c"], Answer(status=410)):
        web.pages["c"] = page
        run(system)
    assert searchable(directory) == ALL


def test_a_page_that_a_person_entered_stays_marked_dead(directory, system, web):
    wait_for(system, submit_urls(system, [web / "c"]))
    add(system, web / "")
    del web.pages["c"]
    [page] = [run(system) for _ in range(2)][-1].pages
    assert "a person entered it" in page.cause
    assert (searchable(directory), where(system, web / "c").link) == (ALL, "dead")


def test_an_unlinked_page_stays_only_while_it_is_really_served(directory, system, web):
    web.publish("a", "b", "c", "d", "e")
    add(system, web / "")
    web.publish("a", "moved")
    web.pages["moved"], web.pages["e"] = web.pages["e"], redirect("/moved", 301)
    web.pages["c"], web.pages["d"] = redirect("/"), Answer(status=403)
    assert [run(system).removed for _ in range(2)] == [0, 3]
    assert searchable(directory) == {"front", "a", "b", "e"}
    assert where(system, web / "moved").state == "searchable"


def test_a_failing_hub_does_not_cost_its_section(directory, system, web):
    web.publish("d", "e", hub="a")
    add(system, web / "")
    web.pages["a"], web.pages["e"] = Answer(status=500), NOTICE
    web.pages["d"] += "<p>amended"
    assert counts(run(system)) == {"changed": 1, "unchanged": 3, "failed": 2}
    assert (run(system).removed, searchable(directory)) == (0, ALL | {"d", "e"})


@pytest.mark.parametrize(
    ("start", "outage"),
    [
        ("", Answer(status=503)),
        ("", Answer(NOTICE)),
        ("", Answer(LETTER)),
        ("map.xml", Answer(status=404)),
        ("map.xml", Answer(LETTER)),
    ],
    ids=["503", "notice", "long letter", "sitemap 404", "letter for the sitemap"],
)
def test_a_site_that_is_down_loses_nothing(directory, system, web, outage, start):
    web.pages["map.xml"] = sitemap(*(web / path for path in ("", "a", "b", "c")))
    add(system, web / start)
    web.outage = outage
    assert [run(system).trouble for _ in range(2)] == ["down"] * 2
    assert (searchable(directory), directory.search("maintenance").total) == (ALL, 0)
    web.outage = None
    recovered = run(system)
    assert (recovered.trouble, recovered.unchanged) == (None, 4)


def test_a_site_that_keeps_only_its_front_page_is_not_believed_unless_pruned(
    directory, system, web
):
    web.publish(*"abcdefgh")
    add(system, web / "")
    web.pages = {"": web.pages[""]}
    for report in (run(system), run(system)):
        assert (report.trouble, counts(report)) == ("mostly-missing", {"unchanged": 1, "failed": 8})
    assert (run(system, prune=True).removed, searchable(directory)) == (8, {"front"})


def test_a_run_that_is_cut_short_removes_nothing(directory, system, web):
    add(system, web / "")
    del web.pages["a"]
    run(system)
    edit(system, max_pages=3)
    assert run(system).trouble == "page-limit"
    edit(system, max_pages=100)
    [run_id] = runs.start_runs(system.catalog, system.broker)

    def has_missed_it():
        work_here(system, QueueName.PARSE, PARSE_HANDLERS)
        return web.site.paths().count("/a") == 4

    eventually(has_missed_it)
    runs.stop_run(system.catalog, system.broker, 1)
    assert (ended(system, run_id).trouble, searchable(directory)) == ("stopped", ALL)


def test_a_sitemaps_dates_save_requests(system, web):
    today = time.strftime("%Y-%m-%d", time.gmtime())
    dates = {"a": "2020-01-01", "b": "2020-01-01T10:00:00+02:00", "c": today, "": ""}
    web.pages["map.xml"] = sitemap(*((web / path, date) for path, date in dates.items()))
    web.pages["a"] = article("a", "unlisted")
    add(system, web / "map.xml")
    # A date that is new counts even if it is long past, and today's may hide a change.
    dates["b"] = "2020-01-02"
    web.pages["map.xml"] = sitemap(*((web / path, date) for path, date in dates.items()))
    web.pages["b"] += "<p>amended"
    assert "/unlisted" not in web.site.paths()
    web.site.visits.clear()
    assert counts(run(system)) == {"changed": 1, "unchanged": 3}
    assert sorted(web.site.paths()) == ["/", "/b", "/c", "/map.xml"]


@pytest.mark.parametrize(("kept", "trouble"), [(0, "empty"), (100, "down")])
def test_an_empty_or_truncated_sitemap_removes_nothing(directory, system, web, kept, trouble):
    whole = web.pages["map.xml"] = sitemap(*(web / path for path in "abc"))
    add(system, web / "map.xml")
    web.pages["map.xml"] = whole[:kept] if kept else sitemap()
    del web.pages["c"]
    assert [run(system).trouble for _ in range(2)] == [trouble] * 2
    assert searchable(directory) == set("abc")


def test_an_unchanged_sitemap_is_not_sent_again_but_is_still_followed(system, web):
    web.pages["map.xml"] = sitemap(web / "a", web / "later")
    add(system, web / "map.xml")
    web.pages["later"] = article("later")
    web.sent.clear()
    assert (counts(run(system)), web.sent) == ({"new": 1, "unchanged": 1}, ["later"])


def test_a_front_page_that_shows_only_an_address_does_not_become_a_sitemap(directory, system, web):
    add(system, web / "")
    web.outage = Answer(web / "status", headers={"Content-Type": "text/plain"})
    assert (run(system).removed, searchable(directory)) == (0, ALL)


def test_one_broken_sitemap_of_an_index_holds_up_no_other(directory, system, web):
    web.pages["1.xml"], web.pages["2.xml"] = sitemap(web / "a", web / "b"), sitemap(web / "c")
    web.pages["all.xml"] = sitemap(web / "1.xml", web / "2.xml", tags=("sitemapindex", "sitemap"))
    assert counts(add(system, web / "all.xml")) == {"new": 3}
    web.pages["2.xml"] = Answer(status=500)
    del web.pages["b"]
    run(system)
    assert counts(run(system)) == {"unchanged": 2, "gone": 1, "removed": 1, "failed": 1}
    assert searchable(directory) == set("ac")


def test_entries_that_roll_off_a_feed_stay_until_they_are_gone(directory, system, web):
    web.pages |= {"d": article("d"), "rss": feed(web / "a", web / "b", web / "c")}
    add(system, web / "rss")
    web.pages |= {"rss": feed(web / "d"), "b": Answer(status=402), "c": Answer(status=404)}
    assert [run(system).removed for _ in range(2)] == [0, 1]
    assert searchable(directory) == set("abd")
    assert reports.describe_source(system.catalog, 1).kind == "feed"


def test_a_feed_that_is_also_a_bookmark_is_followed(directory, system, web):
    directory.add([{"url": web / "rss", "title": "News"}])
    web.pages["rss"] = feed(web / "a")
    add(system, web / "rss")
    assert searchable(directory) == {"a"}


def test_a_narrower_scope_takes_pages_away_unless_another_source_has_them(directory, system, web):
    web.publish("d", hub="a")
    web.pages["map.xml"] = sitemap(web / "b")
    add(system, web / "")
    add(system, web / "map.xml")
    edit(system, depth=1, exclude=["/b", "/c"])
    assert counts(run(system)) == {"unchanged": 2, "gone": 3, "removed": 2}
    assert searchable(directory) == {"front", "a", "b"}


@pytest.mark.parametrize("how", [delete_pages, purge_pages])
def test_a_deleted_page_stays_deleted_until_it_is_named(directory, system, web, how, monkeypatch):
    monkeypatch.setattr(trash, "KEPT_DAYS", 0)
    add(system, web / "")
    how(system, [where(system, web / "c").id])
    assert len(reports.run_report(system.catalog, 1).pages) == (3 if how is purge_pages else 4)
    web.site.visits.clear()
    run(system)
    wait_for(system, submit_urls(system, [web / ""], scope=Scope(depth=1)))
    assert (searchable(directory), "/c" in web.site.paths()) == (ALL - {"c"}, False)
    wait_for(system, submit_urls(system, [web / "c"]))
    assert searchable(directory) == ALL


def test_deleted_hubs_stay_out_of_search_but_still_lead_to_new_pages(directory, system, web):
    web.publish("d", hub="a")
    add(system, web / "")
    hubs = [where(system, web / path).id for path in ("", "a")]
    delete_pages(system, hubs)
    web.publish("d", "e", hub="a")
    assert counts(run(system)) == {"new": 1, "unchanged": 3}
    assert (searchable(directory), len(records(directory))) == (set("bcde"), 4)
    undelete_pages(system, hubs)
    assert (run(system).trouble, searchable(directory)) == (None, ALL | {"d", "e"})


def test_a_report_gives_each_refusal_and_failure_its_cause(system, web):
    web.publish("a", "private", "broken", "hidden", "photo.png")
    web.pages["robots.txt"] = Answer("User-agent: *\nDisallow: /private")
    web.pages["hidden"] = "<meta name=robots content=noindex>text"
    del web.pages["broken"]
    report = add(system, web / "")
    assert (counts(report), report.total) == ({"new": 2, "refused": 2, "failed": 1}, 5)
    causes = {page.url: page.cause for page in report.pages}
    assert "robots.txt" in causes[web / "private"]
    assert "not to index" in causes[web / "hidden"]
    assert (causes[web / "broken"], report.left_out) == ("HTTP 404 Not Found", {".png": 1})


def test_a_site_that_asks_for_a_pause_is_held_until_it_is_tried_now(system, web):
    add(system, web / "")
    web.outage = Answer(status=503, headers={"Retry-After": "3600"})
    run(system)
    web.outage = None
    assert run(system).trouble == "down"
    source = reports.describe_source(system.catalog, 1)
    assert (source.held, source.held_until.timestamp() > time.time() + 3_000) == (1, True)
    assert counts(run(system, now=True)) == {"unchanged": 4}


def test_a_place_in_a_page_is_the_same_source(system, web):
    assert [add(system, web / end).source_id for end in ("#top", "", "#/tax")] == [1, 1, 2]
