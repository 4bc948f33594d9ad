"""What people say of a page is kept apart, can be edited, and outlasts imports and deletion."""

import time

import pytest
import tantivy

from acird import Directory
from acird.errors import ConflictError, NotFoundError
from acird.runtime.index_sync import rebuild_index
from acird.runtime.upkeep import tidy
from acird.stages.curate.advice import Action, advise
from acird.stages.curate.deletion import delete_pages, list_deleted, purge_pages, undelete_pages
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.ingest.intake import submit_urls
from acird.storage.catalog.contents import get_contents
from acird.storage.catalog.models import published_models
from acird.storage.catalog.pages import get_page
from tests.support.contents import exported, records
from tests.support.crawling import crawl, where
from tests.support.fetches import serve

URL = "http://site.test/tea"
TEA = {
    "url": URL,
    "title": "Oolong",
    "description": "Try this.\n\nTwice.",
    "saved": "2020-02-03T04:05:06+00:00",
    "tags": ["to try", "茶"],
    "classes": ["Drinks"],
}


@pytest.mark.parametrize("form", ["jsonl", "csv", "bookmarks"])
def test_date_tags_and_note_go_out_and_in(directory, load, tmp_path, form):
    directory.add([TEA])
    with Directory(tmp_path / "second") as second:
        load(exported(directory, form), into=second)
        assert records(second) == [TEA]


def test_an_edit_is_searchable_at_once_and_an_empty_value_clears(directory, system):
    directory.add([TEA])
    serve(system, {URL: "<title>Own title</title><p>leaves"})
    edit_page(system, 1, PageEdit(title="Sencha", tags="green, Green,cheap"))
    page = where(system, URL)
    assert (page.title, page.tags, page.description) == (
        "Sencha",
        ["green", "cheap"],
        TEA["description"],
    )
    assert [directory.search(word).total for word in ("sencha", "cheap", "oolong")] == [1, 1, 0]

    edit_page(system, 1, PageEdit(title="", description="", tags=""))
    page = where(system, URL)
    assert (page.title, page.tags, page.description, page.excerpt) == (
        "Own title",
        [],
        "",
        "leaves",
    )


def test_an_import_leaves_edited_fields_alone_and_adds_to_the_others(directory, system):
    directory.add([TEA])
    edit_page(system, 1, PageEdit(title="Sencha", description=""))
    directory.add([TEA | {"tags": ["new"], "saved": "2024-01-01"}])
    expected = TEA | {"title": "Sencha", "tags": ["to try", "茶", "new"]}
    del expected["description"]
    assert records(directory) == [expected]


@pytest.mark.parametrize("rows_between", [0, 1_000])
def test_two_rows_of_one_address_lose_neither_note(directory, rows_between):
    others = [{"url": f"urn:{number}"} for number in range(rows_between)]
    for _ in range(2):
        directory.add(
            [{"url": URL, "description": "one"}, *others, {"url": URL, "description": "two"}]
        )
        assert where(directory.system, URL).description == "one\n\ntwo"


def test_tags_are_not_learned(directory):
    """Where tags are the classes, they would give every held-out page away."""
    directory.add(
        {"url": f"urn:{n}", "title": f"word{n}", "tags": [f"kind{n % 2}"], "classes": [f"C{n % 2}"]}
        for n in range(60)
    )
    assert directory.learn().top1 < 0.8


def test_an_added_address_is_exported_even_if_it_was_never_reached(directory, system):
    submit_urls(system, [URL])
    assert [(page["url"], "saved" in page) for page in records(directory)] == [(URL, True)]


def test_an_identifier_is_never_taken_for_another(directory, system):
    directory.add([{"url": "doc:a"}, {"url": "http://plain.test/"}])
    assert where(system, "plain.test").id == 2
    with pytest.raises(NotFoundError):
        where(system, "docs:a")


def test_a_deleted_page_comes_back_whole(directory, system):
    directory.add([TEA | {"text": "leaves"}, {"url": "urn:x", "classes": ["Other"]}])
    advise(system, [1], Action.ADD, ["Other"])
    before = where(system, URL), records(directory)
    delete_pages(system, [1])
    assert (directory.search("leaves").total, len(records(directory))) == (0, 1)
    with pytest.raises(NotFoundError, match="acird undelete"):
        where(system, URL)
    undelete_pages(system, [1])
    assert (where(system, URL), records(directory)) == before
    assert (directory.search("leaves").total, list_deleted(system.catalog)) == (1, [])


def test_an_address_added_again_starts_afresh_and_is_not_overwritten(directory, system):
    directory.add([TEA])
    delete_pages(system, [1])
    assert "had been deleted" in directory.add([{"url": URL, "title": "New"}]).notes[0]
    with pytest.raises(ConflictError, match="added again as page 2"):
        undelete_pages(system, [1])
    delete_pages(system, [2])
    undelete_pages(system, [1])
    assert records(directory) == [TEA]


def test_a_crawl_does_not_bring_a_deleted_page_back(directory, system, site):
    site["/"], site["/p"] = "<a href=/p>link</a>", "unwanted"
    crawl(system, site / "", depth=1)
    delete_pages(system, [where(system, site / "p").id])
    crawl(system, site / "", depth=1)
    assert directory.search("unwanted").total == 0


@pytest.mark.parametrize(("days", "kept"), [(29.9, 1), (30.1, 0)])
def test_a_deleted_page_is_kept_for_thirty_days(directory, system, monkeypatch, days, kept):
    directory.add([TEA | {"text": "leaves"}])
    with system.catalog.read() as db:
        content = get_page(db, 1).content
    delete_pages(system, [1])
    later = time.time() + days * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    tidy(system)
    with system.catalog.read() as db:
        assert len(list_deleted(system.catalog)) == len(get_contents(db, [content])) == kept


@pytest.mark.parametrize("deleted_first", [False, True])
def test_a_purge_leaves_no_trace_in_any_file(learned, system, deleted_first):
    secret = "zqxjkvwpz"
    url = f"http://{secret}.test/"
    learned.add([{"url": url, "title": secret, "tags": [secret], "classes": ["Private"]}])
    serve(system, {url: f"<p>{secret} {secret}"})
    learned.learn()
    assert secret in [each.term for each in learned.keywords("Private")]
    # Alone in its segment, it would go with that.
    rebuild_index(system.catalog, system.index)
    page_id = where(system, url).id
    if deleted_first:
        delete_pages(system, [page_id])
    purge_pages(system, [page_id])
    assert learned.search(secret).total == 0
    assert learned.search(secret[:-1]).did_you_mean is None

    learned.learn()
    with system.catalog.read() as db:
        assert len(published_models(db)) == 1
    assert (learned.keywords("Private"), list_deleted(system.catalog)) == ([], [])
    # The index packs its words, but still counts those of a page that is only marked as removed.
    pages = tantivy.Index.open(str(system.settings.data / "index/pages"))
    assert pages.searcher().doc_freq("text", secret) == 0
    files = [path for path in system.settings.data.rglob("*") if path.is_file()]
    assert [path.name for path in files if secret.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("form", ["csv", "bookmarks"])
def test_identifiers_come_back_as_they_went_out(directory, load, form):
    directory.add([{"url": "doc:1", "title": "One"}, {"url": "b123", "title": "Two"}])
    assert load(exported(directory, form)).merged == 2
