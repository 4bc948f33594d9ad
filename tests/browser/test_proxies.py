"""The manual's examples, through the real Caddy and nginx."""

import pytest

from acird_services.gateway.web.static_files import static_path
from deploy.local import free_port
from tests.support.crawling import change_settings
from tests.support.gateways import running_gateway, token_for
from tests.support.proxies import proxy_before


@pytest.fixture(params=["caddy", "nginx"])
def proxied(request):
    port = free_port()
    with proxy_before(port, request.param) as proxy:
        yield proxy, port


def test_the_manuals_example_works(proxied, system):
    proxy, port = proxied
    change_settings(system, public_url=proxy.url)
    with running_gateway(system, is_open=False, port=port), proxy.client() as client:
        assert client.get(proxy.url, follow_redirects=True).url == f"{proxy.url}/"
        assert (
            client.get(f"{static_path()}/base.css").headers["content-type"].startswith("text/css")
        )
        assert client.get("/api/v1/status").status_code == 401

        token, origin = token_for(system, "editor"), proxy.url.removesuffix("/acird")
        form = {"token": token, "back": "/quick?url=urn:a&text=" + "%E8%8C%B6" * 1_500}
        signed_in = client.post("/sign-in", data=form, headers={"Origin": origin})
        assert signed_in.headers["location"] == f"/acird{form['back']}"
        assert client.get(form["back"]).status_code == 200
        [cookie] = client.cookies.jar
        assert (cookie.path, cookie.secure) == ("/acird", True)
        assert client.get("/api/v1/status/").headers["location"] == f"{proxy.url}/api/v1/status"

        # Past nginx's own limit of 1 MB.
        upload = {"file": ("a.jsonl", b'{"url": "urn:a"}' + b" " * 2_000_000)}
        bearer = {"Authorization": f"Bearer {token}"}
        assert client.post("/api/v1/imports", files=upload, headers=bearer).json()["imported"] == 1


def test_a_gateway_without_sign_in_refuses_what_the_example_passes_on(proxied, system):
    proxy, port = proxied
    with running_gateway(system, is_open=True, port=port), proxy.client() as client:
        refused = client.get("/api/v1/status")
    assert (refused.status_code, "ACIRD_PUBLIC_URL" in refused.text) == (403, True)
