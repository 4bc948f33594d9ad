"""A page that answers 200 with a "not found" page is gone, as one that answers 404 is."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from acird.method.text.placeholders import NOT_FOUND, find_placeholder
from acird.stages.ingest.intake import submit_urls
from tests.support.crawling import wait_for, where
from tests.support.sites import redirect
from tests.support.sources import add, article, counts, run, searchable

ALL = {"front", "a", "b", "c"}
SORRY = "<title>Page not found</title><p>Sorry, try the search box."
ESSAY = "A server says so when an address is wrong, and there are several ways to put that right. "


@pytest.mark.parametrize(
    ("title", "text", "is_gone"),
    [
        ("Intranet | Page not found", "Try the search box.", True),
        ("Intranet", "Oops! That page can’t be found.", True),
        ("Intranet", "The page you are looking for does not exist.", True),
        ("Intranet", "The requested page could not be found.", True),
        ("404", "It has been removed, or is temporarily unavailable.", True),
        ("內部網路", "找不到網頁", True),
        ("Error", "The page you are looking for is temporarily unavailable.", False),
        ("Error", "The page you requested cannot be displayed.", False),
        ("Access denied", "Ask the owner.", False),
        ("Page not found", "It may be restricted. Log in to see it.", False),
        ("Page not found", ESSAY * 8, False),
    ],
)
def test_only_a_plain_notice_says_that_a_page_is_gone(title, text, is_gone):
    placeholder = find_placeholder(LexborHTMLParser(f"<p>{text}"), title, text)
    assert (placeholder.kind == NOT_FOUND) == is_gone


@pytest.mark.parametrize("answer", [SORRY, redirect("/sorry")], ids=["shown", "led to"])
def test_it_leaves_on_the_second_run_stays_out_and_may_come_back(directory, system, web, answer):
    add(system, web / "")
    web.pages |= {"c": answer, "sorry": SORRY}
    assert (counts(run(system)), searchable(directory)) == ({"unchanged": 3, "gone": 1}, ALL)
    assert (run(system).removed, searchable(directory)) == (1, ALL - {"c"})
    # It is still linked, and so is now a broken link.
    assert counts(run(system)) == {"unchanged": 3, "failed": 1}
    assert directory.search('"search box"').total == 0
    web.pages["c"] = article("c")
    assert (run(system).new, searchable(directory)) == (1, ALL)


def test_one_that_a_person_entered_stays_dead_until_it_is_back(directory, system, web):
    wait_for(system, submit_urls(system, [web / "c"]))
    add(system, web / "")
    web.pages["c"] = SORRY
    assert [run(system).removed for _ in range(2)] == [0, 0]
    assert (searchable(directory), where(system, web / "c").link) == (ALL, "dead")
    web.pages["c"] = article("c")
    assert (run(system).unchanged, where(system, web / "c").link) == (4, "live")


def test_a_site_that_shows_it_nearly_everywhere_loses_nothing(directory, system, web):
    web.publish(*"abcdef")
    add(system, web / "")
    web.pages |= dict.fromkeys("abcdef", SORRY)
    assert [run(system).trouble for _ in range(2)] == ["mostly-missing"] * 2
    assert searchable(directory) == {"front", *"abcdef"}
