"""Who may call each route. The routes are found in the app, and the rules are written here by hand.

A route that no rule names needs an editor, so a new one must be listed only if it differs.
"""

import re

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from acird.storage.catalog import sessions, tokens
from acird_services.gateway.access import Caller
from acird_services.gateway.app import create_app
from tests.support.crawling import change_settings
from tests.support.gateways import token_for

# Each line is a method and its paths. `*` is one parameter, and `**` is anything that follows.
RULES = {
    "nobody": """
        GET /healthz /readyz /static/** /sign-in /sign-in/provider /sign-in/callback
        POST /sign-in
    """,
    # A reader, or with public reading, nobody.
    "public": """
        GET / /search /tags /pages/* /directory /directory/* /terms /docs /openapi.json
        GET /api/v1/search /api/v1/complete /api/v1/related /api/v1/pages/* /api/v1/pages/*/similar
        GET /api/v1/classes /api/v1/classes/* /api/v1/classes/*/keywords
        GET /api/v1/classes/*/network /api/v1/classes/*/network.*
        GET /v1/ /v1/vocabs /v1/projects /v1/projects/*
    """,
    "reader": """
        GET /quality /metrics /api/v1/status /api/v1/queues /api/v1/jobs /api/v1/export
        GET /links /pages/*/copy /models** /classify /export /connect
        GET /api/v1/pages /api/v1/links /api/v1/submissions/* /api/v1/sources**
        GET /api/v1/tags /api/v1/target /api/v1/quality /api/v1/precision /api/v1/models**
        POST /sign-out /classify /mcp /api/v1/classify
        POST /v1/detect-language /v1/projects/*/suggest /v1/projects/*/suggest-batch
    """,
    "admin": """
        GET /operations** /access** /export/backup /api/v1/tokens /api/v1/sessions
        POST /operations** /access** /quality /models/* /api/v1/tokens
        POST /api/v1/queues/** /api/v1/jobs/** /api/v1/models/*/activate
        PUT /api/v1/target /api/v1/tags/*
        DELETE /api/v1/tokens/* /api/v1/sessions/*
    """,
}
RANKS = ["nobody", "public", "reader", "editor", "admin"]
PATTERNS = {
    (method, path): least
    for least, lines in RULES.items()
    for method, *paths in map(str.split, lines.strip().splitlines())
    for path in paths
}


def every_route(app):
    """Yield each method and path, with `*` for a parameter and for a mount's file."""
    for route in iter_route_contexts(app.routes):
        path = re.sub(r"{[^}]+}", "*", route.path) if route.methods else f"{route.path}/*"
        yield from ((method, path) for method in sorted(route.methods or ["GET"]))


def rule_of(method, path):
    for ruled, pattern in PATTERNS:
        fits = path.startswith(pattern[:-2]) if pattern.endswith("**") else path == pattern
        if fits and ruled == method.replace("HEAD", "GET"):
            return ruled, pattern
    return None


def credentials(system, role, way):
    if role == "nobody":
        return {}
    token = token_for(system, role)
    if way == "token":
        return {"Authorization": f"Bearer {token}"}
    with system.catalog.write() as db:
        secret = sessions.open_session(db, tokens.token_holder(db, token), 3600)
    return {"Cookie": f"acird_session={secret}", "X-CSRF-Token": Caller(session=secret).csrf_token}


def refusals(client, routes, headers):
    """Call each route with nothing that it could act on, and give the status of those that refuse."""
    found = {}
    # Signing out ends the session, so it comes last.
    for method, path in sorted(routes, key=lambda route: route[1] == "/sign-out"):
        answer = client.request(method, path.replace("*", "9"), headers=headers)
        # The sign-in form, once reached, has its own word for an empty token.
        if answer.status_code in (401, 403) and "That token is not valid" not in answer.text:
            found[method, path] = answer.status_code
    return found


@pytest.mark.parametrize(
    ("public_reading", "way", "public_url"),
    [(False, "token", None), (True, "session", "https://example.org/acird")],
)
def test_every_route_admits_just_those_whom_its_rule_names(system, public_reading, way, public_url):
    change_settings(system, public_reading=public_reading, public_url=public_url)
    app = create_app(system, is_open=False)
    routes = list(every_route(app))
    assert {rule_of(*route) for route in routes} >= set(PATTERNS), "a rule names no route"
    client = TestClient(app, public_url or "http://inner.test", follow_redirects=False)
    for role in ("nobody", "reader", "editor", "admin"):
        rank = RANKS.index("public" if public_reading and role == "nobody" else role)
        refused = [
            each for each in routes if RANKS.index(PATTERNS.get(rule_of(*each), "editor")) > rank
        ]
        expected = dict.fromkeys(refused, 401 if role == "nobody" else 403)
        assert refusals(client, routes, credentials(system, role, way)) == expected, role


def test_no_route_changes_anything_for_a_session_without_its_csrf_token(system):
    app = create_app(system, is_open=False)
    changing = [each for each in every_route(app) if each[0] not in ("GET", "HEAD")]
    changing.remove(("POST", "/sign-in"))
    cookie = {"Cookie": credentials(system, "admin", "session")["Cookie"]}
    assert refusals(TestClient(app), changing, cookie) == dict.fromkeys(changing, 403)
