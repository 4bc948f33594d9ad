"""Pages in many languages, through the whole library, on each engine."""

import pytest

from acird.stages.curate.keywords import KeywordAction, advise_keyword, related_terms
from acird.stages.retrieve.similarity import similar_pages
from tests.support.pages import filed_pages, texts

MIXED = {
    "houses": "Die alten Häuser am Fluss sind schön, und man hat sie nie verlassen.",
    "house": "Das Haus war klein, aber die Tür war neu und der Garten war groß.",
    "hospitals": "Die Krankenhäuser rechnen mit der Krankenversicherung und der Natur ab.",
    "need": "Wir helfen den Menschen, die in Not sind, und lesen die Tageszeitung.",
    "war": "A man lost his hat in the war, and would not die for the news.",
    "chats": "The chats were not saved, and a new one was opened.",
    "cat": "Le chat dort dans la maison avec les chevaux et boit du thé pour l'an neuf.",
    "library": "Kaupunginkirjastossa on tänään paljon ihmisiä, ja sääennuste on hyvä.",
    "books": "В новой библиотеке много интересных книг для детей.",
}


def add(directory, bodies):
    directory.add({"url": f"urn:{name}", "text": text} for name, text in bodies.items())


def found(directory, query, **options):
    return [hit.url.removeprefix("urn:") for hit in directory.search(query, **options).pages]


def marked(directory, query):
    hit = directory.search(query).pages[0]
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.fixture(params=["just added", "learned"])
def mixed(directory, request):
    add(directory, MIXED)
    if request.param == "learned":
        directory.learn()
    return directory


def test_a_query_needs_no_language(mixed):
    cases = {
        "cheval": ("cat", ["chevaux"]),
        "книга": ("books", ["книг"]),
        "Versicherungen": ("hospitals", ["Krankenversicherung"]),
        "Zeitung": ("need", ["Tageszeitung"]),
        "kirjasto": ("library", ["Kaupunginkirjastossa"]),
        "sää": ("library", ["sääennuste"]),
        "Tür": ("house", ["Tür"]),
        '"altes Haus"': ("houses", ["alten", "Häuser"]),
        '"die Tür war"': ("house", ["Tür"]),
        "Haus AND Versicherung": ("hospitals", ["Krankenhäuser", "Krankenversicherung"]),
        "news": ("war", ["news"]),
    }
    for query, (page, words) in cases.items():
        assert (found(mixed, query), marked(mixed, query)) == ([page], words)
        assert mixed.search(query).did_you_mean is None
    assert found(mixed, "Haus") == ["house", "houses", "hospitals"]
    assert found(mixed, "Haus -Gärten -Flüsse") == ["hospitals"]
    languages = [len(found(mixed, f"lang:{code}")) for code in ("de-AT", "en", "fr", "fi", "ru")]
    assert languages == [4, 2, 1, 1, 1]


def test_a_stop_word_of_one_language_is_a_word_in_another(mixed):
    for query in ("war", "die", "man", "hat", "man hat war", "the war"):
        assert found(mixed, query)[0] == "war"
    assert found(mixed, "Wo war die Tür") == ["house"]
    assert found(mixed, "die in Not")[0] == "need"
    assert found(mixed, "thé")[0] == "cat"


def test_titles_and_corrections(directory, system):
    directory.add([{"url": "urn:title", "title": "Die Bücher der Stadtbibliothek"}])
    add(directory, {"body": "Das Buch steht in der Bibliothek, und die Tür ist offen."})
    directory.learn()
    for query in ("title:Buch", "title:Bibliothek", 'title:"die Bücher"'):
        assert found(directory, query) == ["title"]
    assert directory.search("Bücehr").did_you_mean == "bücher"
    assert [page.url for page in similar_pages(system.catalog, system.index, 1)] == ["urn:body"]


def test_a_word_is_found_on_a_page_that_was_taken_for_another_language(directory):
    directory.add(
        [
            {"url": "urn:english", "html": '<html lang="fi"><title>Sailing boats</title>'},
            {"url": "urn:german", "title": "Gärten"},
        ]
    )
    add(directory, {"other": MIXED["houses"]})
    assert found(directory, "lang:fi") == ["english"]
    for query in ("sailing", "boat", '"sailing boats"', "title:boats"):
        assert found(directory, query) == ["english"]
    assert found(directory, "Wo sind die Gärten") == ["german"]


@pytest.mark.parametrize(
    ("sentence", "one", "other"),
    [
        ("Tämä on lause, jossa on sana {} ja paljon muuta.", "sää", "saa"),
        ("Das ist ein Satz, in dem der {} steht.", "Bär", "Bar"),
        ("Esta es una frase con la palabra {} y algo más.", "sábana", "sabana"),
    ],
)
def test_accents_rank_apart_and_still_find_each_other(directory, sentence, one, other):
    words = [one, other, "x", "y", "z"]
    add(directory, {word: sentence.format(word) for word in words})
    assert found(directory, one, mode="flat") == [found(directory, other, mode="flat")[1], other]
    assert found(directory, other, mode="flat")[0] == other


def test_a_few_foreign_pages_do_not_lead_the_results_for_a_shared_word(directory):
    german = "Die Bank in der Stadt ist heute geschlossen, und das bleibt sie bis zum Montag."
    directory.add([*filed_pages(10), {"url": "urn:german", "text": german}])
    directory.learn()
    assert found(directory, "bank", limit=50, mode="flat").index("german") >= 5
    assert found(directory, "Wo ist die Bank")[0] == "german"


@pytest.mark.parametrize(
    ("query", "wanted", "unwanted"),
    [
        ("バックアップ", "データのバックアップを取る", "パッケージのアップデート"),
        ("サーバー", "サーバを起動する", "スーパーのバーゲン"),
        ("東京の天気", "明日の天気は晴れです", "北京の天才です"),
        ("도서관에서", "새 도서관이 문을 열었다", "학교에서 공부합니다"),
        ("อาหาร", "ร้านอาหารไทยอร่อย", "ทหารเรือ"),
        ("ร้านอาหารอยู่ที่ไหน", "ขายอาหารทะเล", "ฝนตกหนัก"),
    ],
)
def test_japanese_korean_and_thai(directory, query, wanted, unwanted):
    add(directory, {"wanted": wanted, "unwanted": unwanted})
    assert found(directory, query) == ["wanted"]
    assert marked(directory, query)


@pytest.mark.parametrize(
    ("stored", "seen"),
    [
        ("photo\u00adgraphy", "photography"),
        ("orni\u200btho\u2060logy", "ornithology"),
        ("eﬃcient", "efficient"),
        ("ｗｉｄｅ", "wide"),
        ("re\u0301sume\u0301", "résumé"),
        ("œuvres", "oeuvres"),
        ("Cæsar", "Caesar"),
        ("Maßnahme", "Massnahme"),
        ("⽂⻄", "文西"),
        ("環\u200b境", "環境"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("\u1112\u1161\u11ab\u1100\u1173\u11af", "한글"),
        ("كِتَاب", "كتاب"),
    ],
)
def test_a_word_is_found_and_marked_as_it_is_seen(directory, stored, seen):
    directory.add(texts(f"\ufeffA ﬁne {stored} here", f"A fine {seen} here", "Other"))
    for query in (seen, stored, f'"{seen}"'):
        hits = directory.search(query).pages
        marks = {hit.snippet[start:end] for hit in hits for start, end in hit.highlights}
        assert (len(hits), marks) == (2, {stored, seen})


def test_keywords_pins_and_bans_follow_the_pages_language(directory, system):
    gardens = ["Der Garten hat Rosen", "Die Gärten haben Rosen", "In den Gärten ist die Rose"]
    trains = ["Der Zug hat Gleise", "Die Züge haben Gleise", "Mit den Zügen auf dem Gleis"]
    directory.add(
        {"url": f"urn:{path}{n}", "text": f"{text}, und das war auch so.", "classes": [path]}
        for path, sentences in (("A", gardens), ("B", trains))
        for n, text in enumerate(sentences * 2)
    )
    directory.learn()
    assert {keyword.term for keyword in directory.keywords("A")} == {"Gärten", "Rosen"}
    assert [sense.path for sense in related_terms(system.catalog, system.index, "Züge")] == ["B"]
    assert directory.classify(text="Das ist von dem Zuge").suggestions[0].path == "B"

    advise_keyword(system.catalog, system.settings, 1, "Gärten", KeywordAction.BAN)
    advise_keyword(system.catalog, system.settings, 1, "Bäume", KeywordAction.PIN)
    assert [keyword.term for keyword in directory.keywords("A")] == ["Bäume", "Rosen"]
    directory.learn()
    assert [keyword.term for keyword in directory.keywords("A")] == ["Bäume", "Rosen"]
    for query in ("Bäume", "Baum", "die Bäume"):
        assert {hit.classes[0] for hit in directory.search(query).pages} == {"A"}
    assert len(found(directory, "Zug", mode="paper")) == 6
