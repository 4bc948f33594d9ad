"""Twins show as one and train once, but each keeps all that is its own."""

import pytest

from acird import Directory
from acird.stages.curate.advice import Action, advise
from acird.stages.curate.deletion import delete_pages, purge_pages
from acird.stages.ingest.intake import submit_urls
from acird.stages.retrieve.lattice import class_detail, resolve_class
from tests.support.contents import filed, records
from tests.support.crawling import crawl, where
from tests.support.fetches import serve

SITE = "http://site.test"
LATEST, FIRST = f"{SITE}/latest", f"{SITE}/v1"
GUIDE = "<title>Guide</title><p>Install the quokka driver and restart the machine."


def found(directory, query):
    return [hit.url for hit in directory.search(query, mode="flat").pages]


def bookmarks(urls):
    return [
        {"url": url, "title": f"title{n}", "description": f"note{n}", "classes": [f"Class {n}"]}
        | {"tags": [f"tag{n}"]}
        for n, url in enumerate(urls)
    ]


@pytest.fixture
def twins(directory, system):
    directory.add(bookmarks([LATEST, FIRST]))
    serve(system, {LATEST: GUIDE, FIRST: GUIDE})


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize(
    "page", ["<title>App</title><div>Loading…</div><script src=a.js></script>", GUIDE]
)
def test_bookmarks_that_serve_one_page_each_keep_their_own(directory, system, page, count):
    urls = [SITE + path for path in ("/#/tax", "/#/cats", "/r/1", "/r/2", "/r/3")][:count]
    directory.add(given := bookmarks(urls))
    serve(system, dict.fromkeys(urls, page))
    for number, (record, exported) in enumerate(zip(given, records(directory), strict=True)):
        assert record.items() <= exported.items()
        for word in ("title", "note", "tag", "title:title"):
            assert found(directory, f"{word}{number}") == [record["url"]]
        in_class = class_detail(system.catalog, resolve_class(system.catalog, f"Class {number}"))
        assert [each.url for each in in_class.pages] == [record["url"]]


def test_one_article_under_many_addresses_is_one_result_and_trains_once(directory, system):
    urls = [f"{SITE}/guide?ref={number}" for number in range(7)]
    for url in urls:
        submit_urls(system, [url], ["Docs"])
        serve(system, {url: GUIDE})
    [hit] = directory.search("quokka").pages
    assert [hit.url, *(each.url for each in hit.duplicates)] == urls
    assert (hit.suspect, directory.learn().pages) == (False, 1)


def test_a_twin_on_another_site_is_found_on_its_own(directory, system):
    submit_urls(system, urls := [LATEST, "http://docs.mirror.test/guide"])
    serve(system, dict.fromkeys(urls, GUIDE))
    assert found(directory, "quokka site:mirror.test") == urls[1:]


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize(("changed", "other"), [(LATEST, FIRST), (FIRST, LATEST)])
def test_twins_part_when_either_changes(directory, system, changed, other):
    serve(system, {changed: "<p>Everything now runs in the browser, with wombat plugins."})
    assert (found(directory, "quokka"), found(directory, "wombat")) == ([other], [changed])
    assert [len(directory.search(word).pages[0].classes) for word in ("quokka", "wombat")] == [1, 1]


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize("remove", [delete_pages, purge_pages])
@pytest.mark.parametrize(("gone", "other"), [(LATEST, FIRST), (FIRST, LATEST)])
def test_deleting_a_twin_leaves_the_other_with_its_text(directory, system, remove, gone, other):
    remove(system, [where(system, gone).id])
    [hit] = directory.search("quokka").pages
    assert (hit.url, hit.classes, hit.duplicates) == (other, filed(directory)[other], [])
    assert records(directory)[0]["html"] == GUIDE


def test_advice_on_one_twin_outranks_an_imports_filing_of_the_other(directory, system):
    directory.add([{"url": url, "classes": ["Tea"]} for url in (LATEST, FIRST)])
    directory.add([{"url": "urn:loaf", "classes": ["Bread"]}])
    advise(system, [where(system, FIRST).id], Action.MOVE, ["Bread"])
    serve(system, {LATEST: GUIDE, FIRST: GUIDE})
    assert (filed(directory)[LATEST], filed(directory)[FIRST]) == (["Tea"], ["Bread"])
    assert directory.search("quokka").pages[0].classes == ["Bread"]


@pytest.mark.parametrize("own_words", [2, 150])
def test_a_careless_canonical_link_hides_nothing(directory, system, own_words):
    menu = "<p>" + " ".join(f"menu{number}" for number in range(200))
    pages = {f"{SITE}/index.html": f"<title>Shop</title>{menu}"}
    for item in range(4):
        own = " ".join(f"item{item}x{number}" for number in range(own_words))
        head = f"<title>Item {item}</title><link rel=canonical href=/index.html>"
        pages[f"{SITE}/item/{item}"] = f"{head}{menu}<p>{own}"
    submit_urls(system, list(pages))
    serve(system, pages)
    assert [found(directory, f"item{n}x1") for n in range(4)] == [[url] for url in pages][1:]


def test_a_copy_parts_from_its_canonical_page_when_that_changes(directory, system):
    submit_urls(system, [FIRST, LATEST])
    serve(system, {FIRST: f"<link rel=canonical href=/latest>{GUIDE} Print"})
    serve(system, {LATEST: GUIDE})
    assert found(directory, "quokka") == [LATEST]
    serve(system, {LATEST: "<title>Guide</title><p>Everything now runs in the browser."})
    assert found(directory, "quokka") == [FIRST]


def test_records_are_twins_only_by_a_telling_text(directory):
    long = (
        "A long enough text about one quokka, which could hardly be written twice by chance. " * 2
    )
    directory.add([{"url": f"urn:{n}", "text": t} for n, t in enumerate([long, long, "N/A"] * 2)])
    assert (directory.search("quokka").total, directory.search('"N/A"').total) == (1, 2)
    assert len(records(directory)) == 6


def test_a_crawled_page_is_recrawled_after_export_and_import(directory, system, site, tmp_path):
    site["/p"] = site["/given"] = "<title>Old</title><p>old words"
    crawl(system, site / "p")
    directory.add([{"url": site / "given", "text": "given words"}])
    site["/p"] = "<title>Fresh</title><p>fresh words"
    with Directory(tmp_path / "second") as second:
        second.add(records(directory))
        assert records(second) == records(directory)
        crawl(second.system, site / "p", site / "given")
        assert [hit.title for hit in second.search("fresh").pages] == ["Fresh"]
    assert "/given" not in site.paths()


@pytest.mark.usefixtures("twins")
def test_moving_one_twin_leaves_the_others_filing(directory, system):
    directory.add([{"url": "urn:other", "classes": ["Mice"]}])
    advise(system, [where(system, LATEST).id], Action.MOVE, ["Mice"])
    assert directory.search("quokka").pages[0].classes == ["Class 1", "Mice"]


def test_a_copy_is_found_by_the_words_that_it_adds(directory, system):
    submit_urls(system, [LATEST, FIRST])
    serve(system, {LATEST: GUIDE, FIRST: f"<link rel=canonical href=/latest>{GUIDE} Wombat"})
    assert (found(directory, "quokka"), found(directory, "wombat")) == ([LATEST], [FIRST])
