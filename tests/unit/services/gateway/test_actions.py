from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from acird.stages.curate import deletion, pages
from acird_services.gateway.app import create_app
from tests.support.gateways import token_for

FILING = {"once": "a", "action": "add", "path": "Birds", "back": "/pages/1"}
SCRIPT = {"X-Requested-With": "fetch"}


@pytest.fixture
def client(directory):
    directory.add([{"url": "urn:1", "title": "Owl", "text": "owl"}])
    directory.add([{"url": "urn:2", "text": "gull", "classes": ["Birds", "Sea"]}])
    app = create_app(directory.system, is_open=True)
    return TestClient(app, "http://localhost", headers=SCRIPT, follow_redirects=False)


def file_owl(client, **fields):
    return client.post("/pages/1/advice", data=FILING | fields)


def standing_advice(system):
    return [each for each in pages.page_detail(system.catalog, 1).history if not each.undone_at]


def test_a_form_that_is_sent_many_times_at_once_acts_once(system, client):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: file_owl(client).json()["address"], range(4)))
    assert set(answers) == {"/pages/1?done=1"}
    assert len(standing_advice(system)) == 1


def test_the_same_form_acts_again_after_an_undo_or_another_action(system, client):
    first = file_owl(client).json()["action"]
    for _ in range(2):
        assert "Undone: Filed “Owl”" in client.post(f"/actions/{first}/undo").json()["notice"]
    assert standing_advice(system) == []
    file_owl(client)
    file_owl(client, path="Sea")
    file_owl(client)
    assert len(standing_advice(system)) == 3


def test_a_form_that_failed_can_be_sent_again_and_leaves_no_new_class(system, client):
    deletion.delete_pages(system, [1])
    assert file_owl(client, new_path="Night/Owls").status_code == 404
    assert [each["class"] for each in client.get("/api/v1/classes").json()] == ["Birds", "Sea"]
    deletion.undelete_pages(system, [1])
    assert "in Night › Owls" in file_owl(client, new_path="Night/Owls").json()["notice"]


def test_an_undo_that_is_refused_can_be_tried_later(system, client):
    first = file_owl(client).json()["action"]
    second = file_owl(client, path="Sea").json()["action"]
    assert client.post(f"/actions/{first}/undo").status_code == 409
    for action in (second, first):
        assert client.post(f"/actions/{action}/undo").status_code == 200
    assert standing_advice(system) == []


def test_only_its_author_sees_or_undoes_an_action(system, client):
    done = file_owl(client).json()
    assert "Filed “Owl” in Birds." in client.get(done["address"]).text
    client.headers["Authorization"] = f"Bearer {token_for(system, 'admin')}"
    assert "Filed “Owl” in Birds." not in client.get(done["address"]).text
    assert client.post(f"/actions/{done['action']}/undo").status_code == 404


def test_a_purge_leaves_no_title_in_past_actions(system, client):
    action = file_owl(client).json()["action"]
    deletion.purge_pages(system, [1])
    assert "Owl" not in client.get("/directory", params={"done": action}).text


@pytest.mark.parametrize("back", ["//a.test/", "/\\a.test", "https://a.test/", "/\n"])
def test_a_form_never_leads_to_another_site(client, back):
    assert file_owl(client, back=back).json()["address"] == "/?done=1"
