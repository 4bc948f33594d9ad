"""A page's scripts reach nothing that the crawler may not. Every server is the test's own."""

import re
import select
import socket
from contextlib import ExitStack
from json import dumps
from pathlib import Path

import pytest

from acird_services.crawler import guard
from acird_services.crawler.browser import chromium, relay
from tests.support.crawling import change_settings, crawl, where
from tests.support.shells import script, shell
from tests.support.sites import Answer, redirect

FORBIDDEN = "127.0.0.2"
WAYS_OUT = Path(__file__).with_name("ways_out.js").read_text()
WAYS = re.findall(r"^  (\w+): (?:async )?\(to\)", WAYS_OUT, re.MULTILINE)


class Trap:
    """A port that notices any TCP connection or UDP packet, and answers none."""

    def __init__(self, stack):
        stream = stack.enter_context(socket.create_server((FORBIDDEN, 0)))
        packets = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        packets.bind(stream.getsockname())
        self.sockets, self.address = [stream, packets], f"{FORBIDDEN}:{stream.getsockname()[1]}"

    def was_reached(self):
        return bool(select.select(self.sockets, [], [], 0)[0])


@pytest.fixture
def ways_that_get_out(system, site, monkeypatch):
    def run():
        # Otherwise WebRTC would pass the traps over only because they are on loopback.
        flags = [*chromium.NO_NETWORK, "--allow-loopback-in-peer-connection"]
        monkeypatch.setattr(chromium, "NO_NETWORK", flags)
        with ExitStack() as stack:
            traps = {way: Trap(stack) for way in WAYS}
            addresses = {way: trap.address for way, trap in traps.items()}
            for address in addresses.values():
                site[f"/redirect?{address}"] = redirect(f"http://{address}/")
                site[f"/worker.js?{address}"] = script(f"fetch('http://{address}/')")
            site["/"] = shell(f"const TRAPS = {dumps(addresses)};{WAYS_OUT}")
            assert crawl(system, site / "").failures == []
            assert where(system, site / "").excerpt == f"Tried {len(WAYS)} ways"
            return {way for way, trap in traps.items() if trap.was_reached()}

    return run


def open_the_network(monkeypatch):
    """Let Chromium reach the forbidden server, and still nothing else."""
    flags = [
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {FORBIDDEN}",
        "--no-proxy-server",
        # WebRTC would announce itself to the local network.
        "--disable-features=WebRtcHideLocalIpsWithMdns,LocalNetworkAccessChecks",
    ]
    monkeypatch.setattr(chromium, "NO_NETWORK", flags)


def lift_the_other_guards(monkeypatch):
    monkeypatch.setattr(chromium, "_PAUSED_REQUESTS", [{"urlPattern": "http://127.0.0.1:*"}])
    monkeypatch.setattr(chromium, "NO_SOCKETS", "")
    monkeypatch.setattr(relay, "PAGE_POLICY", "base-uri *")
    monkeypatch.setattr(relay, "_is_wanted", lambda _: True)


def test_no_way_leads_out(ways_that_get_out, site):
    assert ways_that_get_out() == set()
    assert not [path for path in site.paths() if path.startswith("/worker.js")]


def test_the_lack_of_a_network_holds_alone(ways_that_get_out, monkeypatch):
    lift_the_other_guards(monkeypatch)
    assert ways_that_get_out() == set()


def test_the_other_guards_stop_most_ways_without_it(ways_that_get_out, monkeypatch):
    open_the_network(monkeypatch)
    # Chromium connects for these before it has a request to pause.
    assert ways_that_get_out() <= {"preconnect", "speculation", "frame", "workerTransport"}


def test_the_traps_notice_a_browser_that_is_not_guarded(ways_that_get_out, monkeypatch):
    open_the_network(monkeypatch)
    lift_the_other_guards(monkeypatch)
    # Chromium takes the first three as hints, and the last needs a profile that allows it.
    unsure = {"lookup", "preconnect", "speculation", "serviceWorker"}
    assert ways_that_get_out() | unsure == set(WAYS)


def test_a_script_reads_only_what_a_browser_and_a_crawler_both_may(
    system, site, make_site, tmp_path, monkeypatch
):
    """`stranger` stands for a public site. The others are an intranet, and `wiki` has a token."""
    wiki, stranger, forbidden = make_site(), make_site(host="127.0.0.3"), make_site(host=FORBIDDEN)
    monkeypatch.setattr(guard, "_is_public", lambda address: str(address) == "127.0.0.3")
    change_settings(system, host_headers={wiki.url: {"Authorization": "token"}})
    (file := tmp_path / "own.txt").write_text("file")
    wiki["/open"] = Answer("shared", headers={"Access-Control-Allow-Origin": "*"})
    wiki["/closed"] = site["/private"] = "secret"
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/to-closed"], site["/to-private"] = redirect(wiki / "closed"), redirect("/private")

    def reading(*urls):
        return shell(f"""
            const read = (url) => fetch(url, {{headers: {{authorization: "own"}}}}).then((r) => r.text());
            Promise.all({dumps(urls)}.map((url) => read(url).catch(() => "no")))
                .then((texts) => show(texts.join(" ")))""")

    refused = [wiki / "closed", "/to-closed", "/private", "/to-private", file.as_uri()]
    site["/"] = reading(wiki / "open", *refused)
    stranger["/"] = reading(wiki / "open?stranger")
    site["/leaves"] = shell(f"location = '{forbidden.url}'")
    crawl(system, site / "", stranger / "", site / "leaves")

    assert where(system, site / "").excerpt == "shared no no no no no"
    assert where(system, stranger / "").excerpt == "no"
    assert "ACIRD_ALLOW_HOSTS" in where(system, site / "leaves").why
    assert ("/private" in site.paths(), "/open?stranger" in wiki.paths()) == (False, False)
    assert forbidden.visits == []
    assert {visit.headers["authorization"] for visit in wiki.visits} == {"token"}
    assert "token" not in {visit.headers.get("authorization") for visit in site.visits}
