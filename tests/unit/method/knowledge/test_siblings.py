"""Keywords set a class apart from its siblings, whatever else the directory holds."""

from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.mining import ClassMiner, pages_under_classes
from acird.method.knowledge.taxonomy import taxonomy_of
from acird.method.text.analyser import Analyser

LEGALESE = "規定，申請，前項"
LEGAL_TERMS = set(LEGALESE.split("，"))
OTHER_THINGS = {"Recipes": ["butter, flour"] * 600}
TWO_LAWS = {"Law/Tax": [f"{LEGALESE}，關稅"] * 8, "Law/Ships": [f"{LEGALESE}，船舶"] * 8}
# Every act has a subject, and 機關 on three of its ten pages.
MANY_LAWS = {
    f"Law/Act {letter}": [f"{LEGALESE}，subject{letter}{'，機關' * (n < 3)}" for n in range(10)]
    for letter in "abcdefghijklm"
}


def keywords(texts_by_path, method=Method.DEFAULT):
    texts_by_path = texts_by_path | OTHER_THINGS
    taxonomy, analyser = taxonomy_of(texts_by_path), Analyser()
    pages = [(path, text) for path, texts in texts_by_path.items() for text in texts]
    corpus = Corpus.of(PageWords(analyser.analyse(text=text).runs) for _, text in pages)
    members = pages_under_classes([[taxonomy.resolve(path)] for path, _ in pages], taxonomy)
    miner = ClassMiner(corpus, method, members, taxonomy)
    return {
        taxonomy.path(each): {keyword.term for keyword in miner.network(each).keywords()}
        for each in members
    }


def test_what_siblings_share_belongs_to_their_parent():
    found = keywords(TWO_LAWS)
    assert (found["Law/Tax"], found["Law/Ships"]) == ({"關稅"}, {"船舶"})
    assert found["Law"] >= LEGAL_TERMS


def test_the_printed_method_ignores_siblings():
    assert keywords(TWO_LAWS, Method.PAPER)["Law/Tax"] == {*LEGAL_TERMS, "關稅"}


def test_a_wide_branch_keeps_its_less_common_words_too():
    assert keywords(MANY_LAWS)["Law/Act c"] == {"subjectc"}


def test_an_only_child_is_compared_with_its_cousins():
    found = keywords(TWO_LAWS | {"Law/Land/Mines": [f"{LEGALESE}，礦場"] * 8})
    assert found["Law/Land/Mines"] == found["Law/Land"] == {"礦場"}


def test_a_tiny_sibling_takes_nothing_away():
    found = keywords({"Tea/Green": ["tea, sencha"] * 9, "Tea/Pots": ["tea, clay"]})
    assert found["Tea/Green"] == {"tea", "sencha"}
    assert found["Tea/Pots"] == {"clay"}


def test_a_word_that_a_sibling_only_mentions_stays():
    found = keywords({"Pets/Cats": ["cat, " * 9] * 8, "Pets/Dogs": ["dog, " * 9 + "cat"] * 8})
    assert (found["Pets/Cats"], found["Pets/Dogs"]) == ({"cat"}, {"dog"})


def test_top_classes_leave_the_language_they_share_to_the_wide_one():
    tops = {"Courts/All": [f"{LEGALESE}，法院"] * 8, "Exams": [f"{LEGALESE}，考試"] * 8}
    found = keywords(MANY_LAWS | tops)
    assert (found["Courts/All"], found["Exams"]) == ({"法院"}, {"考試"})
    assert found["Law"] >= LEGAL_TERMS


def test_a_term_that_may_be_chance_is_no_keyword():
    texts = ["sail, mast, keel, hull"] * 18 + ["sail, mast, keel, hull, fluke"] * 2
    assert keywords({"Boats": texts})["Boats"] == {"sail", "mast", "keel", "hull"}


def test_one_long_page_gives_only_its_best_terms():
    words = ", ".join(f"word{letter}" for letter in "abcdefghijklmnopqrst")
    found = keywords({"Boats": [f"{words}, sail, sail"]})["Boats"]
    assert len(found) == 10
    assert "sail" in found
