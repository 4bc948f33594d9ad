import pytest

from acird.method.text.analyser import Analyser

NO_TITLES = [
    "",
    " - ",
    "Untitled",
    "Untitled Document",
    "untitled-2",
    "(no title)",
    "New Page 1",
    "Insert title here",
    "Unbenanntes Dokument",
    "無標題文件",
    "index.html",
    "Microsoft Word - plover notes.doc",
]


def title_of(html):
    return Analyser().analyse(html=html).title


@pytest.mark.parametrize("tag", ["", *(f"<title>{title}</title>" for title in NO_TITLES)])
def test_a_page_with_no_real_title_takes_og_title_or_its_first_heading(tag):
    shared = '<meta property="og:title" content="Plover  notes">'
    body = "<h2>Ringed <i>plovers</i></h2><p>They run.</p><h2>Eggs</h2>"
    assert title_of(tag + shared + body) == "Plover notes"
    assert title_of(tag + body) == "Ringed plovers"


@pytest.mark.parametrize("title", ["Node.js", "1984", "Untitled Goose Game", "About index.html"])
def test_a_real_title_stays(title):
    assert (
        title_of(f'<title>{title}</title><meta property="og:title" content="A"><h1>B</h1>') == title
    )


def test_a_heading_in_side_text_is_no_title():
    html = "<nav><h2>Menu</h2></nav><h1></h1><h2>Plovers</h2><p>They run along the tide line."
    assert title_of(html) == "Plovers"


def test_a_file_name_is_better_than_no_title():
    assert title_of("<title>plovers.html</title><p>They run.") == "plovers.html"
