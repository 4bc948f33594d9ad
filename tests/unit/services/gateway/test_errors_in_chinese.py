"""Provoke real failures through the web app, and find no English on a Chinese screen."""

import re
from importlib import import_module
from pkgutil import walk_packages

import pytest
from fastapi.testclient import TestClient

from acird_services.gateway import web
from acird_services.gateway.app import create_app
from tests.support.crawling import crawl, crawlers
from tests.support.loose_words import readable_texts
from tests.support.sites import Answer
from tests.support.sources import add

BROWSER = {"Accept": "text/html", "Accept-Language": "zh-TW"}
# Names such as "CSL JSON" are no prose, and neither is a command in backquotes.
_PROSE = re.compile(r"\b[A-Za-z][a-z]* [a-z]{2,}\b")
_COMMAND = re.compile(r"`.*?`")


@pytest.fixture
def browser(directory):
    directory.add([{"url": "urn:x:1", "title": "帆船", "text": "帆船", "classes": ["運動/帆船"]}])
    app = create_app(directory.system, is_open=True)
    return TestClient(app, "http://localhost:8000", headers=BROWSER)


def english_in(response):
    texts = readable_texts(response.text)
    assert texts
    return [text for text in texts if _PROSE.search(_COMMAND.sub("", text))]


def assert_says(response, *sentences):
    assert english_in(response) == []
    shown = "".join(readable_texts(response.text))
    assert [each for each in sentences if each not in shown] == []


def screens_and_forms():
    for module in walk_packages(web.__path__, f"{web.__name__}."):
        router = getattr(import_module(module.name), "router", None)
        for route in router.routes if router else []:
            yield from ((method, route.path) for method in route.methods)


def test_every_route_refuses_nonsense_in_chinese(browser):
    fields = "action change chosen depth every kind name offset path reason sort tag target url"
    refusals = 0
    for method, path in screens_and_forms():
        for subject, value in (("1", None), ("1", "亂"), ("999", "1"), ("亂", "-1")):
            sent = dict.fromkeys(fields.split(), value) if value else {}
            place = {"params": sent} if method == "GET" else {"data": sent}
            response = browser.request(method, re.sub("{.*?}", subject, path), **place)
            if response.status_code >= 400:
                refusals += 1
                assert english_in(response) == [], (method, path, subject, value)
    assert refusals > 100


def test_refusals_say_what_is_wrong(browser):
    assert_says(browser.get("/nowhere"), "這個網址沒有任何內容")
    assert_says(browser.get("/pages/x"), "這個網址沒有任何內容")
    assert_says(browser.put("/review"), "無法以這種方式開啟")
    assert_says(browser.get("/pages/99"), "沒有編號為 99 的網頁")
    assert_says(
        browser.get("/search", params={"q": "before:2024-13-45"}), "before:2024-13-45 不是日期"
    )
    assert_says(browser.post("/pages/1/edit", data={"saved": "{0}"}), "儲存於：「{0}」不是")
    assert_says(browser.post("/sources", data={"url": "/"}), "資料夾只能從命令列新增")
    assert_says(browser.post("/add/file"), "缺少檔案")
    assert_says(browser.post("/add/urls", data={"urls": "ftp://x"}), "只能抓取 http 和 https")
    assert_says(browser.post("/sources", headers={"Origin": "null"}), "不接受來自其他網站")
    broken = {"Content-Type": "multipart/form-data"}
    assert_says(browser.post("/add/file", content=b"x", headers=broken), "無法讀取表單：")


@pytest.mark.parametrize(
    ("language", "sentence"),
    [("en", "Days between runs: give a number"), ("zh-CN", "运行间隔（天）：请输入数字")],
)
def test_a_field_goes_by_its_label(browser, language, sentence):
    form = {"url": "http://127.0.0.1/", "every": "often"}
    assert (
        sentence in browser.post("/sources", data=form, headers={"Accept-Language": language}).text
    )


def test_programs_still_get_english(browser):
    assert browser.get("/api/v1/pages/99").json() == {"detail": "there is no page with id 99"}
    assert browser.get("/api/v1/nowhere").json() == {"detail": "Not Found"}


def test_an_import_says_in_chinese_what_it_skipped(browser):
    rows = [
        "{",
        "[1]",
        '{"title": "無"}',
        '{"url": "javascript:0"}',
        '{"url": "urn:x:2", "text": "文", "saved": "昨天", "tags": 3}',
        '{"url": "urn:x:3", "text": ["文"]}',
    ]
    files = {
        "a.jsonl": ("\n".join(['{"url": "urn:x:0", "text": "文"}', *rows]), "不是有效的 JSON"),
        "a.csv": ("url,title\n亂,亂\nhttp://a.test/,一,二,三", "比標題列多"),
        "a.pdf": ("%PDF-1.4", "無法讀取這個 PDF"),
        "a.ttl": ("亂", "不是有效的 "),
        "a.rar": ("Rar!", "RAR 壓縮檔"),
        "a.zip": ("PK\x03\x04", "zip 壓縮檔"),
    }
    for name, (content, sentence) in files.items():
        response = browser.post("/add/file", files={"file": (name, content)}, data={"preview": "1"})
        assert_says(response, sentence)


def test_the_causes_of_a_crawl_and_of_a_run_are_in_chinese(browser, system, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site["/picture"] = Answer("x", headers={"Content-Type": "image/png"})
    site["/wall"] = "<title>登入</title><input type=password>"
    causes = {
        "closed": "robots.txt 不允許",
        "picture": "無法讀取 image/png",
        "wall": "網址顯示的是登入表單",
        "gone": "網站回應 HTTP 404",
    }
    submission = crawl(system, *(site / name for name in causes))
    assert_says(browser.get(f"/submissions/{submission.id}"), *causes.values())
    assert_says(browser.get("/operations"), causes["closed"], causes["gone"])
    for page_id, cause in enumerate(causes.values(), 2):
        assert_says(browser.get(f"/pages/{page_id}"), cause)

    with crawlers(system):
        add(system, site / "lost")
    assert_says(browser.get("/sources/1"), causes["gone"])
    assert_says(browser.get("/sources"), causes["gone"])
