import json

import pytest
from rdflib import Graph

from acird import Directory
from acird.stages.retrieve.lattice import class_detail, resolve_class
from tests.support.contents import exported, filed, paths
from tests.support.skos import PREFIXES

SCHEME = (
    PREFIXES
    + """
:arts a skos:Concept; skos:prefLabel "Arts"@en, "藝術"@zh; skos:narrower :film .
:media a skos:Concept; skos:prefLabel "Media" .
:film a skos:Concept; skos:prefLabel "Film"@en; skos:altLabel "Cinema"@en; skos:broader :media;
    skos:scopeNote "Moving pictures"@en; skos:notation "7.9" .
:h1 a skos:Concept; skos:prefLabel "History"@en; skos:broader :arts .
:h2 a skos:Concept; skos:prefLabel "History"@en; skos:broader :arts .
"""
)
TREE = ["Arts", "Arts/Film", r"Arts/Film/Silent\/early", "Sport"]


def details(directory):
    found = [
        class_detail(directory.system.catalog, resolve_class(directory.system.catalog, path))
        for path in paths(directory)
    ]
    return [
        (c.path, c.labels, c.description, c.uri, c.code, [p.path for p in c.other_parents])
        for c in found
    ]


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld", "nt"])
def test_skos(directory, load, tmp_path, syntax):
    content = Graph().parse(data=SCHEME).serialize(format=syntax)
    assert load(content).imported == 5
    assert paths(directory) == ["Arts", "Arts/Film", "Arts/History", "Arts/History (2)", "Media"]
    before = details(directory)
    assert before[1] == (
        "Arts/Film",
        {"en": ["Film", "Cinema"]},
        "Moving pictures",
        "http://v.test/film",
        "7.9",
        ["Media"],
    )
    assert (
        load(content).imported,
        load(exported(directory, "skos")).imported,
        details(directory),
    ) == (0, 0, before)
    with Directory(tmp_path / "copy") as copy:
        load(exported(directory, "skos"), into=copy)
        assert details(copy) == before


def test_a_cycle_is_named_and_the_rest_loads(directory, load):
    report = load(
        PREFIXES
        + ':a skos:prefLabel "A"; skos:broader :b . :b skos:prefLabel "B"; skos:broader :a .'
    )
    assert (report.imported, paths(directory)) == (2, ["A", "A/B"])
    assert "cycle A > B > A" in report.notes[0]


def test_filings_follow_the_schemes_next_version(directory, load):
    load(SCHEME)
    load("url,class\nurn:film,http://v.test/film\nurn:history,http://v.test/h2\n")
    load(
        PREFIXES
        + """
        :media a skos:Concept; skos:prefLabel "Broadcast"@en .
        :film a skos:Concept; skos:prefLabel "Movies"@en; skos:broader :media .
        :past a skos:Concept; skos:prefLabel "The past"@en .
        :h2 a skos:Concept; skos:prefLabel "History"@en; owl:deprecated true; dct:isReplacedBy :past .
        """
    )
    assert filed(directory) == {"urn:film": ["Broadcast/Movies"], "urn:history": ["The past"]}
    assert directory.search('class:"The past"').total == 1


def test_numbered_schemes_follow_their_ids_but_unrelated_ones_do_not_collide(directory, load):
    load("id,parent,name\n1,,Arts\n2,1,Film\n3,,Sport\n")
    load("id,parent,name\n1,,Arts\n2,3,Cinema\n3,,Sport\n")
    load("id,parent,name\n1,,Animals\n2,1,Birds\n")
    assert paths(directory) == ["Animals", "Animals/Birds", "Arts", "Sport", "Sport/Cinema"]


@pytest.mark.parametrize(
    "content",
    [
        "# version 1\nArts\nArts > Film\nArts > Film > Silent/early\nSport\n",
        "1 - Arts > Film > Silent/early\n2 - Sport\n",
        "Arts/Film/Silent\\/early\nSport\n",
        "Our scheme\t\t\nUnique ID\tParent\tName\n3\t2\tSilent/early\n2\t1\tFilm\n1\t\tArts\n4\t0\tSport\n",
        "name;parent\nArts;\nFilm;arts\nSilent/early;Film\nSport;\n",
        "Tier 1,Tier 2,Tier 3\nArts,Film,Silent/early\nSport,,\n",
        "Level 1,Level 2,Level 3\nArts,,\n,Film,\n,,Silent/early\nSport,,\n",
        "Code\tTier\tCategory\nA\tTier 1\tArts\nA1\tTier 2\tFilm\nA11\tTier 3\tSilent/early\nB\tTier 1\tSport\n",
    ],
    ids=range(8),
)
def test_a_tree_reads_the_same_however_it_is_laid_out(directory, load, content):
    assert load(content).skipped == 0
    assert (load(content).imported, paths(directory)) == (0, TREE)


@pytest.mark.parametrize(
    "vocabulary",
    [
        "<http://v.test/a>\tpottery\n<http://v.test/b>\tcoins\n",
        "uri,notation,label_en\nhttp://v.test/a,,pottery\nhttp://v.test/b,,coins\n",
    ],
)
def test_annifs_vocabularies_and_corpora(directory, load, vocabulary):
    load(vocabulary)
    report = load(
        '"Roman" jars and pennies\t<http://v.test/a> <http://v.test/b>\nOther\t<http://v.test/unknown>\n'
    )
    assert list(filed(directory).values()) == [["coins", "pottery"]]
    assert "import its vocabulary first" in report.skips[0].reason


def test_a_record_may_name_its_class_by_uri(directory, load):
    load(SCHEME)
    before = paths(directory)
    directory.add([{"url": "urn:1", "text": "Reels", "classes": ["http://v.test/media"]}])
    assert (list(filed(directory).values()), paths(directory)) == ([["Media"]], before)


def test_dmoz_dumps(directory, load):
    start = '<?xml version="1.0"?><RDF xmlns:r="http://www.w3.org/TR/RDF/" xmlns:d="http://purl.org/dc/elements/1.0/" xmlns="http://dmoz.org/rdf/">'
    load(
        f'{start}<Topic r:id="Top/Fine_Arts"><symbolic r:resource="Film:Top/Media/Film"/></Topic></RDF>'
    )
    load(
        f'{start}<ExternalPage about="http://a.test/"><d:Title>A</d:Title><topic>Top/Media/Film</topic></ExternalPage></RDF>'
    )
    assert filed(directory) == {"http://a.test/": ["Media/Film"]}
    assert directory.search('class:"Fine Arts"').total == 1


def test_reading_fetches_nothing_that_a_file_refers_to(directory, load, site, tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    rdf = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#"'
    concept = '<s:Concept rdf:about="urn:a"><s:prefLabel>&e;</s:prefLabel></s:Concept>'
    for target in (site / "entity", secret.as_uri()):
        load(
            f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{target}">]><rdf:RDF {rdf}>{concept}</rdf:RDF>'
        )
        load(
            f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{target}">]><urlset><url><loc>urn:&e;</loc></url></urlset>'
        )
    for context in (site / "context", [[site / "context"]], {"@import": site / "context"}):
        assert (
            "is not fetched"
            in load(json.dumps({"@context": context, "@id": "urn:a"})).skips[0].reason
        )
    assert site.visits == []
    assert "classified" not in exported(directory) + exported(directory, "skos")
