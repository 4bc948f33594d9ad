"""Queries as people type them: code, flags, half words and slips of the finger."""

import pytest

from acird.errors import InputError
from acird.stages.curate.deletion import delete_pages
from acird.stages.curate.pages import page_id_of
from acird.stages.retrieve.completion import complete
from tests.contract.test_search import marked, numbers
from tests.support.pages import texts


def order(directory, query):
    return [int(hit.url.rpartition(":")[2]) for hit in directory.search(query, limit=50).pages]


@pytest.mark.parametrize(
    ("query", "holder", "excluded", "other"),
    [
        (
            "pg_dump -Fc",
            "Run pg_dump -Fc mydb to save it",
            "pg_dump and the FC port",
            "pg_dump pg_dump",
        ),
        ("python -m venv", "Type python -m venv env now", "python venv of 3 m", "python venv venv"),
        ("find -name", "Use find -name here", "find name", "find find find"),
        ("ls -a", "ls lists files\n\n-a shows all", "ls is a tool", "ls ls"),
        (
            "CREATE TABLE IF NOT EXISTS",
            "Say CREATE TABLE IF NOT EXISTS t",
            "a table exists",
            "create table",
        ),
        ("kill -9", "Then kill -9 it", "kill 9 birds at -5", "kill kill"),
        ("id NOT IN (SELECT", "WHERE id NOT IN (SELECT 1)", "select id in it", "id id select"),
        ("IS NOT NULL", "where x is not null", "x is null", "it is"),
        ("integer NOT NULL", "id integer NOT NULL,", "an integer, not null", "integer integer"),
    ],
)
def test_a_page_that_holds_the_query_as_typed_comes_first(
    directory, query, holder, excluded, other
):
    directory.add(texts(other, excluded, f"{holder} {'and much else ' * 30}", "unrelated"))
    assert order(directory, query) == [2, 0]


def test_exclusion_keeps_its_meaning(directory):
    windy = [
        "solar wind",
        "solar-wind",
        "solar, not wind",
        "solar - wind",
        "solar\n\n-wind\n-tides",
    ]
    directory.add(texts("solar roofs", *windy))
    for query in ("solar -wind", "solar NOT wind", "-wind solar", "solar -win*", 'solar -"wind"'):
        assert numbers(directory, query) == {0}


def test_excluding_a_number_keeps_its_meaning(directory):
    directory.add(texts("Windows 11", "Windows 10", "Windows-10", "Windows\n\n-10 degrees"))
    assert numbers(directory, "windows -10") == {0}


def test_code_ranks_above_its_bare_words(directory):
    filler = "and much else " * 30
    directory.add(
        texts(
            "slots slots init init force force push statement statement",
            f"Declare __slots__ in the class {filler}",
            f"Python calls __init__() first {filler}",
            f"git push --force rewrites history {filler}",
            "The with statement closes files",
            "A statement of accounts",
        )
    )
    queries = ("__slots__", "push --force", "with statement")
    assert [order(directory, query)[0] for query in queries] == [1, 3, 4]
    assert order(directory, '"__init__"') == [2]
    assert order(directory, "__init__()")[0] == order(directory, "__init__ -tag:old")[0] == 2


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("createdb -T template0", ["createdb -T template0"]),
        ("__slots__", ["__slots__"]),
        ("createdb --echo", ["--echo"]),
        ("環境保護", ["環境保護"]),
    ],
)
def test_a_snippet_shows_where_the_page_has_it_as_typed(directory, query, shown):
    passages = ["createdb, slots, 環境 and echo. " * 20, "createdb -T template0", "__slots__"]
    passages += ["--echo", "環境保護", ""]
    directory.add(texts((" and so on" * 40 + " ").join(passages)))
    assert marked(directory.search(query).pages[0]) == shown


def test_a_lone_letter_does_not_hide_the_words_that_start_with_it(directory):
    directory.add(texts("error or rare terror " * 100 + "regression in R"))
    assert "regression" in marked(directory.search("R regression").pages[0])


@pytest.mark.parametrize("has_lexicon", [True, False])
def test_names_and_joined_words_are_mended_too(directory, has_lexicon):
    directory.add(
        texts(
            "Run pg_restore or jsonb_build_object",
            "It was built to rest and rest, built with __getattr__",
            "React Native on Kubernetes",
            "a cube with a filename",
            "file_name_part",
        )
    )
    if has_lexicon:
        directory.learn()
    mends = {
        "pg_restroe": "pg_restore",
        "pg_rest": "pg_restore",
        "jsonb_buil": "jsonb_build_object",
        "__getatt": "__getattr__",
        "react-natve": "react-native",
        "natve.": "native.",
        "kube is:unfiled": "kubernetes is:unfiled",
        "pg_restore": None,
        "file_name": None,
        "react -natve": None,
        "natve.example": None,
    }
    assert {query: directory.search(query).did_you_mean for query in mends} == mends
    assert (order(directory, "pg_rest"), order(directory, "react-natve")) == ([0], [2])


@pytest.mark.parametrize("has_lexicon", [True, False])
def test_a_word_on_no_page_is_completed_or_corrected_and_the_answer_says_so(directory, has_lexicon):
    directory.add(
        texts("Terraform modules", "Kubernetes pods", "Angular forms", "kubernetes configuration")
    )
    if has_lexicon:
        directory.learn()
    for query, how, word, found in [
        ("terraf", "completed", "terraform", {0}),
        ("kube", "completed", "kubernetes", {1, 3}),
        ("configurati", "completed", "configuration", {3}),
        ("angualr", "corrected", "angular", {2}),
    ]:
        result = directory.search(query)
        assert [(each.typed, each.how, each.word) for each in result.respelled] == [
            (query, how, word)
        ]
        assert (result.did_you_mean, numbers(directory, query)) == (word, found)
        assert [each.lower() for each in marked(result.pages[0])] == [word]
    assert numbers(directory, "angualr AND forms") == {2}
    # Only the last word can be half typed, and quotation marks ask for the word itself.
    assert numbers(directory, "kube forms") == {2}
    quoted = directory.search('"angualr"')
    assert (quoted.total, quoted.respelled, quoted.did_you_mean) == (0, [], '"angular"')


def test_respelling_follows_the_index_where_the_lexicon_lags(directory, system):
    directory.add(texts("angular", "secrets"))
    directory.learn()
    directory.add([{"url": "urn:new:7", "text": "annular eclipse"}])
    delete_pages(system, [page_id_of(system.catalog, "urn:test:1")])
    assert (numbers(directory, "annular"), directory.search("annular").respelled) == ({7}, [])
    assert numbers(directory, "eclispe") == {7}
    assert directory.search("secrest").did_you_mean is None


def test_a_star_finds_every_word_that_starts_so(directory):
    directory.add(texts("terra firma", "Terraform", "terrace", "tern", "subterranean"))
    assert numbers(directory, "terra*") == numbers(directory, "TERRA*") == {0, 1, 2}
    assert numbers(directory, "terra") == {0}
    assert numbers(directory, "terra* AND firma") == {0}
    assert marked(directory.search("terraf*").pages[0]) == ["Terraform"]


def test_chinese_words_rank_whole_and_are_highlighted_and_corrected(directory):
    filler = "其他的規定都在後面說明。" * 20
    directory.add(
        texts(
            "耕作權，耕作權，作權",
            f"著作權屬於作者。{filler}",
            f"環境保護的法律。{filler}",
            "保護兒童，環境整潔",
            "保育",
        )
    )
    assert order(directory, "著作權") == [1, 0]
    assert order(directory, "環境保護") == [2, 3]
    assert all(
        hit.highlights for query in ("著作權", "環境保護") for hit in directory.search(query).pages
    )
    for typed, word in [
        ("環竟保護", "環境保護"),
        ("环竟保护", "环境保护"),
        ("環境保戶", "環境保護"),
    ]:
        result = directory.search(typed)
        assert (result.did_you_mean, result.pages[0].url) == (word, "urn:test:2")
    directory.learn()
    assert directory.search("環竟保護").did_you_mean == "環境保護"
    assert directory.search("環境保育").did_you_mean is None


def test_a_wrong_chinese_character_is_found_wherever_it_stands(directory):
    directory.add(texts("個人資料保護法與著作權", "個人的保護", "個別的保險", "個案"))
    mends = {
        "個人資枓保護": "個人資料保護",
        "著作全": "著作權",
        "「著做權」": "「著作權」",
        'tag:"著做權"': None,
    }
    assert {query: directory.search(query).did_you_mean for query in mends} == mends


def test_a_katakana_word_finds_only_the_pages_that_have_it(directory):
    directory.add(
        texts("バックアップを作る", "セットアップ", "バックグラウンド", "アップロードとバック")
    )
    assert (order(directory, "バックアップ"), directory.search("バックアップ").total) == ([0], 1)


def test_long_chinese_queries_stay_within_the_engines_limits(directory):
    directory.add(texts("試算表 軟體"))
    words = ["".join(map(chr, (0x4E00 + n, 0x5E00 + n))) for n in range(660)]
    for query in (
        " ".join(["試算表", *words]),
        "試算表 " + " ".join(f"-{each}" for each in words[:495]),
        " OR ".join(["試算表", *words[:330]]),
        "試算表 OR " + "軟體網路資料" * 330,
        "試算表 OR " + "，".join(words),
    ):
        assert directory.search(query[:2_000]).total == 1


def test_a_snippet_is_found_deep_in_a_long_page(directory):
    directory.add(texts("café " + "filler words here " * 20_000 + "the Needle lies here"))
    assert marked(directory.search("needles").pages[0]) == ["Needle"]


def test_completion_keeps_the_script_and_what_stands_before_the_word(directory):
    directory.add(texts("mortgage rates", "mortgage loans", classes=["Money/Home loans"]))
    directory.add([{"url": "urn:zh", "text": "环境保护法", "classes": ["环境保护"]}])
    directory.learn()
    for typed, first in {
        '"mortg': '"mortgage"',
        "loan -mortg": "loan -mortgage",
        "(title:mortg": "(title:mortgage",
        "rates class:mon": "rates class:Money",
        "class:money/h": 'class:"Money/Home loans"',
        '-class:"home l': '-class:"Home loans"',
        "環境保": "環境保護",
        "环境保": "环境保护",
    }.items():
        assert complete(directory.system.catalog, typed)[0] == first


def test_a_date_that_could_be_read_two_ways_is_refused(directory):
    for query in ("after:01/02/2024", "before:2024-13-01"):
        with pytest.raises(InputError, match="2024-01-31"):
            directory.search(query)


def test_a_common_word_that_lacks_a_letter_beats_a_rare_completion(directory):
    directory.add(texts("sorcery", *(f"source {n}" for n in range(10))))
    directory.learn()
    assert [directory.search(each).did_you_mean for each in ("sorce", "sorcer")] == [
        "source",
        "sorcery",
    ]


def test_an_abbreviation_is_not_corrected(directory):
    directory.add(texts("lns"))
    assert [directory.search(each).did_you_mean for each in ("dLNs", "dlns")] == [None, "lns"]
