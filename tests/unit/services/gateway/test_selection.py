import pytest

from acird import limits
from acird.stages.curate import page_edits, pages
from acird.stages.curate.page_edits import PageEdit
from acird.storage.catalog.pages import get_page
from tests.support.forms import Screens
from tests.support.pages import texts


@pytest.fixture
def screens(system):
    return Screens(system)


@pytest.fixture
def client(directory, screens):
    words = ["owl barn", "owl snowy", "owl tawny", "gull"]
    directory.add([{"url": f"urn:{n}", "title": w, "text": w} for n, w in enumerate(words, 1)])
    return screens.client


def found(client, query):
    answer = client.get("/api/v1/search", params={"q": query}).json()
    return sorted(hit["id"] for hit in answer["pages"])


def act(client, **fields):
    return client.post("/selection", data=fields)


@pytest.mark.parametrize(
    ("fields", "query", "after"),
    [
        ({"verb": "delete"}, "", [3, 4]),
        ({"verb": "tag", "tags": "Night, wise"}, "tag:night tag:wise", [1, 2]),
        ({"tags": "night"}, "tag:night", [1, 2]),
        ({"verb": "move", "new_path": "Owls"}, "is:unfiled", [3, 4]),
    ],
)
def test_each_action_shows_in_search_at_once_and_can_be_undone(
    screens, client, fields, query, after
):
    before = found(client, query)
    answer = act(client, chosen=[1, 2], **fields)
    assert found(client, query) == after != before
    assert screens.undo(answer).status_code == 200
    assert found(client, query) == before


def test_untagging_takes_any_spelling_and_its_undo_spares_the_other_pages(screens, client):
    act(client, chosen=[1], verb="tag", tags="Night, wise")
    answer = act(client, chosen=[1, 2], verb="untag", tags="NIGHT")
    assert "from 1 page." in answer.json()["notice"]
    assert (found(client, "tag:night"), found(client, "tag:wise")) == ([], [1])
    screens.undo(answer)
    assert found(client, "tag:night") == [1]


def test_an_undo_leaves_no_trace_of_the_edit_and_overwrites_no_later_one(system, screens, client):
    def stored():
        with system.catalog.read() as db:
            page = get_page(db, 1)
        return page.tags, page.edited_fields, page.origin

    before = stored()
    screens.undo(act(client, chosen=[1], verb="tag", tags="night"))
    assert stored() == before
    answer = act(client, chosen=[1, 2], verb="tag", tags="night")
    page_edits.edit_page(system, 2, PageEdit(tags=["day"]))
    assert screens.undo(answer).status_code == 409
    assert pages.page_detail(system.catalog, 1).tags == ["night"]


def test_all_that_match_are_chosen_up_to_the_limit_if_their_count_still_holds(client, monkeypatch):
    stale = act(client, verb="delete", q="owl", matching=2)
    assert (stale.status_code, "3 pages match now" in stale.text) == (409, True)
    monkeypatch.setattr(limits, "CHOSEN_PAGES", 2)
    assert "Deleted 2 pages" in act(client, verb="delete", q="owl", matching=3).json()["notice"]
    assert len(found(client, "owl")) == 1


@pytest.mark.parametrize(
    "fields", [{"verb": "delete"}, {"chosen": 1}, {"chosen": 1, "verb": "tag", "tags": " , "}]
)
def test_an_action_that_lacks_its_pages_class_or_tags_is_refused(client, fields):
    assert act(client, **fields).status_code == 422


def test_the_form_names_the_search_that_its_screen_shows(directory, client):
    directory.add(texts(*(f"tern {number}" for number in range(11)), classes=["Terns"]))
    screen = client.get("/search?q=ter&typing=true&within=1&sort=saved").text
    for name, value in {"q": "ter*", "within": 1, "sort": "saved", "matching": 11}.items():
        assert f'name="{name}" value="{value}"' in screen.partition('id="selection"')[2]


def test_a_tag_may_be_typed_as_it_is_shown(directory, screens, client):
    directory.edit("urn:1", tags=["#1"])
    act(client, chosen=[1], verb="tag", tags="#night, c#")
    form = screens.form("/pages/1", "//form[contains(@action, 'edit')]")
    screens.send(form, tags="#1, night, c#, #wise")
    assert directory.page("urn:1").tags == ["#1", "night", "c#", "wise"]
    act(client, chosen=[1], verb="untag", tags="#1, #night")
    assert directory.page("urn:1").tags == ["c#", "wise"]


def test_editing_tags_leaves_one_with_a_comma_whole(directory, screens, client):
    directory.edit("urn:1", tags=["Lin, Mei", "Lin, Wei", "Mei", "黑，白"])
    form = screens.form("/pages/1", "//form[contains(@action, 'edit')]")
    screens.send(form, tags="Lin, Mei, Mei, 黑，白, new")
    assert set(directory.page("urn:1").tags) == {"Lin, Mei", "Mei", "黑，白", "new"}


def test_a_search_past_its_last_result_shows_the_last_ones(screens, client):
    shown = screens.text("/search?q=owl&offset=10")
    assert "owl tawny" in shown
    assert "Nothing was found" not in shown


def test_a_box_that_names_no_page_refuses_the_whole_form(client):
    for box in ("one", "-1", "9" * 19):
        assert client.post("/review/discard", data={"chosen": [1, box]}).status_code == 422
    assert found(client, "barn") == [1]


@pytest.mark.parametrize(
    ("typed", "removed"),
    [
        ("#lin,mei", {"Lin, Mei"}),
        ("Lin, Mei, Lin, Wei, 黑，白, Mei", {"Lin, Mei", "Lin, Wei", "黑，白", "Mei"}),
        ("Mei, Lin", {"Mei"}),
    ],
)
def test_a_tag_with_a_comma_is_removed_whole(directory, client, typed, removed):
    tags = ["Lin, Mei", "Lin, Wei", "Mei", "黑，白"]
    directory.edit("urn:1", tags=tags)
    act(client, chosen=[1, 2], verb="untag", tags=typed)
    assert set(tags) - set(directory.page("urn:1").tags) == removed
