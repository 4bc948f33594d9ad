import json
import re
import time
from contextlib import closing
from html import unescape

import pytest
import trustme
from fastapi.testclient import TestClient
from joserfc import jwt
from joserfc.jwk import OctKey

from acird.errors import ConflictError, InputError
from acird.settings import load_settings
from acird.storage.catalog import sessions, sign_ons, tokens
from acird.storage.catalog.tokens import Role
from acird_services.gateway.app import create_app
from acird_services.gateway.sign_on.claims import read_person
from tests.support.crawling import change_settings
from tests.support.gateways import token_for
from tests.support.provider import CLIENT_ID, Provider, encoded, new_key

PUBLIC = "https://example.org/acird"
MEI = {"sub": "1", "name": "Mei Lin", "preferred_username": "mlin", "groups": ["Web team"]}
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture
def provider(system, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(Provider()) as running:
        running.claims = dict(MEI)
        change_settings(
            system,
            public_url=PUBLIC,
            **running.settings,
            oidc_reader_groups=["staff"],
            oidc_editor_groups=["Web team"],
            oidc_admin_groups=["it"],
        )
        yield running


class Browser(TestClient):
    def __init__(self, app, provider):
        super().__init__(app, PUBLIC, follow_redirects=False)
        self.provider = provider

    def another(self):
        return Browser(self.app, self.provider)

    def begin(self, back="/"):
        """Go to the provider, and give the address that it sends the browser back to."""
        sent_on = self.get("/sign-in/provider", params={"back": back})
        return self.provider.authorize(sent_on.headers["location"])

    def sign_on(self, back="/"):
        return self.get(self.begin(back))

    def role(self):
        """The highest role whose routes answer."""
        paths = {"admin": "tokens", "editor": "deleted", "reader": "target"}
        return next(
            (role for role, path in paths.items() if self.get(f"/api/v1/{path}").is_success), None
        )


@pytest.fixture
def browser(system, provider):
    return Browser(create_app(system, is_open=False), provider)


def problem(answer):
    return unescape(re.search(r'id="problem"[^>]*>(.*?)</p>', answer.text)[1])


def names(system):
    with system.catalog.read() as db:
        return [each.name for each in reversed(sessions.list_sessions(db))]


def test_a_person_signs_on_and_history_shows_their_name(directory, system, browser):
    directory.add([{"url": "urn:a", "text": "leaf", "classes": ["Tea"]}])
    back = "/quick?text=" + "%E8%8C%B6" * 1_500
    assert browser.sign_on(back).headers["location"] == f"/acird{back}"
    assert browser.provider.asked[0]["redirect_uri"] == f"{PUBLIC}/sign-in/callback"
    assert [cookie.name for cookie in browser.cookies.jar] == ["acird_session"]

    csrf = {"X-CSRF-Token": re.search(r'name="csrf" value="(\w+)"', browser.get("/").text)[1]}
    advice = {"action": "reject", "classes": ["Tea"]}
    assert browser.post("/api/v1/pages/1/advice", json=advice).status_code == 403
    browser.post("/api/v1/pages/1/advice", json=advice, headers=csrf)
    assert browser.get("/api/v1/pages/1").json()["history"][0]["who"] == "Mei Lin"

    token = {"Authorization": f"Bearer {token_for(system, 'reader')}"}
    assert browser.another().get("/api/v1/status", headers=token).is_success


def test_going_back_to_the_provider_after_signing_on_is_no_error(browser):
    callback = browser.begin()
    browser.get(callback)
    assert browser.get(callback).headers["location"] == "/acird/"
    assert "began in another browser" in problem(browser.another().get(callback))


def test_the_way_back_leads_to_no_other_site(browser):
    assert browser.sign_on("//elsewhere.test/").headers["location"] == "/acird/"


def test_a_token_with_a_wrong_claim_is_refused(browser, provider):
    for wrong, cause in [
        ({"iss": "https://elsewhere.test"}, "iss"),
        ({"aud": "another"}, "aud"),
        ({"aud": "another", "azp": CLIENT_ID}, "aud"),
        ({"aud": [CLIENT_ID, "another"], "azp": "another"}, "azp"),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"exp": int(time.time()) - 60}, "expired"),
        ({"exp": None}, "exp"),
        ({"sub": ""}, "sub"),
    ]:
        provider.claims = MEI | wrong
        refused = browser.sign_on()
        assert (refused.status_code, browser.role()) == (403, None), wrong
        assert re.search(f"ID token is not valid.*{cause}", problem(refused))


def test_a_token_without_the_providers_signature_is_refused(browser, provider):
    def unsigned(claims):
        return "".join(
            f"{encoded(json.dumps(each).encode())}." for each in ({"alg": "none"}, claims)
        )

    for sign in [
        lambda claims: jwt.encode({"alg": "ES256", "kid": "only"}, claims, new_key()),
        lambda claims: jwt.encode({"alg": "HS256", "kid": "only"}, claims, OctKey.generate_key()),
        unsigned,
        lambda _: "no token at all",
    ]:
        provider.sign = sign
        refused = browser.sign_on()
        assert (refused.status_code, browser.role()) == (403, None)
        assert re.search(r"ID token is not valid: \w", problem(refused))


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(browser):
    callback, other = browser.begin(), browser.another()
    others_callback = other.begin()
    for wrong in (re.sub("state=.", "state=x", callback), callback.partition("&")[0]):
        assert browser.get(wrong).status_code == 400
    assert "another browser" in problem(other.get(callback))
    # PKCE ties a code to its own attempt.
    mixed = f"{browser.begin().partition('&')[0]}&{others_callback.partition('&')[2]}"
    assert "invalid_grant" in problem(other.get(mixed))
    assert (browser.role(), other.role()) == (None, None)

    other.cookies.update(browser.cookies)
    assert browser.get(callback).status_code == 303
    assert (other.get(callback).status_code, other.role()) == (403, None)


def test_two_tabs_sign_on_at_once_and_another_process_can_finish(system, provider, browser):
    first, second = browser.begin("/add"), browser.begin("/review")
    elsewhere = Browser(create_app(system, is_open=False), provider)
    elsewhere.cookies.update(browser.cookies)
    assert elsewhere.get(second).headers["location"] == "/acird/review"
    session = elsewhere.cookies["acird_session"]
    assert elsewhere.get(first).headers["location"] == "/acird/add"
    assert elsewhere.cookies["acird_session"] == session


def test_the_provider_can_change_its_key(browser, provider):
    browser.sign_on()
    provider.key = new_key()
    assert browser.another().sign_on().status_code == 303


def test_the_role_follows_the_groups_in_every_session(browser, provider):
    browser.sign_on()
    for groups, role in [(["staff", "it"], "admin"), ("staff", "reader"), (["web team"], None)]:
        provider.claims["groups"] = groups
        answer = (other := browser.another()).sign_on()
        assert (other.role(), browser.role()) == (role, role)
    assert (answer.status_code, problem(answer)[:27]) == (403, "Mei Lin is in no group that")


def test_userinfo_gives_what_the_token_lacks_if_it_is_the_same_persons(system, browser, provider):
    provider.claims = {"sub": "1"}
    assert "no claim named groups" in problem(browser.sign_on())
    provider.userinfo = MEI | {"sub": "2"}
    assert (browser.sign_on().status_code, browser.role()) == (403, None)
    provider.userinfo = MEI
    browser.sign_on()
    assert (browser.role(), names(system)) == ("editor", ["Mei Lin"])


@pytest.mark.parametrize(
    ("path", "claims", "groups"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["a", 7, {}]}}, ["a"]),
        ("access.my.app.roles", {"access": {"my": {}, "my.app": {"roles": "a b"}}}, ["a b"]),
        ("https://example.org/groups", {"https://example.org/groups": []}, []),
        ("realm_access.roles", {"realm_access": "roles"}, None),
    ],
)
def test_groups_are_found_in_any_claim(path, claims, groups):
    assert read_person({"iss": "a", "sub": "b"} | claims, path).groups == groups


def test_no_two_people_or_tokens_share_a_name(directory, system, browser, provider):
    directory.add([{"url": "urn:a", "classes": ["Tea"]}])
    token_for(system, "reader")
    for claims in [
        {"sub": "1"},
        {"sub": "2", "name": " Mei\u200b  Lin", "preferred_username": "mlin2"},
        {"sub": "3", "preferred_username": None},
        {"sub": "1", "name": "Mei Chen"},
        {"sub": "4"},
        {"sub": "5", "name": "reader"},
        {"sub": "6", "name": directory.who},
    ]:
        provider.claims = MEI | claims
        browser.another().sign_on()
    assert names(system) == [
        *["Mei Chen", "Mei Lin (mlin2)", "Mei Lin (2)", "Mei Chen", "Mei Lin (mlin)"],
        *["reader (mlin)", f"{directory.who} (mlin)"],
    ]
    with system.catalog.write() as db, pytest.raises(ConflictError, match="name of a person"):
        tokens.create_token(db, "Mei Lin", Role.READER)


def test_a_session_lasts_as_long_as_the_setting_says(system, browser, monkeypatch):
    change_settings(system, oidc_session_hours=2)
    browser.sign_on()
    kept, now = {"Cookie": f"acird_session={browser.cookies['acird_session']}"}, time.time()
    for hours, status in [(1.9, 200), (2.1, 401)]:
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert browser.get("/api/v1/target", headers=kept).status_code == status


def test_a_providers_failure_is_told(browser, provider):
    for path, answer, status, said in [
        (DISCOVERY, (502, {}), 503, "does not answer"),
        (DISCOVERY, (404, {}), 503, "cannot be understood"),
        (DISCOVERY, (200, b"<html>"), 503, "cannot be understood"),
        (DISCOVERY, (200, {"issuer": "https://elsewhere.test"}), 503, "ACIRD_OIDC_ISSUER"),
        ("/token", (401, {"error": "invalid_client"}), 503, "ACIRD_OIDC_CLIENT_SECRET"),
        ("/token", (400, {"error": "invalid_grant"}), 403, "refused: invalid_grant"),
        ("/token", (200, {"access_token": "opaque"}), 403, "no ID token"),
        ("/keys", (200, []), 503, "cannot be understood"),
    ]:
        callback = browser.begin("/review")
        provider.answers[path] = answer
        failed = browser.get(callback)
        provider.answers.clear()
        assert (failed.status_code, browser.role()) == (status, None), answer
        assert said in problem(failed)
        assert "/acird/sign-in/provider?back=%2Freview" in failed.text
        assert provider.url not in failed.text


def test_a_provider_that_is_down_or_says_no_is_told(browser, provider):
    denied = re.sub(r"code=\w+", "error=access_denied", browser.begin())
    assert problem(browser.get(denied)) == "The sign-on provider refused: access_denied"
    provider.close()
    assert "does not answer" in problem(browser.get("/sign-in/provider"))


def test_a_private_authority_is_trusted_only_when_named(system, browser, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with closing(Provider(authority.issue_cert("127.0.0.1"))) as browser.provider:
        browser.provider.claims = MEI
        change_settings(system, oidc_issuer=browser.provider.url)
        assert "not trusted" in problem(browser.get("/sign-in/provider"))
        change_settings(system, oidc_ca_file=tmp_path / "ca.pem")
        assert browser.sign_on().status_code == 303


def test_providers_differ_in_issuers_scopes_and_secrets(system, browser, provider):
    browser.sign_on()
    provider.metadata |= {
        "issuer": f"{provider.url}/",
        "scopes_supported": ["openid", "groups"],
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
    }
    assert browser.sign_on().status_code == 303
    provider.secret = None
    change_settings(system, oidc_client_secret=None, oidc_scopes="roles, openid")
    assert browser.sign_on().status_code == 303
    scopes = [each["scope"] for each in provider.asked]
    assert scopes == ["openid profile email", "openid profile email groups", "openid roles"]


def test_strangers_cannot_fill_the_catalog_with_ways_back(system, monkeypatch):
    monkeypatch.setattr(sign_ons, "_MOST_RETURN_PATHS", 2)
    with system.catalog.write() as db:
        for state in "abcd":
            sign_ons.keep_return_path(db, state, f"/{state}", 60)
        assert [sign_ons.take_return_path(db, state) for state in "add"] == ["/", "/d", "/"]


def test_the_settings_are_read_as_people_write_them(monkeypatch):
    monkeypatch.setenv("ACIRD_OIDC_ISSUER", f"https://sso.example.org/realms/Staff{DISCOVERY}")
    with pytest.raises(InputError, match="needs both"):
        load_settings()
    monkeypatch.setenv("ACIRD_OIDC_CLIENT_ID", "acird")
    monkeypatch.setenv("ACIRD_OIDC_EDITOR_GROUPS", "/IT/desk, Web team,")
    monkeypatch.setenv("ACIRD_OIDC_ADMIN_GROUPS", '["cn=it,dc=example"]')
    settings = load_settings()
    assert (settings.oidc_issuer, settings.needs_sign_in) == (
        "https://sso.example.org/realms/Staff",
        True,
    )
    assert settings.oidc_editor_groups == ["/IT/desk", "Web team"]
    assert settings.oidc_admin_groups == ["cn=it,dc=example"]
    monkeypatch.setenv("ACIRD_OIDC_ISSUER", "http://sso.example.org")
    with pytest.raises(InputError, match="ACIRD_OIDC_ISSUER: it must begin with https"):
        load_settings()
