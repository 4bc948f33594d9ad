from urllib.parse import unquote

import pytest
from fastapi.testclient import TestClient

from acird.errors import InputError
from acird.settings import load_settings
from acird_services.gateway.app import create_app
from acird_services.gateway.web.static_files import static_path
from tests.support.crawling import change_settings
from tests.support.gateways import token_for

ORIGIN = "https://example.org"


def behind_proxy(system, sub_path, *, strips=True):
    """A client that sends what a proxy would, with the inner Host."""
    change_settings(system, public_url=ORIGIN + sub_path)
    inner = "http://inner.test:8000" + ("" if strips else sub_path)
    return TestClient(create_app(system, is_open=False), inner, follow_redirects=False)


@pytest.mark.parametrize(
    ("given", "tidy"),
    [
        ("https://example.org/", "https://example.org"),
        (" HTTPS://Example.ORG:443/Tools//acird/ ", "https://example.org/Tools/acird"),
        ("http://example.org:80/a/../b", "http://example.org/b"),
        ("http://[::1]:8443", "http://[::1]:8443"),
        ("https://bücher.example/", "https://xn--bcher-kva.example"),
    ],
)
def test_the_public_url_is_tidied_and_turns_sign_in_on(monkeypatch, given, tidy):
    monkeypatch.setenv("ACIRD_PUBLIC_URL", given)
    assert (load_settings().public_url, load_settings().needs_sign_in) == (tidy, True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("example.org/acird", "must begin with https://"),
        ("example.org:8443", "must begin with https://"),
        ("/acird", "must begin with https://"),
        ("https://me:secret@example.org", "user name"),
        ("https://example.org/?a=b", "query"),
        ("https://example.org/my pages", "sub-path"),
        ("https://example.org:port", "(?i)port"),
        ("https://*.example.org", "(?i)host"),
    ],
)
def test_a_bad_public_url_is_refused_with_its_cause(monkeypatch, given, cause):
    monkeypatch.setenv("ACIRD_PUBLIC_URL", given)
    with pytest.raises(InputError, match=cause) as refusal:
        load_settings()
    assert str(refusal.value).startswith("ACIRD_PUBLIC_URL: ")


@pytest.mark.parametrize(
    ("sub_path", "strips"),
    [
        ("", True),
        ("/tools/acird", False),
        ("/directory", True),
        ("/directory", False),
        ("/search", True),
    ],
)
def test_every_interface_answers_under_the_sub_path(directory, system, sub_path, strips):
    directory.add([{"url": "urn:a", "text": "leaf", "classes": ["Tea"]}])
    client, public = behind_proxy(system, sub_path, strips=strips), ORIGIN + sub_path
    assert client.get("/healthz").json() == {"alive": True}
    assert client.get(f"{static_path()}/base.css").status_code == 200
    assert client.get("/v1/projects").json()["title"] == "Unauthorized"
    assert client.post("/mcp").json()["jsonrpc"] == "2.0"
    assert "detail" in client.get("/api/v1/status", headers={"Accept": "text/html"}).json()

    client.headers["Authorization"] = f"Bearer {token_for(system, 'editor')}"
    for path, title in [
        ("/directory", "Directory"),
        ("/directory/1", "Tea"),
        ("/search?q=leaf", "leaf"),
    ]:
        assert f"<title>{title}" in client.get(path).text
    assert client.get("/").status_code == 200
    assert client.get("/no/where").status_code == 404
    assert client.get("/api/v1/search?q=leaf").json()["total"] == 1
    assert client.get("/v1/projects", headers={"Origin": "https://other.test"}).is_success
    assert client.get("/api/v1/status/?a=b").headers["location"] == f"{public}/api/v1/status?a=b"
    assert f'("{public}")' in unquote(client.get("/add").text)
    submitted = client.post("/api/v1/pages", json={"pages": [{"url": "urn:b"}]})
    assert submitted.headers["location"].startswith(f"{sub_path}/api/v1/submissions/")


def test_the_apis_description_names_the_sub_path(system):
    headers = {"Authorization": f"Bearer {token_for(system, 'reader')}"}
    described = behind_proxy(system, "/acird").get("/openapi.json", headers=headers).json()
    assert described["servers"] == [{"url": "/acird"}]


def test_a_sub_path_that_cannot_be_told_from_a_route_is_refused(system):
    with pytest.raises(InputError, match="ACIRD_PUBLIC_URL: under the sub-path /api, "):
        behind_proxy(system, "/api")


@pytest.mark.parametrize(
    ("origin", "status"),
    [(ORIGIN, 303), ("http://example.org", 403), ("http://inner.test:8000", 403), ("null", 403)],
)
def test_only_the_public_origin_may_post(system, origin, status):
    form = {"token": token_for(system, "reader")}
    answer = behind_proxy(system, "/acird").post("/sign-in", data=form, headers={"Origin": origin})
    assert answer.status_code == status


def test_the_session_is_kept_to_tls_and_the_sub_path(system):
    client = behind_proxy(system, "/acird")
    signed_in = client.post("/sign-in", data={"token": token_for(system, "reader")})
    cookie, *attributes = signed_in.headers["set-cookie"].split("; ")
    assert {"Path=/acird", "Secure", "HttpOnly"} <= set(attributes)
    beside_anothers = {"Cookie": f"{cookie}; acird_session=of-a-gateway-at-the-root"}
    assert client.get("/api/v1/status", headers=beside_anothers).status_code == 200
