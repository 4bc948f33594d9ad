"""Whatever the pages and the target, what is said of filing does not contradict itself."""

import re

import pytest

from acird.method.evaluation.html_report import html_report
from acird.method.evaluation.measures import JudgedPage, build_report
from acird.method.evaluation.outlook import Outlook, filing_sentences, outlook
from acird.method.knowledge.taxonomy import taxonomy_of
from tests.support.forms import Screens
from tests.support.pages import filed_pages

TOP, LEAF = 1, 2


def report_of(*pages):
    return build_report("test", {"default": pages}, taxonomy_of(["A/B", "A/C"]), 0.9)


def right(filed):
    return JudgedPage([LEAF], [LEAF], 0.99, filed)


def test_too_few_pages_show_a_low_target_only():
    report = report_of(*[right([])] * 13)
    assert outlook(report, 0.9) == Outlook(pages_needed=2)
    assert (outlook(report, 0.8).exact, outlook(report, 0.8).pages_needed) == (1, 0)
    assert filing_sentences(report) == [
        "With a target of 90% precision, no page is filed without you."
    ]
    assert "of those filings" not in html_report(report)


def test_a_model_that_files_nothing_despite_its_curve_promises_nothing():
    report = report_of(*[right([])] * 100)
    assert [outlook(report, target).exact for target in (0.5, 0.9)] == [0, 0]


def test_filings_in_a_broader_class_need_no_more_pages():
    report = report_of(*[JudgedPage([LEAF], [3], 0.4, [TOP])] * 30)
    assert outlook(report, 0.9) == Outlook(broader=1)


def test_nearly_all_is_not_called_all():
    report = report_of(*[right([LEAF])] * 999, right([]))
    assert outlook(report, 0.9).exact == 0.99
    assert "99% of pages are filed" in filing_sentences(report)[0]


@pytest.mark.parametrize(
    "subjects", [["Money/Banks", "Sport/Sailing"], ["Money/Banks", "Money/Shops"]]
)
@pytest.mark.parametrize("count", [13, 17])
def test_quality_and_the_models_notes_give_one_message(directory, subjects, count):
    directory.add(filed_pages(9, subjects)[:count])
    model = directory.learn()
    is_lacking = any("too little evidence" in note for note in model.notes)
    assert is_lacking == bool(model.pages_needed) == (model.automatic.share_filed == 0)
    screens = Screens(directory.system)
    for target in (50, 80, 90, 99):
        text = screens.text(f"/quality?target={target}")
        promises = bool(re.search(r"\d% can be filed", text))
        assert promises != ("too little evidence" in text)
        assert target != 90 or promises != is_lacking


def test_with_one_class_more_pages_of_it_are_not_asked_for(directory):
    directory.add(filed_pages(20, ["Money/Banks"]))
    for said in (" ".join(directory.learn().notes), Screens(directory.system).text("/quality")):
        assert "until another class has pages" in said
        assert "too little evidence" not in said
