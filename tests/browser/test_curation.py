"""The screens for classes, sources, quality and operations."""

import re
import time

import pytest
from playwright.sync_api import expect

from acird.stages.curate import class_edits, keywords
from acird.stages.curate.class_edits import ClassChanges
from acird.stages.curate.keywords import KeywordAction
from acird.stages.operate import job_control, preferences
from tests.support.commands import eventually
from tests.support.jobs import fail_fetches, queue_fetches
from tests.support.pages import filed_pages
from tests.support.sources import LivingSite
from tests.support.web import PHONE, click, faults_of, press

SAILING = "directory/6"
# Makes the live parts refresh as often as they can.
IMPATIENT = (
    "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms === 1000 ? 5 : ms); }"
)


@pytest.fixture
def learned(web):
    web.directory.add(filed_pages())
    web.directory.learn()
    return web


def told(page):
    return page.locator("#done")


@pytest.mark.on_cluster
def test_a_class_is_moved_undone_and_merged_after_a_change_by_another(web):
    web.directory.add(filed_pages(2))
    page = web.open(SAILING)
    page.get_by_text("Edit this class").click()
    page.get_by_role("combobox", name="New parent").fill("Water")
    click(page, "Add parent")
    page.get_by_role("dialog").get_by_text("Create the class Water").click()
    expect(told(page)).to_contain_text("Sailing is now also under Water.")
    click(page, "Remove this parent")
    expect(page.locator(".trail")).to_have_text("Directory › Water")
    press(page, "u")
    expect(page.locator(".trail")).to_have_text("Directory › Sport")

    page.get_by_role("combobox", name="Class to merge into").fill("banks")
    press(page, "Enter")
    expect(page.locator("main")).to_contain_text("It concerns 2 pages")
    class_edits.change_class(web.system, 6, ClassChanges(name="Yachts"))
    click(page, "Apply")
    click(page, "Do it anyway")
    expect(page.locator("main h1")).to_have_text("Banks 4")
    expect(told(page)).to_contain_text("Merged Yachts into Money › Banks.")


@pytest.mark.once
def test_on_a_phone_keywords_stay_whole_and_the_lit_term_and_the_model_are_in_view(learned):
    system, long_word = learned.system, "Donaudampfschifffahrtsgesellschaft"
    keywords.advise_keyword(system.catalog, system.settings, 6, long_word, KeywordAction.PIN)
    chain = max(keywords.term_network(system.catalog, 6).terms, key=lambda each: len(each.chain))
    page = learned.open(SAILING, viewport={"width": 320, "height": 560})
    lines = page.locator(".keywords a").evaluate_all(
        "all => all.map(a => a.getClientRects().length)"
    )
    assert lines[0] == 1
    page.locator(".keywords").get_by_role("link", name=chain.term, exact=True).click()
    expect(page.locator(".network a.lit")).to_have_count(len(chain.chain) + 1)
    expect(page.locator("#lit rect")).to_be_in_viewport(ratio=0.99)
    assert faults_of(page) == []
    page.goto("operations#models")
    expect(page.get_by_text("Serving")).to_be_in_viewport(ratio=0.99)


def test_the_target_is_tried_set_and_undone(learned):
    page = learned.open("quality")
    page.get_by_label("Target").fill("99")
    expect(page.locator("main h1")).to_have_text(
        "At 99% precision, nothing can be filed without you yet."
    )
    click(page, "Use this target")
    expect(told(page)).to_contain_text("The target is now 99% precision.")
    press(page, "u")
    expect(page.locator("main h1")).to_contain_text("At 90% precision")
    expect(page.get_by_label("Target")).to_have_value("90")
    assert preferences.target_precision(learned.system.catalog) == 0.9


@pytest.mark.once
def test_no_click_is_lost_while_the_figures_change(web):
    queue_fetches(web.directory, 3, created_at=time.time())
    page = web.open()
    page.add_init_script(IMPATIENT)
    page.goto("operations")
    button = page.locator("#queue-fetch button")
    for turn in range(40):
        button.click(delay=turn % 4 * 15)
        expect(button).to_have_text(["Resume", "Pause"][turn % 2])
    expect(page.locator("#queue-fetch div", has_text="Oldest").last).not_to_have_text("Oldest0 s")


@pytest.mark.once
def test_a_failed_job_is_retried_and_the_rest_discarded_once_confirmed(web):
    fail_fetches(web.directory, 25)
    page = web.open("operations", viewport=PHONE)
    click(page, "Next →", "link")
    click(page, "Retry")
    expect(page.locator("#jobs li")).to_have_count(4)
    click(page, "Discard all")
    expect(page.get_by_role("dialog")).to_contain_text("Discard 24 failed jobs?")
    assert faults_of(page) == []
    assert len(job_control.failed_jobs(web.system.catalog)) == 24
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.locator("#failures")).to_contain_text("No job has failed.")


@pytest.mark.once
def test_a_source_from_adding_to_learning_and_removing(web, site):
    living, client = LivingSite(site), web.serve()
    living.publish("hr/pay", "it/mail")
    page = web.open("sources", viewport=PHONE)
    page.get_by_label("Address of a site").fill(living / "")
    click(page, "Add and run")
    expect(page.locator(".tabs")).to_contain_text("New 3")
    click(page, "Pause")
    expect(page.locator(".heading")).to_contain_text("Paused")
    click(page, "Edit", "link")
    page.locator("[name=rules]").fill("/hr/*=HR")
    click(page, "Preview the rules")
    expect(page.locator("#preview")).to_contain_text(living / "hr/pay")
    assert faults_of(page) == []
    click(page, "Save")
    page.get_by_role("dialog").get_by_role("button", name="Create").click()
    expect(page.locator("#source")).to_contain_text("/hr/* → HR")

    models = page.context.new_page()
    models.goto("models")
    click(models, "Learn now")
    expect(models.locator("#learning")).to_contain_text(re.compile("Learned model|nothing new"))

    click(page, "Remove", "link")
    page.get_by_label("Remove those").check()
    click(page, "Remove the source")
    expect(told(page)).to_contain_text("Pages removed: 3.")
    eventually(lambda: client.get("/api/v1/search?q=common").json()["total"] == 0)
