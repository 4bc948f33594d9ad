import shutil
from contextlib import nullcontext
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from deploy.local import free_port
from tests.support.proxies import proxy_before
from tests.support.web import Web

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert program, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def new_context(browser):
    """Browsers that fail the test on a script error, a broken policy or a request to another host."""
    contexts, problems = [], []

    def watch(page):
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on(
            "console",
            lambda line: "Content Security Policy" in line.text and problems.append(line.text),
        )

    def make(**options):
        contexts.append(context := browser.new_context(ignore_https_errors=True, **options))
        context.on("request", lambda each: is_own(each.url) or problems.append(each.url))
        context.set_default_timeout(30_000)
        context.on("page", watch)
        return context

    yield make
    for context in contexts:
        context.close()
    assert problems == []


def is_own(url):
    return urlsplit(url).hostname == "127.0.0.1"


def pytest_generate_tests(metafunc):
    """Each test of the web app runs directly, and through Caddy with TLS at a sub-path."""
    if "web" not in metafunc.fixturenames:
        return
    is_once = metafunc.config.getoption("cluster") or metafunc.definition.get_closest_marker("once")
    metafunc.parametrize("web", ["proxy"] if is_once else ["direct", "proxy"], indirect=True)


@pytest.fixture
def directory(any_directory):
    return any_directory


@pytest.fixture
def web(request, directory, acird, new_context):
    port = free_port()
    with proxy_before(port) if request.param == "proxy" else nullcontext() as proxy:
        app = Web(directory, acird, new_context, port, proxy)
        yield app
        app.stop()


def pytest_collection_modifyitems(config, items):
    def is_left_out(item):
        return item.path.parent.name == "browser" and not item.get_closest_marker("on_cluster")

    if config.getoption("cluster"):
        items[:] = [item for item in items if not is_left_out(item)]
