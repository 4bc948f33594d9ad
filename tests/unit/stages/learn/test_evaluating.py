import random

import pytest

from acird.formats.records import Record
from acird.method.evaluation.html_report import html_report
from acird.stages.learn import quality
from tests.support.pages import SUBJECTS, new_page, page_on

BANKS, SHOPS, FOOTBALL, SAILING = SUBJECTS


def test_evaluation_counts_what_is_right(learned):
    tests = [new_page(path) | {"classes": [path]} for path in SUBJECTS]
    tests += [new_page(BANKS, 1) | {"classes": ["Money/<script>"]}]
    report = quality.evaluate_on(
        learned.system.catalog, learned.system.embedder, map(Record.read, tests), "file"
    )
    default = report.methods["default"]
    assert (report.top1, default.level1, report.automatic.precision) == (0.8, 1, 0.8)
    assert (default.hierarchical_f1, default.macro_f1) == pytest.approx((0.9, (3 + 2 / 3) / 5))
    assert [(each.path, each.taken_for) for each in report.confusions] == [
        ("Money/<script>", BANKS)
    ]
    assert set(report.methods) == {"default", "paper", "paper without PTS"}
    html = html_report(report)
    assert (html.count("<svg"), "<script>" in html, "http" in html) == (2, False, False)


def test_keeping_sites_apart_exposes_classes_told_only_by_their_site(directory):
    words = random.Random(0).sample(
        [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnrs"], 12
    )
    directory.add(
        page_on(" ".join([name, *SUBJECTS[BANKS].split()]), n, ["AB"[number % 2]], f"{name}.test")
        for number, name in enumerate(words)
        for n in range(6)
    )
    mixed, apart = (
        quality.cross_validate(
            directory.system.catalog, directory.system.embedder, 3, by_site=each
        ).top1
        for each in (False, True)
    )
    assert mixed > 0.85 > 0.7 > apart


def test_keywords_are_judged_against_given_lists(learned):
    report = quality.evaluate_keywords(
        learned.system.catalog, learned.system.embedder, lists={BANKS: ["Banks", "piggy"]}
    )
    [score] = [
        s
        for s in report.scores
        if (s.method, s.selection, s.promoted) == ("default", "top 10", False)
    ]
    assert (score.precision, score.recall) == (0.1, 0.5)


def test_an_unknown_subject_in_a_test_file_is_named_and_the_rest_is_judged(
    directory, load, tmp_path
):
    load("<urn:tea>\tTea\n<urn:bread>\tBread\n", "subjects.tsv")
    directory.learn()
    rows = ["Green tea\t<urn:tea> <urn:old>", "Rye bread\t<urn:bread>", "Soup\t<urn:old>"]
    (file := tmp_path / "corpus.tsv").write_text("\n".join(rows))
    with pytest.warns(UserWarning, match="no class has the URI urn:old"):
        report = directory.evaluate(file)
    assert (report.pages, report.top1) == (2, 1)
