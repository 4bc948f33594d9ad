"""Review's screens and answers, as a browser without scripts meets them."""

import pytest
from fastapi.testclient import TestClient
from lxml import html

from acird.stages.curate import advice, deletion, proposals, queue_places
from acird.stages.curate.advice import Action
from acird.stages.ingest.intake import submit_urls
from acird.storage.catalog import reviews
from acird.storage.catalog.reviews import Reason, Review, store_reviews
from acird_services.gateway.app import create_app
from tests.support.fetches import serve
from tests.support.gateways import token_for
from tests.support.pages import filed_pages, page_on
from tests.support.waiting import STARS, filed_by_people, fill, near_copies, strangers, waiting_page


class Editor:
    def __init__(self, system, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = TestClient(
            create_app(system, is_open=True), "http://localhost", headers=headers
        )

    def open(self, path="/review", **query):
        return self._show(self.client.get(path, params=query or None))

    def press(self, key, **typed):
        """Press the first card's button for a key, or else the notice's."""
        within = self.screen.get_element_by_id("done") if key == "u" else self.card
        [button] = within.xpath(f".//button[contains(concat(' ', @data-key, ' '), ' {key} ')]")
        named = button.get("form")
        form = self.screen.get_element_by_id(named) if named else next(button.iterancestors("form"))
        fields = {}
        outside = self.screen.xpath(
            "//input[@form=$id][@checked or @type='hidden']", id=form.get("id", "")
        )
        sent = [(each.get("name"), each.get("value")) for each in (*outside, button)]
        for name, value in [*form.form_values(), *sent]:
            if name:
                fields.setdefault(name, []).append(value)
        return self.post(button.get("formaction") or form.action, **fields | typed)

    def post(self, address, **fields):
        return self._show(self.client.post(address, data=fields))

    def _show(self, response):
        self.status, self.screen = response.status_code, html.fromstring(response.text)
        self.cards = self.screen.find_class("card")
        self.card = self.cards[0] if self.cards else None
        self.hands = [list(map(int, card.get("data-pages").split())) for card in self.cards]
        self.notice = self.screen.xpath("string(//*[@id='done']//p)")
        self.text = self.screen.text_content()
        return self


@pytest.fixture
def editor(system):
    return Editor(system)


def places(system):
    return sorted(queue_places.places_of(system.catalog, range(100)))


def class_paths(editor):
    return [each["class"] for each in editor.client.get("/api/v1/classes").json()]


def test_each_answer_is_named_and_its_undoing_puts_the_page_back_as_it_stood(directory, editor):
    fill(directory, map(waiting_page, range(6)))
    before, [first] = places(directory.system), editor.open().hands[0]
    for key, told in {"1": "Filed", "r": "Rejected", "s": "Skipped", "d": "Deleted"}.items():
        said = editor.press(key).notice
        assert said.startswith(told)
        assert f"“Page {first - 1}”" in said
        assert key == "r" or editor.hands[0] != [first]
        assert editor.press("u").notice == f"Undone: {said}"
        assert editor.hands[0] == [first]
        assert [(p.page_id, p.reason, p.skipped_at) for p in places(directory.system)] == [
            (p.page_id, p.reason, p.skipped_at) for p in before
        ]
    assert filed_by_people(directory.system, first) == []


def test_a_doubted_page_is_doubted_again_when_keeping_it_is_undone(directory, system, editor):
    fill(directory, [])
    with system.catalog.write() as db:
        sailing = system.catalog.current(db).taxonomy.resolve("Sailing")
        store_reviews(db, {1: Review(Reason.DOUBTED, sailing, 0.8)})
    doubts = places(system)
    assert editor.open(reason="doubted").press("k").notice.endswith("” in Money › Banks.")
    assert editor.hands == []
    assert editor.press("u").hands == [[1]]
    [kept] = advice.advise(system, [1], Action.ACCEPT, who="Mei")
    assert "Mei has filed" in editor.press("1").text
    advice.undo(system, kept.id)
    queue_places.put_back(system.catalog, doubts)
    assert editor.open(reason="doubted").press("1").notice.endswith("” in Sport › Sailing.")
    assert filed_by_people(system, 1) == ["Sport/Sailing"]


def test_pages_that_are_alike_share_an_answer_unless_they_are_unticked(directory, system, editor):
    fill(directory, [*near_copies(3), *map(waiting_page, range(4))])
    assert sorted(editor.open(page=1).hands[0]) == [1, 2, 3]
    assert all(len(hand) == 1 for hand in editor.hands[1:])
    said = editor.press("1", chosen=[1, 2]).notice
    assert said == "Filed “Regatta 0” and 1 page like it in Sport › Sailing."
    assert [filed_by_people(system, n) for n in (1, 2, 3)] == [["Sport/Sailing"]] * 2 + [[]]
    editor.press("u")
    assert not any(filed_by_people(system, n) for n in (1, 2, 3))


def test_the_ticked_pages_are_discarded_too(directory, system, editor):
    fill(directory, near_copies(3))
    [box] = editor.open(page=1).card.xpath(".//input[@type='checkbox'][@value='2']")
    for each in editor.card.xpath(".//input[@type='checkbox']"):
        each.checked = each is box
    assert editor.press("d").notice == "Deleted 2 pages."
    assert sorted(editor.press("u").hands[0]) == [1, 2, 3]


def test_cards_offer_no_class_that_has_next_to_no_chance(directory, editor):
    directory.add([*strangers(2), *filed_pages(30)])
    directory.learn()
    card = editor.open(reason="no-class").card
    assert card.xpath(".//*[@class='choices']/button/@data-key")[0] == "n"
    assert "0%" not in card.xpath(".//*[@class='share']/text()")


def test_a_list_is_accepted_and_undone_whole_and_asks_before_overruling(directory, system, editor):
    fill(directory, map(waiting_page, range(4)))
    boxes = editor.open(many=True).card.xpath(".//input[@name='chosen']/@value")
    advice.advise(system, [1], Action.MOVE, ["Sport/Football"], "Mei")
    assert editor.press("a", chosen=boxes).status == 409
    assert "Mei has filed “Page 0” in Sport › Football." in editor.text
    assert filed_by_people(system, 2) == []

    others = [box for box in boxes if not box.startswith("1 ")]
    editor.open(many=True)
    assert editor.press("a", chosen=[*others, "1 No such class"]).status == 404
    assert not any(filed_by_people(system, n) for n in (2, 3, 4))
    assert editor.open(many=True).press("a", chosen=others).notice == "Filed 3 pages in 3 classes."
    assert sorted(editor.press("u").hands[0]) == [2, 3, 4]
    assert filed_by_people(system, 1) == ["Sport/Football"]


def test_strangers_are_apart_and_fill_the_class_that_they_name(directory, system, editor):
    fill(directory, [*strangers(6), waiting_page(0)])
    assert editor.open().hands == [[7]]
    assert editor.screen.get_element_by_id("left").text == "1"
    assert sorted(editor.open(reason="no-class").hands[0]) == [1, 2, 3, 4, 5, 6]
    assert "Create the class Telescope" in editor.text
    editor.press("n", chosen=[1, 2, 3])
    assert [filed_by_people(system, n) for n in (3, 4)] == [["Telescope"], []]
    editor.press("u")
    assert "Telescope" not in class_paths(editor)
    assert sorted(editor.hands[0]) == [1, 2, 3, 4, 5, 6]


def test_a_wall_or_an_empty_page_shows_its_cause_and_no_guesses(directory, system, editor):
    fill(directory, [])
    served = {
        "http://a.test/wall": "<title>Checks</title><p>Please verify you are human.",
        "http://a.test/blank": "<title>Bank</title><img src=a.png>",
    }
    submit_urls(system, list(served))
    serve(system, served)
    causes = []
    for _ in served:
        card = editor.open().card
        causes.append(card.xpath("string(.//p[@class='notice'])"))
        assert card.xpath(".//button[@name='accept']") == []
        assert editor.press("d").notice.startswith("Deleted")
    assert all(cause.startswith("ACIRD could not read this page: the ") for cause in causes)
    assert len(set(causes)) == 2
    assert editor.open().hands == []


def test_two_editors_are_handed_different_pages_while_there_are_enough(directory, system):
    fill(directory, map(waiting_page, range(8)))
    first, second = (Editor(system, token_for(system, role)) for role in ("editor", "admin"))
    hands = first.open().hands
    assert first.open().hands == hands
    assert sorted(hands + second.open().hands) == [[n] for n in range(1, 9)]
    # With none to spare, a newcomer begins where the others will come last.
    assert Editor(system).open().hands[0] == second.hands[-1]

    [answered] = hands[1]
    advice.advise(system, [answered], Action.MOVE, ["Sport/Football"], "Mei")
    first.open("/review/cards", held=" ".join(str(hand[0]) for hand in hands))
    item = first.screen.get_element_by_id("item")
    assert (item.get("data-lost"), item.get("data-left"), first.hands) == (str(answered), "7", [])


def test_an_answer_that_is_sent_again_much_later_acts_once(directory, system, editor):
    fill(directory, map(waiting_page, range(2)))
    answer = {"once": "only-1", "chosen": 1, "move": "Sport/Football"}
    editor.post("/review/answer", **answer).press("u")
    editor.post("/review/skip", chosen=2)
    editor.post("/review/answer", **answer)
    assert filed_by_people(system, 1) == []


@pytest.mark.parametrize("route", ["/answer", "/keep", "/skip", "/discard", ""])
@pytest.mark.parametrize("chosen", [[], ["x"], ["9" * 30 + " Birds"], ["²"]])
def test_an_answer_on_no_page_is_refused(editor, route, chosen):
    assert editor.post(f"/review{route}", chosen=chosen, move="Birds").status in (400, 404, 422)


def test_a_proposal_shows_all_pages_and_is_accepted_for_some_or_dismissed(
    directory, system, editor
):
    cooking = "recipe oven flour butter dough sugar pastry whisk"
    fill(directory, [page_on(words, n) for words in (STARS, cooking) for n in range(12)])
    editor.post("/proposals")
    found = proposals.list_proposals(system.catalog)
    stars = next(each for each in found if min(each.page_ids) <= 12)
    address, classes = f"/proposals/{stars.id}", class_paths(editor)
    boxes = editor.open(address).screen.xpath("//input[@name='chosen']/@value")
    assert list(map(int, boxes)) == stars.page_ids
    assert len(boxes) > 5

    left_out, filed_meanwhile, *chosen = stars.page_ids
    advice.advise(system, [filed_meanwhile], Action.MOVE, ["Sport/Football"], "Mei")
    # More fields than a form may usually have.
    boxes = [filed_meanwhile, *chosen] + chosen[:1] * 1_500
    editor.post(f"{address}/accept", chosen=boxes, path=stars.path, proposed=stars.path)
    assert editor.notice.endswith("1 other was filed or deleted meanwhile, and stays so.")
    assert [filed_by_people(system, n) for n in stars.page_ids[:3]] == [
        [],
        ["Sport/Football"],
        [stars.path],
    ]
    editor.press("u")
    assert class_paths(editor) == classes
    assert proposals.proposal_with_pages(system.catalog, stars.id).page_ids == [left_out, *chosen]

    assert editor.post(f"{address}/accept", chosen=chosen, path="Sport › Sky").status == 409
    assert "Create the class Sport › Sky" in editor.text
    assert stars.name in editor.post(f"{address}/dismiss").notice
    assert len(proposals.list_proposals(system.catalog)) == len(found) - 1
    editor.press("u")
    assert len(proposals.list_proposals(system.catalog)) == len(found)


def test_classes_take_turns_round_by_round_and_hidden_pages_never(directory, system, monkeypatch):
    monkeypatch.setattr(reviews, "_ROUND_PAGES", 4)
    directory.add(map(waiting_page, range(8)))
    deletion.delete_pages(system, [1])
    first_choices = dict(enumerate([1, 1, 1, 1, 2, 1, 1, 2], 1))
    with system.catalog.write() as db:
        store_reviews(db, {n: Review("unfiled", c, 0, -n) for n, c in first_choices.items()})
        orders = [reviews.review_order(db, [Reason.UNFILED], limit) for limit in (3, 9)]
        assert orders == [[2, 5, 3], [2, 5, 3, 4, 6, 8, 7]]
        assert reviews.count_reviews(db)[Reason.UNFILED] == 7


@pytest.mark.parametrize("deleted", [1, 3])
def test_a_skip_passes_over_a_page_that_was_deleted_meanwhile(directory, system, editor, deleted):
    fill(directory, near_copies(3))
    editor.open(page=1)
    deletion.delete_pages(system, [deleted])
    editor.post("/review/skip", chosen=[1, 2, 3])
    assert (editor.status, editor.notice[-19:]) == (200, "and 1 page like it.")
    kept = {1, 2, 3} - {deleted}
    assert all(each.skipped_at for each in queue_places.places_of(system.catalog, kept))
    editor.press("u")
    assert not any(each.skipped_at for each in queue_places.places_of(system.catalog, kept))
    assert editor.post("/review/skip", chosen=[deleted]).status == 404
