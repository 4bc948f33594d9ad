"""Pages that need JavaScript, where there is no browser. tests/browser has those with one."""

import pytest

from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.storage.catalog.contents import store_contents
from acird.storage.catalog.page_parts import Content, PackedContent, digest
from acird.storage.catalog.pages import count_searchable, find_page, update_pages
from acird_services.crawler import renderer
from tests.support.contents import records
from tests.support.crawling import crawl, where
from tests.support.fetches import Served, serve
from tests.support.shells import shell


@pytest.fixture(autouse=True)
def _no_chromium(monkeypatch):
    monkeypatch.setattr(renderer, "_PROGRAMS", ())


def searchable(system):
    with system.catalog.read() as db:
        return count_searchable(db)


@pytest.mark.parametrize("has_extra", [True, False])
def test_a_shell_says_what_to_install_and_is_not_searchable(system, site, monkeypatch, has_extra):
    monkeypatch.setattr(renderer, "find_spec", lambda _: has_extra)
    site["/"] = "<nav><a href=/help>Help</a></nav>" + shell()
    site["/help"] = "<p>Ask at the desk"
    [failure] = crawl(system, site / "", depth=1).failures
    page = where(system, site / "")
    assert "Chromium" in failure.cause
    assert ("acird[browser]" in failure.cause) != has_extra
    assert (page.state, failure.cause in page.why) == ("failed", True)
    assert (searchable(system), where(system, site / "help").state) == (1, "searchable")


def test_what_a_person_entered_and_a_shells_own_words_are_found(directory, system, site):
    site["/a"], site["/b"] = shell(), "<p>Everyone's telephone number" + shell()
    directory.add([{"url": site / "a", "title": "Taxes", "description": "Due in May"}])
    assert crawl(system, site / "a", site / "b").failed == 2
    for word, path in (("taxes", "a"), ("due", "a"), ("telephone", "b")):
        assert [hit.url for hit in directory.search(word).pages] == [site / path]
    assert len(records(directory)) == 2


def test_a_shell_that_was_stored_as_the_page_loses_its_validators(directory, system):
    directory.add([{"url": (url := "http://site.test/"), "title": "Portal"}])
    serve(system, {url: Served("<p>Old words", headers={"etag": '"1"'})})
    with system.catalog.write() as db:
        content = Content(None, shell())
        store_contents(db, [PackedContent.of(*content)])
        update_pages(db, {(page_id := find_page(db, url).id): {"content": digest(*content)}})
    edit_page(system, page_id, PageEdit(title="Read again"))
    with system.catalog.read() as db:
        page = find_page(db, url)
    assert (page.etag, page.content, page.link) == (None, "", "suspect")
