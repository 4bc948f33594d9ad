"""The front page, tags, links in trouble, search as one types, and a page's own screens."""

import time

import pytest

from acird.errors import BackendDownError
from acird.stages.retrieve.page_tags import tag_counts
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.failures import FetchError
from tests.support.crawling import change_settings
from tests.support.fetches import serve
from tests.support.forms import Screens, texts_at
from tests.support.gateways import token_for

OWLS, GULLS = "http://birds.test/owls", "http://birds.test/gulls"
ARTICLE = (
    "<title>{0}</title><h2>Habits</h2><p>{0} hunt, nest and raise their young. "
    + "And so on. " * 40
)
WALL = "<title>Sign in</title><form>Please sign in to continue<input type=password></form>"


@pytest.fixture
def screens(system):
    return Screens(system)


@pytest.fixture
def client(directory, screens):
    """Owls is dead and Gulls is behind a wall. Both were fetched before."""
    directory.add(
        [
            {"url": OWLS, "tags": ["Night", "birds"], "saved": "2020-01-01", "classes": ["Birds"]},
            {"url": GULLS, "tags": ["Birds"], "saved": "2021-01-01", "classes": ["Unsorted"]},
        ]
    )
    serve(directory.system, {OWLS: ARTICLE.format("Owls"), GULLS: ARTICLE.format("Gulls")})
    serve(
        directory.system, {OWLS: FetchError("http-404", "it is gone", LinkState.DEAD), GULLS: WALL}
    )
    client = screens.client
    assert client.patch("/api/v1/classes/2", json={"inbox": True}).status_code == 200
    return client


def test_each_role_has_its_own_front_page_and_the_public_no_copy_or_cause(system, client):
    assert texts_at(client.get("/"), ".shelf h2") == [
        "Recently saved →",
        "Inbox: Unsorted 1 →",
        "Tags 2 →",
        "Dead links 1 →",
    ]
    assert texts_at(client.get("/"), ".shelf:first-child li") == [
        "Gulls 2021-01-01",
        "Owls 2020-01-01",
    ]
    change_settings(system, require_token=True, public_reading=True)
    visitor = Screens(system, is_open=False).client
    for path in ("/", "/tags", "/search?q=owls", "/pages/1", "/pages/2"):
        screen = visitor.get(path)
        assert screen.status_code == 200
        for hidden in ("/copy", "/links", "it is gone", "login", "Inbox", "<form method"):
            assert hidden not in screen.text
    visitor.headers["Authorization"] = f"Bearer {token_for(system, 'reader')}"
    assert texts_at(visitor.get("/"), ".shelf h2") == ["Recently saved →", "Tags 2 →"]
    assert texts_at(visitor.get("/pages/1"), "main button, main .button") == [
        "Read the stored copy"
    ]


def test_unfiled_pages_have_a_shelf_once_others_are_filed(directory, screens):
    directory.add([{"url": f"urn:{name}", "text": name} for name in ("owls", "gulls")])
    assert texts_at(screens.client.get("/"), ".shelf h2") == ["Recently added →"]
    directory.add([{"url": "urn:terns", "text": "terns", "classes": ["Birds"]}])
    assert texts_at(screens.client.get("/"), ".shelf h2")[1:] == ["Not filed yet 2 →"]


def test_the_front_page_outlasts_the_index(system, client, monkeypatch):
    def fail(*_):
        raise BackendDownError("The index")

    monkeypatch.setattr(system.index, "search", fail)
    assert texts_at(client.get("/"), ".shelf h2") == ["Tags 2 →", "Dead links 1 →"]


def test_a_tags_count_is_what_its_search_finds(directory):
    text = "Two addresses show this same long text, which is enough to make them twins. " * 3
    tags = (["a", "Café"], ["A", "b"], ["b"])
    directory.add([{"url": f"urn:{n}", "text": text, "tags": own} for n, own in enumerate(tags)])
    directory.add([{"url": f"urn:x{n}", "text": f"x{n}", "tags": ["CAFÉ", "c"]} for n in range(3)])
    directory.delete("urn:x0")
    counts = dict(tag_counts(directory.system.catalog))
    assert counts == {"CAFÉ": 3, "c": 2, "a": 1, "b": 1}
    assert counts == {tag: directory.search(f"tag:{tag}").total for tag in counts}


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("owl tag:n", "owl tag:Night"),
        ("-site:b", "-site:birds.test"),
        ("is:d", "is:dead"),
        ("type:pd", "type:pdf"),
    ],
)
def test_filters_are_completed(client, typed, completed):
    assert client.get("/api/v1/complete", params={"q": typed}).json() == [completed]


def test_a_half_typed_query_finds_by_its_start_and_is_not_counted(directory):
    words = ["sun", "sunflower", "太陽能"]
    directory.add([{"url": f"urn:{word}", "title": word, "text": word} for word in words])
    client, counts = Screens(directory.system).client, directory.system.search_counts

    def titles(query):
        return sorted(texts_at(client.get(f"/search?{query}"), ".hit h2"))

    assert titles("q=sun&typing=true") == ["sun", "sunflower"]
    assert titles("q=sonflower&typing=true") == ["sunflower"]
    assert len(titles("q=太陽&typing=true")) == 1
    assert (counts.latencies, counts.queries) == ([], {})
    assert titles("q=sun") == ["sun"]
    assert len(counts.latencies) == 1


def test_a_dead_or_doubted_page_shows_its_last_good_copy_with_its_date(client):
    today = time.strftime("%Y-%m-%d", time.gmtime())
    for page_id in (1, 2):
        copy = client.get(f"/pages/{page_id}/copy")
        assert texts_at(copy, ".copy h2") == ["Habits"]
        assert today in texts_at(copy, ".dated")[0]
        assert "last good copy" in texts_at(copy, "main .notice")[0]
    assert "Please sign in" in texts_at(client.get("/pages/2/copy?doubted=true"), ".copy")[0]
    assert client.get("/pages/1/copy?doubted=true").status_code == 404


def test_a_text_is_shown_as_text(directory):
    directory.add([{"url": "urn:a", "text": "<b>a</b>\n\nb"}])
    assert "&lt;b&gt;a&lt;/b&gt;\n\nb" in Screens(directory.system).client.get("/pages/1/copy").text


def test_a_dead_link_is_listed_with_its_cause_and_checked_again(system, client):
    [row] = texts_at(client.get("/links"), "#links li")
    assert "it is gone" in row
    assert row.endswith("Stored copy Check again")
    client.post("/links/check", data={"chosen": 1})
    assert texts_at(client.get("/links"), "#links[data-live] .chip") == ["Fetching…"]
    serve(system, {OWLS: ARTICLE.format("Owls")})
    assert texts_at(client.get("/links"), "#links .cause") == []
    assert client.post("/links/check", data={"chosen": 99}).status_code == 409


def test_trusting_and_purging_are_confirmed(directory, screens, client):
    assert client.post("/pages/2/trust").status_code == 409
    assert directory.page(2).link == "suspect"
    client.post("/pages/2/trust", data={"confirmed": "true"})
    assert directory.page(2).link == "live"
    assert client.post("/pages/1/purge", data={"confirmed": "true"}).status_code == 404
    assert screens.undo(client.post("/pages/1/delete")).json()["address"].startswith("/pages/1?")
    client.post("/pages/1/delete")
    assert "Remove “Owls” for good?" in client.post("/pages/1/purge").text
    assert "Owls" not in client.post("/pages/1/purge", data={"confirmed": "true"}).text
    assert client.get("/api/v1/deleted").json() == []


def test_an_edit_asks_only_if_another_editor_changed_the_same_field(directory, screens, client):
    directory.edit(1, description="Theirs\nin two lines")
    first = client.post("/pages/1/edit", data={"title": "Mine"})
    assert (directory.page(1).title, directory.page(1).description) == (
        "Mine",
        "Theirs\nin two lines",
    )
    clash = client.post("/pages/1/edit", data={"description": "Mine"})
    assert "Someone has changed the field “Note” to “Theirs" in clash.text
    second = client.post("/pages/1/edit", data={"description": "Mine", "overwrite": "true"})
    assert directory.page(1).description == "Mine"
    for answer in (first, second):
        screens.undo(answer)
    assert (directory.page(1).title, directory.page(1).description) == (
        "Owls",
        "Theirs\nin two lines",
    )
    form = {"description": "Ours", "old_description": "Theirs\r\nin two lines"}
    assert client.post("/pages/1/edit", data=form).status_code == 200
