"""SKOS comes out as it went in, plus the edits made since."""

import pytest
from rdflib import SKOS, BNode, Graph, URIRef
from rdflib.compare import isomorphic

from acird import Directory
from acird.stages.curate.class_edits import create_class, delete_class, merge_class
from acird.stages.operate.backup import back_up, restore
from acird.stages.retrieve.completion import complete
from acird.stages.retrieve.lattice import class_detail
from tests.support.contents import exported, paths
from tests.support.skos import PREFIXES, class_id, edit, exported_graph, graph

FARM = r'''
:scheme a skos:ConceptScheme; dct:title "Farming"@en; dct:creator [ :name "A \"guild\"" ];
    skos:hasTopConcept :crops, :beasts .
:crops a skos:Concept; skos:prefLabel "Crops"@en, "Viljat"@fi; skos:inScheme :scheme;
    skos:topConceptOf :scheme; skos:narrower :maize, :rye; skos:notation "1"^^:code .
:beasts a skos:Concept; skos:prefLabel "Beasts"@en-GB; skos:topConceptOf :scheme;
    skos:scopeNote """Two
    lines"""@en; :weight 1.5e3; dct:modified "2024-01-31"^^xsd:date .
:maize a skos:Concept; xl:prefLabel :l1; xl:altLabel [ xl:literalForm "corn"@en ];
    skos:broader :crops; skos:definition [ rdf:value "A tall grass"@en; dct:source :book ];
    skos:related :rye; skos:exactMatch <http://other.test/a%20b?c=d#e> .
:l1 a xl:Label; xl:literalForm "Maize"@en; dct:created "2020" .
:rye a skos:Concept; skos:prefLabel "Rye"@en, "Ruis"@fi; skos:hiddenLabel "Rhye"@en;
    skos:broader :crops; skos:related :maize .
:old a skos:Concept; skos:prefLabel "Spelt"@en; owl:deprecated true; dct:isReplacedBy :rye .
:grains a skos:OrderedCollection; skos:prefLabel "Grains"@en; skos:memberList (:rye :maize) .
:all a skos:Collection; skos:member :rye, :beasts, :grains .
'''
OTHER = """
<urn:o:scheme> a skos:ConceptScheme; dct:creator [ :name "Others" ] .
<urn:o:1> a skos:Concept; skos:prefLabel "Tools"@en; skos:closeMatch :rye .
:rye a skos:Concept; skos:inScheme <urn:o:scheme> .
"""


def named(triples):
    return {each for each in triples if not any(isinstance(term, BNode) for term in each)}


def check_difference(directory, lost, gained):
    before, after = named(graph(FARM)), named(exported_graph(directory))
    assert (before - after, after - before) == (set(graph(lost)), set(graph(gained)))


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld"])
def test_every_statement_comes_out_however_often_it_goes_in(directory, load, syntax):
    content = graph(FARM).serialize(format=syntax)
    load(content)
    assert paths(directory) == ["Beasts", "Crops", "Crops/Maize", "Crops/Rye"]
    assert load(content).changes == load(exported(directory, "skos")).changes == []
    assert isomorphic(exported_graph(directory), Graph().parse(data=content, format=syntax))


def test_a_typed_notation_keeps_its_spelling(directory, load):
    load(PREFIXES + ':a a skos:Concept; skos:prefLabel "A"; skos:notation "007"^^xsd:integer .')
    assert '"007"^^' in exported(directory, "skos")
    assert class_id(directory, "007") == class_id(directory, "A")


def test_two_vocabularies_stay_whole_through_a_backup_and_their_own_export(
    directory, load, tmp_path
):
    for each in (FARM, OTHER, FARM):
        load(PREFIXES + each)
    load(exported(directory, "skos"))
    assert load(PREFIXES + OTHER).changes == []
    back_up(directory.system.catalog, tmp_path / "backup")
    with Directory(tmp_path / "copy") as copy:
        restore(copy.system, tmp_path / "backup")
        assert isomorphic(exported_graph(copy), graph(FARM + OTHER))
        assert paths(copy) == ["Beasts", "Crops", "Crops/Maize", "Crops/Rye", "Tools"]


def test_labels_of_every_kind_find_a_class_but_hidden_ones_are_not_shown(directory, load):
    load(PREFIXES + FARM)
    rye = class_id(directory, "Crops/Rye")
    for reference in ("rhye", "Viljat/Rhye", "Ruis", "http://v.test/rye", "<http://v.test/old>"):
        assert class_id(directory, reference) == rye
    maize = class_detail(directory.system.catalog, class_id(directory, "corn"))
    assert (maize.labels, maize.description) == ({"en": ["Maize", "corn"]}, "A tall grass")
    assert "Rhye" not in class_detail(directory.system.catalog, rye).model_dump_json()
    assert complete(directory.system.catalog, "Rh") == []


def test_edits_change_their_own_statements_and_no_others(directory, load):
    load(PREFIXES + FARM)
    edit(directory, "Rye", name="Winter rye", parents=["Beasts"])
    edit(directory, "Beasts", description="Animals", labels={"en-gb": ["Beasts"], "fi": ["Karja"]})
    oats = create_class(directory.system, "Crops/Oats").id
    uri = class_detail(directory.system.catalog, oats).uri
    check_difference(
        directory,
        lost=''':rye skos:prefLabel "Rye"@en; skos:broader :crops . :crops skos:narrower :rye .
            :beasts skos:scopeNote """Two\n    lines"""@en .''',
        gained=f""":rye skos:prefLabel "Winter rye"@en; skos:altLabel "Rye"@en; skos:broader :beasts .
            :beasts skos:narrower :rye; skos:scopeNote "Animals"@en; skos:prefLabel "Karja"@fi .
            <{uri}> a skos:Concept; skos:prefLabel "Oats"; skos:broader :crops; skos:inScheme :scheme .
            :crops skos:narrower <{uri}> .""",
    )


def test_a_merged_concept_points_to_its_heir_and_a_deleted_one_leaves_no_trace(directory, load):
    load(PREFIXES + FARM)
    merge_class(directory.system, class_id(directory, "Rye"), "Beasts")
    check_difference(
        directory,
        lost=":rye skos:broader :crops . :crops skos:narrower :rye .",
        gained=":rye owl:deprecated true; dct:isReplacedBy :beasts .",
    )
    delete_class(directory.system, class_id(directory, "Maize"))
    text, after = exported(directory, "skos"), exported_graph(directory)
    assert not any(word in text for word in ("maize", "Maize", "corn", "tall grass"))
    [members] = after.objects(URIRef("http://v.test/grains"), SKOS.memberList)
    assert list(after.items(members)) == [URIRef("http://v.test/rye")]


def test_an_export_rebuilds_the_edited_classes_with_their_uris(directory, load, tmp_path):
    def described(one):
        details = (class_detail(one.system.catalog, class_id(one, path)) for path in paths(one))
        return [(c.path, c.uri, c.labels, [p.path for p in c.other_parents]) for c in details]

    load(PREFIXES + FARM + '[] a skos:Concept; skos:prefLabel "Nameless"; skos:broader :crops .')
    create_class(directory.system, "Own/Oats")
    uri = class_detail(directory.system.catalog, class_id(directory, "Oats")).uri
    edit(directory, "Oats", name="Porridge", parents=["Beasts"])
    edit(directory, "Maize", name="corn", add_parents=["Beasts"])
    edit(directory, "Crops", parents=["Own"])
    before = described(directory)
    assert class_id(directory, uri) == class_id(directory, "Beasts/Porridge")
    with Directory(tmp_path / "copy") as copy:
        load(exported(directory, "skos"), into=copy)
        assert described(copy) == before
    assert load(exported(directory, "skos")).changes == []
    assert described(directory) == before


def test_turtle_may_end_its_lines_in_any_way_but_must_be_unicode(directory, load):
    scheme = PREFIXES + ':a a skos:Concept; skos:prefLabel "Café" .\n'
    assert "line 5 is not UTF-8" in load(scheme.encode("latin-1")).skips[0].reason
    load(scheme.replace("\n", "\r"))
    assert paths(directory) == ["Café"]
