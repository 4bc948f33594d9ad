"""A fetch in doubt never replaces good text, and a real page is never lost to doubt."""

import pytest

from acird.errors import ConflictError
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.ingest.intake import submit_urls
from acird.stages.learn.quality import _filed_examples
from tests.support.contents import records
from tests.support.crawling import where
from tests.support.fetches import Served, serve

SITE = "http://site.test"
URL = f"{SITE}/docs/article"
NOINDEX = "<meta name=robots content=noindex>"


def article(name, words=300):
    return f"<title>On {name}</title><p>" + " ".join(f"{name}x{n}" for n in range(words))


def fetch(system, answers, classes=()):
    submit_urls(system, list(answers), classes)
    serve(system, answers)


def found(directory, word):
    return [hit.url for hit in directory.search(word, mode="flat").pages]


@pytest.mark.parametrize(
    "answer",
    [
        "<title>Maintenance</title><p>Back soon.",
        "<h1>系統維護中</h1><p>請稍後再試",
        f"{NOINDEX}<h1>We are performing scheduled maintenance</h1><p>Request 8f3a at 10:32",
        "<title>404 Not Found</title><p>/docs/article could not be located",
        "<title>Access denied</title><p>Reference 18.2f",
        "<p>site.test may be for sale.",
        f"{NOINDEX}<title>Log in</title><input type=password>",
        "<div id=app>Loading…</div><script src=main.js></script>",
        "<p>Oops.",
        f"{NOINDEX}<p>Volvemos pronto.",
        "<title>Ei löydy</title><p>" + "Sivua ei valitettavasti löytynyt palvelimelta. " * 9,
        "<title>Sign in</title><input type=password><p>" + "Terms apply to every visitor. " * 60,
        "<title>Anmelden</title><input type=password><p>" + "Bitte erst anmelden. " * 80,
        Served(article("error"), f"{SITE}/errors/404.html"),
        "",
        Served(article("front"), f"{SITE}/"),
        Served(article("front"), "https://www.buyer.test/en/"),
        Served(article("section"), f"{SITE}/docs/"),
        Served(article("provider"), "https://id.test/oauth2/authorize?next=1"),
    ],
    ids=lambda answer: getattr(answer, "redirected_to", answer)[:30],
)
def test_good_text_outlasts_a_fetch_in_doubt_and_gives_way_to_good_text(directory, system, answer):
    fetch(system, {URL: article("first")}, ["Kept"])
    for _ in range(2):
        serve(system, {URL: answer})
        [hit] = directory.search("firstx1").pages
        assert (hit.title, hit.suspect, hit.classes) == ("On first", True, ["Kept"])
        assert records(directory)[0]["html"] == article("first")
    serve(system, {URL: article("second")})
    assert (found(directory, "firstx1"), found(directory, "secondx1")) == ([], [URL])
    assert where(system, URL).link == "live"


@pytest.mark.parametrize(
    "answer",
    [
        Served(article("moved"), f"{SITE}/new/home/of/it"),
        Served(article("moved"), "https://other.test/docs/article"),
        Served(article("moved"), f"{SITE}/guides/oauth-setup"),
        article("moved") + " The site is down for maintenance on Sunday.",
        "<title>Bike maintenance</title><p>movedx1 Oil the chain every month.",
    ],
    ids=["moved", "other site", "on sign-on", "a banner", "a subject"],
)
def test_a_real_change_is_taken(directory, system, answer):
    fetch(system, {URL: article("first", 20)})
    serve(system, {URL: answer})
    assert (found(directory, "movedx1"), where(system, URL).cause) == ([URL], "")


def test_a_short_link_to_a_front_page_follows_its_changes(directory, system):
    for name in ("first", "second"):
        fetch(system, {URL: Served(article(name), "https://project.test/")})
    assert (found(directory, "secondx1"), where(system, URL).link) == ([URL], "moved")


@pytest.mark.parametrize(
    "start",
    [
        "<title>Why do we ask you to complete the captcha?</title>",
        "<title>Example.com is for sale, says its owner</title>",
        "<title>How single sign-on works</title><form><input type=password></form>",
    ],
)
def test_an_article_about_a_wall_is_no_wall(directory, system, start):
    fetch(system, {URL: start + "<p>" + "Our quokka team explains each step of it. " * 20})
    assert (found(directory, "quokka"), where(system, URL).link) == ([URL], "live")


def test_a_first_fetch_in_doubt_is_searched_but_not_learned_until_it_is_trusted(directory, system):
    def learned_words():
        return _filed_examples(system.catalog, None)[1].corpus.words

    wall = "<title>Checks</title><p>How quokkas verify you are human."
    fetch(system, {URL: wall}, ["Security"])
    [hit] = directory.search("quokkas").pages
    assert (hit.title, hit.suspect, "quokkas" in learned_words()) == ("Checks", True, False)

    edit_page(system, hit.id, PageEdit(trust=True))
    serve(system, {URL: wall})
    assert (where(system, URL).link, "quokkas" in learned_words()) == ("live", True)
    with pytest.raises(ConflictError, match="no text in doubt"):
        edit_page(system, hit.id, PageEdit(trust=True))


@pytest.mark.parametrize(
    "wall", ["<p>Nothing to see today.", article("wall")], ids=["short", "long"]
)
@pytest.mark.parametrize("one_by_one", [False, True])
def test_many_pages_that_turn_to_one_text_keep_their_own(directory, system, wall, one_by_one):
    urls = [f"{SITE}/?id={number}" for number in range(6)]
    fetch(system, {url: article(f"page{number}", 20) for number, url in enumerate(urls)})
    for _ in range(2):
        for batch in [[url] for url in urls] if one_by_one else [urls]:
            serve(system, dict.fromkeys(batch, wall))
        assert [found(directory, f"page{number}x1") for number in range(6)] == [[u] for u in urls]
        assert {where(system, url).link for url in urls} == {"suspect"}
        assert found(directory, "nothing wallx1") == []


def test_a_page_that_now_shows_the_front_page_keeps_its_text(directory, system):
    fetch(system, {f"{SITE}/": article("front"), URL: article("own")})
    serve(system, {URL: article("front")})
    assert (found(directory, "ownx1"), found(directory, "frontx1")) == ([URL], [f"{SITE}/"])


def test_a_front_page_follows_its_changes_while_dead_pages_lead_to_it(directory, system):
    urls = [f"{SITE}/old{number}" for number in range(3)]
    fetch(system, {url: article(url[-4:]) for url in urls} | {f"{SITE}/": article("front")})
    dead = dict.fromkeys(urls, Served(article("news"), f"{SITE}/"))
    serve(system, dead | {f"{SITE}/": article("news")})
    assert (found(directory, "newsx1"), found(directory, "old1x1")) == ([f"{SITE}/"], [urls[1]])


def test_noindex_removes_the_text_and_keeps_what_a_person_said(directory, system):
    directory.add([{"url": URL, "title": "Mine", "description": "remember"}])
    serve(system, {URL: article("first")})
    serve(system, {URL: NOINDEX + article("first")})
    assert (found(directory, "firstx1"), found(directory, "remember")) == ([], [URL])
    assert "html" not in records(directory)[0]


def test_mirrors_that_come_to_agree_are_twins(directory, system):
    urls = [f"{SITE}/mirror{number}" for number in range(5)]
    directory.add({"url": url, "title": f"My title {url[-1]}"} for url in urls)
    serve(system, {url: f"{article('same')} footer{url[-1]}" for url in urls})
    serve(system, dict.fromkeys(urls, f"{article('same')} news"))
    [hit] = directory.search("news").pages
    assert (len(hit.duplicates), hit.suspect) == (4, False)


def test_a_trusted_redirect_is_followed_from_then_on(directory, system):
    fetch(system, {URL: article("first")})
    serve(system, {URL: Served(article("second"), f"{SITE}/docs")})
    assert "“On second secondx0" in where(system, URL).why
    edit_page(system, 1, PageEdit(trust=True))
    serve(system, {URL: Served(article("third"), f"{SITE}/docs")})
    assert found(directory, "thirdx1") == [URL]
