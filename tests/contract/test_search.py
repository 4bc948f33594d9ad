"""Text and search, through the whole library, on each engine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.errors import LimitError
from acird.stages.curate.deletion import delete_pages
from acird.stages.curate.pages import page_id_of
from acird.stages.retrieve import completion, similarity
from tests.support.pages import filed_pages, page_on, texts


def urls(directory, query, **options):
    return [hit.url for hit in directory.search(query, limit=200, **options).pages]


def numbers(directory, query):
    return {int(url.rpartition(":")[2]) for url in urls(directory, query)}


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def branches(tree):
    return {each.path: each for top in tree for each in [top, *branches(top.children).values()]}


def test_short_and_punctuated_names_stay_distinct(directory):
    names = ["C", "C++", "C#", ".NET", "R", "Go", "node.js", "AI", "UK"]
    directory.add(
        {"url": f"urn:test:{n}", "text": f"All about {name}.", "classes": [f"Topics/{name}"]}
        for n, name in enumerate(names)
    )
    directory.learn()
    assert [numbers(directory, name) for name in names] == [{n} for n in range(len(names))]
    assert [directory.keywords(f"Topics/{name}")[0].term for name in names] == names
    assert numbers(directory, "node") == {6}


@pytest.mark.parametrize(
    ("one", "other"), [("開通", "开通"), ("軟體", "软件"), ("檔案館", "档案馆"), ("café", "cafe")]
)
def test_spellings_find_each_other_and_show_as_written(directory, one, other):
    directory.add(texts(f"一 {one} 二", f"三 {other} 四", "五 六"))
    for query in (one, other):
        assert {hit.url: marked(hit) for hit in directory.search(query).pages} == {
            "urn:test:0": [one],
            "urn:test:1": [other],
        }


def test_parts_of_words_and_other_scripts_are_found(directory):
    cases = {
        "简单": "安装简单",
        "农业": "中国农业发展银行",
        "包": "小化妆包",
        "ラーメン": "おいしいラーメンの店",
        "도서관": "도서관에서 공부합니다",
        "БИБЛИОТЕКА": "Новая библиотека открыта",
        "อาหาร": "ร้านอาหารไทยอร่อย",
        "XJ-4500": "Spare part XJ-4500/B in stock",
    }
    directory.add(texts(*cases.values()))
    assert [numbers(directory, query) for query in cases] == [{n} for n in range(len(cases))]


def test_operators_work_in_chinese_and_at_full_width(directory):
    directory.add(texts("招商基金公司", "招商银行", "基金，招商", "招商，基金", "ABC"))
    assert numbers(directory, "招商 -公司") == numbers(directory, "招商　－公司") == {1, 2, 3}
    for query in ('"招商基金"', "“招商基金”", "「招商基金」", "＂招商基金＂"):
        assert numbers(directory, query) == {0}
    assert numbers(directory, "（银行 ＯＲ 公司） AND 招商") == {0, 1}
    assert numbers(directory, "ａｂｃ") == {4}


def test_what_is_not_an_operator_is_searched_as_text(directory):
    directory.add(
        [
            *texts("Send an e-mail about the ratio", "To be or not to be"),
            {"url": "https://a.test/deep/page.html"},
        ]
    )
    for query in (
        '"ratio',
        "(ratio",
        "ratio)",
        "note: ratio",
        "e-mail",
        "ratio AND",
        "OR ratio",
        "ratio -",
    ):
        assert urls(directory, query) == ["urn:test:0"]
    assert urls(directory, "to be or not") == urls(directory, '"not to be"') == ["urn:test:1"]
    assert urls(directory, "https://a.test/deep/page.html") == ["https://a.test/deep/page.html"]


def test_no_query_fails(learned):
    pieces = [
        *'()"-:*\\/ “”\x00',
        " AND ",
        " OR ",
        " NOT ",
        "site:",
        "class:",
        "title:",
        "lang:",
        "bank",
        "銀行",
        "http://",
        "é",
    ]

    @given(
        st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join),
        st.sampled_from(["blended", "paper", "flat"]),
    )
    def check(query, mode):
        result = learned.search(query, mode=mode)
        assert len(result.pages) == min(10, result.total)

    check()


def test_queries_are_taken_up_to_their_limits(directory):
    directory.add(texts("needle 試算表"))
    nested = "(a OR (needle AND " * 16 + "needle" + "))" * 16
    many = " ".join(f"w{n}" for n in range(400))[:1990]
    han = "".join(map(chr, range(0x4E00, 0x4E00 + 1990)))
    assert [directory.search(q).total for q in (nested, f"needle {many}", f"試算表{han}")] == [
        1,
        1,
        1,
    ]
    for query, limit in ((f"({nested})", "32 levels"), ("a" * 2_001, "2,000 characters")):
        with pytest.raises(LimitError, match=limit):
            directory.search(query)


def test_boolean_queries_equal_set_algebra(directory):
    words = ["ant", "bee", "cow", "狐狸"]
    everything = set(range(16))
    directory.add(
        texts(
            *(
                " ".join(["zoo", *(w for bit, w in enumerate(words) if n >> bit & 1)])
                for n in range(16)
            )
        )
    )
    leaves = st.integers(0, 3).map(
        lambda bit: (words[bit], {n for n in everything if n >> bit & 1})
    )

    def joined(parts):
        return (
            st.builds(lambda a, b: (f"({a[0]} AND {b[0]})", a[1] & b[1]), parts, parts)
            | st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), parts, parts)
            | st.builds(lambda a, b: (f"({a[0]} -{b[0]})", a[1] - b[1]), parts, parts)
            | st.builds(lambda a: (f"(NOT {a[0]})", everything - a[1]), parts)
        )

    @given(st.recursive(leaves, joined, max_leaves=6))
    def check(case):
        assert numbers(directory, case[0]) == case[1]

    check()


def test_phrases_cross_inline_tags_but_not_blocks(directory):
    bodies = ["<p>red <b>fox</b></p>", "<p>red</p><p>fox</p>", "<p>fox red</p>"]
    directory.add({"url": f"urn:test:{n}", "html": html} for n, html in enumerate(bodies))
    assert numbers(directory, '"red fox"') == {0}


def test_weighted_tags_rank_higher(directory):
    bodies = ["<p>kiwi</p><h1>other</h1>", "<h1>kiwi</h1><p>other</p>", *["<p>filler</p>"] * 4]
    directory.add({"url": f"urn:test:{n}", "html": html} for n, html in enumerate(bodies))
    assert urls(directory, "kiwi", mode="flat") == ["urn:test:1", "urn:test:0"]


def test_field_filters(directory):
    directory.add(
        [
            {
                "url": "http://www.a.test/",
                "title": "Tea",
                "text": "green leaves",
                "classes": ["Hot drinks/Tea"],
            },
            {"url": "http://b.test/", "title": "綠茶", "text": "tea 是很好喝的飲料"},
        ]
    )
    for query in (
        "tea site:a.test",
        "title:tea",
        'tea class:"hot drinks"',
        "class:Tea",
        "tea lang:en",
        "tea -lang:zh-TW",
    ):
        assert urls(directory, query) == ["http://www.a.test/"]


def test_misfiled_and_unfiled_pages_are_found_where_the_printed_method_loses_them(directory):
    strays = [
        {"url": "urn:misfiled", "text": "a mortgage", "classes": ["Sport/Sailing"]},
        {
            "url": "urn:unfiled",
            "text": "zebra quagga okapi tapir gnu eland mortgage",
            "rejected": ["Money"],
        },
    ]
    directory.add([*filed_pages(), *strays])
    directory.learn()
    assert {"urn:misfiled", "urn:unfiled"} <= set(urls(directory, "mortgage"))
    paper = directory.search("mortgage", limit=100, mode="paper")
    assert paper.total
    assert {path for hit in paper.pages for path in hit.classes} <= {"Money/Banks", "Money/Shops"}


def test_a_page_of_a_matching_class_is_found_below_those_with_the_word(learned):
    result = learned.search("regatta", limit=100)
    by_class = [hit.found_by_class for hit in result.pages]
    assert (result.total, by_class) == (15, sorted(by_class))
    assert 0 < sum(by_class) < 15
    assert learned.search('"regatta"').total == 15 - sum(by_class)
    assert all(sum(dict(hit.why).values()) == pytest.approx(hit.score) for hit in result.pages)


def test_the_tree_counts_a_page_once_and_splits_senses(directory):
    fruit = [
        page_on("apple pear orchard cider blossom harvest", n, ["Food/Fruit", "Food/Crops"])
        for n in range(150)
    ]
    computers = [
        page_on("apple laptop keyboard screen chip software", n, ["Computers"]) for n in range(150)
    ]
    directory.add(fruit + computers)
    tree = branches(directory.search("apple", limit=1).classes)
    assert {path: each.count for path, each in tree.items()} == dict.fromkeys(
        ["Food", "Food/Fruit", "Food/Crops", "Computers"], 150
    )
    assert tree["Food"].probability + tree["Computers"].probability == pytest.approx(1)
    assert tree["Food/Fruit"].probability == pytest.approx(tree["Food"].probability / 2)
    assert {page.url for page in tree["Computers"].pages} < {page["url"] for page in computers}
    paged = [
        hit.url
        for offset in range(0, 300, 70)
        for hit in directory.search("apple", 70, offset).pages
    ]
    assert paged == [hit.url for hit in directory.search("apple", 300).pages]
    assert len(set(paged)) == 300


def test_a_page_with_only_a_title_a_description_and_a_menu(directory):
    def home(n, title, description, path):
        html = f'<title>{title}</title><meta name=description content="{description}"><nav><a href=/>Timetable</a></nav>'
        return {"url": f"http://site{n}.test/", "html": html, "classes": [path]}

    directory.add(
        [
            *(home(n, "Ferries", "island crossings", "Boats") for n in range(3)),
            home(9, "Trams", "city rails", "Rail"),
        ]
    )
    directory.learn()
    assert [directory.search(q, mode="flat").total for q in ("ferry", "crossing", "timetable")] == [
        3,
        3,
        4,
    ]
    assert directory.classify(text="an island ferry").suggestions[0].path == "Boats"


def test_completion_correction_and_similar_pages(learned):
    system = learned.system
    assert completion.complete(system.catalog, "cheap mortg") == ["cheap mortgage"]
    assert learned.search("morgage rates").did_you_mean == "mortgage rates"
    assert learned.search("mortgage").did_you_mean is None
    pages = filed_pages()
    similar = similarity.similar_pages(
        system.catalog, system.index, page_id_of(system.catalog, pages[0]["url"]), 5
    )
    assert len(similar) == 5
    assert {page.url for page in similar} < {page["url"] for page in pages[1:15]}


def test_a_deleted_page_leaves_the_index_and_the_next_model(learned):
    learned.add(texts("secretword mortgage", classes=["Money/Banks"]))
    assert learned.learn().pages == 61
    delete_pages(learned.system, [page_id_of(learned.system.catalog, "urn:test:0")])
    assert learned.search("secretword").total == 0
    assert learned.learn().pages == 60
    assert learned.search("secretwort").did_you_mean is None
