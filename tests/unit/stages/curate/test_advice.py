import pytest

from acird.errors import ConflictError, NotFoundError
from acird.stages.curate import advice, class_edits, proposals
from acird.stages.curate.advice import Action
from acird.stages.curate.review import review_queue
from acird.stages.retrieve.lattice import resolve_class
from acird.storage.catalog.reviews import Reason
from tests.support.crawling import where
from tests.support.pages import SUBJECTS, filed_pages, new_page, page_on, texts

BANKS, SHOPS, FOOTBALL, SAILING = SUBJECTS
COOKING = "recipe flour butter oven whisk sugar pastry simmer garlic saucepan"
STARS = "telescope planet orbit galaxy comet nebula eclipse lunar meteor quasar"


def filings(directory, url):
    return {
        (f.path, "rejected" if f.rejected else f.source.value)
        for f in where(directory.system, url).filings
    }


def advise(directory, url, action, *paths):
    return advice.advise(
        directory.system, [where(directory.system, url).id], action, paths, "editor-1"
    )[0]


@pytest.mark.parametrize(
    ("action", "paths", "expected"),
    [
        (Action.ACCEPT, [], {(BANKS, "editor")}),
        (Action.MOVE, [SHOPS], {(BANKS, "rejected"), (SHOPS, "editor")}),
        (Action.ADD, [SHOPS], {(BANKS, "editor"), (SHOPS, "editor")}),
        (Action.REJECT, [], {(BANKS, "rejected")}),
    ],
)
def test_advice_takes_effect_at_once_and_can_be_undone(learned, action, paths, expected):
    learned.add([page := new_page(BANKS) | {"title": "Marker"}])
    given = advise(learned, page["url"], action, *paths)
    assert filings(learned, page["url"]) == expected
    assert learned.search(f"marker class:{BANKS}").total == ((BANKS, "editor") in expected)
    undone = advice.undo(learned.system, who="editor-1")
    assert (undone.id, undone.who, undone.undone_by) == (given.id, "editor-1", "editor-1")
    assert filings(learned, page["url"]) == {(BANKS, "model")}


def test_advice_is_undone_latest_first(learned):
    url = filed_pages()[0]["url"]
    first = advise(learned, url, Action.ADD, SHOPS)
    advise(learned, url, Action.REJECT, SHOPS)
    with pytest.raises(ConflictError, match="later advice"):
        advice.undo(learned.system, first.id)


def test_neither_a_model_nor_an_old_file_overrides_advice(learned):
    moved, rejected = filed_pages()[0], new_page(BANKS)
    learned.add([rejected])
    advise(learned, moved["url"], Action.MOVE, SHOPS)
    advise(learned, rejected["url"], Action.REJECT)
    learned.add(filed_pages())
    learned.learn()
    assert where(learned.system, moved["url"]).classes == [SHOPS]
    assert BANKS not in where(learned.system, rejected["url"]).classes


def test_corrections_teach(learned):
    pages = [page_on(COOKING, n) for n in range(12)]
    learned.add(pages)
    assert review_queue(learned.system.catalog, learned.system.embedder).total == 12
    for page in pages[:8]:
        advise(learned, page["url"], Action.MOVE, SHOPS)
    learned.learn()
    assert [where(learned.system, page["url"]).classes for page in pages[8:]] == [[SHOPS]] * 4
    assert review_queue(learned.system.catalog, learned.system.embedder).total == 0


def test_the_queue_leads_with_close_calls_and_a_skipped_page_goes_last(directory):
    directory.add([*filed_pages(3), *texts(SUBJECTS[BANKS], "bank loan yacht regatta")])
    directory.learn()
    first, second = review_queue(directory.system.catalog, directory.system.embedder).pages
    assert (first.url, bool(first.highlights)) == ("urn:test:1", True)
    advice.skip(directory.system.catalog, [first.id])
    assert (
        review_queue(directory.system.catalog, directory.system.embedder).pages[0].id == second.id
    )


def test_a_filing_that_looks_wrong_is_listed_until_confirmed(directory):
    directory.add([*filed_pages(25), wrong := new_page(BANKS) | {"classes": [SAILING]}])
    directory.learn()
    [doubted] = review_queue(
        directory.system.catalog, directory.system.embedder, Reason.DOUBTED
    ).pages
    assert (doubted.url, doubted.suggestions[0].path) == (wrong["url"], BANKS)
    advise(directory, wrong["url"], Action.ACCEPT)
    directory.add([new_page(SHOPS) | {"classes": [SHOPS]}])
    directory.learn()
    assert (
        review_queue(directory.system.catalog, directory.system.embedder, Reason.DOUBTED).pages
        == []
    )
    assert where(directory.system, wrong["url"]).classes == [SAILING]


def test_new_subjects_are_proposed_and_known_ones_are_not(learned):
    system = learned.system
    learned.add(
        page_on(words, 500 + n) for words in (COOKING, STARS, SUBJECTS[BANKS]) for n in range(12)
    )
    cooking, stars = sorted(
        proposals.propose(system.catalog, system.embedder),
        key=lambda each: "telescope" in map(str.lower, each.keywords),
    )
    for proposal, words in ((cooking, COOKING), (stars, STARS)):
        assert (proposal.count, set(proposal.name.lower().split(", ")) < set(words.split())) == (
            12,
            True,
        )
    proposals.accept_proposal(system, cooking.id, "Home/Cooking")
    proposals.dismiss_proposal(system.catalog, stars.id)
    assert learned.search("class:Home/Cooking").total == 12
    assert proposals.propose(system.catalog, system.embedder) == []
    with pytest.raises(NotFoundError):
        proposals.accept_proposal(system, stars.id)


def test_an_overgrown_class_can_be_split(directory):
    directory.add(
        page_on(words, n, ["Hobbies", "Starred"][: 1 + (n == 0)])
        for words in (COOKING, STARS)
        for n in range(10)
    )
    found = proposals.propose(
        directory.system.catalog,
        directory.system.embedder,
        resolve_class(directory.system.catalog, "Hobbies"),
    )
    for each in found:
        proposals.accept_proposal(directory.system, each.id)
    name = next(each.name for each in found if "recipe" in map(str.lower, each.keywords))
    assert where(directory.system, page_on(COOKING, 0)["url"]).classes == [
        f"Hobbies/{name}",
        "Starred",
    ]
    assert [each.count for each in found] == [10, 10]


def test_a_move_between_subjects_leaves_a_manual_only_class(learned):
    learned.add([page := new_page(BANKS) | {"classes": [BANKS, "To read"]}])
    to_read = resolve_class(learned.system.catalog, "To read")
    class_edits.change_class(learned.system, to_read, class_edits.ClassChanges(manual_only=True))
    advise(learned, page["url"], Action.MOVE, SHOPS)
    assert ("To read", "import") in filings(learned, page["url"])
