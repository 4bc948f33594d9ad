import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.support.pages import filed_pages, texts
from tests.support.web import PHONE, click, faults_of, press


@pytest.fixture
def learned(web):
    web.directory.add(filed_pages())
    web.directory.learn()
    return web


def search(page, words):
    page.goto("./")
    page.get_by_role("combobox").fill(words)
    page.keyboard.press("Enter")


def test_search_works_without_javascript(learned):
    page = learned.open(java_script_enabled=False)
    page.goto("./")
    page.get_by_label("Search").fill("bank")
    click(page, "Search")
    page.get_by_text("Why this result").first.click()
    expect(page.get_by_text("Your words on the page").first).to_be_visible()
    click(page, "Next →", "link")
    expect(page.locator(".hit")).to_have_count(5)


def test_a_search_is_corrected_narrowed_sorted_and_mended(learned):
    page = learned.open()
    search(page, "regata")
    expect(page.locator(".respelled")).to_contain_text("Corrected to “regatta”")
    expect(page.locator(".summary")).to_contain_text("more by class")

    page.locator(".tree a", has_text="Sailing").click()
    expect(page.locator(".summary .chip")).to_contain_text("Sport › Sailing")
    click(page, "Newest first", "link")
    expect(page.locator(".sorts [aria-current]")).to_have_text("Newest first")
    expect(page.locator(".tree [aria-current]")).to_contain_text("Sailing")

    search(page, "class:Sport")
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator(".sorts")).to_have_count(0)

    search(page, "yacht after:1/2/2024")
    expect(page.locator("#error")).to_contain_text("is not a date")
    expect(page.get_by_role("combobox")).to_have_value("yacht after:1/2/2024")


@pytest.mark.on_cluster
def test_results_follow_the_typing_and_back_leaves_all_of_it(web):
    web.directory.add(filed_pages(2) + texts("望遠鏡"))
    page, asked = web.open("./"), []
    page.on("request", lambda each: "/search?" in each.url and asked.append(unquote(each.url)))
    box, hits = page.get_by_role("combobox"), page.locator(".hit")
    page.keyboard.type("sail")
    expect(hits).to_have_count(2)
    for unfinished in (" after:20", ' class:"Sp'):
        box.fill("sail" + unfinished)
        expect(page.locator("#found.behind .hit")).to_have_count(2)
    box.fill("")
    expect(page.get_by_text("Recently added")).to_be_visible()

    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "wang", "selectionStart": 4, "selectionEnd": 4}
    )
    page.wait_for_timeout(250)
    keyboard.send("Input.insertText", {"text": "望遠"})
    expect(hits).to_contain_text(["望遠鏡"])
    assert not any("wang" in each for each in asked)
    expect(box).to_be_focused()

    click(page, "Details", "link")
    page.go_back()
    expect(box).to_have_value("望遠")
    box.press("Enter")
    expect(page).not_to_have_url(re.compile("typing"))
    page.go_back()
    expect(page.get_by_text("Recently added")).to_be_visible()
    expect(box).to_have_value("")


def test_results_are_chosen_tagged_and_deleted_and_that_is_undone(web):
    web.directory.add(filed_pages(12))
    page = web.open("./", viewport=PHONE)
    page.keyboard.type("saili")
    page.locator(".hit input").first.check()
    assert faults_of(page) == []
    page.get_by_label("Tags, parted by commas").fill("boats")
    page.keyboard.press("Enter")
    expect(page.locator(".hit").get_by_text("#boats")).to_have_count(1)
    expect(page.locator(".choose:checked")).to_have_count(0)
    page.get_by_label("Choose all 12 that match").check()
    click(page, "Delete")
    expect(page.locator("#done")).to_contain_text("Deleted 12 pages.")
    expect(page.locator(".hit")).to_have_count(0)
    press(page, "u")
    expect(page.locator(".hit")).to_have_count(10)


def test_back_shows_what_is_so_now_and_never_ticks_other_pages(learned):
    page = learned.open("search?q=bank")
    boxes = page.locator(".choose")
    first, *chosen = (boxes.nth(n).get_attribute("value") for n in range(4))
    boxes.nth(1).click()
    boxes.nth(3).click(modifiers=["Shift"])
    expect(page.locator(".choose:checked")).to_have_count(3)
    click(page, "Details", "link")
    click(page, "Delete")
    page.wait_for_url("**/deleted*")
    page.go_back()
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()
    page.wait_for_load_state()
    page.go_back()
    expect(page.locator(f"#page-{first}")).to_have_count(0)
    ticked = page.locator(".choose:checked").evaluate_all("all => all.map((box) => box.value)")
    assert set(ticked) <= set(chosen)
