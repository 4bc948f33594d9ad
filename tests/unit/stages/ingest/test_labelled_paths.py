"""A path in any of a scheme's languages finds its class."""

import pytest

from acird.errors import ConflictError, InputError
from acird.formats.records import Record
from acird.method.knowledge.classes import Class
from acird.method.knowledge.references import ClassFinder
from acird.method.knowledge.taxonomy import Taxonomy, taxonomy_of
from acird.stages.curate.class_edits import create_class
from acird.stages.ingest.intake import submit_records

SCHEME = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:x:1> a skos:Concept; skos:prefLabel "Music"@en, "Musiikki"@fi .
<urn:x:2> a skos:Concept; skos:prefLabel "Choirs"@en, "Kuorot"@fi; skos:broader <urn:x:1> .
<urn:x:3> a skos:Concept; skos:prefLabel "Bands"@en, "Yhtyeet"@fi; skos:broader <urn:x:1> .
<urn:x:4> a skos:Concept; skos:prefLabel "Ensembles"@en, "Yhtyeet"@fi; skos:broader <urn:x:1> .
"""
PATHS = ["Music", "Music/Bands", "Music/Choirs", "Music/Ensembles"]
PAGE = {"url": "urn:p", "text": "kuoro laulaa", "classes": ["Musiikki/Kuorot"]}
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Musiikki</H3><DL>
<DT><H3>Kuorot</H3><DL><DT><A HREF="http://a.example/">kuoro</A></DL></DL></DL>"""

LABELLED = Taxonomy(
    [
        Class(1, "Gift", labels={"de": ["Geschenk"]}),
        Class(2, "Poison", labels={"de": ["Gift", "Geschenk", "Toxin", "Lead"]}, code="2024"),
        Class(3, "Arsenic", (2,), {"de": ["Arsen", "Element"]}, code="2.1"),
        Class(4, "Lead", (2,), {"de": ["Blei", "Element"]}, code="2.2"),
        Class(5, "Paint", (4,), {"de": ["Farbe"]}),
    ]
)


@pytest.fixture
def read(directory, tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text)
        return directory.import_file(tmp_path / name)

    return read


def class_paths(system):
    with system.catalog.read() as db:
        taxonomy = system.catalog.current(db).taxonomy
    return taxonomy.paths(each.id for each in taxonomy)


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("toxin/ARSEN", 3),
        ("Poison/Blei/Paint", 5),
        ("Gift", 1),  # a name beats a label
        ("Geschenk", 1),  # a preferred label beats another
        ("Gift/Arsen", 3),  # a later level settles an earlier one
        ("Poison/Element/Farbe", 5),
        ("Poison/Blei (2.2)", 4),
        ("Poison/2.1", 3),
        ("2024", None),
        ("Arsen", None),
    ],
)
def test_the_class_that_a_path_means(path, meant):
    assert LABELLED.find(path) == meant


@pytest.mark.parametrize("path", ["Poison/Element", "Toxin/Element/New"])
def test_a_label_of_two_siblings_is_refused_by_name(path):
    with pytest.raises(InputError, match="Element could be Poison/Arsenic or Poison/Lead"):
        LABELLED.find(path)


def test_a_cell_means_the_class_of_that_name_before_a_top_class_with_that_label():
    assert ClassFinder(LABELLED).path_of("Lead") == "Poison/Lead"
    assert ClassFinder(LABELLED).path_of("Toxin/Blei") == "Poison/Lead"


def test_held_out_pages_add_only_the_levels_that_are_new():
    grown = taxonomy_of(["Toxin/Arsen", "Toxin/Blei/Rohre"], LABELLED)
    assert grown.paths(each.id for each in grown if each.id not in LABELLED) == [
        "Poison/Lead/Rohre"
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"url": "urn:p", "text": "kuoro", "classes": ["Musiikki/Kuorot"]}'),
        ("a.csv", "url,title,class\nhttp://a.example/,kuoro,Musiikki/Kuorot\n"),
        ("a.html", BOOKMARKS),
    ],
)
def test_imported_pages_make_no_second_tree(directory, read, name, text):
    read("scheme.ttl", SCHEME)
    assert read(name, text).errors == 0
    assert class_paths(directory.system) == PATHS
    assert directory.search("class:Musiikki/Kuorot").total == 1


def test_a_list_of_paths_adds_only_what_is_new(system, read):
    read("scheme.ttl", SCHEME)
    report = read(
        "paths.txt",
        "Musiikki > Kuorot > Mieskuorot\nMusic > Choirs\nMusiikki > Yhtyeet > Triot\n",
    )
    assert class_paths(system) == sorted([*PATHS, "Music/Choirs/Mieskuorot"])
    assert (report.imported, report.merged, report.errors) == (1, 1, 1)


def test_a_scheme_takes_over_classes_made_in_its_other_language(directory, read):
    directory.add([PAGE])
    read("scheme.ttl", SCHEME)
    assert len(class_paths(directory.system)) == len(PATHS)
    assert directory.search("class:Music/Choirs").total == 1


def test_an_ambiguous_row_is_skipped_and_the_others_are_kept(directory, read):
    read("scheme.ttl", SCHEME)
    report = directory.add([{**PAGE, "url": "urn:q", "classes": ["Musiikki/Yhtyeet"]}, PAGE])
    assert report.imported == 1
    assert "Music/Bands or Music/Ensembles" in report.skips[0].reason


def test_editors_make_no_second_tree(system, read):
    read("scheme.ttl", SCHEME)
    submit_records(system, [Record(**PAGE)])
    create_class(system, "Musiikki/Jazz")
    with pytest.raises(ConflictError, match="Music/Choirs already exists"):
        create_class(system, "Musiikki/Kuorot")
    assert class_paths(system) == [*PATHS, "Music/Jazz"]
