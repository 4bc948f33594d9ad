import pytest

from acird.method.text.links import followed_links
from acird.method.text.shells import is_shell, says_nothing
from acird.method.text.spans import parse_html

APP = "<script src=/app.js></script>"
HEADER = (
    "<header><img alt=Logo src=a.png><nav><a href=/>Home</a> <a href=/b>Help</a></nav></header>"
)
ANALYTICS = (
    "<script async src=/gtag/js?id=G-1></script><script>dataLayer = []; gtag('js', 1)</script>"
)
ARTICLE = "<p>" + "Otters live in rivers and eat fish. " * 10


@pytest.mark.parametrize(
    "html",
    [
        f"<div id=root></div>{APP}",
        f"<body>{APP}",
        "<script type=module src=/main.js></script><my-app></my-app>",
        f"{HEADER}<div id=portal></div><footer>© Acme 2026</footer>{APP}",
        f"<h1>Staff list</h1><table id=staff></table>{APP}",
        f"{HEADER}<noscript>This site is no good without JavaScript.</noscript><div></div>{APP}",
        f"{HEADER}<div id=root><div class='big-spinner'></div></div>{APP}",
        f"<div id=root>Loading the menu…</div>{APP}",
        f"{HEADER}<div>Ladataan…</div>{APP}",
        f"<div>載入中...</div>{APP}",
        f"<p>You need to enable JavaScript to run this app.{APP}",
        f"<div class=cookie-bar>We use cookies.</div><app-root></app-root>{ANALYTICS}{APP}",
        "<div id=root></div><script>gtag('x'); root.innerHTML = 'Soup'</script>",
    ],
)
def test_a_shell_is_known_and_has_nothing_to_search(html):
    tree = parse_html(html)
    assert (is_shell(tree), says_nothing(tree)) == (True, True)


@pytest.mark.parametrize(
    "html",
    [
        "<div id=root></div>",
        "<div id=root></div><script type=application/ld+json>{}</script>",
        f"<h1>Closed on Sunday</h1><div id=advert></div>{ANALYTICS}",
        f"<h1>Contact</h1><p>Call 555 0100.</p><div id=map></div>{APP}",
        f"<h1>Loading dock</h1><p>Loading is allowed until noon.{APP}",
        f"<h1>Tip</h1><p>Our widget requires JavaScript 2020.{APP}",
        f"<p>A haiku.<noscript>Please enable JavaScript to view the comments.</noscript>{APP}",
        f"<ul><li><a href=/a>Leave</a><li><a href=/b>Travel</a></ul><div id=top></div>{APP}",
        f"<title>A photograph</title><img src=a.jpg>{APP}",
        f"<div id=root>{ARTICLE}</div><div class=spinner>Loading…</div>{APP}",
    ],
)
def test_a_real_page_is_no_shell(html):
    assert not is_shell(parse_html(html))


@pytest.mark.parametrize(
    "words", ["<p>Everyone's number:</p>", f"<meta name=description content='{'Otters ' * 15}'>"]
)
def test_a_shell_may_have_words_by_which_to_find_it(words):
    tree = parse_html(f"{words}<div id=app></div>{APP}")
    assert (is_shell(tree), says_nothing(tree)) == (True, False)


def test_a_route_is_a_link_of_its_own_and_a_place_in_a_page_is_not():
    references = ["#/tax", "/b#!cats", "#top", "#", "#/", "#!", "mailto:a#/b"]
    tree = parse_html("".join(f"<a href='{each}'>x</a>" for each in references))
    assert followed_links(tree, "http://a.test/app") == [
        "http://a.test/b",
        "http://a.test/app#/tax",
        "http://a.test/b#!cats",
    ]
