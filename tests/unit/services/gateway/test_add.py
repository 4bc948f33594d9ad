"""Adding addresses and files, their submissions, and the quick page."""

import lxml.html
import pytest

from acird.errors import NotFoundError
from acird.runtime.worker import work_here
from acird.stages.curate import advice
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.submissions import get_submission
from acird_services.crawler.failures import FetchError
from tests.support.fetches import serve
from tests.support.forms import Screens, texts_at, words_of
from tests.support.pages import SUBJECTS, filed_pages, new_page

OWLS, TERNS = "http://birds.test/owls", "http://birds.test/terns"
LINKS = "url,class\nurn:a,Nature/Birds\nurn:b,Nature/Trees/Oaks\nurn:c,Nature/Trees\n,Nature\n"


@pytest.fixture
def screens(system):
    return Screens(system)


@pytest.fixture
def client(directory, screens):
    owls = {"url": OWLS, "title": "Owls", "description": "Mine", "classes": ["Nature/Birds"]}
    directory.add([owls, {"url": "urn:sea", "classes": ["Sea"]}])
    return screens.client


def class_paths(client):
    return [each["class"] for each in client.get("/api/v1/classes").json()]


@pytest.mark.parametrize("route", ["/add/urls", "/quick"])
def test_a_name_finds_the_existing_class_and_a_slip_creates_none(directory, client, route):
    form, before = {"urls": TERNS, "url": TERNS}, class_paths(client)
    assert "Create the class Birdz" in client.post(route, data=form | {"path": "Birdz"}).text
    client.post(route, data=form | {"path": "birds"})
    assert (directory.page(TERNS).classes, class_paths(client)) == (["Nature/Birds"], before)


def test_a_crawl_takes_all_of_its_options(system, client):
    form = {"urls": TERNS, "depth": 2, "max_pages": 7, "include": "/a\r\n\r\n /b "}
    form["exclude"] = "/Old news/*"
    address = client.post("/add/urls", data=form).json()["address"]
    with system.catalog.read() as db:
        scope = get_submission(db, address.split("/")[2].split("?")[0]).scope
    assert dict(scope) == {
        "depth": 2,
        "max_pages": 7,
        "include": ["/a", "/b"],
        "exclude": ["/Old news/*"],
    }
    assert "Limit of pages" in client.post("/add/urls", data=form | {"max_pages": 0}).text


def test_a_submission_lists_where_each_page_went_and_retries_one_failure(system, client):
    urls = [f"http://birds.test/{number}" for number in range(52)]
    added = client.post("/add/urls", data={"urls": "\n".join(urls), "path": "Sea"})
    screen = added.json()["address"].partition("?")[0]
    failures = dict.fromkeys(urls[:2], FetchError("dns", "no such host"))
    serve(system, {url: f"<title>Page</title>{url}" for url in urls} | failures)
    rows = texts_at(client.get(screen), "#pages li")
    assert (len(rows), rows[0]) == (50, f"{urls[0]} no such host Sea Failed Try again")
    assert texts_at(client.get(f"{screen}?offset=50"), "#pages li")[1] == f"Page {urls[51]} Sea"
    client.post("/links/check", data={"chosen": 3})
    assert texts_at(client.get(f"{screen}?troubled=true"), "#pages li a") == [urls[1]]
    assert texts_at(client.get("/submissions"), "main li")[0].startswith(f"{urls[0]} 52 pages")


def test_the_preview_shows_the_tree_of_classes(client):
    preview = client.post("/add/file", data={"preview": "true"}, files={"file": ("a.csv", LINKS)})
    assert texts_at(preview, ".class-tree") == [
        "Nature 3 Birds 1 Trees 2 New class Oaks 1 New class"
    ]
    assert texts_at(preview, ".class-tree li li li") == ["Oaks 1 New class"]
    assert "Nature/Trees" not in class_paths(client)


@pytest.mark.parametrize(("content", "told"), [(LINKS, "4 rows: 3 new"), ("\x00\x01", "1 skipped")])
def test_a_file_sent_twice_is_imported_once_and_keeps_its_report(client, content, told):
    sent = [
        client.post("/add/file", data={"once": "a"}, files={"file": ("a.csv", content)}).json()
        for _ in range(2)
    ]
    assert sent[0] == sent[1]
    screen = client.get(sent[0]["address"])
    assert told in screen.text
    [problem] = texts_at(screen, ".problems li")
    in_chinese = client.get(sent[0]["address"], headers={"Accept-Language": "zh-TW"})
    assert texts_at(in_chinese, ".problems li") != [problem]
    assert texts_at(client.get("/submissions"), "main li a").count("a.csv") == 1
    client.delete("/api/v1/pages/1?purge=true")
    assert told not in client.get(sent[0]["address"]).text


def test_the_quick_page_never_adds_a_second_class_unsaid(directory, screens, client):
    assert "This page is in Nature › Birds." in client.get("/quick", params={"url": OWLS}).text
    form = {"url": OWLS, "title": "Owls | A site", "note": "Selected", "path": "Sea"}
    assert "This page is already in Nature › Birds" in client.post("/quick", data=form).text

    def entered():
        page = directory.page(OWLS)
        return page.title, page.description, page.classes

    moved = client.post("/quick", data=form | {"verb": "move"})
    assert entered() == ("Owls", "Mine\n\nSelected", ["Sea"])
    screens.undo(moved)
    assert entered() == ("Owls", "Mine", ["Nature/Birds"])


def test_undoing_a_new_page_takes_it_and_its_new_class_away(directory, screens, client):
    form, before = {"url": TERNS, "title": "Terns", "new_path": "Shore"}, class_paths(client)
    screens.undo(client.post("/quick", data=form))
    work_here(directory.system, QueueName.PARSE, PARSE_HANDLERS)
    assert class_paths(client) == before
    with pytest.raises(NotFoundError):
        directory.page(TERNS)
    saved = client.post("/quick", data={"url": TERNS})
    directory.edit(TERNS, tags=["theirs"])
    assert screens.undo(saved).status_code == 409


def test_pasted_text_is_never_cut_into_addresses_that_nobody_wrote(client):
    lines = [f"{OWLS}, {TERNS}", "", "http://birds.test/My list.pdf", "not an address"]
    shown = client.post("/add/urls", data={"urls": "\r\n".join(lines)})
    assert texts_at(shown, ".problems + .list li") == [f"{OWLS} Already here", f"{TERNS} New"]
    spaced, prose = texts_at(shown, ".problems li")
    assert spaced.endswith(f"%20: {lines[2]}")
    assert prose.endswith(lines[3])


def test_a_page_that_is_brought_back_is_in_its_submission_again(system, screens, client):
    screen = client.post("/add/urls", data={"urls": TERNS}).json()["address"]
    serve(system, {TERNS: "<title>Terns</title>They dive"})
    deleted = client.post("/pages/3/delete")
    assert "0 of 1 done · 1 deleted" in screens.text(screen)
    assert texts_at(client.get(screen), "#pages li") == []
    screens.undo(deleted)
    assert "1 of 1 done" in screens.text(screen)
    assert texts_at(client.get(screen), "#pages li a") == ["Terns"]


def test_a_mixed_folder_is_named_after_the_import_and_in_review(directory, screens):
    later = [new_page(path, n) | {"classes": ["To read"]} for path in SUBJECTS for n in range(10)]
    directory.add(filed_pages() + later)
    imported = screens.client.post("/add/file", files={"file": ("a.csv", "url\nurn:a")})
    directory.learn()
    shown, told = (imported.json()["address"], "/review"), "“To read” may be a mixed folder"
    assert all(told in screens.text(each) for each in shown)
    [address] = lxml.html.fromstring(screens.client.get("/review").text).xpath(
        "//*[@class='notice']/a[contains(@href, '#inbox')]/@href"
    )
    screens.send(screens.form(address, "//form[@id='inbox']"), change="inbox")
    assert not any(told in screens.text(each) for each in shown)


def test_the_quick_page_keeps_its_keys_after_filing_and_offers_no_guess(directory, screens):
    def keys(**seen):
        screen = lxml.html.fromstring(screens.client.get("/quick", params=seen).text)
        return [
            (each.get("value"), "disabled" in each.attrib)
            for each in screen.xpath("//button[@name='path']")
        ]

    directory.add(filed_pages())
    directory.learn()
    seen = {"url": TERNS, "text": "bank loan shop basket"}
    (first, _), *others = keys(**seen)
    screens.client.post("/quick", data=seen | {"path": first})
    assert others
    assert keys(**seen) == [(first, True), *others]
    assert keys(url=OWLS) == []


@pytest.mark.parametrize("screen", [f"/quick?url={OWLS}", "/pages/1"])
def test_a_deleted_page_is_offered_back_where_it_is_looked_for(directory, screens, client, screen):
    client.post("/pages/1/delete")
    brought = screens.send(screens.form(screen, "//form[contains(@action, 'undelete')]"))
    assert brought.json()["address"].startswith(screen.partition("?")[0])
    assert directory.page(OWLS).description == "Mine"


def file_with_a_note(client):
    return client.post("/quick", data={"url": OWLS, "note": "More", "path": "Sea", "verb": "move"})


def test_the_filing_stays_if_the_note_cannot_be_undone(directory, screens, client):
    done = file_with_a_note(client)
    note = directory.page(OWLS).description
    directory.edit(OWLS, description="Later")
    assert screens.undo(done).status_code == 409
    assert directory.page(OWLS).classes == ["Sea"]
    directory.edit(OWLS, description=note)
    assert screens.undo(done).status_code == 200
    page = directory.page(OWLS)
    assert (page.classes, page.description) == (["Nature/Birds"], "Mine")


def test_an_undo_that_an_edit_overtakes_says_so_and_can_go_on(
    directory, screens, client, monkeypatch
):
    done, undo_all = file_with_a_note(client), advice.undo_all
    note = directory.page(OWLS).description

    def undo_and_edit(*arguments):
        undo_all(*arguments)
        directory.edit(OWLS, description="Later")

    monkeypatch.setattr(advice, "undo_all", undo_and_edit)
    assert "only a part was undone: “Owls” has been edited again" in words_of(screens.undo(done))
    directory.edit(OWLS, description=note)
    assert screens.undo(done).status_code == 200
    assert directory.page(OWLS).description == "Mine"
