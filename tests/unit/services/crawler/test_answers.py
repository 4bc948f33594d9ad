"""Statuses, redirects, refreshes and conditions, as RFC 9110 has them."""

from urllib.parse import unquote_to_bytes

import pytest

from tests.support.fetcher import fetch, fetch_all
from tests.support.sites import Answer, redirect


def test_escapes_reach_the_server_as_they_were_given(system, site):
    paths = ["/Ender%27s_Game", "/signed?k=A%2Fb%3Ac%2Cd", "/a%2Cb/start", "/a%2Cb/%7eend?%3d"]
    site.fallback = "page"
    site[paths[2]] = redirect("%7eend?%3d")
    fetch_all(system, [site.url + path for path in paths[:3]])
    assert site.paths() == paths


def test_a_redirect_to_another_spelling_is_no_loop(system, site):
    site["/it's"], site["/it%27s"] = redirect("/it%27s", 301), "page"
    fetched = fetch(system, site / "it's")
    assert (fetched.url, fetched.has_moved) == (site / "it%27s", False)


@pytest.mark.parametrize("encoding", ["big5", "gbk", "shift_jis", "utf-8"])
def test_a_location_keeps_its_bytes(system, site, encoding):
    location = "/功能?q=中文".encode(encoding)
    site["/p"], site.fallback = redirect(location.decode("latin-1")), "page"
    fetch(system, site / "p")
    assert unquote_to_bytes(site.paths()[-1]) == location


def test_only_a_server_that_says_so_has_a_dead_link(system, site):
    expected = dict.fromkeys([404, 410], "dead")
    expected |= dict.fromkeys([400, 401, 403, 405, 406, 409, 412, 418, 451], "blocked")
    expected |= dict.fromkeys([302, 304, 408, 421, 425, 429, 500, 999], "unreachable")
    site.routes = {f"/{status}": Answer(status=status) for status in expected}
    errors = dict(zip(expected, fetch_all(system, [site / s for s in expected]), strict=True))
    assert {status: error.link for status, error in errors.items()} == expected
    retried = [status for status, error in errors.items() if error.retries]
    assert retried == [408, 421, 425, 429, 500, 999]


@pytest.mark.parametrize(
    ("first", "second", "has_moved"),
    [(302, 301, False), (307, 308, False), (300, 303, False), (301, 302, True), (308, 301, True)],
)
def test_a_page_has_moved_only_if_its_own_redirect_is_permanent(
    system, site, first, second, has_moved
):
    site["/a"], site["/b"], site["/c"] = redirect("/b", first), redirect("/c", second), "page"
    fetched = fetch(system, site / "a")
    assert (fetched.url, fetched.has_moved) == (site / "c", has_moved)


def test_a_slash_added_for_good_does_not_make_the_next_redirect_permanent(system, site):
    site["/a"], site["/a/"], site["/b"] = redirect("/a/", 301), redirect("/b"), "page"
    assert not fetch(system, site / "a").has_moved


def test_a_refresh_header_is_followed_if_it_is_prompt(system, site):
    ends = {
        "0; url=/next": "next",
        "2;URL='next'": "next",
        "0.5, /it's": "it's",
        "0": "p",
        "0; url=/p": "p",
        "0; url=": "p",
        "0; url=javascript:go()": "p",
        "300; url=/next": "p",
    }
    site["/p"] = [Answer("wait", headers={"Refresh": header}) for header in ends]
    site.fallback = "page"
    fetched = fetch_all(system, [site / "p"] * len(ends))
    assert [each.url for each in fetched] == [site / end for end in ends.values()]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("90", 90),
        ("Sun, 06 Nov 1994 08:51:07 GMT", 90),
        ("Sunday, 06-Nov-94 08:51:07 GMT", 90),
        ("Sun Nov  6 08:51:07 1994", 90),
        ("Fri, 31 Dec 9999 23:59:59 GMT", 86_400),
        ("Sun, 06 Nov 1994 08:00:00 GMT", 1),
        ("-5", 1),
    ],
)
def test_retry_after_is_read_in_every_form_by_the_servers_clock(system, site, header, seconds):
    headers = {"Retry-After": header, "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}
    site["/p"] = Answer(status=503, headers=headers)
    assert fetch(system, site / "p").retries[0] == seconds


def test_a_redirect_waits_as_long_as_it_asks(system, site):
    site["/soon"] = redirect("/q", **{"Retry-After": "1"})
    site["/late"] = redirect("/q", **{"Retry-After": "900"})
    site["/q"] = "page"
    late, _ = fetch_all(system, [site / "late", site / "soon"])
    assert (late.retries[0], site.paths()) == (900, ["/late", "/soon", "/q"])
    assert site.visits[-1].at - site.visits[-2].at >= 1


def test_not_modified_counts_only_from_the_address_that_was_asked(system, site):
    site["/p"], site["/q"] = redirect("/q"), Answer(status=304)
    conditions = {"If-None-Match": '"1"'}
    assert fetch(system, site / "p", final_url=site / "q", conditions=conditions).download is None
    assert fetch(system, site / "p", final_url=site / "p", conditions=conditions).code == "http-304"


def test_a_server_that_refuses_conditions_is_asked_without(system, site):
    site["/p"] = lambda visit: Answer(status=412) if "if-none-match" in visit.headers else "page"
    fetched = fetch(system, site / "p", final_url=site / "p", conditions={"If-None-Match": '"1"'})
    assert fetched.download.content == b"page"
