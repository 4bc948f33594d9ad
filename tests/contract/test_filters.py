"""Filters and sorting."""

import pytest

from acird.method.search.filters import tag_filter
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.curate.pages import page_id_of
from tests.support.crawling import crawl
from tests.support.documents import pdf_of
from tests.support.sites import Answer

PAGES = {
    "a": ("https://github.com/spatie/once", "2024-01-30T23:59:59Z", ["PHP", "To read"], ["Code"]),
    "b": ("https://gist.github.com/Spatie", "2024-01-31T00:00:00Z", ["php"], ["Code"]),
    "c": ("https://www.github.com/spatie-fan/notes.PDF?x=1", "2025-06-01T00:00:00Z", [], []),
    "d": (
        "https://example.test/%E6%96%87%E4%BB%B6/plan.docx",
        "1999-01-01T00:00:00Z",
        ["php7"],
        [],
    ),
}


@pytest.fixture
def titles(directory):
    directory.add(
        {
            "url": url,
            "title": title,
            "text": f"common {title} " * (1 + (title == "d")),
            "saved": saved,
            "tags": tags,
            "classes": classes,
        }
        for title, (url, saved, tags, classes) in PAGES.items()
    )
    return lambda query, **options: "".join(
        hit.title for hit in directory.search(query, **options).pages
    )


def test_filters_alone_list_pages_newest_first(titles):
    expected = {
        "": "cbad",
        "site:github.com": "cba",
        "site:github.com/spatie": "ba",
        "site:https://github.com/spatie/once/": "a",
        "site:example.test/文件": "d",
        "tag:php": "ba",
        'TAG:"to read"': "a",
        "-tag:php": "cd",
        "tag:php7 OR type:pdf": "cd",
        "after:2024-01-31": "cb",
        "before:2024/1/31": "ad",
        "after:2024 before:2025": "ba",
        "type:html": "ba",
        "type:doc": "d",
        "type:.docx": "d",
        "is:unfiled": "cd",
        "is:dead": "",
    }
    assert {query: titles(query) for query in expected} == expected


def test_words_can_be_sorted_by_date_and_paged(titles):
    assert titles("common")[0] == "d"
    assert titles("common", sort="saved") == "cbad"
    assert titles("common tag:php", sort="saved", offset=1) == "a"


def test_what_only_looks_like_a_filter_is_text(directory):
    directory.add([{"url": "urn:x", "text": "type: int, after lunch, is it"}])
    assert [directory.search(each).total for each in ("type:int", "after:lunch", "is:it")] == [
        1
    ] * 3


def test_filters_follow_an_edit_at_once(titles, system):
    page_id = page_id_of(system.catalog, PAGES["d"][0])
    edit_page(system, page_id, PageEdit(tags=["new"], saved="2026-01-01T00:00:00Z"))
    assert (titles("tag:new after:2026"), titles("tag:php7")) == ("d", "")


def test_the_twin_that_meets_the_filter_is_shown(directory):
    html = "<p>" + "One long text that two addresses show. " * 5
    directory.add({"url": f"https://{name}.test/", "html": html, "tags": [name]} for name in "xy")
    for query in ("tag:{}", "text site:{}.test"):
        shown = [[hit.url for hit in directory.search(query.format(n)).pages] for n in "xy"]
        assert shown == [["https://x.test/"], ["https://y.test/"]]


def test_a_tag_with_quotation_marks_can_be_asked_for(directory):
    tags = ['12" vinyl', "「書」評", "12"]
    directory.add({"url": f"urn:x:{n}", "title": "t", "tags": [tag]} for n, tag in enumerate(tags))
    assert [[hit.tags for hit in directory.search(tag_filter(tag)).pages] for tag in tags] == [
        [[tag]] for tag in tags
    ]


def test_a_crawl_says_what_type_a_page_is_and_whether_it_is_dead(directory, system, site):
    def found(query):
        return {hit.url for hit in directory.search(query).pages}

    report, viewer = site / "report", site / "viewer.pdf"
    site["/report"] = Answer(pdf_of("Annual figures"), headers={"Content-Type": "application/pdf"})
    site["/viewer.pdf"] = "<p>A page that shows a file"
    crawl(system, report, viewer)
    assert (found("type:pdf"), found("type:html"), found("is:dead")) == ({report}, {viewer}, set())
    for answer, dead in [(Answer(status=404), {viewer}), ("<p>The page is back", set())]:
        site["/viewer.pdf"] = answer
        crawl(system, viewer)
        assert (found("is:dead"), found("-is:dead")) == (dead, {report, viewer} - dead)
