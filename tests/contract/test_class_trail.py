"""A process reads again only the classes that edits have changed, and ends with what is stored."""

import random
from contextlib import closing, suppress

import pytest

from acird import Directory
from acird.errors import AcirdError
from acird.runtime.wiring import open_system
from acird.stages.operate.backup import back_up, restore
from acird.storage.catalog import class_trail, classes


@pytest.fixture
def other(directory):
    """The same directory, as a second process has it."""
    with Directory(directory.system.settings.data) as opened:
        yield opened


def held_by(system):
    with system.catalog.read() as db:
        taxonomy = system.catalog.current(db).taxonomy
    return [(each, each.edited_fields, taxonomy.path(each.id)) for each in taxonomy]


def stored(directory):
    with closing(open_system(directory.system.settings)) as fresh:
        return held_by(fresh)


def edit_at_random(editor, draw):
    paths = [each.path for each in editor.classes.list()] or ["A"]
    one, another, name = draw.choice(paths), draw.choice(paths), draw.choice("ABCDE")
    dry_run = draw.random() < 0.3
    edits = [
        lambda: editor.classes.create(f"{one}/{name}/{name}"),
        lambda: editor.classes.create(name, description="New"),
        lambda: editor.classes.edit(one, name=name, dry_run=dry_run),
        lambda: editor.classes.edit(one, parents=[another], dry_run=dry_run),
        lambda: editor.classes.edit(one, add_parents=[another], dry_run=dry_run),
        lambda: editor.classes.merge(one, another, dry_run=dry_run),
        lambda: editor.classes.delete(one, dry_run=dry_run),
    ]
    with suppress(AcirdError):
        draw.choice(edits)()


def test_edits_previews_and_refusals_leave_each_process_with_the_stored_classes(
    directory, other, monkeypatch
):
    monkeypatch.setattr(class_trail, "_MOST_EDITS", 5)
    monkeypatch.setattr(class_trail, "_MOST_CLASSES", 8)
    draw = random.Random(0)
    for _ in range(25):
        editor = draw.choice([directory, other])
        for _ in range(draw.choice([1, 1, 2, 7])):
            edit_at_random(editor, draw)
        assert held_by(directory.system) == held_by(other.system) == stored(directory)


def test_only_the_edited_class_is_read_again(directory, other, monkeypatch):
    for path in ("Food/Tea", "Food/Bread", "Sport/Sailing"):
        directory.classes.create(path)
    held_by(other.system)
    directory.classes.edit("Food/Tea", name="Teas")
    read, plain_rows = [], classes.plain_rows

    def noting(*arguments):
        read.extend(rows := plain_rows(*arguments))
        return rows

    monkeypatch.setattr(classes, "plain_rows", noting)
    assert other.classes.show("Food/Teas").name == "Teas"
    assert [row[1] for row in read] == ["Teas"]


def test_an_edit_that_ends_during_a_reading_is_not_read_by_half(directory, other, monkeypatch):
    directory.classes.create("Food/Tea")
    held_by(other.system)
    directory.classes.edit("Food/Tea", name="Teas")
    plain_rows = classes.plain_rows

    def after_an_edit(*arguments):
        monkeypatch.setattr(classes, "plain_rows", plain_rows)
        directory.classes.create("Drinks")
        directory.classes.edit("Food/Teas", parents=["Drinks"])
        return plain_rows(*arguments)

    monkeypatch.setattr(classes, "plain_rows", after_an_edit)
    held_by(other.system)
    assert held_by(other.system) == stored(directory)


def test_a_restore_takes_back_the_edits_since_the_backup(directory, other, tmp_path):
    directory.classes.create("Food/Tea")
    before = stored(directory)
    back_up(directory.system.catalog, tmp_path / "backup")
    other.classes.create("Sport")
    other.classes.delete("Food")
    restore(directory.system, tmp_path / "backup", replace=True)
    assert held_by(other.system) == before
