import jieba
import pytest
from bs4 import BeautifulSoup

from acird.formats.documents import decode
from acird.method.text.analyser import Analyser
from acird.method.text.chinese import Segmenter
from acird.method.text.language_detection import language_of
from acird.method.text.signature import term_weights
from acird.method.text.tags import DEFAULT_TAGS, TagKind, TagRule
from acird.method.text.words import BREAKS
from deploy.sample.site import sample_pages

PAGE = """<!doctype html><html><head><title>Alpha</title><style>.styled {}</style>
<meta name="Description" content="bravo"><meta name="keywords" content="charlie"><meta name=x content=ignored>
</head><body><h1><b>delta</b></h1><p>echo <b>F</b>oxtrot <img alt="golf"><!-- remark -->
<script>scripted</script><script></script><object>fallback</object></p></body></html>"""


def words_of(analysis):
    return [word for run in analysis.runs for word in run.words if word not in BREAKS]


def test_text_takes_the_greatest_enclosing_weight():
    analysis = Analyser().analyse(html=PAGE)
    assert term_weights(analysis.runs) == {
        "alpha": 3,
        "bravo": 2,
        "charli": 2,
        "delta": 3,
        "echo": 1,
        "foxtrot": 1.5,
        "golf": 1,
    }
    assert analysis.tag_counts == {"!doctype": 1, "script": 2, "object": 1}
    assert words_of(analysis) == ["Alpha", "bravo", "charlie", "delta", "echo", "Foxtrot", "golf"]


def test_the_table_can_be_changed():
    tags = {
        **DEFAULT_TAGS,
        "p": TagRule(TagKind.INFORMATIVE, 5),
        "h1": TagRule(TagKind.UNINFORMATIVE),
    }
    weights = term_weights(Analyser(tags).analyse(html=PAGE).runs)
    assert (weights["echo"], weights["delta"]) == (5, 0)
    assert Analyser(tags).version != Analyser().version


def test_a_listing_of_code_heeds_its_tags():
    plain = "<pre><code><span>al</span><span>pha</span> bravo</code></pre>"
    marked = "<pre><span>charlie <b>delta</b></span><script>echo</script></pre>"
    weights = term_weights(
        Analyser().analyse(html=f"<title>X</title>{plain}{marked}<h2>{plain}</h2>").runs
    )
    assert weights == {"x": 3, "alpha": 3, "bravo": 3, "charli": 1, "delta": 1.5}
    tags = {**DEFAULT_TAGS, "span": TagRule(TagKind.UNINFORMATIVE)}
    assert term_weights(Analyser(tags).analyse(html=plain).runs) == {"bravo": 1}


def test_the_text_is_what_beautifulsoup_reads():
    html = "<div><h2>Fish &amp; chips</h2><ul><li>cod<li>plaice <em>or</em> sole</ul><table><tr><td>£4<td>£5</table><p>a<br>b</div>"
    assert (
        Analyser().analyse(html=html).text.split()
        == BeautifulSoup(html, "html.parser").get_text(" ").split()
    )


def test_chinese_is_cut_as_jieba_cuts_it():
    runs = [
        run
        for page in sample_pages()
        for run in page.text.rstrip("。").split("，")
        if run.isalpha() and language_of(page.text) == "zh-hans"
    ]
    assert len(runs) > 10
    assert [Segmenter().cut(run) for run in runs] == [jieba.lcut(run) for run in runs]


def test_traditional_script_is_folded_for_cutting_and_kept_for_showing():
    assert Segmenter().cut("臺灣大學的學生") == ["臺灣大學", "的", "學生"]


def test_the_term_base_joins_words_but_splits_none():
    assert Segmenter(["区块链", "联网"]).cut("區塊鏈和互聯網") == ["區塊鏈", "和", "互聯網"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rock - paper, e-mail\nC++ and .NET", "rock , paper , e mail ¶ C++ and .NET"),
        ("台灣-日本 — café用node.js寫。", "台灣 日本 , café 用 node.js 寫 ,"),
        ("x" * 70, f"{'x' * 64} {'x' * 6}"),
    ],
)
def test_words_are_the_same_when_they_are_remembered(text, words):
    analyser = Analyser()
    analyser.words(text).clear()
    assert analyser.words(text) == Analyser().words(text) == words.split()


def test_deep_nesting_is_read():
    assert words_of(Analyser().analyse(html="<div>" * 12_000 + "deep")) == ["deep"]


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [
        ("國 镕", "gb18030", "gb2312"),
        ("碁 裏", "cp950", "big5"),
        ("這是一個沒有宣告編碼的網頁，內容是繁體中文，瀏覽器會自己判斷。", "big5", ""),
        ("naïve café", "utf-8", ""),
    ],
)
def test_bytes_are_read_as_a_browser_reads_them(text, codec, declared):
    meta = f'<meta charset="{declared}">' if declared else ""
    assert text in decode(f"{meta}<p>{text}</p>".encode(codec))
