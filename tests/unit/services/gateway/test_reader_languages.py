"""Classes are shown in the reader's language, and what is shown finds them again."""

import re

import pytest
from fastapi.testclient import TestClient

from acird.method.knowledge.classes import Class
from acird.method.knowledge.taxonomy import Taxonomy
from acird_services.gateway.app import create_app
from tests.support.contents import filed, paths
from tests.support.skos import PREFIXES, class_id, edit

SCHEME = """
:music a skos:Concept; skos:prefLabel "Music"@en, "Musiikki"@fi, "音樂"@zh-Hant, "音乐"@zh-Hans .
:choirs a skos:Concept; skos:prefLabel "Choirs"@en, "Kuorot"@fi; skos:hiddenLabel "Quires"@en;
    skos:notation "78.3"; skos:broader :music .
:bands a skos:Concept; skos:prefLabel "Bands"@en, "Yhtyeet"@fi; skos:broader :music .
:trios a skos:Concept; skos:prefLabel "Trios"@en, "Yhtyeet"@fi; skos:broader :music .
"""
FINNISH = {"Accept-Language": "fi-FI, en;q=0.5"}


@pytest.fixture
def client(directory, load):
    load(PREFIXES + SCHEME)
    directory.add([{"url": "urn:p", "text": "singing together", "classes": ["Music/Choirs"]}])
    return TestClient(create_app(directory.system, is_open=True), "http://localhost:8000")


def listed(client, headers=None, **query):
    answer = client.get("/api/v1/classes", params=query, headers=headers)
    return [each["class"] for each in answer.json()]


def test_the_api_follows_the_header_unless_a_parameter_says_otherwise(client):
    finnish = ["Musiikki", "Musiikki/Bands", "Musiikki/Kuorot", "Musiikki/Trios"]
    assert listed(client, FINNISH) == listed(client, language="fi") == finnish
    for language, top in {"": "Music", "sv": "Music", "zh-TW": "音樂", "zh": "音乐"}.items():
        assert listed(client, FINNISH, language=language)[0] == top
    answer = client.get("/api/v1/search?q=singing", headers=FINNISH)
    assert "Accept-Language" in answer.headers["vary"]
    assert answer.json()["pages"][0]["classes"] == ["Musiikki/Kuorot"]
    assert answer.json()["classes"][0]["name"] in ("Musiikki", "Kuorot")
    assert client.get("/api/v1/pages/1", headers=FINNISH).json()["classes"] == ["Musiikki/Kuorot"]


def test_the_web_app_shows_labels_and_renames_the_own_name(client, directory):
    page = f"/directory/{class_id(directory, 'Choirs')}"
    html = client.get(page, headers=FINNISH).text
    assert ("<h1>Kuorot" in html, 'value="Choirs"' in html, "Quires" in html) == (True, True, False)
    assert "Musiikki › Kuorot" in client.get("/pages/1", headers=FINNISH).text
    edit(directory, "Choirs", name="Singers")
    assert "<h1>Singers" in client.get(page, headers={"Accept-Language": "en"}).text
    assert "<h1>Kuorot" in client.get(page, headers=FINNISH).text


@pytest.mark.parametrize(
    "reference", ["kuorot", "Musiikki/Kuorot", "Quires", "78.3", "http://v.test/choirs"]
)
def test_any_name_of_a_class_finds_it_everywhere(client, directory, reference):
    before = paths(directory)
    assert listed(client, q=reference)[0] == "Music/Choirs"
    assert directory.search(f"class:{reference}").total == 1
    directory.add([{"url": "urn:imported", "text": "a", "classes": [reference]}])
    page = {"url": "urn:posted", "text": "b", "classes": [reference]}
    assert client.post("/api/v1/pages", json={"pages": [page]}).status_code == 202
    assert (list(filed(directory).values()), paths(directory)) == ([["Music/Choirs"]] * 3, before)


def test_an_ambiguous_label_is_refused_with_its_candidates(client, directory):
    page = {"url": "urn:q", "text": "a", "classes": ["Yhtyeet"]}
    refusals = [
        client.post("/api/v1/pages/1/advice", json={"action": "move", "classes": ["Yhtyeet"]}).text,
        client.post("/api/v1/pages", json={"pages": [page]}).text,
        directory.add([page]).skips[0].reason,
    ]
    assert all("Music/Bands or Music/Trios" in each for each in refusals)


def test_a_label_that_would_lead_elsewhere_is_not_shown():
    taxonomy = Taxonomy(
        [
            Class(1, "Poison", labels={"de": ["Gift"]}),
            Class(2, "Shops", labels={"de": ["Läden"]}),
            Class(3, "Gift", (2,), {"de": ["Geschenk"]}),
            Class(4, "Shutters", (2,), {"de": ["Läden"]}),
        ]
    )
    shown = [taxonomy.path(each, ("de",)) for each in (1, 2, 3, 4)]
    assert shown == ["Poison", "Läden", "Läden/Geschenk", "Läden/Läden"]
    assert list(map(taxonomy.resolve, shown)) == [1, 2, 3, 4]


def test_the_web_app_previews_a_split_and_offers_its_successors(client, load):
    version = PREFIXES + SCHEME + ":choirs dct:isReplacedBy :bands, :trios ."
    token = re.search(r'name="csrf" value="(\w*)"', client.get("/add").text)[1]
    form = {"preview": "true", "csrf": token}
    preview = client.post("/add/file", data=form, files={"file": ("v2.ttl", version)})
    assert "Music › Choirs → Music › Bands, Music › Trios" in preview.text
    load(version)
    review = client.get("/review", headers=FINNISH).text
    assert "has been split" in review
    assert re.findall(r'name="accept" value="(.+?)"', review)[:2] == [
        "Musiikki/Bands",
        "Musiikki/Trios",
    ]
