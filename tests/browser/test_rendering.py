"""Pages that need JavaScript, crawled with a real Chromium."""

import json
import os
import threading
import time
from contextlib import suppress

import psutil
import pytest

from acird import limits
from acird.stages.ingest.intake import submit_urls
from acird_services.crawler import renderer
from acird_services.crawler.browser import views
from tests.support.commands import eventually
from tests.support.crawling import change_settings, crawl, crawlers, wait_for, where
from tests.support.shells import script, shell
from tests.support.sites import Answer, redirect


@pytest.fixture(autouse=True)
def _one_browser(monkeypatch):
    """So that each page meets the browser that the one before it left."""
    monkeypatch.setattr(renderer, "_BULK_BROWSERS", 1)


def browsers_below(process):
    children = process.children(recursive=True)
    return [each for each in children if "chrom" in (fact_of(each, "name") or "")]


def fact_of(process, name):
    """None if the process has ended, as it may at any moment."""
    try:
        return getattr(process, name)()
    except psutil.NoSuchProcess:
        return None


def have_ended(processes):
    _, alive = psutil.wait_procs(processes, 0)
    return all(fact_of(each, "status") in (None, psutil.STATUS_ZOMBIE) for each in alive)


def test_pages_are_read_as_their_scripts_leave_them(system, site):
    site["/module"] = shell() + "<script type=module src=/latest.js></script>"
    site["/latest.js"] = redirect("/v2/main.js")
    site["/v2/main.js"] = script("import words from './words.js'; show(words)")
    site["/v2/words.js"] = script("export default 'From a module'")
    site["/timer"] = shell("show('Loading…'); setTimeout(() => show('After a while'), 1200)")
    site["/shadow"] = shell(
        "show('Slotted'); root.attachShadow({mode: 'open'}).innerHTML = '<p><slot></slot> in shadow'"
    )
    site["/cookie"] = Answer(
        shell("fetch('/me').then((r) => r.text()).then(show)"), headers={"Set-Cookie": "id=7"}
    )
    site["/me"] = lambda visit: f"Cookie {visit.headers.get('cookie')}"
    site["/worker"] = shell("new Worker('/w.js').onmessage = (event) => show(event.data)")
    site["/w.js"] = script("postMessage('From a worker')")
    site["/unlabelled"] = Answer(shell("alert(1); show('中文 café')").encode())
    site["/leaves"] = shell("location = '/plain'")
    site["/plain"] = "<p>Somewhere else"
    site["/lively"] = shell("""
        show('<p>Lively<img src=/a.png><video src=/a.mp4></video><b id=clock></b>');
        new FontFace('a', 'url(/a.woff)').load();
        fetch('/order', {method: 'POST'}); navigator.sendBeacon('/beacon');
        setInterval(() => fetch('/poll'), 100)""")
    expected = {
        "module": "From a module",
        "timer": "After a while",
        "shadow": "Slotted in shadow",
        "cookie": "Cookie id=7",
        "worker": "From a worker",
        "unlabelled": "中文 café",
        "leaves": "Somewhere else",
        "lively": "Lively",
    }
    before = browsers_below(psutil.Process())
    assert crawl(system, *(site / name for name in expected)).failures == []
    assert {name: where(system, site / name).excerpt for name in expected} == expected
    assert {where(system, site / name).link for name in expected} == {"live"}
    assert not {"/a.png", "/a.mp4", "/a.woff", "/favicon.ico"} & set(site.paths())
    assert {(visit.method, visit.headers["user-agent"][:5]) for visit in site.visits} == {
        ("GET", "ACIRD")
    }
    assert set(browsers_below(psutil.Process())) <= set(before)


def test_routes_and_links_that_scripts_make_are_followed(directory, system, site):
    views_by_route = {
        "": "<p>Welcome <a href='#/tax'>Tax</a> <a href='#!cats'>Cats</a> <a href=about>About</a>",
        "#/tax": "Deductions",
        "#!cats": "Whiskers",
    }
    site["/app/"] = shell(f"show({json.dumps(views_by_route)}[location.hash])")
    site["/app/about"] = "<p>Founders"
    assert crawl(system, site / "app/", depth=1).done == 4
    for word, path in (("deductions", "#/tax"), ("whiskers", "#!cats"), ("founders", "about")):
        assert [hit.url for hit in directory.search(word).pages] == [site / f"app/{path}"]


def test_a_recrawl_sees_new_content_and_keeps_the_old_through_an_outage(system, site):
    page = shell("", "/app.js")
    site["/"] = lambda visit: Answer(
        page, 304 if "if-none-match" in visit.headers else 200, {"ETag": '"1"'}
    )
    with crawlers(system):

        def text_with(answer):
            site["/app.js"] = answer
            wait_for(system, submit_urls(system, [site / ""]))
            return where(system, site / "").excerpt

        assert text_with(script("show('Monday soup')")) == "Monday soup"
        assert text_with(script("show('Tuesday stew')")) == "Tuesday stew"
        site["/menu"] = Answer(status=503, headers={"Retry-After": "3600"})
        assert text_with(script("fetch('/menu').catch(() => show('Oops'))")) == "Tuesday stew"
    assert "/menu was not loaded: HTTP 503" in where(system, site / "").why


def test_a_dozen_scripts_keep_the_pace_and_their_wait_is_not_the_pages_time(system, site):
    change_settings(system, host_delay=0.5, parse_seconds=4)
    site.fallback = script("window.count = (window.count ?? 0) + 1")
    site["/"] = shell("show(`Ran ${count}`)", *(f"/{number}.js" for number in range(12)))
    started = time.time()
    crawl(system, site / "")
    assert where(system, site / "").excerpt == "Ran 12"
    # A busy site may notice a request late, but none can come before its turn.
    assert all(visit.at - started >= 0.5 * turn for turn, visit in enumerate(site.visits))


def test_a_page_past_a_limit_fails_alone_and_by_name(system, site, monkeypatch):
    monkeypatch.setattr(limits, "RENDER_REQUESTS", 10)
    monkeypatch.setattr(limits, "RENDER_BYTES", 2_000_000)
    monkeypatch.setattr(views, "_QUIET_WHILE_EMPTY", 0.5)
    change_settings(system, parse_megabytes=200, parse_seconds=600)
    site.fallback = "x" * 900_000
    site["/robots.txt"] = "User-agent: *\nDisallow: /hidden.js"
    site["/memory"] = shell("const a = new Uint8Array(4e8).fill(1); while (a[0]);")
    site["/requests"] = shell("for (let n = 0; n < 20; n++) fetch('/robots.txt?' + n)")
    site.routes |= {f"/robots.txt?{number}": "" for number in range(20)}
    site["/bytes"] = shell("for (let n = 0; n < 4; n++) fetch('/big?' + n)")
    site["/empty"] = shell("", "/hidden.js")
    site["/good"] = shell("show('Unharmed')")
    causes = {
        "memory": "200 MB of memory",
        "requests": "10 requests",
        "bytes": "limit of 2 MB",
        "empty": "hidden.js was not loaded: the site's robots.txt",
    }
    submission = crawl(system, *(site / name for name in (*causes, "good")))
    assert (submission.done, submission.failed) == (1, len(causes))
    for name, cause in causes.items():
        assert cause in where(system, site / name).why
    assert where(system, site / "good").excerpt == "Unharmed"


def test_a_hanging_script_is_stopped(system, site):
    change_settings(system, parse_seconds=1)
    site["/"] = shell("while (true);")
    [failure] = crawl(system, site / "").failures
    assert failure.cause == "running its scripts is past the limit of 1 s"


def test_a_page_is_tried_again_in_a_new_browser_after_a_crash(system, site):
    others = set(browsers_below(psutil.Process()))

    def crash(_):
        for process in set(browsers_below(psutil.Process())) - others:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return Answer(status=404)

    site["/"] = shell("", "/app.js")
    site["/app.js"] = [crash, script("show('Second time')")]
    assert crawl(system, site / "").failures == []
    assert where(system, site / "").excerpt == "Second time"


def test_no_browser_outlives_a_command_that_is_killed(acird, site):
    has_begun = threading.Event()
    site["/"] = shell("while (true);", "/app.js")
    site["/app.js"] = lambda _: has_begun.set() or script("")
    command = acird.start("add", site / "")
    assert has_begun.wait(60)
    processes = psutil.Process(command.pid).children(recursive=True)
    browsers = browsers_below(psutil.Process(command.pid))
    lines = [" ".join(fact_of(each, "cmdline") or []) for each in browsers]
    assert lines
    assert any("--no-sandbox" in line for line in lines) == (os.geteuid() == 0)
    command.kill()
    eventually(lambda: have_ended(processes))
