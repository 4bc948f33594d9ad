import re
from html import escape
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from acird.storage.catalog import tokens
from acird_services.gateway.app import create_app
from acird_services.gateway.web.languages import choose_language
from tests.support.crawling import change_settings
from tests.support.documents import UNCLOSED_FONTS
from tests.support.gateways import token_for
from tests.support.pages import new_page


def client_of(system, is_open):
    return TestClient(
        create_app(system, is_open=is_open), "http://localhost:8000", follow_redirects=False
    )


@pytest.fixture
def local(system):
    return client_of(system, True)


@pytest.fixture
def remote(system):
    return client_of(system, False)


def bearer(system, role):
    return {"Authorization": f"Bearer {token_for(system, role)}"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test:8000"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_another_sites_page_cannot_drive_the_open_gateway(local, headers):
    assert local.get("/api/v1/status", headers=headers).status_code == 403
    assert local.post("/api/v1/classes", json={"class": "A"}, headers=headers).status_code == 403
    assert local.get("/api/v1/classes", headers={"Origin": "http://localhost:8000"}).json() == []


def test_tokens_are_stored_hashed_and_can_be_revoked(system, remote):
    headers = bearer(system, "reader")
    assert remote.get("/metrics", headers=headers).status_code == 200
    secret = headers["Authorization"].split()[1].encode()
    files = [path for path in system.settings.data.rglob("*") if path.is_file()]
    assert not any(secret in path.read_bytes() for path in files)
    with system.catalog.write() as db:
        tokens.revoke_token(db, "reader")
    assert remote.get("/metrics", headers=headers).status_code == 401


def test_public_reading_shows_pages_but_not_people_or_operations(learned, system, remote):
    remote.post(
        "/api/v1/pages/1/advice", json={"action": "accept"}, headers=bearer(system, "editor")
    )
    change_settings(system, public_reading=True)
    assert remote.get("/api/v1/search?q=bank").json()["total"] == 15
    page = remote.get("/api/v1/pages/1").json()
    assert (page["history"], page["filings"][0]["who"]) == ([], "")
    for path in ("/api/v1/status", "/api/v1/export", "/api/v1/review", "/metrics", "/operations"):
        assert remote.get(path).status_code == 401
    assert remote.post("/api/v1/classify", json={}).status_code == 401


def test_a_session_needs_its_csrf_token(system, remote):
    signed_in = remote.post(
        "/sign-in", data={"token": token_for(system, "editor"), "back": "//elsewhere.test"}
    )
    assert (signed_in.headers["location"], "HttpOnly" in signed_in.headers["set-cookie"]) == (
        "/",
        True,
    )
    assert remote.post("/directory", data={"name": "A"}).status_code == 403
    assert remote.post("/api/v1/classes", json={"class": "A"}).status_code == 403
    csrf = re.search(r'name="csrf" value="(\w+)"', remote.get("/directory").text)[1]
    assert remote.post("/directory", data={"name": "A", "csrf": csrf}).status_code == 303
    cookie = dict(remote.cookies)
    remote.post("/sign-out", data={"csrf": csrf})
    remote.cookies.update(cookie)
    assert remote.get("/directory").status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"urls": [f"http://127.0.0.1/{n}" for n in range(10_001)]}, 413, "10,000 URLs"),
        ({"urls": ["http://127.0.0.1/", "ftp://127.0.0.1/"]}, 422, "only http and https"),
        ({"urls": ["http://127.0.0.1/"], "classes": ["a/" * 65]}, 413, "64 levels"),
        ({"pages": [{"title": "no address"}]}, 422, "pages.0.url"),
        ({"url": "http://127.0.0.1/"}, 422, "url: Extra inputs"),
        ({}, 422, "at least one"),
    ],
)
def test_a_bad_submission_is_refused_whole_with_its_cause(local, body, status, message):
    response = local.post("/api/v1/pages", json=body)
    assert (response.status_code, message in response.json()["detail"]) == (status, True)
    assert local.get("/api/v1/queues").json()["queues"]["fetch"]["waiting"] == 0


def test_an_oversized_request_is_refused_unread(local):
    assert (
        local.post(
            "/api/v1/classify", content=b"{}", headers={"Content-Length": "64000001"}
        ).status_code
        == 413
    )


def test_the_api_gives_the_public_json(learned, local):
    page = new_page("Sport/Sailing")
    classified = local.post("/api/v1/classify", json=page).json()
    assert (classified["url"], classified["filed"]) == (page["url"], ["Sport/Sailing"])
    assert classified["suggestions"][0].keys() == {
        "class",
        "confidence",
        "terms",
        "id",
        "uri",
        "notation",
    }
    found = local.get("/api/v1/search", params={"q": "yacht"}).json()
    assert found["pages"][0].keys() >= {"url", "title", "score", "snippet", "classes"}
    assert found["classes"][0]["children"][0].keys() >= {
        "class",
        "probability",
        "count",
        "pages",
        "children",
    }
    keywords = local.get(f"/api/v1/classes/{found['classes'][0]['children'][0]['id']}/keywords")
    keyword = next(each for each in keywords.json() if len(each["chain"]) == 1)
    assert keyword["grade"] == pytest.approx(
        keyword["chain"][0]["confidence"] * keyword["chain"][0]["support"]
    )


def test_the_quality_report_survives_being_stored(learned, local):
    learned.add([new_page("Money/Banks") | {"classes": ["Sport/Sailing"]}])
    learned.learn()
    assert local.get("/api/v1/quality").json()["confusions"] == [
        {"class": "Sport/Sailing", "taken_for": "Money/Banks", "pages": 1}
    ]
    assert "Sport/Sailing" in local.get("/quality").text


def test_an_upload_is_recognised_and_can_be_previewed(local):
    upload = {"file": ("links.csv", b"url;class;Stars\nhttp://a.test/;Arts\nnot an address;Arts\n")}
    preview, real = (
        local.post("/api/v1/imports", params={"dry_run": dry}, files=upload).json()
        for dry in (True, False)
    )
    assert (preview["imported"], preview["submission"], real["imported"]) == (1, None, 1)
    assert (real["skips"][0]["file"], real["skips"][0]["line"]) == ("links.csv", 3)
    assert real["unread_fields"] == ["Stars"]
    screen = local.post("/add/file", files=upload, follow_redirects=True)
    assert "Fields not read: Stars" in screen.text
    assert "http://a.test/" in local.get("/api/v1/export?format=csv").text


def test_metrics_cover_the_queues_and_searches(learned, local):
    local.get("/api/v1/search?q=bank")
    local.post("/api/v1/pages", json={"urls": ["http://127.0.0.1/"]})
    metrics = local.get("/metrics").text
    assert 'acird_queue_jobs{queue="fetch",state="waiting"} 1.0' in metrics
    assert "acird_search_seconds_count 1.0" in metrics
    alerts = Path(__file__).parents[4].joinpath("deploy/prometheus/alerts.yml").read_text()
    assert [name for name in re.findall(r"acird_\w+", alerts) if name not in metrics] == []


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("zh-TW,zh;q=0.9", "zh-Hant"),
        ("zh-Hans-HK", "zh-Hans"),
        ("fr, zh;q=0.5, en;q=0.8", "en"),
        ("zh", "zh-Hans"),
        ("", "en"),
    ],
)
def test_the_language_follows_the_browser(accepted, language):
    assert choose_language(accepted) == language


def test_only_an_admins_export_holds_the_passwords_in_addresses(directory, system, remote):
    directory.add([{"url": "http://user:secret@a.test/", "text": "words"}])
    shown = {
        role: "secret" in remote.get("/api/v1/export", headers=bearer(system, role)).text
        for role in ("reader", "editor", "admin")
    }
    assert shown == {"reader": False, "editor": False, "admin": True}


def test_what_strangers_send_is_parsed_under_the_cap(learned, local):
    answer = local.post("/api/v1/classify", json={"html": UNCLOSED_FONTS})
    assert (answer.status_code, "limit of 500 MB" in answer.text) == (413, True)
    outline = f'<opml><outline url="urn:a" description="{escape(UNCLOSED_FONTS)}"/>'
    [skip] = local.post("/api/v1/imports", files={"file": ("b.opml", outline)}).json()["skips"]
    assert (skip["file"], "limit of 500 MB" in skip["reason"]) == ("b.opml", True)


def test_a_page_is_edited_deleted_and_brought_back(directory, local):
    directory.add([{"url": "urn:a", "title": "Old", "description": "note", "text": "words"}])
    edit = {"title": "", "tags": ["b", "B", "a, c"], "saved": "2024-01-31"}
    page = local.patch("/api/v1/pages/1", json=edit).json()
    assert (page["title"], page["description"], page["tags"]) == ("", "note", ["b", "a, c"])
    assert page["saved"] == "2024-01-31T00:00:00Z"
    assert "ISO 8601" in local.patch("/api/v1/pages/1", json={"saved": "soon"}).json()["detail"]

    local.delete("/api/v1/pages/1")
    assert local.get("/api/v1/pages/1").status_code == 404
    assert [each["url"] for each in local.get("/api/v1/deleted").json()] == ["urn:a"]
    assert local.post("/api/v1/pages/1/undelete").json() == page
    local.delete("/api/v1/pages/1?purge=true")
    assert local.post("/api/v1/pages/1/undelete").status_code == 404


def test_the_edit_form_saves_only_what_was_changed(directory, local):
    directory.add([{"url": "urn:a", "tags": ["a, c"], "saved": "2024-01-31T09:30:00Z"}])
    unchanged = {
        "tags": "a, c",
        "old_tags": "a, c",
        "saved": "2024-01-31",
        "old_saved": "2024-01-31",
    }
    local.post("/pages/1/edit", data={"description": "<b>mine</b>", **unchanged})
    screen = local.get("/pages/1").text
    page = local.get("/api/v1/pages/1").json()
    assert (page["tags"], page["saved"]) == (["a, c"], "2024-01-31T09:30:00Z")
    assert '<p class="note">&lt;b&gt;mine&lt;/b&gt;</p>' in screen


def test_a_link_to_a_merged_class_leads_to_its_successor(directory, local):
    directory.add([{"url": "urn:a", "text": "leaf", "classes": ["Tea", "Drinks"]}])
    local.post("/api/v1/classes/1/merge", json={"into": "Drinks"})
    assert local.get("/directory/1").headers["location"] == "/directory/2"
    assert local.get("/api/v1/classes/1").json()["class"] == "Drinks"
    assert local.get("/api/v1/search?q=leaf&within=1").json()["total"] == 1
    assert local.delete("/api/v1/classes/1").status_code == 404


def test_the_search_route_sends_just_what_its_schema_says(learned, local):
    for query in ("regatta", "regata tag:x OR bank", ""):
        sent = local.get("/api/v1/search", params={"q": query}).json()
        assert sent == learned.search(query).model_dump(mode="json")
    refused = local.get("/api/v1/search?q=bank&sort=size")
    assert (refused.status_code, refused.json()["detail"][:5]) == (422, "sort:")
