import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from acird.method.text.analyser import Analyser
from acird.method.text.characters import as_seen, places_as_stored
from acird.method.text.language_detection import language_of
from acird.method.text.languages import COMMON, _tables, get_language
from acird.method.text.signature import term_weights
from acird.storage.catalog.page_parts import decode_runs, encode_runs

ENGLISH = "The committee met on Tuesday and agreed that the old bridge should be repaired soon. "
GERMAN = "Der Ausschuss hat am Dienstag beschlossen, dass die alte Brücke bald repariert wird. "


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("這是網頁", "en", "zh-hant"),
        ("这是网页", "", "zh-hans"),
        ("これは頁です", "", "ja"),
        ("東京大学", "ja", "ja"),
        ("Huomenna on kaunis sää koko maassa", "", "fi"),
        ("Українська мова є державною мовою країни", "", "uk"),
        ("Tin tức mới nhất hôm nay", "", "vi"),
        ("Ελληνικά νέα", "", "el"),
        (GERMAN, "en", "de"),
        (ENGLISH * 3, "de", "en"),
        pytest.param(ENGLISH * 20 + GERMAN * 20, "", "de", id="translated in part"),
        pytest.param(ENGLISH * 40 + GERMAN, "", "en", id="with a quotation"),
        pytest.param("bagolk zumark pudolk govurk damulk vobark " * 9, "", "en", id="gibberish"),
        ("Bonjour", "fr-CA", "fr"),
        ("Forside", "nb-NO", "no"),
        ("Новости", "", "ru"),
        ("1984", "", ""),
    ],
)
def test_a_pages_language(text, declared, language):
    assert language_of(text, declared) == language


@pytest.mark.parametrize(
    "title",
    ["Hello", "Die Hard", "Pokémon Go", "fast-html-parser", "Jest", "Shuttlesort (Algorithm 175)"],
)
def test_a_title_alone_gets_no_wild_language(title):
    assert language_of(title) == "en"
    assert language_of(title, "sv") == "sv"


def test_a_language_may_be_declared_on_a_block_but_not_on_a_link():
    assert Analyser().analyse(html='<div lang="de-DE">Index</div>').language == "de"
    assert Analyser().analyse(html='<p>Index <a lang="de">Deutsch</a>').language == "en"


def test_every_snowball_language_has_a_table():
    older = {"english", "porter", "dutch_porter"}
    stemmers = {table.get("stemmer") for table in _tables().values()}
    assert stemmers >= set(Stemmer.algorithms()) - older
    for code, table in _tables().items():
        language = get_language(code)
        for word in table["stop_words"].split():
            assert [language.is_stop_word(each) for each in Analyser().words(word)] == [True]


@pytest.mark.parametrize(
    ("code", "words"),
    [("de", "Not Zeit Gott Recht Waren"), ("fr", "thé or état été"), ("ru", "война вода город")],
)
def test_subjects_are_not_stop_words(code, words):
    assert not any(map(get_language(code).is_stop_word, words.split()))


def test_terms_and_stop_words_are_the_pages_own_and_are_stored():
    runs = Analyser().analyse(text="Das Haus war alt, und die Häuser sind neu: the end.").runs
    assert term_weights(runs) == {"de#haus": 2, "de#alt": 1, "de#neu": 1, "de#end": 1}
    assert decode_runs(encode_runs(runs)) == runs
    assert get_language(decode_runs("1 war")[0].language) is COMMON


@given(st.text(st.characters() | st.sampled_from("e\u0301\u00ad\u200bﬁ⽂ｶﾞ\x00\x85\ufffe")))
def test_any_text_has_a_language_and_its_places_lead_back(text):
    language_of(text)
    places = places_as_stored(text)
    assert len(places) == len(as_seen(text)) + 1
    assert places == sorted(places)
    assert places[-1] == len(text)
