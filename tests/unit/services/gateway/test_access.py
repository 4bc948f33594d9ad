import re

import pytest
from fastapi.testclient import TestClient

from acird import Directory
from acird.errors import AcirdError, BackendDownError
from acird.runtime.worker import work_here
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird_services.gateway.app import create_app
from tests.support.crawling import change_settings
from tests.support.gateways import token_for

ADDRESS = "10.1.2.3:5432"


def client_of(system, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return TestClient(create_app(system, is_open=False), headers=headers)


@pytest.fixture
def admin(system):
    return client_of(system, token_for(system, "admin"))


@pytest.fixture
def elsewhere(system):
    """A browser at another gateway, which shares only the catalog."""
    with Directory(system.settings.data) as other:
        yield client_of(other.system)


def test_ending_a_session_or_revoking_its_token_holds_everywhere_at_once(admin, elsewhere):
    token = admin.post("/api/v1/tokens", json={"name": "a/b 桌", "role": "editor"}).json()["token"]
    assert admin.post("/api/v1/tokens", json={"name": "a/b 桌"}).status_code == 409
    assert token not in admin.get("/api/v1/tokens").text

    assert elsewhere.post("/sign-in", data={"token": token}).is_success
    [session] = admin.get("/api/v1/sessions").json()
    assert (session["name"], session["role"], session["by_token"]) == ("a/b 桌", "editor", True)
    assert admin.delete(f"/api/v1/sessions/{session['id']}").status_code == 204
    assert elsewhere.get("/").status_code == 401
    assert admin.delete(f"/api/v1/sessions/{session['id']}").status_code == 404

    assert elsewhere.post("/sign-in", data={"token": token}).is_success
    assert admin.delete("/api/v1/tokens/a/b 桌").status_code == 204
    assert (elsewhere.get("/").status_code, admin.get("/api/v1/sessions").json()) == (401, [])


def test_the_command_line_lists_and_ends_sessions(system, acird):
    browser = client_of(system)
    browser.post("/sign-in", data={"token": token_for(system, "reader")})
    [session_id] = re.findall(r"(\w+) +reader +reader +token", acird("sessions", "list").stdout)
    assert acird.json("sessions", "end", session_id) == {"ended": session_id}
    assert browser.get("/").status_code == 401


def test_the_screen_shows_a_new_token_once_and_stores_it_nowhere(system, admin):
    form = {"name": " desk ", "role": "editor", "once": "1"}
    shown = admin.post("/access/tokens", data=form)
    [token] = re.findall(r"acird_[\w-]{43}", shown.text)
    assert (shown.history, shown.headers["cache-control"]) == ([], "no-store")
    assert admin.get("/add", headers={"Authorization": f"Bearer {token}"}).is_success
    assert token not in admin.post("/access/tokens", data=form).text + admin.get("/access").text
    assert [each["name"] for each in admin.get("/api/v1/tokens").json()] == ["admin", "desk"]
    assert not any(
        token.encode() in file.read_bytes() for file in system.settings.data.glob("catalog*")
    )


@pytest.mark.parametrize(
    "failure", [BackendDownError("PostgreSQL", ADDRESS), AcirdError("refused by {0}", ADDRESS)]
)
def test_only_an_admin_learns_a_back_ends_address(system, monkeypatch, caplog, failure):
    change_settings(system, public_reading=True)
    client = client_of(system)
    bearers = {role: f"Bearer {token_for(system, role)}" for role in ("editor", "admin")}

    def fail(*_):
        raise failure

    def answers(authorization):
        client.headers["Authorization"] = authorization
        call = {"name": "search", "arguments": {"query": "a"}}
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return [
            client.get("/api/v1/search?q=a").text,
            client.get("/search?q=a", headers={"Accept": "text/html"}).text,
            client.get("/v1/projects").text,
            client.post("/mcp", json=rpc, headers={"Accept": "application/json"}).text,
        ]

    monkeypatch.setattr(system.catalog, "current", fail)
    assert not any(ADDRESS in each for each in answers("") + answers(bearers["editor"]))
    assert all(ADDRESS in each for each in answers(bearers["admin"]))
    assert ADDRESS in caplog.records[0].cause

    # Now no token can be checked, so nobody is known to be an admin.
    monkeypatch.setattr(system.catalog, "read", fail)
    assert not any(ADDRESS in each for each in answers(bearers["admin"]))


def test_only_admins_are_told_what_a_crashed_job_raised(system, admin):
    def crash(*_):
        raise OSError(f"no route to {ADDRESS}")

    editor = client_of(system, token_for(system, "editor"))
    added = editor.post("/api/v1/pages", json={"pages": [{"url": "urn:1", "text": "owl"}]})
    work_here(system, QueueName.PARSE, dict.fromkeys(PARSE_HANDLERS, crash))
    for path in ("/api/v1/jobs", "/api/v1/status", "/api/v1/pages/1", added.headers["location"]):
        told = editor.get(path).text
        assert ("an internal error" in told, ADDRESS in told) == (True, False), path
    for path in ("/api/v1/jobs", "/operations"):
        assert f"OSError: no route to {ADDRESS}" in admin.get(path).text


def test_a_form_that_is_sent_after_its_session_has_ended_says_how_to_keep_its_text(system):
    browser, html = client_of(system), {"Accept": "text/html"}
    assert "go Back" in browser.post("/add/urls", data={"urls": "urn:1"}, headers=html).text
    assert "go Back" not in browser.get("/add", headers=html).text
