"""Each screen, through the proxy: axe, its width, hostile text, and links that keep the sub-path."""

from urllib.parse import urlsplit

import pytest
from fastapi.routing import iter_route_contexts
from playwright.sync_api import expect

from acird_services.gateway.app import create_app
from tests.support.screens import HOSTILE, SCREENS, SCREENS_OF_THINGS, every_screen, fill
from tests.support.web import PHONE, faults_of

# What is no screen, and the reference, which has a test of its own.
OTHER_ROUTES = """
    /picker /review/cards /export/backup /sign-in/provider /sign-in/callback /docs
""".split()
OWN_ADDRESSES = """() => [...document.querySelectorAll("[href], [src], [action], [data-suggest]")]
    .flatMap((each) => ["href", "src", "action", "data-suggest"].map((name) => each.getAttribute(name)))
    .filter((address) => address?.startsWith("/"))"""


def faults_on(page, path, language):
    status = page.goto(path).status
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    expect(page.locator("html")).to_have_attribute("lang", language)
    assert status in (200, 404, 422), path
    assert (status == 200) == (page.locator("#error").count() == 0), path
    assert page.locator("main script, main img, a[href^=file]").count() == 0, path
    astray = [each for each in page.evaluate(OWN_ADDRESSES) if not each.startswith("/acird/")]
    return faults_of(page) + [(path, each) for each in astray]


@pytest.mark.once
def test_every_screen_of_a_full_directory(web):
    paths = every_screen(**fill(web.directory))
    desktop = web.open(locale="en-GB")
    phone = web.open(locale="zh-TW", color_scheme="dark", viewport=PHONE)
    assert [each for path in paths for each in faults_on(desktop, path, "en")] == []
    assert [each for path in paths for each in faults_on(phone, path, "zh-Hant")] == []
    desktop.goto("search?q=apple+alert")
    expect(desktop.locator(".hit h2").first).to_have_text(HOSTILE)


@pytest.mark.once
def test_every_screen_of_an_empty_directory(web):
    phone = web.open(locale="zh-CN", viewport=PHONE)
    assert [each for path in SCREENS for each in faults_on(phone, path, "zh-Hans")] == []


def test_no_screen_is_left_out(system):
    listed = [urlsplit(each).path.removeprefix("./") for each in SCREENS + SCREENS_OF_THINGS]
    left_out = [
        route.path
        for route in iter_route_contexts(create_app(system, is_open=True).routes)
        if "GET" in (route.methods or ()) and ".web." in route.endpoint.__module__
        if not any(route.path_regex.match(f"/{path}") for path in listed)
    ]
    assert sorted(left_out) == sorted(OTHER_ROUTES)
