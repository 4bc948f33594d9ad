"""Site crawls, duplicates, and what happens to a page over time."""

import gzip
import time

import pytest

from acird import limits
from acird.runtime.upkeep import schedule_recrawls
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.link_rot import link_report
from acird.stages.ingest.submissions import cancel_submission
from acird.stages.operate.monitor import status
from tests.support.contents import records
from tests.support.crawling import change_settings, crawl, where
from tests.support.pages import filed_pages, html_of
from tests.support.sites import Answer

XML = {"Content-Type": "application/xml"}


def linking(*paths):
    return "".join(f'<a href="{path}">{path}</a>' for path in paths)


def test_a_crawl_keeps_to_its_depth_its_site_and_its_patterns(system, site, make_site):
    other = make_site()
    site["/"] = linking(
        "/docs/a#top", "/docs/old/b", "/blog/c", "/docs/x.png", other / "docs/d", "mailto:x"
    )
    site["/docs/a"], site["/docs/deep"] = linking("deep"), linking("deeper")
    crawl(system, site / "", depth=2, include=["/docs/"], exclude=["/old/*"])
    assert (site.paths(), other.visits) == (["/", "/docs/a", "/docs/deep"], [])


def test_an_endless_calendar_stops_at_the_page_budget(system, site):
    site.fallback = lambda visit: linking(visit.path + "0", visit.path + "1")
    submission = crawl(system, site / "day", depth=1_000, max_pages=25)
    assert (submission.total, submission.reached_page_limit, len(site.paths())) == (25, True, 25)


def test_sitemaps_and_feeds_are_sources_and_not_pages(system, site):
    site["/index.xml"] = Answer(
        f"<s:sitemapindex xmlns:s='urn:s'><s:sitemap>{site / 'map.gz'}</s:sitemap></s:sitemapindex>",
        headers=XML,
    )
    urlset = f"<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc> {site / 'a'} </loc></url></urlset>"
    site["/map.gz"] = Answer(
        gzip.compress(urlset.encode()), headers={"Content-Type": "application/gzip"}
    )
    site["/rss"] = Answer(
        f"<rss><channel><item><link>{site / 'b'}</link></item></channel></rss>", headers=XML
    )
    site["/atom"] = Answer(
        "<feed xmlns='http://www.w3.org/2005/Atom'><entry><link href='/c'/></entry></feed>",
        headers=XML,
    )
    site.fallback = lambda visit: visit.path + linking("/unasked")
    crawl(system, site / "index.xml", site / "rss", site / "atom")
    assert [where(system, site / path).state for path in "abc"] == ["searchable"] * 3
    assert status(system.catalog).pages == 3


def test_robots_tags_are_obeyed(directory, system, site):
    site["/"] = linking("/meta", "/header", "/other-bot") + '<a rel="nofollow" href="/never">x</a>'
    site["/meta"] = '<meta name="ROBOTS" content="noindex">hidden' + linking("/through")
    site["/header"] = Answer("hidden" + linking("/never"), headers={"X-Robots-Tag": "none"})
    site["/other-bot"] = Answer("shown", headers={"X-Robots-Tag": "otherbot: noindex"})
    site["/through"] = "also shown"
    crawl(system, site / "", depth=3)
    assert (directory.search("hidden").total, directory.search("shown").total) == (0, 2)
    assert "/never" not in site.paths()


def test_spellings_of_one_address_are_one_page_with_all_its_filings(directory, system, site):
    site["/p"] = site["/p/"] = site["/p?utm_source=x"] = "<p>one body"
    for number, path in enumerate(["p", "p/", "p?utm_source=x", "p#top"]):
        crawl(system, site / path, classes=[f"Class {number}"])
    [hit] = directory.search("body").pages
    assert (hit.url, len(hit.classes), status(system.catalog).pages) == (site / "p", 4, 1)


def test_copies_are_merged_by_content_and_by_canonical_link(directory, system, site):
    site["/"] = linking("/print", "/story", "/mirror")
    site["/story"] = site["/mirror"] = "<p>the story"
    site["/print"] = '<link rel="canonical" href="/story"><p>the story, for printing'
    crawl(system, site / "", depth=1)
    assert [hit.url for hit in directory.search('"the story"').pages] == [site / "story"]
    assert where(system, site / "print").state == "duplicate"


def test_an_outage_never_removes_text_or_filings(directory, system, site, monkeypatch):
    monkeypatch.setattr(limits, "FETCH_SECONDS", 1)
    stages = [
        ("first words", "live"),
        (Answer(status=503), "unreachable"),
        (lambda _: time.sleep(2), "unreachable"),
    ]
    stages += [(Answer(status=404), "dead"), ("second words", "live")]
    for number, (answer, link) in enumerate(stages):
        site["/p"] = answer
        crawl(system, site / "p", classes=["Kept"][: not number])
        [hit] = directory.search("words").pages
        assert (hit.classes, where(system, site / "p").link) == (["Kept"], link)
        assert hit.snippet == ("second words" if number == 4 else "first words")


def test_a_second_crawl_downloads_no_unchanged_body(system, site):
    sent = []

    def conditional(visit):
        if visit.headers.get("if-none-match") == '"1"':
            return Answer(status=304)
        sent.append(visit.path)
        return Answer(visit.path + linking("/a", "/b"), headers={"ETag": '"1"'})

    site["/"] = site["/a"] = site["/b"] = conditional
    assert [crawl(system, site / "", depth=2).done for _ in range(2)] == [3, 3]
    assert (len(site.paths()), len(sent)) == (6, 3)


@pytest.mark.parametrize(
    "placeholder",
    [
        lambda visit: f"<h1>{visit.path}</h1>This domain is for sale.",
        "<title>Sign in</title><form><input type=password></form>",
        "<title>Just a moment</title>Verify you are human.",
        "<title>Welcome</title>Something entirely different.",
    ],
    ids=["parked", "login", "captcha", "same text"],
)
def test_placeholders_are_flagged_and_the_earlier_text_stays(directory, system, site, placeholder):
    pages = filed_pages(30, ["Money/Banks"])
    urls = [site / number for number in range(30)]
    site.routes = {f"/{number}": html_of(page) for number, page in enumerate(pages)}
    crawl(system, *urls, classes=["Banks"])
    version = directory.learn().version
    site.routes = dict.fromkeys(site.routes, placeholder)
    crawl(system, *urls[:3])
    crawl(system, *urls[3:])
    assert directory.learn().version == version
    assert link_report(system.catalog).counts["suspect"] == directory.search('"bank"').total == 30


def test_old_pages_are_queued_again_but_supplied_ones_never(directory, system, site):
    site["/p"] = "fetched"
    directory.add([{"url": site / "supplied", "text": ""}])
    crawl(system, site / "p", site / "supplied")
    for days, expected in ((30, 0), (1e-9, 1)):
        change_settings(system, recrawl_days=days)
        schedule_recrawls(system.catalog, system.settings.recrawl_days)
        assert status(system.catalog).queues["fetch"].waiting == expected
    assert site.paths() == ["/p"]


def test_cancelling_spares_what_another_submission_wants(system, site):
    first = submit_urls(system, [site / "a", site / "b"])
    submit_urls(system, [site / "b"])
    assert cancel_submission(system.catalog, first).state == "cancelled"
    assert status(system.catalog).queues["fetch"].waiting == 1


def test_unrelated_pages_with_one_canonical_link_stay_apart(directory, system, site):
    careless = '<link rel="canonical" href="/home">'
    site["/apples"], site["/tractors"] = careless + "crisp apples", careless + "diesel tractors"
    crawl(system, site / "apples", site / "tractors")
    assert (directory.search("apples").total, directory.search("tractors").total) == (1, 1)


def test_an_empty_answer_does_not_replace_good_text(directory, system, site):
    for answer in ("good words", "<html><body></body></html>"):
        site["/p"] = answer
        crawl(system, site / "p")
    assert (directory.search("good").total, where(system, site / "p").link) == (1, "suspect")


def test_filing_an_unchanged_duplicate_files_the_page_that_is_shown(directory, system, site):
    site["/p"] = site["/p/"] = Answer("one body", headers={"ETag": '"1"'})
    crawl(system, site / "p", site / "p/")
    site["/p/"] = Answer(status=304)
    crawl(system, site / "p/", classes=["Zoo"])
    assert [hit.classes for hit in directory.search("body").pages] == [["Zoo"]]


def test_filing_a_sitemap_files_what_it_lists(directory, system, site):
    entries = "".join(f"<url><loc>{site / path}</loc></url>" for path in ("old", "Node.js"))
    site["/map.xml"] = Answer(f"<urlset>{entries}</urlset>", headers=XML)
    site.fallback = lambda visit: f"listed {visit.path}"
    crawl(system, site / "old")
    crawl(system, site / "map.xml", classes=["Docs"])
    assert [hit.classes for hit in directory.search("listed").pages] == [["Docs"]] * 2
    assert len(records(directory)) == 2


def test_a_long_pause_postpones_the_hosts_other_pages(system, site):
    site["/a"], site["/b"] = Answer(status=429, headers={"Retry-After": "3600"}), "unasked"
    crawl(system, site / "a")
    submission = crawl(system, site / "b")
    assert (submission.postponed, site.paths()) == (1, ["/a"])
    assert "pause" in submission.failures[0].cause
