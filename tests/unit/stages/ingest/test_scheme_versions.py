"""A scheme's next version: its changes are listed, and it costs no edit and no filing."""

import pytest
from rdflib.compare import isomorphic

from acird import Directory
from acird.errors import InputError, NotFoundError
from acird.stages.curate.advice import Action, advise, undo
from acird.stages.curate.class_edits import delete_class, merge_class
from acird.stages.curate.review import review_queue
from acird.storage.catalog.reviews import Reason
from tests.support.contents import exported, filed, paths, records
from tests.support.skos import PREFIXES, class_id, edit, exported_graph, graph


def concept(name, parent=None, *more, label=None):
    facts = ["a skos:Concept", f'skos:prefLabel "{label or name.title()}"@en', *more]
    return f":{name} {'; '.join(facts + [f'skos:broader :{parent}'] * bool(parent))} .\n"


TOPS = concept("energy") + concept("fuels")
FIRST = TOPS + "".join(
    concept(name, "energy") for name in ("solar", "wind", "coal", "peat", "gas", "tides")
)
SECOND = (
    TOPS
    + concept("solar", "energy", label="Solar power")
    + concept("gas", "fuels")
    + concept("wind", None, "owl:deprecated true", "dct:isReplacedBy :onshore, :offshore")
    + concept("onshore", "energy")
    + concept("offshore", "energy")
    + concept("coal", None, "owl:deprecated true")
    + concept("tides", None, "dct:isReplacedBy :offshore")
)
PAGES = {
    "urn:hills": ("turbines on hills", ["Energy/Solar", "Energy/Wind"]),
    "urn:sea": ("turbines in the sea", ["Energy/Wind"]),
    "urn:mine": ("coal mining", ["Energy/Coal"]),
    "urn:bog": ("peat burning", ["Energy/Peat"]),
    "urn:bay": ("tidal barrage", ["Energy/Tides"]),
}


@pytest.fixture
def energy(directory, load):
    load(PREFIXES + FIRST)
    directory.add(
        [{"url": url, "text": text, "classes": own} for url, (text, own) in PAGES.items()]
    )
    return directory


def waiting(directory, reason=Reason.SPLIT):
    return {page.url: page for page in review_queue(directory.system.catalog, None, reason).pages}


def test_a_dry_run_lists_what_the_import_then_does(energy, load, tmp_path):
    (file := tmp_path / "second.ttl").write_text(PREFIXES + SECOND)
    before = exported(energy) + exported(energy, "skos")
    preview = energy.import_file(file, dry_run=True)
    assert list(map(str, preview.changes)) == [
        "added: Energy/Offshore",
        "added: Energy/Onshore",
        "renamed: Energy/Solar -> Energy/Solar power",
        "moved: Energy/Gas -> Fuels/Gas",
        "merged: Energy/Tides -> Energy/Offshore",
        "split: Energy/Wind -> Energy/Offshore, Energy/Onshore",
        "deprecated: Energy/Coal",
        "removed: Energy/Peat",
    ]
    assert (exported(energy) + exported(energy, "skos"), waiting(energy)) == (before, {})
    assert load(PREFIXES + SECOND).changes == preview.changes
    assert load(PREFIXES + SECOND).changes == []
    assert filed(energy) == {
        "urn:hills": ["Energy/Solar power", "Energy/Wind"],
        "urn:sea": ["Energy/Wind"],
        "urn:mine": ["Energy/Coal"],
        "urn:bog": ["Energy/Peat"],
        "urn:bay": ["Energy/Offshore"],
    }


def test_a_split_waits_for_a_person_and_a_deprecated_class_is_not_suggested(energy, load):
    def suggested():
        return {each.path for each in energy.classify(text="coal mining wind").suggestions}

    energy.learn()
    assert "Energy/Coal" in suggested()
    load(PREFIXES + SECOND)
    assert suggested().isdisjoint({"Energy/Coal", "Energy/Wind"})
    energy.learn()
    assert suggested().isdisjoint({"Energy/Coal", "Energy/Wind"})
    assert not any(record.get("model_classes") for record in records(energy))
    assert (
        waiting(energy).keys() == waiting(energy, Reason.UNFILED).keys() == {"urn:hills", "urn:sea"}
    )
    hills = waiting(energy)["urn:hills"]
    assert {each.path for each in hills.suggestions} == {"Energy/Offshore", "Energy/Onshore"}
    with pytest.raises(InputError, match="Energy/Offshore or Energy/Onshore"):
        advise(energy.system, [hills.id], Action.ACCEPT)
    advise(energy.system, [hills.id], Action.ACCEPT, ["Onshore"])
    assert filed(energy)["urn:hills"] == ["Energy/Onshore", "Energy/Solar power"]
    assert waiting(energy).keys() == {"urn:sea"}
    undo(energy.system)
    assert len(waiting(energy)) == 2
    assert "restored: Energy/Wind" in map(str, load(PREFIXES + FIRST).changes)
    assert waiting(energy) == {}


def test_deprecated_classes_move_to_another_directory_with_their_pages(energy, load, tmp_path):
    load(PREFIXES + SECOND)
    with Directory(tmp_path / "copy") as copy:
        load(exported(energy, "skos"), into=copy)
        load(exported(energy), into=copy)
        assert (paths(copy), filed(copy)) == (paths(energy), filed(energy))
        assert waiting(copy).keys() == {"urn:hills", "urn:sea"}


def test_no_version_undoes_an_edit(energy, load):
    edit(energy, "Solar", name="Sun", description="Ours", labels={"en": ["Sun"], "fi": ["Aurinko"]})
    edit(energy, "Gas", add_parents=["Sun"])
    edit(energy, "Wind", parents=[])
    merge_class(energy.system, class_id(energy, "Peat"), "Coal")
    delete_class(energy.system, class_id(energy, "Tides"))
    edited = paths(energy)
    report = load(PREFIXES + FIRST)
    assert (report.changes, paths(energy)) == ([], edited)
    assert "Energy/Peat" in report.notes[0]
    load(PREFIXES + SECOND + concept("turf", "peat") + concept("peat", "fuels"))
    assert {"Energy/Sun", "Wind", "Fuels/Gas", "Energy/Coal/Turf"} <= set(paths(energy))
    assert class_id(energy, "Energy/Aurinko/Gas") == class_id(energy, "Fuels/Gas")
    load("url,class\nurn:new,http://v.test/peat\n")
    assert filed(energy)["urn:new"] == filed(energy)["urn:bog"] == ["Energy/Coal"]


def test_a_move_that_would_close_a_circle_with_an_edit_is_left_out(energy, load):
    edit(energy, "Fuels", parents=["Gas"])
    assert "Energy/Gas" in load(PREFIXES + SECOND).notes[0]
    assert "Energy/Gas/Fuels" in paths(energy)


@pytest.mark.parametrize(
    "scheme",
    [
        "id,parent,name\n1,,Arts\n2,1,Film\n3,1,Dance\n4,,Sport\n5,4,Golf\n6,,Other\n",
        "Arts > Film\nArts > Dance\nSport > Golf\nOther\n",
    ],
)
def test_a_table_or_list_undoes_no_edit_either(directory, load, scheme):
    load(scheme)
    edit(directory, "Film", name="Cinema")
    edit(directory, "Dance", parents=["Sport"])
    merge_class(directory.system, class_id(directory, "Golf"), "Dance")
    delete_class(directory.system, class_id(directory, "Other"))
    load(scheme)
    assert paths(directory) == ["Arts", "Arts/Cinema", "Sport", "Sport/Dance"]


def test_a_version_withdraws_what_it_no_longer_says(directory, load):
    rest = concept("b", "a") + concept("c", "a")
    gone = 'skos:related :b; skos:definition [ rdf:value "Old" ]; skos:hiddenLabel "Aa"@en'
    load(PREFIXES + concept("a", None, gone) + rest + ":list a skos:Collection; skos:member :a .")
    load(PREFIXES + concept("a") + concept("b", "a"))
    assert isomorphic(exported_graph(directory), graph(concept("a") + rest))
    with pytest.raises(NotFoundError):
        class_id(directory, "Aa")


def test_a_file_for_each_language_adds_up(directory, load):
    german = FIRST.replace('"@en', ' (de)"@de')
    load(PREFIXES + FIRST)
    before = paths(directory)
    load(PREFIXES + german)
    assert paths(directory) == before
    assert class_id(directory, "Energy (de)/Gas (de)") == class_id(directory, "Gas")
    assert isomorphic(exported_graph(directory), graph(FIRST + german))


def test_siblings_may_swap_their_names(directory, load):
    load(PREFIXES + concept("a") + concept("b"))
    first = class_id(directory, "A")
    load(PREFIXES + concept("a", label="B") + concept("b", label="A"))
    assert (paths(directory), class_id(directory, "B")) == (["A", "B"], first)


def test_a_small_file_extends_a_vocabulary_and_leaves_nothing_out(energy, load):
    report = load(PREFIXES + concept("turf", "peat") + concept("gas", "fuels"))
    assert list(map(str, report.changes)) == [
        "added: Energy/Peat/Turf",
        "moved: Energy/Gas -> Fuels/Gas",
    ]


def test_a_deprecated_concept_still_holds_its_children(directory, load):
    gone = "owl:deprecated true"
    load(PREFIXES + concept("a", None, gone) + concept("b", "a") + concept("c", "a", gone))
    assert paths(directory) == ["A", "A/B"]


def test_a_merge_by_the_vocabulary_keeps_namesakes_below_apart(directory, load):
    namesakes = concept("x", "a", label="Other") + concept("y", "b", label="Other")
    load(PREFIXES + concept("a") + concept("b") + namesakes)
    load(PREFIXES + concept("a", None, "dct:isReplacedBy :b") + concept("b"))
    assert paths(directory) == ["B", "B/Other", "B/Other (2)"]


def test_an_export_revives_no_concept_whose_successor_was_deleted(energy, load, tmp_path):
    load(PREFIXES + SECOND)
    delete_class(energy.system, class_id(energy, "Offshore"))
    with Directory(tmp_path / "copy") as copy:
        load(exported(energy, "skos"), into=copy)
        assert paths(copy) == paths(energy)


def replaced(name, *successors, parent=None, label=None):
    listed = ", ".join(f":{each}" for each in successors)
    return concept(name, parent, f"dct:isReplacedBy {listed}", label=label)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        # Both successors lead to one class, though the file no longer lists one of them.
        (
            replaced("coal", "gas", "steam") + replaced("gas", "heat") + concept("heat"),
            ["Heat"],
        ),
        (
            concept("coal", "steam") + replaced("gas", "heat") + concept("heat"),
            ["Heat", "Heat/Coal"],
        ),
        # The name of a merged class is free for another.
        (
            replaced("gas", "coal")
            + concept("coal", "old")
            + concept("old", None, "owl:deprecated true", label="Gas"),
            ["Gas", "Gas/Coal"],
        ),
    ],
)
def test_a_tangled_version_is_done_in_one_import(directory, load, second, expected):
    load(PREFIXES + concept("coal") + concept("gas") + replaced("steam", "gas"))
    load(PREFIXES + second)
    assert paths(directory) == expected
    assert load(PREFIXES + second).changes == []


def test_a_large_addition_imported_twice_leaves_nothing_out(energy, load):
    load(PREFIXES + FIRST + ":green a skos:Collection; skos:member :solar .")
    more = TOPS + concept("oil", "fuels") + concept("wood", "fuels")
    assert [each.kind for each in load(PREFIXES + more).changes] == ["added", "added"]
    before = exported_graph(energy)
    assert load(PREFIXES + more).changes == []
    assert isomorphic(exported_graph(energy), before)


def test_a_table_of_the_same_vocabulary_keeps_the_other_labels(directory, load):
    load(PREFIXES + concept("tea", None, 'skos:altLabel "Chai"@en'))
    assert load("uri,label_en\nhttp://v.test/tea,Tea\n").changes == []
    load("uri,label_en\nhttp://v.test/tea,Teas\n")
    assert directory.classes.show("Chai").path == "Teas"


def test_labels_in_more_languages_rename_nothing(directory, load):
    load("<http://v.test/music>\tMusiikki\n")
    load("uri,label_fi,label_en\nhttp://v.test/music,Musiikki,Music\n")
    assert paths(directory) == ["Musiikki"]
    assert directory.classes.show("Music").path == "Musiikki"
