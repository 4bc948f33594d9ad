"""A deleted page does not come back under another address."""

import pytest

from acird.stages.curate.deletion import delete_pages, list_deleted, purge_pages, undelete_pages
from tests.support.crawling import where
from tests.support.sites import redirect
from tests.support.sources import add, counts, run, searchable

ALL = {"front", "a", "b", "c"}


@pytest.fixture
def shown_id(system, web):
    web.pages |= {"c?print=1": web.pages["c"], "old": redirect("/c", 301)}
    web.publish("a", "b", "c", "c?print=1", "old")
    add(system, web / "")
    return where(system, web / "c").id


def test_its_other_addresses_go_and_come_back_with_it(directory, system, web, shown_id):
    delete_pages(system, [shown_id])
    assert (counts(run(system)), searchable(directory)) == ({"unchanged": 3}, ALL - {"c"})
    undelete_pages(system, [shown_id])
    assert (run(system).total, searchable(directory)) == (6, ALL)


def test_its_other_addresses_are_purged_with_it(system, shown_id):
    delete_pages(system, [shown_id])
    purge_pages(system, [shown_id])
    assert list_deleted(system.catalog) == []


def test_deleting_a_copy_leaves_the_page(directory, system, web, shown_id):
    delete_pages(system, [where(system, web / "c?print=1").id])
    assert (run(system).total, searchable(directory)) == (5, ALL)


def test_a_new_redirect_to_it_is_only_followed(directory, system, web):
    add(system, web / "")
    delete_pages(system, [where(system, web / "c").id])
    web.pages["short"] = redirect("/c", 301)
    web.publish("a", "b", "short")
    web.publish("d", hub="c")
    run(system)
    assert searchable(directory) == {"front", "a", "b", "d"}
    assert "deleted" in where(system, web / "short").why


def test_a_copy_at_another_address_stays(directory, system, web):
    web.pages["mirror"] = web.pages["c"]
    web.publish("a", "b", "c", "mirror")
    add(system, web / "")
    delete_pages(system, [where(system, web / "c").id])
    run(system)
    assert web / "mirror" in [hit.url for hit in directory.search("").pages]
