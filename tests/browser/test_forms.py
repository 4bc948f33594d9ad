"""What every form has in common, tried on the form that files a page."""

import re

import pytest
from playwright.sync_api import expect

from acird.stages.curate import advice, pages
from acird.stages.curate.advice import Action
from acird.storage.catalog import tokens
from tests.support.web import PHONE, click, faults_of, press

CLASSES = ["Nature/Birds", "Science/Earth sciences", "Net/TCP\\/IP", "Arts/News", "Sport/News"]


@pytest.fixture
def owl(directory):
    """The id of a page that nobody has filed."""
    directory.add([{"url": "urn:owl", "title": "Barn owl", "text": "pale hunter of voles"}])
    directory.add(
        [{"url": f"urn:{n}", "text": "word", "classes": [c]} for n, c in enumerate(CLASSES)]
    )
    return 1


def filed_in(web, page_id):
    return [each.path for each in pages.page_detail(web.system.catalog, page_id).filings]


def history(web, page_id):
    return pages.page_detail(web.system.catalog, page_id).history


def class_paths(web):
    with web.system.catalog.read() as db:
        taxonomy = web.system.catalog.current(db).taxonomy
    return {taxonomy.path(each.id) for each in taxonomy}


def picker(page):
    return page.get_by_role("combobox", name="Another class")


def pick(page, typed):
    picker(page).fill(typed)
    press(page, "Enter")


def test_a_class_that_is_named_in_full_is_taken_however_it_is_written(web, owl):
    page = web.open(f"pages/{owl}")
    before = class_paths(web)
    for typed, shown in {
        "birds": "Nature › Birds",
        "Net › TCP/IP": "Net › TCP/IP",
        "sport > news": "Sport › News",
        " arts / news ": "Arts › News",
    }.items():
        pick(page, typed)
        expect(page.get_by_role("status")).to_contain_text(f"Filed “Barn owl” in {shown}.")
    assert class_paths(web) == before


@pytest.mark.on_cluster
def test_a_new_name_is_offered_for_creation_and_undoing_removes_the_class(web, owl):
    page = web.open(f"pages/{owl}", viewport=PHONE)
    before = class_paths(web)
    pick(page, "Earth")
    offered = page.get_by_role("dialog").get_by_role("button")
    expect(offered).to_have_text(["1Science › Earth sciences", "2Create the class Earth"])
    assert faults_of(page) == []
    press(page, "2")
    expect(page.get_by_role("status")).to_contain_text("Filed “Barn owl” in Earth.")
    assert (filed_in(web, owl), faults_of(page)) == (["Earth"], [])
    picker(page).blur()
    press(page, "u")
    expect(page.get_by_role("status")).to_contain_text("Undone: Filed “Barn owl” in Earth.")
    assert (filed_in(web, owl), class_paths(web)) == ([], before)

    picker(page).fill("birds › Owls")
    expect(page.get_by_role("option")).to_have_text(["Create the class Nature › Birds › Owls"])
    assert faults_of(page) == []
    page.keyboard.press("ArrowDown")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_contain_text("in Nature › Birds › Owls.")


def test_a_name_that_two_classes_have_is_asked_about_without_scripts_too(web, owl):
    page = web.open(f"pages/{owl}", java_script_enabled=False)
    picker(page).fill("news")
    picker(page).press("Enter")
    page.get_by_role("button", name="Sport › News").click()
    expect(page.get_by_role("status")).to_contain_text("in Sport › News.")
    click(page, "Undo u")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert filed_in(web, owl) == []


def test_a_double_click_or_press_acts_once(web, owl):
    page = web.open(f"pages/{owl}")
    picker(page).fill("Nature/Birds")
    picker(page).blur()
    page.get_by_role("button", name="Move", exact=True).dblclick()
    expect(page.get_by_role("status")).to_contain_text("Birds")
    picker(page).fill("Arts/News")
    press(page, "Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("News")
    assert len(history(web, owl)) == 2


@pytest.mark.on_cluster
def test_another_editors_filing_is_not_overruled_unsaid(web, owl):
    page = web.open(f"pages/{owl}")
    advice.advise(web.system, [owl], Action.MOVE, ["Arts/News"], "second")
    pick(page, "Birds")
    expect(page.get_by_role("dialog")).to_contain_text("second has filed “Barn owl” in Arts › News")
    assert faults_of(page) == []
    press(page, "Escape")
    expect(picker(page)).to_have_value(re.compile("Birds$"))
    assert filed_in(web, owl) == ["Arts/News"]
    click(page, "Move")
    click(page, "Do it anyway")
    expect(page.get_by_role("status")).to_contain_text("in Nature › Birds.")


def test_typed_text_outlasts_a_gateway_that_is_down(web, owl):
    page = web.open(f"pages/{owl}")
    web.stop()
    pick(page, "Birds")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    web.start()
    click(page, "Move")
    expect(page.get_by_role("status")).to_contain_text("in Nature › Birds.")
    expect(page.get_by_role("alert")).to_be_empty()


def test_typed_text_outlasts_signing_in_again(web, owl):
    web.require_sign_in()
    page = web.open("add", name="first")
    page.get_by_label("Addresses", exact=True).fill("http://127.0.0.1:9/typed")
    with web.system.catalog.write() as db:
        tokens.revoke_token(db, "first")
    click(page, "Crawl")
    expect(page.get_by_role("alert")).to_contain_text("what you entered comes back")
    page.get_by_label("Access token").fill(web.token("second"))
    click(page, "Sign in")
    expect(page.get_by_label("Addresses", exact=True)).to_have_value("http://127.0.0.1:9/typed")
    expect(page.get_by_role("alert")).to_contain_text("has not been sent")


def test_a_form_still_works_after_signing_in_again_in_another_tab(web, owl):
    web.require_sign_in()
    page = web.open(f"pages/{owl}")
    page.context.request.post("sign-in", form={"token": web.token("admin")})
    pick(page, "Birds")
    expect(page.get_by_role("status")).to_contain_text("in Nature › Birds.")


def test_a_live_screen_says_when_its_figures_are_old(web):
    web.require_sign_in()
    page = web.open("operations")
    web.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    web.start()
    expect(page.get_by_role("alert")).to_be_empty()
    with web.system.catalog.write() as db:
        tokens.revoke_token(db, "admin")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
