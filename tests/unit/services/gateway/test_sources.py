"""Sources through the API and the web app."""

import socket

import pytest
from fastapi.testclient import TestClient

from acird.stages.operate import job_control
from acird.stages.sources import reports
from acird.storage.catalog.job_kinds import QueueName
from acird_services.gateway.app import create_app
from tests.support.commands import eventually
from tests.support.crawling import crawlers
from tests.support.forms import Screens, words_of
from tests.support.sites import Answer
from tests.support.sources import LivingSite, add, article, ended, run, searchable

API = "/api/v1/sources"


@pytest.fixture
def client(system):
    return TestClient(create_app(system, is_open=True), "http://localhost:8000")


@pytest.fixture
def web(system, site):
    living = LivingSite(site)
    living.publish("a", "b")
    with crawlers(system):
        yield living


def test_the_api_adds_runs_edits_and_removes_a_source(directory, system, client, web):
    added = client.post(API, json={"url": web / "", "rules": ["/a=A"], "classes": ["Rest"]})
    assert (added.status_code, added.headers["location"]) == (201, f"{API}/1")
    ended(system, added.json()["running"]["id"])
    tried = {"rules": [{"pattern": "/b", "class": "B"}]}
    assert client.post(f"{API}/1/preview", json=tried).json()["rules"][0]["pages"] == 1
    edited = client.patch(f"{API}/1", json={"paused": True}).json()
    assert (edited["state"], edited["next_run_at"], edited["pages"]) == ("paused", None, 3)
    assert edited["rules"] == [{"pattern": "/a", "class": "A"}, {"pattern": "*", "class": "Rest"}]

    del web.pages["b"]
    ended(system, client.post(f"{API}/1/run").json()["running"]["id"])
    latest = client.get(f"{API}/1/runs").json()[0]
    [page] = client.get(f"{API}/1/runs/{latest['id']}?outcome=gone").json()["pages"]
    assert (page["url"], latest["unchanged"]) == (web / "b", 2)
    assert client.delete(f"{API}/1?pages=remove").json() == {"removed": 3, "kept": 0}
    assert (client.get(API).json(), searchable(directory)) == ([], set())


def test_no_request_can_open_more_of_the_servers_files(system, client, tmp_path):
    (folder := tmp_path / "share").mkdir()
    (folder / "secret.html").write_text(article("secret"))
    for place in (str(folder), folder.as_uri(), "FILE:///etc", "."):
        assert client.post(API, json={"url": place}).status_code == 422
        assert client.post("/sources", data={"url": place}).status_code == 400
    add(system, folder, exclude=["/secret"])
    assert client.patch(f"{API}/1", json={"exclude": []}).status_code == 422
    assert client.post("/sources/1/edit", data={"exclude": ""}).status_code == 400
    saved = client.post("/sources/1/edit", data={"exclude": "/secret", "every": "3"})
    assert (saved.status_code, client.get(f"{API}/1").json()["every"]) == (200, 3)


def test_a_mistake_in_the_form_loses_nothing_typed(client, site):
    refused = client.post("/sources", data={"url": site / "docs", "rules": "/hr/*=HR\r\nno class"})
    assert refused.status_code == 400
    assert all(
        text in refused.text for text in ("PATTERN=CLASS, such as", "/hr/*=HR\r\nno", "/docs")
    )
    assert client.get(API).json() == []


def test_trouble_shows_in_the_web_app_and_the_metrics(system, client, web):
    def shown():
        gauge = f'acird_source_trouble{{source="1",url="{web / ""}"}} 1.0'
        pages = [
            "could not be read" in client.get(path).text for path in ("/sources", "/sources/1")
        ]
        return [*pages, gauge in client.get("/metrics").text]

    add(system, web / "")
    assert not any(shown())
    web.outage = Answer(status=404)
    run(system)
    assert all(shown())
    web.outage = None
    run(system)
    assert not any(shown())


def test_a_serving_gateway_keeps_the_schedule(system, client, tmp_path):
    (tmp_path / "share").mkdir()
    add(system, tmp_path / "share", every=1e-6)
    with client:
        eventually(lambda: len(reports.list_runs(system.catalog, 1)) > 1)


def test_a_run_says_that_it_waits_for_a_paused_queue(system, site):
    screens = Screens(system)
    screens.send(("/sources", {"url": site / ""}))
    assert "paused a queue" not in screens.text("/sources/1")
    job_control.set_paused(system.catalog, system.broker, QueueName.FETCH, paused=True)
    assert "paused a queue" in screens.text("/sources/1")


def test_a_site_that_is_down_is_explained_wholly_in_chinese(system):
    screens = Screens(system)
    screens.client.headers["Accept-Language"] = "zh-TW"
    with socket.socket() as unanswered, crawlers(system):
        unanswered.bind(("127.0.0.1", 0))
        add(system, f"http://127.0.0.1:{unanswered.getsockname()[1]}/")
    assert "連線遭拒" in screens.text("/sources/1")


def rules_of(system):
    return [str(rule) for rule in reports.describe_source(system.catalog, 1).rules]


def test_a_rules_class_is_picked_and_the_edit_is_undone_whole(directory, system, site):
    paths = ["Staff/HR", "Staff/Pay and pensions", "E=mc2"]
    directory.add([{"url": "urn:1", "text": "word", "classes": paths}])
    screens = Screens(system)
    added = screens.send(("/sources", {"url": site / "", "path": "E=mc2", "paused": True}))
    form = screens.form("/sources/1/edit", "//main//form")
    typed = "*=E=mc2\r\n/hr/*＝hr\r\n/pay/*=Pay\r\n/it/*=Staff › Computers"
    assert "New class" in words_of(screens.send(form, rules="/it/*=Computers", preview=True))
    asked = screens.answer(screens.send(form, rules=typed, every=3), "Pay and pensions")
    assert "Create 1 new class?" in words_of(asked)
    done = screens.answer(asked, "Create")
    assert rules_of(system) == [
        "*=E=mc2",
        "/hr/*=Staff/HR",
        "/pay/*=Staff/Pay and pensions",
        "/it/*=Staff/Computers",
    ]
    assert "What differs: Rules, Days between runs." in words_of(screens.send(form))
    assert screens.undo(added).status_code == 409

    screens.undo(done)
    source = reports.describe_source(system.catalog, 1)
    assert (rules_of(system), source.every, source.paused) == (["*=E=mc2"], 1, True)
    assert "Computers" not in screens.text("/directory?q=staff")
    screens.undo(added)
    assert reports.list_sources(system.catalog) == []
