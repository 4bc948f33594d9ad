"""robots.txt, as RFC 9309 has it."""

import gzip

import pytest

from acird_services.crawler import robots
from tests.support.crawling import change_settings, crawl
from tests.support.fetcher import fetch, fetch_all
from tests.support.sites import Answer, redirect

ALL = b"User-agent: *\n"


@pytest.mark.parametrize(
    ("rules", "allowed", "refused"),
    [
        (ALL + b"Allow: /a/b\nDisallow: /a\nDisallow: /a/b/c", "a/b", "a/b/c"),
        (ALL + b"Disallow: /a\nAllow: /a\nDisallow: /b", "a", "b"),
        (ALL + b"Disallow: /*.gif$", "a.gif?x", "b/a.gif"),
        (ALL + b"Disallow: /%62az", "BAZ", "b%61z"),
        (ALL + b"Disallow: /a%2fb", "a/b", "a%2Fb"),
        (ALL + b"Disallow: /private", "public", "public/%2e%2e/private"),
        (ALL + "Disallow: /ツ".encode(), "シ", "%e3%83%84"),
        (ALL + b"Disallow: /%A4%A4", "%A4%E5", "%a4%a4"),
        (ALL + b"Disallow: /\xa4\xa4", "%A4%E5", "%A4%A4"),
        (ALL + b"Disallow: /a\nUser-agent: acird/1.0\nDisallow: /b", "a", "b"),
        (ALL + b"Disallow: /b\nUser-agent: AC\nUser-agent: acird-news\nDisallow: /a", "a", "b"),
        (b"user-agent: ACIRD\rallow: /a\rUser-agent: x\rUser-agent: Acird\rdisallow: /", "a", "b"),
    ],
)
def test_the_longest_rule_of_the_right_group_decides(system, site, rules, allowed, refused):
    site["/robots.txt"], site.fallback = Answer(rules), "page"
    first, second = fetch_all(system, [site / allowed, site / refused])
    assert (first.download.content, second.code) == (b"page", "robots")


def test_the_crawler_answers_to_its_own_name_in_a_browsers_string(system, site):
    change_settings(system, user_agent="Mozilla/5.0 (compatible; Libot/2.0)")
    site["/robots.txt"] = "User-agent: libot\nDisallow: /"
    assert fetch(system, site / "p").code == "robots"


def test_500_kib_are_read_and_a_rule_that_is_cut_is_dropped(system, site):
    end = b"\nDisallow: /p\nAllow: /p"
    site["/robots.txt"] = Answer(ALL.ljust(500 * 1024 - len(end), b"#") + end + b"ublic")
    assert fetch(system, site / "private").code == "robots"


def test_a_packed_file_is_unpacked(system, site):
    packed = gzip.compress(ALL + b"Disallow: /")
    site["/robots.txt"] = Answer(packed, headers={"Content-Encoding": "x-gzip"})
    assert fetch(system, site / "p").code == "robots"


def test_five_redirects_lead_to_rules_on_another_host(system, site, make_site):
    other = make_site()
    site["/robots.txt"] = redirect(other / 4)
    other.routes = {f"/{hop}": redirect(f"/{hop - 1}") for hop in range(1, 5)}
    other["/0"] = Answer(ALL + b"Disallow: /")
    assert fetch(system, site / "p").code == "robots"


@pytest.mark.parametrize(
    "answer",
    [Answer(ALL + b"Disallow: /", 403), *map(redirect, ["/robots.txt", "ftp://a/", "http://[/"])],
)
def test_a_file_that_is_not_there_allows_everything(system, site, answer):
    site["/robots.txt"], site["/p"] = answer, "page"
    assert fetch(system, site / "p").download


@pytest.mark.parametrize(("kept_seconds", "times_asked"), [(3_600, 1), (-1, 3)])
def test_rules_are_kept_for_a_while(system, site, monkeypatch, kept_seconds, times_asked):
    monkeypatch.setattr(robots, "_KEPT_SECONDS", kept_seconds)
    fetch_all(system, [site / "p"] * 3)
    assert len(site.visits) - 3 == times_asked


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_on_robots_holds_the_whole_host(system, site, status):
    site["/robots.txt"] = Answer(status=status, headers={"Retry-After": "3600"})
    assert crawl(system, *(site / number for number in range(30))).postponed == 30
    assert crawl(system, site / "later").postponed == 1
    assert len(site.visits) == 1
