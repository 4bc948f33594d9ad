import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.method.text.analyser import Analyser
from acird.method.text.spans import parse_html, read_html
from acird.method.text.tags import DEFAULT_TAGS, TagKind, TagRule

PROSE = "Plovers run along the tide line, stop short, and pick small worms from the wet sand."
MORE = "Their eggs lie in a bare scrape among the pebbles, and both parents take turns on them."
ARTICLE = f"<h1>Plovers</h1><p>{PROSE}</p><p>{MORE}</p>"
COOKIES = "We use cookies to improve your experience."


def links(*labels, before="", host=""):
    return "".join(f'{before}<a href="{host.format(n)}/{n}">{x}</a> ' for n, x in enumerate(labels))


MENU = links("Home", "Shop", "Contact", before="<li>")
BIRDS = links(*"Avocet Bittern Curlew Dunlin Eider Fulmar Gannet Heron".split(), before="<li>")


def parts(html):
    markup = read_html(parse_html(html), DEFAULT_TAGS)
    return " ".join(markup.text.split()), " ".join(markup.side_text.split())


def words(html):
    return " ".join(parse_html(html).body.text(separator=" ").split())


SIDE_TEXT = [
    f"<nav>{MENU}</nav>",
    f'<div role="navigation">{MENU}</div>',
    f'<ul id="mainMenu">{MENU}</ul>',
    f'<table class="navheader"><tr><th>Chapter 5<td>{links("Prev", "Up")}</table>',
    f'<p class="breadcrumbs">You are here: {links("Home")} &gt; Birds</p>',
    f"<header>The Bird Club {links('Sign in')}</header>",
    f"<ul>{MENU}</ul>",
    links("Home", "Shop", "Contact", before="| ").removeprefix("| "),
    "<footer>The Bird Club is a charity.</footer>",
    '<div class="site-footer">The Bird Club is a charity.</div>',
    '<div role="contentinfo">The Bird Club is a charity.</div>',
    "<aside><h3>Join us</h3>Members get our magazine four times a year.</aside>",
    '<div class="sidebar">Members get our magazine four times a year.</div>',
    '<div id="left_sidebar">Members get our magazine.</div>',
    "<div hidden>Your basket is empty.</div>",
    '<div style="color: red; DISPLAY : none">Your basket is empty.</div>',
    '<div role="dialog"><h2>Sign in</h2>Your name</div>',
    f'<div id="cookie-banner">{COOKIES}</div>',
    f"<div><p>{COOKIES}</p><button>Fine</button></div>",
    f"<p>{COOKIES}</p>",
    '<div id="onetrust-consent-sdk">Your privacy matters. <button>Agree</button></div>',
    "<div>Diese Website verwendet Cookies.</div>",
    "<div>Ta strona korzysta z plików cookie. <button>OK</button></div>",
    "<div>本網站使用 Cookie 以提升體驗。</div>",
]


@pytest.mark.parametrize("side", SIDE_TEXT)
@pytest.mark.parametrize("page", ["{side}{article}", "{article}{side}"])
@pytest.mark.parametrize("article", [ARTICLE, f"<main>{ARTICLE}</main>"], ids=["bare", "main"])
def test_side_text_is_set_apart(page, article, side):
    assert parts(page.format(side=side, article=article)) == (words(ARTICLE), words(side))


def test_all_kinds_together_are_set_apart_from_a_short_text():
    top = f'<a href="#text">Skip</a><div class="cc-window">{COOKIES * 5}</div><nav>{BIRDS}</nav>'
    bottom = f"<aside>{MORE}</aside><footer>{MORE * 3}</footer>"
    html = f"{top}<h1>Plovers</h1><p>They run along the tide line.</p>{bottom}"
    assert parts(html) == ("Plovers They run along the tide line.", words(top + bottom))


def test_a_copyright_line_at_the_end_is_a_footer():
    assert parts(f"{ARTICLE}<p>© 2020 The Bird Club</p>")[1] == "© 2020 The Bird Club"


@pytest.mark.parametrize(
    "content",
    [
        # Wrappers.
        f'<div class="page has-sidebar">{ARTICLE}</div>',
        f'<div class="sidebar-left"><h2>Plovers</h2>{PROSE}</div>',
        f'<div id="sidebar"><main>{ARTICLE}</main></div>',
        f'<div class="nav-wrapper">{ARTICLE} {links("More")}</div>',
        f'<div class="sticky-footer">{ARTICLE}</div>',
        f'<div aria-hidden="true">{ARTICLE}</div>',
        f'<div class="cookies-accepted">{ARTICLE}<button>Print</button></div>',
        f"<nav><p>{PROSE * 15}</p></nav>",
        # Subjects that share a word with side text.
        f'<h1>Lunch</h1><div class="menu"><p>Leek soup, £4<p>Fish pie, £9</div><p>{PROSE}',
        f'<h1>Oat cookies</h1><div class="cookie-recipe">Bake the cookies. <button>Print</button>'
        f"</div><p>{PROSE}",
        f'<h1>Cookie policy</h1><p>{COOKIES}</p><div id="cookies">{COOKIES} {PROSE}</div>',
        f'<h1>Privacy</h1><p>{PROSE}<section id="cookies">{COOKIES}</section><p>{MORE}',
        f'<main>{ARTICLE}<section id="navigation">{PROSE} {links("Stars")}</section>{MORE}</main>',
        # Parts of an article.
        f"<article><header><h1>Plovers</h1>By {links('Ann')}</header>{PROSE}</article>",
        f"<h1>Plovers</h1><p>{PROSE}<aside>A plover weighs 60 grams.</aside><p>{MORE}",
        f'{ARTICLE}<aside class="footnote">Seen in 1998.</aside>',
        f'{ARTICLE}<div role="tabpanel" hidden>They winter in Africa.</div>',
        f"{ARTICLE}<h2>Kinds</h2><ul>{links('Ringed', 'Grey', 'Golden', before='<li>')}</ul>",
        f"{ARTICLE}<ul>{links('RSPB', 'BTO', 'WWT', before='<li>', host='https://{}.example')}</ul>",
        f"<h1>Plovers</h1><p>{PROSE}<ul>{BIRDS}</ul><p>{MORE}",
        # Lists of links, and tables of contents.
        f"<h1>Bird links</h1><p>Pages that we found of use this year.</p><ul>{BIRDS}</ul>",
        f"<main><h1>Birds</h1><p>Choose a chapter.</p><nav>{BIRDS}</nav></main>",
        f'<h1>Birds</h1><p>Choose one of these chapters.</p><nav id="toc">{BIRDS}</nav>',
        f"<h1>Birds</h1><ul>{BIRDS}</ul>",
    ],
)
def test_content_is_kept_whatever_it_is_called(content):
    menu, footer = f"<nav>{MENU}</nav>", "<footer>The Bird Club</footer>"
    assert parts(menu + content + footer) == (words(content), words(menu + footer))


@pytest.mark.parametrize("menu", [f"<nav>{MENU}</nav>", f"<ul>{MENU}</ul>"])
def test_a_page_that_is_only_a_menu_keeps_it(menu):
    html = f'<div class="cookies">{COOKIES}</div><h1>Club</h1>{menu}<footer>A charity</footer>'
    assert parts(html) == ("Club Home Shop Contact", f"{COOKIES} A charity")


def test_a_page_that_is_only_a_footer_keeps_it():
    assert parts("<footer>A charity</footer>") == ("A charity", "")


def test_side_text_keeps_its_tag_weights_and_comes_last():
    tags = {**DEFAULT_TAGS, "nav": TagRule(TagKind.INFORMATIVE, 4)}
    html = (
        f"<title>Birds</title><nav>Shop</nav><h1>Eggs</h1>{MORE}<footer><b>Club</b> news</footer>"
    )
    analysis = Analyser(tags).analyse(html=html)
    weighted = [(w, run.weight, run.is_side) for run in analysis.runs for w in run.words]
    named = [each for each in weighted if each[0] in ("Shop", "Eggs", "Club", "news")]
    assert named == [
        ("Eggs", 3, False),
        ("Shop", 4, True),
        ("Club", 1.5, True),
        ("news", 1, True),
    ]
    assert analysis.text == f"Eggs\n{MORE}"


FRAGMENTS = [
    *(f"<{tag}>" for tag in "nav main aside div h1 h2 b p td footer article button".split()),
    *(f"</{tag}>" for tag in "nav main aside div h1 h2 b p a footer article".split()),
    *['<a href="/">', '<div class="menu">', '<div id="cookies">', "<table>", "\0", "&#0;"],
    *[" plover ", " © ", f" {PROSE} ", f" {COOKIES} "],
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_no_word_is_lost_or_repeated_and_some_main_text_is_left(html):
    main, side = (part.replace("\ufffd", " ") for part in parts(html))
    whole = words(html).replace("\ufffd", " ")
    assert sorted(f"{main} {side}".split()) == sorted(whole.split())
    assert bool(parts(html)[0]) == bool(words(html))
