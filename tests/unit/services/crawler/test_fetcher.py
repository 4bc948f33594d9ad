"""What the crawler does with each kind of answer. Every server is the test's own."""

import gzip
import ssl
import time
from itertools import repeat

import pytest
import trustme

from acird import limits
from acird.errors import InputError
from acird.stages.ingest.intake import submit_urls
from tests.support.commands import eventually
from tests.support.crawling import change_settings, crawl, crawlers, wait_for, where
from tests.support.documents import pdf_of
from tests.support.fetcher import fetch
from tests.support.sites import Answer, redirect


def causes(submission):
    return " ".join(problem.cause for problem in submission.failures)


def test_a_page_is_fetched_with_an_honest_name(directory, system, site):
    site["/p"] = "<title>Otters</title><p>River otters"
    assert crawl(system, site / "p", classes=["Animals"]).done == 1
    [hit] = directory.search("otter").pages
    assert (hit.title, hit.classes) == ("Otters", ["Animals"])
    assert {visit.headers["user-agent"].partition("/")[0] for visit in site.visits} == {"ACIRD"}


@pytest.mark.parametrize(
    "url", ["file:///etc/hostname", "ftp://127.0.0.1/", "javascript:1", "http://", "not an address"]
)
def test_only_web_addresses_are_accepted(system, url):
    with pytest.raises(InputError):
        submit_urls(system, [url])


def test_loopback_is_refused_by_default_by_address_and_by_name(system, site):
    change_settings(system, allow_hosts=[])
    urls = [site / "p", f"http://inside.test:{site.port}/p"]
    assert (
        causes(crawl(system, *urls, names={"inside.test": "127.0.0.1"})).count("ACIRD_ALLOW_HOSTS")
        == 2
    )
    assert site.visits == []


@pytest.mark.parametrize("path", ["/p", "/robots.txt"])
def test_a_redirect_cannot_lead_to_a_private_address(system, site, make_site, path):
    forbidden = make_site(host="127.0.0.2")
    site["/p"] = "page"
    site[path] = redirect(forbidden / "secret")
    assert "ACIRD_ALLOW_HOSTS" in causes(crawl(system, site / "p"))
    assert forbidden.visits == []


def test_a_name_that_changes_its_address_never_reaches_the_private_one(system, site):
    site["/p"] = "page"
    names = {"shifty.test": ["127.0.0.1", "127.0.0.2"]}
    submission = crawl(system, f"http://shifty.test:{site.port}/p", names=names)
    assert submission.done or "ACIRD_ALLOW_HOSTS" in causes(submission)


def test_robots_rules_are_obeyed(system, site):
    site["/robots.txt"] = (
        "\ufeffUser-agent: *\nDisallow: /private\nAllow: /private/open\nDisallow: /*.cgi$"
    )
    site.fallback = lambda visit: visit.path
    submission = crawl(system, site / "private/x", site / "private/open", site / "run.cgi")
    assert (site.paths(), causes(submission).count("robots.txt")) == (["/private/open"], 2)


def test_a_failing_robots_file_postpones(system, site):
    site["/robots.txt"] = Answer(status=503)
    submission = crawl(system, site / "p")
    assert (submission.postponed, submission.failed, site.paths()) == (1, 0, [])


def test_a_crawl_delay_holds_across_crawlers_and_other_hosts_go_first(system, make_site):
    slow, quick = make_site(), make_site()
    slow["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3"
    slow.fallback = quick.fallback = lambda visit: visit.path
    started = time.time()
    with crawlers(system, 4):
        submissions = []
        for number in range(20):
            submissions.append(submit_urls(system, [slow / number]))
            time.sleep(0.02)
        wait_for(system, submit_urls(system, [quick / "p"]))
        for each in submissions:
            wait_for(system, each)
    times = [visit.at for visit in slow.visits if visit.path != "/robots.txt"]
    assert len(times) == 20
    # A stalled crawler may use its turn late, but none can use one early.
    assert all(at - started >= 0.3 * turn for turn, at in enumerate(times))
    assert quick.visits[-1].at < times[-1]


def test_one_address_overtakes_ten_thousand(system, site):
    change_settings(system, host_delay=0.2)
    site.fallback = lambda visit: visit.path
    submit_urls(system, [site / number for number in range(10_000)])
    with crawlers(system):
        eventually(site.paths)
        wait_for(system, submit_urls(system, [site / "urgent"]))
    assert site.paths().index("/urgent") < 200


def test_retry_after_is_waited_out(system, site):
    site["/p"] = [Answer(status=429, headers={"Retry-After": "2"}), "at last"]
    assert crawl(system, site / "p").done == 1
    assert site.visits[-1].at - site.visits[-2].at >= 2


def test_redirects(system, site):
    site["/a"], site["/a/"] = redirect("/a/", 301), "slash"
    site["/gate"] = lambda v: (
        "inside"
        if v.headers.get("cookie") == "seen=1"
        else redirect("/gate", **{"Set-Cookie": "seen=1"})
    )
    site["/x"], site["/y"] = redirect("/y"), redirect("/x")
    site["/old"], site["/new"] = redirect("/new", 301), "moved here"
    site["/out"] = redirect("file:///etc/hostname")
    crawl(system, *(site / path for path in ("a", "gate", "x", "old", "out")))
    assert [where(system, site / path).excerpt for path in ("a", "gate")] == ["slash", "inside"]
    assert [where(system, site / path).link for path in ("a", "old")] == ["live", "moved"]
    assert (
        where(system, site / "x").cause
        == f"redirect loop: {site / 'x'} → {site / 'y'} → {site / 'x'}"
    )
    assert "only http and https" in where(system, site / "out").cause


def test_ten_redirects_are_followed_and_no_more(system, site):
    site.fallback = lambda v: (
        redirect(f"/{int(v.path[1:]) - 1}") if v.path[1:].isdigit() else Answer(status=404)
    )
    site["/0"] = "end"
    [problem] = crawl(system, site / 10, site / 11).failures
    assert (problem.url, problem.cause) == (site / 11, "past the limit of 10 redirects")


def test_frames_refreshes_and_international_names_lead_to_the_content(directory, system, site):
    site["/set"] = (
        '<title>Framed</title><base href="/in/"><frameset><frame src="menu"><frame src="main"></frameset>'
    )
    site["/in/menu"], site["/in/main"] = "<a href=more>menu</a>", "<p>walrus"
    site["/in/more"] = "narwhal"
    site["/refresh"], site["/target"] = (
        '<meta http-equiv="Refresh" content="0; URL=\'/target\'">',
        "beluga",
    )
    site["/idn"] = "orca"
    international = f"http://bücher.test:{site.port}/idn"
    crawl(
        system,
        site / "set",
        site / "refresh",
        international,
        depth=1,
        names={"xn--bcher-kva.test": "127.0.0.1"},
    )
    found = [
        directory.search(word).pages[0].url for word in ("walrus", "narwhal", "beluga", "orca")
    ]
    assert found == [site / "set", site / "in/more", site / "refresh", international]


def test_pdf_and_plain_text_are_read_and_pictures_are_not(directory, system, site):
    site["/a"] = Answer(pdf_of("Annual puffin census"), headers={"Content-Type": "application/pdf"})
    site["/b"] = Answer(b"Notes\n<b>gannet</b>", headers={"Content-Type": "text/plain"})
    site["/c"] = Answer(b"\x89PNG", headers={"Content-Type": "image/png"})
    assert "image/png is not" in causes(crawl(system, site / "a", site / "b", site / "c"))
    assert [directory.search(word).pages[0].title for word in ("puffin", "gannet")] == [
        "Annual puffin census",
        "Notes",
    ]


@pytest.mark.parametrize(
    "answer",
    [
        Answer(repeat(b"x" * 65_536, 1_000)),
        Answer(gzip.compress(bytes(limits.PAGE_BYTES + 1)), headers={"Content-Encoding": "gzip"}),
        Answer(
            gzip.compress(bytes(limits.PAGE_BYTES + 1)),
            headers={"Content-Type": "application/gzip"},
        ),
    ],
    ids=["endless", "encoded bomb", "gzip file"],
)
def test_a_body_stops_at_the_limit(system, site, answer):
    site["/p"] = answer
    assert "limit of 10 MB" in causes(crawl(system, site / "p"))


def test_a_dripping_body_stops_at_the_time_limit(system, site, monkeypatch):
    monkeypatch.setattr(limits, "FETCH_SECONDS", 1)
    site["/p"] = lambda _: Answer(time.sleep(0.1) or b"x" for _ in range(100))
    assert "limit of 1 s" in causes(crawl(system, site / "p"))


def test_a_hosts_own_headers_do_not_follow_a_redirect(system, site, make_site):
    other = make_site()
    site["/p"], other["/q"] = redirect(other / "q"), "elsewhere"
    change_settings(system, host_headers={site.url: {"Authorization": "Bearer inside"}})
    assert crawl(system, site / "p").done == 1
    assert {visit.headers.get("authorization") for visit in site.visits} == {"Bearer inside"}
    assert {visit.headers.get("authorization") for visit in other.visits} == {None}


def test_a_private_authority_is_trusted_only_when_named(system, make_site, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = make_site(tls=context)
    site["/p"] = "secure"
    assert "ACIRD_CRAWL_CA_FILE" in causes(crawl(system, site / "p"))
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    change_settings(system, crawl_ca_file=tmp_path / "ca.pem")
    assert crawl(system, site / "p").done == 1


def test_a_proxy_carries_requests_but_does_not_lift_the_guard(system, site):
    site["http://far.test/p"] = "by proxy"
    change_settings(system, proxy=site.url, allow_hosts=[])
    submission = crawl(
        system, "http://far.test/p", "http://near.test/p", names={"near.test": "127.0.0.2"}
    )
    assert (submission.done, "ACIRD_ALLOW_HOSTS" in causes(submission)) == (1, True)
    assert not any("near" in path for path in site.paths())


@pytest.mark.parametrize(
    ("key", "schemes"),
    [
        ("Wiki.test:{}", ["https"]),
        ("https://wiki.test:{}/", ["https"]),
        ("http://wiki.test:{}", ["http"]),
    ],
)
def test_a_hosts_headers_go_unencrypted_only_if_their_key_says_so(
    system, make_site, tmp_path, key, schemes
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("wiki.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    sites = {"http": make_site(), "https": make_site(tls=context)}
    headers = {key.format(site.port): {"X-Key": "secret"} for site in sites.values()}
    change_settings(system, crawl_ca_file=tmp_path / "ca.pem", host_headers=headers)
    for scheme, site in sites.items():
        fetch(system, f"{scheme}://wiki.test:{site.port}/p", names={"wiki.test": "127.0.0.1"})
    assert [
        scheme for scheme, site in sites.items() if "x-key" in site.visits[-1].headers
    ] == schemes
