"""What the relay hands to a browser. tests/browser has the tests with one."""

import asyncio

import pytest

from acird.formats.pointers import Served
from acird.storage.catalog.job_kinds import Priority
from acird_services.crawler.browser.relay import Question, Relay
from acird_services.crawler.browser.script_cache import ScriptCache
from acird_services.crawler.fetcher import Fetched

URL = "http://site.test/"


@pytest.mark.parametrize(
    ("sent_type", "content", "encoding"),
    [
        ("text/html; charset=gbk", b"<div id=app>", "gbk"),
        ("text/html", b"<meta charset=big5><div id=app>", "Big5"),
        ("text/html", "<title>Café</title><div id=app>".encode(), "UTF-8"),
    ],
)
def test_a_shell_is_shown_in_its_own_encoding(sent_type, content, encoding):
    page, shell = Fetched(URL, False, None), Served(URL, sent_type, content)
    relay = Relay(None, ScriptCache(), page, shell, Priority.BULK, 0)
    answer = asyncio.run(relay.answer(Question(URL, "GET", "Document", {}, replaces_page=True)))
    assert dict(answer.headers)["Content-Type"] == f"text/html; charset={encoding}"
