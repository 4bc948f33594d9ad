"""Inboxes, and what advice, previews and links do when classes move, merge and go."""

import pytest

from acird.errors import ConflictError
from acird.stages.curate.advice import Action, advise, undo
from acird.stages.curate.class_edits import ClassChanges, change_class, delete_class, merge_class
from acird.stages.ingest.intake import submit_urls
from acird.stages.retrieve.lattice import class_detail, resolve_class, surviving_class
from tests.support.contents import exported, filed, paths, records
from tests.support.crawling import where
from tests.support.pages import new_page

PAGE = "urn:0"


def fill(directory, *classes):
    directory.add({"url": f"urn:{n}", "text": "x", "classes": [p]} for n, p in enumerate(classes))


def id_of(system, path):
    return resolve_class(system.catalog, path)


def members(system, path):
    detail = class_detail(system.catalog, id_of(system, path))
    assert detail.count == detail.own_count == len(detail.pages)
    return [page.url for page in detail.pages]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("Food/Tea", "Drinks")], ["Drinks"]),
        ([("Food/Tea", "Drinks"), ("Drinks", "Money")], ["Money"]),
        ([("Food/Tea", "Bread")], ["Bread"]),
        ([("Bread", "Food/Tea")], ["Food/Tea"]),
        ([("Bread", "Money")], ["Food/Tea"]),
        ([("Food/Tea", None)], ["Food"]),
        ([("Food/Tea", None), ("Food", None)], []),
    ],
)
def test_undo_follows_merged_and_deleted_classes(directory, system, edits, expected):
    fill(directory, "Food/Tea", "Drinks", "Bread", "Money")
    advise(system, [1], Action.MOVE, ["Bread"])
    for path, into in edits:
        if into:
            merge_class(system, id_of(system, path), into)
        else:
            delete_class(system, id_of(system, path))
    undo(system)
    assert [(f.path, f.rejected) for f in where(system, PAGE).filings] == [
        (p, False) for p in expected
    ]


def test_moving_down_rejects_no_ancestor_and_an_old_file_does_not_move_it_up(directory, system):
    fill(directory, "Food", "Food/Tea")
    advise(system, [1], Action.MOVE, ["Food/Tea"])
    fill(directory, "Food", "Food/Tea")
    assert [(f.path, f.rejected) for f in where(system, PAGE).filings] == [("Food/Tea", False)]


def test_rejecting_a_class_takes_the_page_out_of_those_under_it(directory, system):
    record = {"url": PAGE, "text": "x", "classes": ["Food/Tea/Green", "Travel"]}
    directory.add([record])
    [given] = advise(system, [1], Action.REJECT, ["Food"])
    assert given.classes == ["Food", "Food/Tea/Green"]
    directory.add([record])
    assert (where(system, PAGE).classes, directory.search("class:Food").total) == (["Travel"], 0)
    undo(system)
    assert where(system, PAGE).classes == record["classes"]


def test_filing_under_a_rejected_class_lifts_the_rejection(directory, system):
    fill(directory, "Food", "Food/Tea")
    advise(system, [1], Action.REJECT, ["Food"])
    advise(system, [1], Action.ADD, ["Food/Tea"])
    assert "rejected" not in records(directory)[0]


@pytest.mark.parametrize("path", ["Food/Tea", "Food/New/Deeper"])
def test_only_an_editor_files_a_page_under_a_rejected_class(directory, system, path):
    url = "http://tea.test/"
    directory.add([{"url": url, "text": "x", "classes": ["Food"]}])
    fill(directory, "Food/Tea")
    advise(system, [1], Action.REJECT, ["Food"])
    directory.add([{"url": url, "classes": [path, "Travel"]}])
    assert filed(directory)[url] == ["Travel"]
    submit_urls(system, [url], classes=[path])
    assert sorted(filed(directory)[url]) == [path, "Travel"]
    assert "rejected" not in records(directory)[0]


@pytest.mark.parametrize("action", [Action.ACCEPT, Action.ADD, Action.MOVE])
def test_a_page_leaves_the_inbox_when_it_is_filed_and_returns_on_undo(directory, system, action):
    fill(directory, "Unsorted", "Tea")
    change_class(system, id_of(system, "Unsorted"), ClassChanges(inbox=True))
    advise(system, [1], action, ["Tea"])
    fill(directory, "Unsorted", "Tea")
    assert (members(system, "Unsorted"), filed(directory)[PAGE]) == ([], ["Tea"])
    assert exported(directory, "bookmarks").count(PAGE) == 1
    assert directory.search("class:Unsorted").total == 0
    undo(system)
    assert (members(system, "Unsorted"), filed(directory)[PAGE]) == ([PAGE], ["Unsorted"])


def test_the_model_empties_an_inbox_without_erasing_the_persons_filing(learned, system):
    learned.add([page := new_page("Sport/Sailing") | {"classes": ["Unsorted"]}])
    change_class(system, id_of(system, "Unsorted"), ClassChanges(inbox=True))
    learned.learn()
    assert (members(system, "Unsorted"), where(system, page["url"]).classes) == (
        [],
        ["Sport/Sailing"],
    )
    assert filed(learned)[page["url"]] == ["Unsorted"]
    advise(system, [where(system, page["url"]).id], Action.REJECT)
    assert members(system, "Unsorted") == [page["url"]]


def test_an_editor_can_put_a_filed_page_back_in_the_inbox(directory, system):
    fill(directory, "Tea", "Unsorted")
    change_class(system, id_of(system, "Unsorted"), ClassChanges(inbox=True))
    advise(system, [1], Action.ADD, ["Unsorted"])
    assert where(system, PAGE).classes == ["Tea", "Unsorted"]


def test_pages_that_left_an_inbox_do_not_follow_it_into_a_merge(directory, system):
    fill(directory, "Unsorted", "Tea", "Misc", "Unsorted")
    change_class(system, id_of(system, "Unsorted"), ClassChanges(inbox=True))
    advise(system, [1], Action.ADD, ["Tea"])
    merge_class(system, id_of(system, "Unsorted"), "Misc")
    assert members(system, "Misc") == ["urn:2", "urn:3"]


@pytest.mark.parametrize(
    ("instead_of", "parents", "expected"),
    [
        ("Food", ["Money"], ("Money/Tea", ["Drinks"])),
        ("Drinks", ["Money"], ("Food/Tea", ["Money"])),
        ("Food", [], ("Drinks/Tea", [])),
        (None, ["Money"], ("Money/Tea", [])),
    ],
)
def test_a_move_changes_only_the_named_parent(directory, system, instead_of, parents, expected):
    fill(directory, "Food/Tea", "Drinks", "Money")
    tea = id_of(system, "Food/Tea")
    [added] = change_class(system, tea, ClassChanges(add_parents=["Drinks"])).changes
    assert (added.after, added.also_under_before, added.also_under) == ("Food/Tea", [], ["Drinks"])
    with pytest.raises(ConflictError, match="not under Money"):
        change_class(system, tea, ClassChanges(parents=[], instead_of="Money"))
    [moved] = change_class(
        system, tea, ClassChanges(parents=parents, instead_of=instead_of)
    ).changes
    assert (moved.after, moved.also_under) == expected


def test_a_preview_names_where_each_subclass_goes_and_its_id_then_leads_there(directory, system):
    fill(directory, "Food/Tea/Green", "Food/Bread", "Shop/Tea")
    food, tea = id_of(system, "Food"), id_of(system, "Food/Tea")
    preview = merge_class(system, food, "Shop", dry_run=True)
    assert {each.before: (each.after, each.merged_into) for each in preview.changes} == {
        "Food": (None, "Shop"),
        "Food/Tea": (None, "Shop/Tea"),
        "Food/Tea/Green": ("Shop/Tea/Green", None),
        "Food/Bread": ("Shop/Bread", None),
    }
    assert surviving_class(system.catalog, tea) == tea
    assert merge_class(system, food, "Shop").changes == preview.changes
    assert surviving_class(system.catalog, tea) == id_of(system, "Shop/Tea")


@pytest.mark.parametrize("form", ["jsonl", "bookmarks"])
def test_an_old_file_does_not_undo_edits_of_classes(directory, system, load, form):
    fill(directory, "Old/Tea", "Food/Bread", "Food/Rye", "Money", "Old")
    old_file = exported(directory, form)
    change_class(system, id_of(system, "Old"), ClassChanges(name="New"))
    advise(system, [1], Action.MOVE, ["Money"])
    merge_class(system, id_of(system, "Food/Bread"), "Money")
    delete_class(system, id_of(system, "Food/Rye"))
    before = filed(directory), paths(directory)
    load(old_file)
    assert (filed(directory), paths(directory)) == before
