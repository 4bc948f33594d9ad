"""An editor's answer counts before the next learning run."""

from acird import Directory
from acird.stages.curate import advice, class_edits
from acird.stages.curate.advice import Action
from acird.stages.curate.review import review_queue
from tests.support.crawling import where
from tests.support.pages import SUBJECTS, new_page, page_on

BANKS, SHOPS, FOOTBALL, SAILING = SUBJECTS
BAKING = "flour yeast dough oven loaf crust knead sourdough"


def classify(directory, page):
    return directory.classify(title=page["title"], text=page["text"])


def answer(directory, page, action, path):
    advice.advise(directory.system, [where(directory.system, page["url"]).id], action, [path])


def test_a_class_made_just_now_is_suggested_by_another_process_until_undone(learned, tmp_path):
    answered, waiting, given = (page_on(BAKING, number) for number in range(3))
    learned.add([answered, waiting])
    with Directory(tmp_path / "data") as other:
        before, unrelated = classify(other, given), classify(other, new_page(BANKS))
        assert before.fits_no_class
        class_edits.create_class(learned.system, "Baking")
        answer(learned, answered, Action.MOVE, "Baking")

        after = classify(other, given)
        assert (after.suggestions[0].path, after.fits_no_class) == ("Baking", False)
        # Nothing has measured how often such a suggestion is right.
        assert (after.filed, after.measured) == ([], False)
        assert review_queue(other.system.catalog, None).pages[0].suggestions[0].path == "Baking"
        assert classify(other, new_page(BANKS)) == unrelated

        advice.undo(learned.system)
        assert classify(other, given) == before


def test_an_answer_outvotes_the_model_on_a_near_copy_and_stops_its_filing(learned):
    page = new_page(BANKS)
    copy = page | {"text": page["text"] + " today"}
    learned.add([page])
    assert classify(learned, copy).filed == [BANKS]
    answer(learned, page, Action.REJECT, BANKS)
    assert classify(learned, copy).suggestions[0].confidence < 0.5
    answer(learned, page, Action.MOVE, SAILING)
    found = classify(learned, copy)
    assert (found.suggestions[0].path, found.filed) == (SAILING, [])
    learned.learn()
    assert classify(learned, copy).measured
