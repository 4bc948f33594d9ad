from dataclasses import asdict

import pytest

from acird.stages.curate import class_edits, keywords
from acird.stages.curate.class_edits import ClassChanges
from acird.stages.curate.keywords import KeywordAction
from tests.support.forms import Screens, words_of

OWLS = "/directory/3"
APPLY = "//form[@id='apply']"


@pytest.fixture
def screens(directory):
    paths = ["Nature/Birds/Owls", "Night", "Sea"]
    directory.add([{"url": f"urn:{path}", "text": "word", "classes": [path]} for path in paths])
    changes = ClassChanges(add_parents=["Night"], labels={"fi": ["Pöllöt"]})
    class_edits.change_class(directory.system, 3, changes)
    return Screens(directory.system)


def stored(system):
    with system.catalog.read() as db:
        taxonomy = system.catalog.current(db).taxonomy
    return {taxonomy.path(each.id): asdict(each) for each in taxonomy}


def edit(screens, form, **fields):
    """Send one of the class's forms, and apply its preview if it has one."""
    answer = screens.send(
        screens.form(OWLS, f"//*[@id='{form}']/descendant-or-self::form"), **fields
    )
    return screens.send(screens.form(answer, APPLY)) if 'id="apply"' in answer.text else answer


@pytest.mark.parametrize(
    ("form", "fields", "said"),
    [
        ("rename", {"change": "rename", "value": "Strigidae"}, "Renamed Owls to Strigidae."),
        ("describe", {"change": "describe", "value": "Hunters"}, "Saved the description"),
        (
            "label",
            {"change": "label", "value": "zh_TW：貓頭鷹\r\nfi: Huuhkajat"},
            "Saved the labels",
        ),
        ("move", {"change": "move", "path": "sea"}, "Moved Owls to Sea."),
        ("move", {"change": "move", "new_path": "Sea/Gulls"}, "Moved Owls to Sea › Gulls."),
        ("move", {"change": "add-parent", "new_path": "Farm"}, "Owls is now also under Farm."),
        ("parent-4", {"change": "remove-parent"}, "one parent fewer"),
        ("parent-2", {"change": "remove-parent"}, "one parent fewer"),
        ("manual", {"change": "manual"}, "Owls is now manual only."),
        ("inbox", {"change": "inbox"}, "Owls is now an inbox."),
    ],
)
def test_an_edit_says_what_it_did_and_is_undone_whole(system, screens, form, fields, said):
    before = stored(system)
    done = edit(screens, form, **fields)
    assert said in words_of(done)
    assert stored(system) != before
    assert "Undone" in words_of(screens.undo(done))
    assert stored(system) == before


def test_an_undo_does_not_overwrite_a_later_edit(system, screens):
    done = edit(screens, "describe", change="describe", value="Mine")
    class_edits.change_class(system, 3, ClassChanges(description="Theirs"))
    assert screens.undo(done).status_code == 409
    assert stored(system)["Nature/Birds/Owls"]["description"] == "Theirs"


def test_a_preview_changes_nothing_and_its_apply_notices_a_new_subclass(system, screens):
    before = stored(system)
    moved = screens.send(screens.form(OWLS, "//form[@id='move']"), change="move", new_path="Farm")
    assert "Farm › Owls" in words_of(moved)
    merged = screens.send(screens.form(OWLS, "//form[@id='merge']"), change="merge", path="Sea")
    assert "cannot be undone" in words_of(merged)
    assert stored(system) == before

    class_edits.create_class(system, "Nature/Birds/Owls/Barn owls")
    asked = screens.send(screens.form(merged, APPLY))
    assert "or one under it, has been changed" in words_of(asked)
    assert "Merged Owls into Sea." in words_of(screens.answer(asked, "Do it anyway"))


def test_a_form_notices_that_its_class_has_changed_or_gone(system, screens):
    form = screens.form(OWLS, "//form[@id='describe']")
    class_edits.change_class(system, 3, ClassChanges(description="Theirs"))
    assert "has changed since you saw it" in words_of(screens.send(form, change="describe"))
    class_edits.delete_class(system, 3)
    assert "has been merged or deleted" in words_of(screens.send(form, change="describe"))


def test_a_new_class_may_be_a_path_and_is_undone_unless_it_is_in_use(directory, system, screens):
    before, form = stored(system), ("/directory", {})
    asked = screens.send(form, name="Birds › Gulls › Young")
    done = screens.answer(asked, "Nature › Birds › Gulls › Young")
    assert screens.undo(done).json()["address"].startswith("/directory/2?")
    assert stored(system) == before
    done = screens.answer(screens.send(form, name="AC/DC"), "AC/DC")
    directory.add([{"url": "urn:band", "text": "rock", "classes": [r"AC\/DC"]}])
    assert screens.undo(done).status_code == 409
    assert screens.send(form, name="sea").status_code == 409


@pytest.fixture
def in_chinese(system, screens):
    for class_id, english, chinese in [(1, "Nature", "自然"), (3, "Owls", "鴞"), (5, "Sea", "海")]:
        labels = {"en": [english], "zh-hant": [chinese]}
        class_edits.change_class(system, class_id, ClassChanges(labels=labels))
    screens.client.headers["Accept-Language"] = "zh-TW"


@pytest.mark.usefixtures("in_chinese")
def test_an_editor_renames_the_label_that_they_see_and_no_other(system, screens):
    before, form = stored(system), screens.form(OWLS, "//*[@id='tools']//form")
    assert form[1]["value"] == ["鴞"]
    preview = screens.send(form, change="relabel", value="貓頭鷹")
    assert "自然 › Birds › 貓頭鷹" in words_of(preview)
    done = screens.send(screens.form(preview, APPLY))
    assert "已將「鴞」改名為「貓頭鷹」" in words_of(done)
    assert stored(system)["Nature/Birds/Owls"]["labels"] == {"en": ["Owls"], "zh-hant": ["貓頭鷹"]}
    screens.undo(done)
    assert stored(system) == before
    done = edit(screens, "rename", change="rename", value="Strix")
    assert "已將「Owls」改名為「Strix」" in words_of(done)


@pytest.mark.usefixtures("in_chinese")
def test_notices_questions_and_errors_name_classes_as_their_screens_do(screens):
    stale = screens.form(OWLS, "//form[@id='describe']")
    assert "已將「鴞」移到「海」" in words_of(edit(screens, "move", change="move", path="Sea"))
    asked = words_of(screens.send(stale, change="describe"))
    assert "「海 › 鴞」已有變更" in asked
    assert "「海 › 鴞」已存在" in words_of(screens.send(("/directory", {}), name="owls", parent=5))
    [new] = screens.client.get("/picker?creates=true&q=Sea/Xyz").json()[-1:]
    assert "海 › Xyz" in new["label"]
    filed = screens.send(("/pages/2/advice", {}), action="add", path="Sea")
    assert "「海」" in words_of(filed)


@pytest.mark.usefixtures("in_chinese")
@pytest.mark.parametrize("change", ["rename", "relabel"])
def test_a_class_cannot_take_a_siblings_label(screens, change):
    refused = screens.send(("/directory/5", {}), change=change, value="自然")
    assert "「自然」已存在" in words_of(refused)


def test_a_stale_form_says_what_differs(system, screens):
    form = screens.form(OWLS, "//form[@id='label']")
    class_edits.change_class(system, 3, ClassChanges(description="Theirs", labels={}))
    asked = screens.send(form, change="label")
    assert "What differs: Labels, What belongs here." in words_of(asked)


def test_an_edit_that_changes_nothing_has_no_preview(screens):
    for change, value in [("rename", "Sea"), ("move", "")]:
        answer = screens.send(("/directory/5", {}), change=change, value=value)
        assert "That changes nothing in Sea." in words_of(answer)


def test_the_preview_of_a_deletion_names_the_rules_that_go(screens):
    source = {"url": "http://127.0.0.1:9/", "rules": "/sea/*=Sea\n/owls/*=Owls", "paused": True}
    screens.send(("/sources", source))
    assert "loses its rule" not in words_of(screens.send((OWLS, {}), change="delete"))
    preview = words_of(screens.send(("/directory/5", {}), change="delete"))
    assert "loses its rule for /sea/*." in preview
    assert "/owls/*" not in preview


def test_a_new_class_is_not_undone_once_a_rule_names_it(system, screens):
    done = screens.send(("/directory", {}), name="Legal")
    screens.send(("/sources", {"url": "http://127.0.0.1:9/", "path": "Legal", "paused": True}))
    assert screens.undo(done).status_code == 409
    assert "Legal" in stored(system)


def test_undoing_a_ban_brings_back_the_pin(system, screens):
    form = (f"{OWLS}/keywords", {"term": "talon"})
    pinned = screens.send(form, action="pin")
    banned = screens.send(form, action="ban")
    assert screens.undo(pinned).status_code == 409
    screens.undo(banned)
    assert keywords.advice_on(system.catalog, 3, "talon") is KeywordAction.PIN
    screens.undo(pinned)
    assert keywords.advice_on(system.catalog, 3, "talon") is KeywordAction.RESET


def test_a_schemes_class_shows_its_labels_notation_and_successors(directory, tmp_path):
    head = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://v.test/> ."
    first = ':wind a s:Concept; s:prefLabel "Wind"@en, "Tuuli"@fi; s:notation "62.1" .'
    split = """:wind <http://www.w3.org/2002/07/owl#deprecated> true;
        <http://purl.org/dc/terms/isReplacedBy> :on, :off .
        :on a s:Concept; s:prefLabel "Onshore"@en . :off a s:Concept; s:prefLabel "Offshore"@en ."""
    for version in (first, f"{first} {split}"):
        (scheme := tmp_path / "scheme.ttl").write_text(head + version)
        directory.import_file(scheme)
    shown = Screens(directory.system).text(f"/directory/{directory.classes.show('62.1').id}")
    for words in ("Finnish (fi)Tuuli", "62.1", "http://v.test/wind", "Onshore", "Offshore"):
        assert words in shown


def test_many_classes_are_shown_some_at_a_time(directory):
    paths = [f"{top}C{number:03}" for top in ("", "All/") for number in range(130)]
    directory.add([{"url": "urn:1", "text": "word", "classes": paths}])
    screens, parent = Screens(directory.system), directory.classes.show("All").id
    assert "All 130 subclasses" in screens.text(f"/directory/{parent}")
    for path in (f"/directory/{parent}", "/directory", "/directory?q=c"):
        assert "C129" not in screens.text(path)
    for query in (f"under={parent}&offset=120", "offset=120", "q=c&offset=200"):
        assert "C129" in screens.text(f"/directory?{query}")
