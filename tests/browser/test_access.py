"""The Access screen, and single sign-on."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.provider import Provider
from tests.support.web import PHONE, click, faults_of


@pytest.fixture
def provider(web, monkeypatch):
    """Without TLS, so that to the browser it is another site than the proxy."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(Provider()) as running:
        web.configure(**running.settings, oidc_editor_groups=["web"])
        yield running


def sign_on(page):
    click(page, "Sign in with your organisation", "link")
    click(page, "Allow")


@pytest.mark.once
@pytest.mark.on_cluster
def test_a_person_signs_on_and_an_admin_ends_their_session(web, provider):
    page = web.open("add", name=None)
    assert faults_of(page) == []
    provider.claims = {"sub": "1", "name": "A guest", "groups": []}
    sign_on(page)
    expect(page.locator("#problem")).to_contain_text("A guest is in no group that has access")
    provider.claims = {"sub": "2", "name": "Mei Lin", "groups": ["web"]}
    sign_on(page)
    expect(page).to_have_url(f"{web.url}/add")
    expect(page.get_by_role("banner")).to_contain_text("Mei Lin")
    page.get_by_label("Addresses", exact=True).fill("http://127.0.0.1:9/typed")

    admin = web.open("access", viewport=PHONE)
    assert faults_of(admin) == []
    click(admin, "End the session of Mei Lin")
    expect(admin.get_by_role("status")).to_contain_text("Ended a session of Mei Lin.")

    click(page, "Crawl")
    sign_on(page)
    expect(page.get_by_label("Addresses", exact=True)).to_have_value("http://127.0.0.1:9/typed")


def test_a_token_is_created_shown_once_and_revoked(web):
    page = web.open("access", viewport=PHONE)
    page.get_by_label("Name of the new token").fill("desk")
    page.get_by_label("Role").select_option("Editor")
    page.get_by_role("button", name="Create token").dblclick()
    token = page.locator("#secret").inner_text()
    assert (faults_of(page), page.url) == ([], f"{web.url}/access")
    bearer = {"Authorization": f"Bearer {token}"}
    assert page.request.get("api/v1/review", headers=bearer).ok

    click(page, "Back to Access", "link")
    assert token not in page.content()
    click(page, "Revoke desk")
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("status")).to_contain_text("Revoked the token “desk”.")
    assert page.request.get("api/v1/review", headers=bearer).status == 401
