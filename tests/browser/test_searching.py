import pytest
from playwright.sync_api import expect

from tests.support.pages import filed_pages
from tests.support.web import click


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
