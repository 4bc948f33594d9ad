"""Cookies within one fetch, as RFC 6265 has them."""

import pytest

from tests.support.crawling import change_settings
from tests.support.fetcher import fetch, fetch_all
from tests.support.sites import redirect

NAMES = dict.fromkeys(
    ["www.corp.test", "sso.corp.test", "other.test", "wiki", "a.sso.corp.test"], "127.0.0.1"
)


def test_a_cookie_from_a_sister_host_opens_the_page(system, site):
    page, gate = (f"http://{host}.corp.test:{site.port}/{host}" for host in ("www", "sso"))
    site["/www"] = lambda visit: visit.headers.get("cookie") or redirect(gate)
    site["/sso"] = redirect(page, **{"Set-Cookie": "seen=1; Domain=corp.test"})
    assert fetch(system, page, names=NAMES).download.content == b"seen=1"


@pytest.mark.parametrize(
    ("cookie", "host", "sent"),
    [
        ("a=b/c==:d", "sso.corp.test", "a=b/c==:d"),
        ('a="b c"; HttpOnly; SameSite=Lax; Odd', "sso.corp.test", 'a="b c"'),
        ("a=1; Domain=.CORP.test", "www.corp.test", "a=1"),
        ("a=1", "www.corp.test", None),
        ("a=1", "a.sso.corp.test", None),
        ("a=1; Domain=other.test", "other.test", None),
        ("a=1; Domain=test", "other.test", None),
        ("a=1; Path=/elsewhere", "sso.corp.test", None),
        ("a=1; Secure", "sso.corp.test", None),
        ("a=1; Max-Age=0", "sso.corp.test", None),
        ("a=1; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "sso.corp.test", None),
    ],
)
def test_a_cookie_goes_only_where_it_belongs(system, site, cookie, host, sent):
    site["/set"] = redirect(f"http://{host}:{site.port}/get", **{"Set-Cookie": cookie})
    site["/get"] = "page"
    assert fetch(system, f"http://sso.corp.test:{site.port}/set", names=NAMES).download
    assert site.visits[-1].headers.get("cookie") == sent


def test_a_cookie_in_a_legacy_encoding_does_not_fail_the_fetch(system, site):
    site["/set"], site["/get"] = redirect("/get", **{"Set-Cookie": "name=\xa4\xa4"}), "page"
    assert fetch(system, site / "set").download


def test_cookies_join_the_operators_and_end_with_the_fetch(system, site):
    change_settings(system, host_headers={site.url: {"Cookie": "login=1"}})
    site["/set"], site["/get"] = redirect("/get", **{"Set-Cookie": "seen=1"}), "page"
    fetch_all(system, [site / "set", site / "get"])
    assert [visit.headers["cookie"] for visit in site.visits[-2:]] == ["login=1; seen=1", "login=1"]


@pytest.mark.parametrize("cookie", ["a=1", "a=1; Domain={}"])
@pytest.mark.parametrize("host", ["wiki", "127.0.0.1", "www.corp.test"])
def test_any_kind_of_host_gets_its_own_cookie_back(system, site, host, cookie):
    site["/set"], site["/get"] = redirect("/get", **{"Set-Cookie": cookie.format(host)}), "page"
    fetch(system, f"http://{host}:{site.port}/set", names=NAMES)
    assert site.visits[-1].headers.get("cookie") == "a=1"
