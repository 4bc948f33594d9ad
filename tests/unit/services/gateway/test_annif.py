"""Annif's own client against a running gateway, and every answer against Annif's OpenAPI document."""

import sys
from pathlib import Path

import httpx
import jsonschema
import pytest
import requests
import yaml
from annif_client import AnnifClient

from acird import Directory
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind
from tests.support.gateways import running_gateway, token_for
from tests.support.pages import SUBJECTS, filed_pages, new_page, texts

DOCUMENT = Path(sys.prefix, "annif/annif/openapi/annif.yaml")
SUGGEST, BATCH, LEARN = (f"projects/acird/{end}" for end in ("suggest", "suggest-batch", "learn"))
SAILING = new_page("Sport/Sailing")["text"]
ELSEWHERE = {"Origin": "http://elsewhere.test", "Sec-Fetch-Site": "cross-site"}
HALF_CHARACTERS = rb'{"documents": [{"text": "\ud800", "document_id": "\ud800"}]}'
SCHEME = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:x:sport> a skos:Concept ; skos:prefLabel "Sport"@en, "urheilu"@fi .
<urn:x:sail> a skos:Concept ; skos:broader <urn:x:sport> ; skos:notation "79.7" ;
    skos:prefLabel "Sailing"@en, "purjehdus"@fi .
"""


def as_json_schema(part):
    """OpenAPI 3.0 has its own way to allow null."""
    if not isinstance(part, dict):
        return [as_json_schema(each) for each in part] if isinstance(part, list) else part
    converted = {str(key): as_json_schema(each) for key, each in part.items()}
    return {"anyOf": [converted, {"type": "null"}]} if part.get("nullable") else converted


@pytest.fixture(scope="module")
def document():
    assert DOCUMENT.exists(), "run `make .venv/annif`"
    return as_json_schema(yaml.safe_load(DOCUMENT.read_text("utf-8")))


def check(document, answer):
    """Assert that Annif's document allows this status, media type and body."""
    steps = answer.request.url.path.removeprefix("/v1").split("/")
    if steps[1] == "projects" and steps[2:]:
        steps[2] = "{project_id}"
    operation = document["paths"]["/".join(steps)][answer.request.method.lower()]
    allowed = operation["responses"][str(answer.status_code)]
    if "$ref" in allowed:
        allowed = document["components"]["responses"][allowed["$ref"].rpartition("/")[2]]
    answer.read()
    if answer.status_code == 204:
        assert not answer.content
        return
    media_type = answer.headers["content-type"].partition(";")[0]
    schema = allowed["content"][media_type]["schema"] | {"components": document["components"]}
    body = answer.json() if "json" in media_type else answer.text
    jsonschema.Draft4Validator(schema).validate(body)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A learned directory that no test changes. Two of its classes come from a vocabulary."""
    folder = tmp_path_factory.mktemp("annif")
    (folder / "scheme.ttl").write_text(SCHEME)
    with Directory(folder / "data") as directory:
        directory.import_file(folder / "scheme.ttl")
        directory.add(filed_pages())
        directory.learn()
        yield directory


@pytest.fixture(scope="module")
def address(model):
    with running_gateway(model.system, is_open=True) as found:
        yield f"{found}/v1/"


@pytest.fixture
def annif(address):
    # Its default address is a public server.
    return AnnifClient(api_base=address)


def checking_client(document, address):
    hooks = {"response": [lambda answer: check(document, answer)]}
    return httpx.Client(base_url=address, event_hooks=hooks, timeout=60)


@pytest.fixture
def checked(document, address):
    with checking_client(document, address) as client:
        yield client


def test_the_client_finds_the_projects(annif, checked):
    assert annif.api_info["version"]
    assert [each["project_id"] for each in annif.projects] == ["acird", "acird-en", "acird-fi"]
    project = annif.get_project("acird-fi")
    assert (project["vocab_language"], project["is_trained"]) == ("fi", True)
    with pytest.raises(ValueError, match="no project yso-fi"):
        annif.get_project("yso-fi")
    for path in ("", "projects", "projects/acird", "projects/yso-fi"):
        checked.get(path)
    [vocabulary] = checked.get("vocabs").json()["vocabs"]
    assert (vocabulary["languages"], vocabulary["size"]) == (["en", "fi"], 6)


def test_a_suggestion_is_labelled_in_the_projects_language(annif, checked):
    [best] = annif.suggest("acird", SAILING, limit=1)
    assert (best["uri"], best["label"], best["notation"]) == ("urn:x:sail", "Sailing", "79.7")
    assert annif.suggest("acird-fi", SAILING, limit=1) == [best | {"label": "purjehdus"}]
    asked = checked.post(SUGGEST, data={"text": SAILING, "language": "fi"}).json()["results"]
    assert asked[0]["label"] == "purjehdus"
    assert "Banks" in [each["label"] for each in asked]


def test_the_limit_and_the_threshold_cut_the_list(annif):
    every = annif.suggest("acird", SAILING, limit=2**31 - 1)
    scores = [each["score"] for each in every]
    assert scores == sorted(scores, reverse=True)
    assert len(every) >= len(SUBJECTS)
    assert annif.suggest("acird", SAILING, threshold=scores[0]) == every[:1]
    assert annif.suggest("acird", SAILING, limit=0) == []


def test_a_text_scores_the_same_in_any_batch_and_in_classify(model, annif, checked):
    paths = list(SUBJECTS) * 8
    given = [{"text": new_page(p, n)["text"], "document_id": str(n)} for n, p in enumerate(paths)]
    found = annif.suggest_batch("acird", given, limit=2)
    assert [each["document_id"] for each in found] == [each["document_id"] for each in given]
    assert [each["results"][0]["label"] for each in found] == [p.split("/")[1] for p in paths]
    alone = model.classify(text=given[5]["text"], limit=2).suggestions
    assert [(each["uri"], each["score"]) for each in found[5]["results"]] == [
        (each.uri, pytest.approx(each.confidence, rel=1e-4)) for each in alone
    ]
    assert checked.post(BATCH, json={"documents": []}).json() == []
    blank, worded = checked.post(BATCH, json={"documents": [{"text": " "}, given[0]]}).json()
    assert blank == {"results": [], "document_id": None}
    assert worded["results"]


def test_a_title_and_a_long_text_are_read(checked):
    for fields in ({"text": "", "metadata_title": SAILING}, {"text": SAILING + " " * 1_100_000}):
        assert checked.post(SUGGEST, data=fields).json()["results"][0]["label"] == "Sailing"


def test_languages_are_detected(annif, checked):
    text = "Kirjasto on avoinna joka päivä, ja sieltä voi lainata kirjoja."
    found = annif.detect_language(text, ["en", "fi"])["results"]
    assert [each["language"] for each in found] == ["fi", None, "en"]
    assert sum(each["score"] for each in found) == pytest.approx(1)
    for other in (text, "", "\x00"):
        found = checked.post("detect-language", json={"text": other, "languages": ["sv"]})
        assert found.json()["results"][0] == {"language": None, "score": 1}


@pytest.mark.parametrize(
    ("status", "path", "sent"),
    [
        (400, SUGGEST, {"data": {"limit": 3}}),
        (400, SUGGEST, {"json": {"text": "a"}}),
        (400, SUGGEST, {"files": {"text": b"a"}}),
        (400, SUGGEST, {"data": {"text": "a", "limit": -1}}),
        (400, SUGGEST, {"data": {"text": "a", "threshold": "nan"}}),
        (400, SUGGEST, {"data": {"text": "a", "language": "xx"}}),
        (404, "projects/acird-xx/suggest", {"data": {"text": "a"}}),
        (400, BATCH, {"json": {"documents": [{"text": "a"}] * 33}}),
        (400, BATCH, {"json": {"documents": [{}]}}),
        (400, BATCH, {"content": b"{", "headers": {"Content-Type": "application/json"}}),
        (200, BATCH, {"content": HALF_CHARACTERS, "headers": {"Content-Type": "application/json"}}),
        (400, BATCH, {"json": {"documents": []}, "params": {"threshold": 2}}),
        (413, BATCH, {"json": {"documents": [{"text": "a" * 10_000_001}]}}),
        (400, LEARN, {"json": {"text": "a"}}),
        (400, LEARN, {"json": [{"text": "a", "subjects": [{"uri": "urn:x:none"}]}]}),
        (404, "projects/other/learn", {"json": []}),
        (204, LEARN, {"json": [{}, {"text": "a"}, {"subjects": [{"uri": "urn:x:sail"}]}]}),
        (400, "detect-language", {"json": {"text": "a", "languages": []}}),
        (400, "detect-language", {"json": {"text": "a", "languages": ["en", "12"]}}),
    ],
)
def test_odd_input_gets_annifs_status_and_changes_nothing(model, checked, status, path, sent):
    assert checked.post(path, **sent).status_code == status
    assert model.status().pages == 60


def test_a_learned_document_is_one_page_that_is_never_crawled(directory, document):
    for path in ("Tea", "Bread"):
        directory.classes.create(path)
    tea, bread = (directory.classes.show(path).uri for path in ("Tea", "Bread"))
    given = [
        {"text": "Steep the green leaves", "subjects": [{"uri": tea}, {"uri": "urn:x:retired"}]},
        {"text": "Bake the loaf", "subjects": [{"uri": bread, "label": "Bread"}]},
    ]
    with running_gateway(directory.system, is_open=True) as address:
        annif = AnnifClient(api_base=f"{address}/v1/")
        assert not annif.get_project("acird")["is_trained"]
        with checking_client(document, annif.api_base) as checked:
            assert checked.post(SUGGEST, data={"text": "leaves"}).status_code == 503
        annif.learn("acird", given * 2)
        annif.learn("acird", given)
        with directory.system.catalog.read() as db:
            assert not jobs.has_open_jobs(db, [Kind.FETCH])
        assert directory.learn().pages == directory.status().pages == 2
        assert annif.suggest("acird", "steep some leaves")[0]["uri"] == tea
    assert len(directory.classes.list()) == 2


def test_a_token_serves_as_the_password_with_its_role(directory, system):
    directory.add(texts("green tea", classes=["Tea"]))
    given = [{"text": "black tea", "subjects": [{"uri": directory.classes.show("Tea").uri}]}]
    reader, editor = token_for(system, "reader"), token_for(system, "editor")
    with running_gateway(system, is_open=False) as address:

        def client(password):
            return AnnifClient(api_base=address.replace("//", f"//annif:{password}@") + "/v1/")

        assert client(reader).projects
        for password, status in ((reader, "403"), ("wrong", "401")):
            with pytest.raises(requests.HTTPError, match=status):
                client(password).learn("acird", given)
        assert directory.status().pages == 1
        client(editor).learn("acird", given)
        assert directory.page(2).filings[0].who == "editor"

        for headers in ({}, {"Authorization": "Basic ?"}):
            refused = httpx.get(f"{address}/v1/projects", headers=headers)
            assert refused.headers["www-authenticate"].startswith("Basic")
        assert httpx.get(f"{address}/api/v1/status", auth=("annif", reader)).status_code == 401


def test_another_sites_page_needs_a_bearer_token_even_on_loopback(model, address):
    token, projects = token_for(model.system, "reader"), f"{address}projects"
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert httpx.options(address + BATCH, headers=ELSEWHERE | asking).status_code == 200

    with_token = ELSEWHERE | {"Authorization": f"Bearer {token}"}
    answer = httpx.get(projects, headers=with_token)
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "*")
    assert "access-control-allow-credentials" not in answer.headers
    assert httpx.get(projects, headers=ELSEWHERE).status_code == 403
    assert httpx.get(projects, headers=ELSEWHERE, auth=("annif", token)).status_code == 403
    assert httpx.get(projects, headers=ELSEWHERE | {"Authorization": "Bearer x"}).status_code == 401
    assert (
        httpx.get(address.replace("/v1/", "/api/v1/status"), headers=with_token).status_code == 403
    )
