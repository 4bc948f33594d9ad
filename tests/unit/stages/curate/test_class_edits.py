import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.errors import ConflictError, LimitError, NotFoundError
from acird.method.knowledge.paths import clean_name, format_path, parse_path
from acird.stages.curate import class_edits
from acird.stages.curate.class_edits import ClassChanges
from acird.stages.retrieve.lattice import list_classes, resolve_class
from tests.support.crawling import where

PATHS = ["Arts", "Arts/Film", "Arts/Film/Silent", "Media/Film/Silent", "Media/Radio"]


@pytest.fixture
def system(directory):
    directory.add(
        {"url": f"urn:test:{n}", "text": "page", "classes": [path]} for n, path in enumerate(PATHS)
    )
    return directory.system


def places(system):
    return ["+".join(where(system, f"urn:test:{n}").classes) for n in range(len(PATHS))]


def change(system, path, **changes):
    return class_edits.change_class(
        system, resolve_class(system.catalog, path), ClassChanges(**changes)
    )


@given(
    st.lists(st.text("a/\\ 字>", min_size=1).map(clean_name).filter(bool), min_size=1, max_size=5)
)
def test_any_names_survive_being_written_as_a_path(names):
    assert parse_path(format_path(names)) == tuple(names)


def test_paths_are_taken_up_to_their_limit():
    assert len(parse_path("a/" * 64)) == 64
    with pytest.raises(LimitError, match="64 levels"):
        parse_path("a/" * 65)


def test_a_path_may_be_typed_loosely_and_a_wrong_one_gets_a_hint(system):
    assert resolve_class(system.catalog, " /arts / FILM/") == resolve_class(
        system.catalog, "Arts/Film"
    )
    with pytest.raises(NotFoundError, match="did you mean Media/Radio"):
        resolve_class(system.catalog, "Arts/Radio")


def test_filings_follow_a_rename_and_a_move(system):
    change(system, "Arts/Film", name="TV/Cinema", parents=["Media/Radio"])
    assert places(system)[1:3] == [r"Media/Radio/TV\/Cinema", r"Media/Radio/TV\/Cinema/Silent"]


def test_a_class_counts_under_each_of_its_parents(directory, system):
    change(system, "Media/Radio", add_parents=["Arts"])
    assert resolve_class(system.catalog, "Arts/Radio") == resolve_class(
        system.catalog, "Media/Radio"
    )
    assert (directory.search("class:Arts").total, directory.search("class:Media").total) == (4, 2)


@pytest.mark.parametrize(
    ("path", "changes", "message"),
    [
        ("Arts", {"parents": ["Arts/Film/Silent"]}, "cycle: "),
        ("Media/Radio", {"name": "film"}, "already has a class"),
    ],
)
def test_a_refused_edit_changes_nothing(system, path, changes, message):
    with pytest.raises(ConflictError, match=message):
        change(system, path, **changes)
    assert places(system) == PATHS


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            "Arts",
            "Media",
            ["Media", "Media/Film", "Media/Film/Silent", "Media/Film/Silent", "Media/Radio"],
        ),
        ("Arts", "Arts/Film", ["Film", "Film", "Film/Silent", *PATHS[3:]]),
        ("Arts", "Arts/Film/Silent", ["Film/Silent", "Film", "Film/Silent", *PATHS[3:]]),
        ("Arts/Film/Silent", "Arts", ["Arts", "Arts/Film", "Arts", *PATHS[3:]]),
    ],
)
def test_merging(directory, system, source, target, expected):
    class_edits.merge_class(system, resolve_class(system.catalog, source), target)
    assert places(system) == expected
    assert directory.search(f"class:{expected[0]}").total == sum(
        each.startswith(expected[0]) for each in expected
    )


def test_deleting_hands_pages_and_children_to_the_parent(system):
    class_edits.delete_class(system, resolve_class(system.catalog, "Arts/Film"))
    assert places(system)[:3] == ["Arts", "Arts", "Arts/Silent"]
    class_edits.delete_class(system, resolve_class(system.catalog, "Arts"))
    assert places(system)[:3] == ["", "", "Silent"]


def test_a_preview_changes_nothing(system):
    before = list_classes(system.catalog)
    edit = class_edits.delete_class(
        system, resolve_class(system.catalog, "Arts/Film"), dry_run=True
    )
    assert [(each.before, each.after) for each in edit.changes] == [
        ("Arts/Film", None),
        ("Arts/Film/Silent", "Arts/Silent"),
    ]
    assert (edit.pages, list_classes(system.catalog), places(system)) == (2, before, PATHS)
