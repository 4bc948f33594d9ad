from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.commands import eventually
from tests.support.crawling import crawlers, where
from tests.support.pages import filed_pages, html_of, new_page
from tests.support.sites import Answer
from tests.support.web import PHONE, click, faults_of, press


@pytest.fixture
def learned(web):
    web.directory.add(filed_pages())
    web.directory.learn()
    return web


def test_a_file_chosen_before_the_script_arrives_is_previewed(acird, web):
    page, held = web.open(), []
    page.route("**/live.js", lambda route: held.append(route))
    page.goto("add", wait_until="commit")
    page.locator("[type=file]").set_input_files(acird.file("a.jsonl", [{"url": "urn:1"}]))
    eventually(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    expect(page.locator("#preview")).to_contain_text("1 new")


def test_a_file_is_imported_once_and_its_report_outlasts_a_reload(acird, web):
    page = web.open("add", viewport=PHONE)
    page.locator("[type=file]").set_input_files(acird.file("a.jsonl", filed_pages(2)))
    expect(page.locator(".class-tree li li")).to_have_count(4)
    assert faults_of(page) == []
    page.get_by_role("button", name="Import", exact=True).dblclick()
    expect(page.locator("#done")).to_contain_text("Imported a.jsonl")
    page.reload()
    expect(page.locator("main")).to_contain_text("8 rows: 8 new")
    click(page, "← Past submissions", "link")
    expect(page.locator("main li")).to_have_count(1)


def test_pasted_addresses_are_listed_and_a_failure_is_tried_again(web, site):
    web.directory.add(filed_pages(1))
    site["/a"] = [Answer(status=404), "<title>Back again</title>yacht"]
    page = web.open("add", viewport=PHONE)
    page.get_by_label("Addresses", exact=True).fill(site / "a")
    page.get_by_role("combobox").fill("Sailing")
    click(page, "Crawl")
    row = page.locator("#pages li")
    with crawlers(web.system):
        expect(row).to_contain_text("404")
        expect(row).to_contain_text("Sport › Sailing")
        assert faults_of(page) == []
        click(page, "Try again")
        eventually(lambda: page.wait_for_timeout(10) or len(site.paths()) == 2)
    expect(row).to_contain_text("Queued")


def bookmarklet_of(page):
    page.goto("add")
    return unquote(page.locator("#bookmarklet").get_attribute("href")).removeprefix("javascript:")


def run_bookmarklet(page, script):
    with page.expect_popup() as opened:
        page.evaluate(script)
    opened.value.wait_for_load_state()
    return opened.value


def test_the_bookmarklet_files_the_page_being_read_and_later_moves_it(learned, site):
    page = learned.open()
    site["/p"] = html_of(new_page("Money/Shops")) + "<p id=last>Opening hours</p>"
    script = bookmarklet_of(page)
    page.goto(site / "p")
    page.evaluate("getSelection().selectAllChildren(document.getElementById('last'))")
    quick = run_bookmarklet(page, script)
    expect(quick.locator(".choices button").first).to_contain_text("Money › Shops")
    quick.locator(".choices button").first.click()
    expect(quick.locator("#whereabouts")).to_contain_text("This page is in Money › Shops.")
    stored = where(learned.system, site / "p")
    assert (stored.filings[0].source, stored.description) == ("editor", "Opening hours")

    quick.reload()
    assert faults_of(quick) == []
    quick.get_by_role("combobox").fill("Sailing")
    press(quick, "Enter")
    expect(quick.locator("#whereabouts")).to_contain_text("This page is in Sport › Sailing.")
    click(quick, "Undo u")
    expect(quick.locator("#whereabouts")).to_contain_text("This page is in Money › Shops.")


@pytest.mark.once
def test_the_bookmarklet_sends_the_main_text(web, site):
    page = web.open()
    script = bookmarklet_of(page)
    links = "<li><a href=a>Home</a><li><a href=b>Shop</a><li><a href=c>Contact</a>"
    cookies = "We use cookies to improve your experience. " * 25
    text = "<p>They <b>run</b> along the tide line, and pick worms from the sand.</p>"
    article = f"<h1>Plovers</h1>{text}"
    layouts = [
        f"<div id=cookie-bar>{cookies}<button>OK</button></div><nav>{links}</nav>{article}",
        f"<div>{cookies}</div><ul>{links}</ul>{article}<footer>A charity</footer>",
        f"<div>{cookies}<button>OK</button></div><ul>{links}</ul><h2>Plovers</h2>{text}",
        f"<aside><article>Teaser</article></aside><main><nav>{links}</nav>{article}</main>",
        f"<div class=has-sidebar><h2>Plovers</h2>{text}<div class=sidebar>Join us</div></div>",
        f"{article}<div style='position: fixed'>Subscribe</div><p hidden>Empty basket</p>",
    ]
    main_text = "Plovers\nThey run along the tide line, and pick worms from the sand."
    expected = dict.fromkeys(layouts, main_text) | {f"<nav>{links}</nav>": "Home\nShop\nContact"}
    for html, wanted in expected.items():
        site["/p"] = html
        page.goto(site / "p")
        opened = page.evaluate(f"new Promise((open) => {script})")
        assert parse_qs(urlsplit(opened).query)["text"] == [wanted], html
