"""Review by keyboard, while the server is slow, away or of another mind."""

import pytest
from playwright.sync_api import expect

from acird.stages.curate import advice, deletion, pages, proposals
from acird.stages.curate.advice import Action
from acird.storage.catalog import tokens
from tests.support.commands import eventually
from tests.support.pages import page_on
from tests.support.waiting import STARS, filed_by_people, fill, near_copies, strangers, waiting_page
from tests.support.web import PHONE, click, faults_of, press

WAITING = 14


@pytest.fixture
def queue(web):
    fill(web.directory, map(waiting_page, range(WAITING)))
    return web


def shown(page):
    """The id of the page that is asked about."""
    return int(page.locator(".card:visible").get_attribute("data-pages").split()[0])


def answer(page, key):
    """Answer the page that is shown, and give its id."""
    page_id = shown(page)
    press(page, key)
    return page_id


def hold_answers(page):
    """Keep what is posted from reaching the server, until the function that this gives is called."""
    held = []
    page.route("**/*", lambda r: held.append(r) if r.request.method == "POST" else r.continue_())

    def release():
        for route in held:
            route.continue_()
        page.unroute("**/*")

    return release


def filed(web):
    return {n for n in range(1, WAITING + 1) if filed_by_people(web.system, n)}


def expect_counts(page, left, answered):
    expect(page.locator("#left")).to_have_text(str(left))
    expect(page.locator("#answered")).to_have_text(str(answered))


@pytest.mark.on_cluster
def test_answers_and_undoing_never_wait_for_the_server(queue):
    page = queue.open("review")
    page.evaluate("window.isSameScreen = true")
    expect(page.locator(".text mark").first).to_be_visible()
    assert faults_of(page) == []
    release = hold_answers(page)
    first = answer(page, "1")
    page.keyboard.press("1")
    second, skipped = answer(page, "a"), answer(page, "s")
    assert len({first, second, skipped, shown(page)}) == 4
    expect_counts(page, WAITING - 2, 2)
    expect(page.locator(".card h2")).to_be_focused()

    for page_id in (skipped, second):
        press(page, "u")
        assert shown(page) == page_id
    expect(page.locator("#done")).to_contain_text(f"“Page {second - 1}”")
    press(page, "1")
    release()
    expect(page.locator("#done")).to_contain_text(f"Filed “Page {second - 1}”")
    assert (filed(queue), shown(page)) == ({first, second}, skipped)
    history = pages.page_detail(queue.system.catalog, second).history
    assert [bool(each.undone_at) for each in history] == [True, False]

    for page_id in (second, first):
        press(page, "u")
        expect(page.locator("#done")).to_contain_text(f"Undone: Filed “Page {page_id - 1}”")
    assert (filed(queue), shown(page)) == (set(), first)
    expect_counts(page, WAITING, 0)
    assert page.evaluate("window.isSameScreen")


def test_answers_outlast_a_reload_the_end_of_the_session_and_a_closed_tab(queue):
    queue.require_sign_in()
    page = queue.open("review", name="first")
    # With these, only what the browser has stored can bring the answers to the server.
    page.context.add_init_script("navigator.sendBeacon = () => true")
    page.reload()
    page.route("**/review/answer", lambda route: route.abort())
    given = [answer(page, "1"), answer(page, "1")]
    expect(page.locator("#trouble")).to_contain_text("Your answers are kept")
    page.reload()
    expect(page.locator("#on-its-way")).to_contain_text("2")
    assert (shown(page) in given, filed(queue)) == (False, set())

    with queue.system.catalog.write() as db:
        tokens.revoke_token(db, "first")
    page.unroute("**/review/answer")
    page.get_by_label("Access token").fill(queue.token("second"))
    click(page, "Sign in")
    eventually(lambda: filed(queue) == set(given))
    expect_counts(page, WAITING - 2, 2)
    press(page, "u")
    expect(page.locator("#done")).to_contain_text(f"Undone: Filed “Page {given[1] - 1}”")
    page.wait_for_load_state()
    assert shown(page) == given[1]

    page.route("**/review/answer", lambda route: route.abort())
    press(page, "1")
    later = page.context.new_page()
    page.close()
    assert filed(queue) == {given[0]}
    later.goto("review")
    expect_counts(later, WAITING - 2, 1)
    eventually(lambda: filed(queue) == set(given))


def test_leaving_sends_what_is_still_on_its_way(queue):
    page = queue.open("review")
    page.evaluate("window.fetch = () => new Promise(() => {}); null")
    given = {answer(page, "1"), answer(page, "1")}
    click(page, "Directory", "link")
    eventually(lambda: filed(queue) == given)
    page.goto("review")
    expect(page.locator("#on-its-way")).to_be_hidden()
    expect_counts(page, WAITING - 2, 2)
    assert [len(pages.page_detail(queue.system.catalog, n).history) for n in given] == [1, 1]


@pytest.mark.once
def test_a_typed_class_waits_for_no_outage_and_back_returns_to_the_card(queue):
    page = queue.open("review")
    page.route("**/review/answer", lambda route: route.abort())
    typed = answer(page, "m")
    page.keyboard.type("sailing\n")
    expect(page.locator(".card h2")).to_be_focused()
    page.unroute("**/review/answer")
    expect(page.locator("#done")).to_contain_text(f"“Page {typed - 1}” in Sport › Sailing.")

    read = shown(page)
    click(page, "Details", "link")
    page.go_back()
    expect_counts(page, WAITING - 1, 1)
    expect(page.locator(".card:visible h2")).to_have_text(f"Page {read - 1}")


def test_an_answer_that_is_asked_about_or_fails_leaves_the_others_alone(queue):
    page, system = queue.open("review"), queue.system
    release = hold_answers(page)
    overruled, deleted, kept, plain = (answer(page, "1") for _ in range(4))
    now = shown(page)
    advice.advise(system, [overruled, kept], Action.MOVE, ["Sport"], "Mei")
    deletion.delete_pages(system, [deleted])
    release()
    expect(page.get_by_role("dialog")).to_contain_text(f"Mei has filed “Page {overruled - 1}”")
    press(page, "1")
    click(page, "Do it anyway")
    expect(page.get_by_role("dialog")).to_contain_text(f"Mei has filed “Page {kept - 1}”")
    press(page, "Escape")
    expect(page.locator("#done")).to_contain_text(f"Filed “Page {plain - 1}”")
    unsaved = [f"Your answer on “Page {each - 1}” was not saved." for each in (deleted, kept)]
    expect(page.locator("#unsaved p")).to_contain_text(unsaved)
    assert [filed_by_people(system, n) == ["Sport"] for n in (overruled, kept)] == [False, True]
    assert (shown(page), filed_by_people(system, now), faults_of(page)) == (now, [], [])
    expect_counts(page, WAITING - 4, 2)

    page.keyboard.press("m")
    page.keyboard.type("sport › Rowing\n")
    expect(page.get_by_role("dialog")).to_contain_text("Create the class Sport › Rowing")
    assert shown(page) == now
    page.get_by_role("button", name="Create the class").click()
    expect(page.locator("#done")).to_contain_text(f"“Page {now - 1}” in Sport › Rowing.")
    assert shown(page) != now


def test_pages_alike_strangers_lists_and_proposals_on_a_phone(web):
    cooking = [page_on("recipe oven flour butter dough sugar pastry", n) for n in range(8)]
    fill(web.directory, [*near_copies(3), *strangers(8), *cooking])
    page, system = web.open("review?reason=unfiled&page=1", viewport=PHONE), web.system
    assert faults_of(page) == []
    page.get_by_role("checkbox", name="Regatta 1").check()
    page.get_by_role("checkbox", name="Regatta 2").uncheck()
    page.get_by_role("checkbox").first.press("ArrowDown")
    expect(page.get_by_role("checkbox").last).to_be_focused()
    press(page, "1")
    expect(page.locator("#done")).to_contain_text("“Regatta 0” and 1 page like it")
    assert shown(page) == 3

    page.goto("review?reason=no-class&page=4")
    press(page, "x")
    press(page, "n")
    expect(page.locator("#done")).to_contain_text("and 7 pages like it in Telescope.")
    press(page, "u")
    expect(page.locator("#done")).to_contain_text("Undone")

    page.goto("review?reason=unfiled&many=true")
    assert faults_of(page) == []
    press(page, "x")
    press(page, "a")
    expect(page.locator("#none-left")).to_be_visible()
    eventually(lambda: filed_by_people(system, 3))

    found = proposals.propose(system.catalog, None)
    stars = next(each for each in found if each.keywords[0].lower() in STARS)
    page.goto("proposals")
    page.locator(f"#proposal-{stars.id}").get_by_role("link", name="See all").click()
    assert faults_of(page) == []
    page.locator(f"[name=chosen][value='{stars.page_ids[0]}']").uncheck()
    click(page, "Accept")
    expect(page.locator("#done")).to_contain_text(f"Filed {stars.count - 1} pages")


def test_review_works_without_scripts(queue):
    page = queue.open("review", java_script_enabled=False)
    first = shown(page)
    page.get_by_role("combobox").fill("football")
    page.get_by_role("combobox").press("Enter")
    expect(page.locator("#done")).to_contain_text("in Sport › Football.")
    expect(page.locator("#answered")).to_be_hidden()
    assert shown(page) != first
    click(page, "Undo u")
    expect(page.locator("#done")).to_contain_text("Undone")
    assert (shown(page), filed(queue)) == (first, set())
