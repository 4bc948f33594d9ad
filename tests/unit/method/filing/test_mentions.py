"""Classes' names, found in pages."""

import pytest

from acird.method.filing.examples import name_pages
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.views import View
from acird.method.knowledge.classes import Class
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Analyser

CLASSES = [
    Class(1, "Labour market"),
    Class(2, "Cars", labels={"en": ["Automobiles"]}),
    Class(3, "Allergies. Skin diseases (59.58)"),
    Class(4, "Musiikki"),
    Class(5, "Art"),
    Class(6, "著作權"),
    Class(7, "The"),
]


def mentions(view, text, title=""):
    analyser, taxonomy = Analyser(), Taxonomy(CLASSES)
    matcher = NameMatcher.of(Corpus.of(name_pages([c.id for c in CLASSES], taxonomy, analyser)))
    corpus = Corpus.of([PageWords(analyser.analyse(title, text).runs)])
    [row] = matcher.views(corpus)[view].toarray()
    return {each.id: value for each, value in zip(CLASSES, row, strict=True) if value}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Markets for labour", {1}),
        ("The market", set()),
        ("An automobile", {2}),
        ("A disease of the skin", {3}),
        ("It cost 59.58", set()),
        ("musiikkia", {4}),
        ("A party of artists", set()),
        ("著作权", {6}),
        ("", set()),
    ],
)
def test_a_name_is_found_in_any_form_and_order_but_only_whole(text, named):
    assert set(mentions(View.NAMED, text)) == named


def test_a_name_inside_a_compound_counts_in_part():
    assert not mentions(View.NAMED, "kamarimusiikkijuhlat")
    inside, alone = (
        mentions(View.NAMED_IN_PART, t)[4] for t in ("kamarimusiikkijuhlat", "musiikki")
    )
    assert 0 < inside < alone


def test_early_means_the_title_or_else_the_first_words():
    late = " and so on" * 10 + " art"
    assert set(mentions(View.NAMED_EARLY, "Cars" + late)) == {2}
    assert set(mentions(View.NAMED_EARLY, "Cars" + late, title="Musiikki")) == {4}
