import pytest

from acird.formats import link_markup
from tests.support.contents import exported, paths

START = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<H1>Bookmarks</H1>\n"


def folder(name, inside, marks=""):
    return f"<DT><H3{marks}>{name}</H3>\n<DL><p>\n{inside}</DL><p>\n"


def link(number, title="A", note=None, more=""):
    written = f'<DT><A HREF="http://a.test/{number}"{more}>{title}</A>\n'
    return written if note is None else f"{written}<DD>{note}\n"


def bookmarks(inside):
    return f"{START}<DL><p>\n{inside}</DL><p>\n"


RAW = "<script> <style> <textarea> <title> <plaintext> <!-- <![CDATA[ <table> <select> <svg> <dl> <h3> <a> <b> <?php <".split()


@pytest.mark.parametrize("raw", [*RAW, "</dl>", '<a href="', "&#", "&copy=1", "a<b"])
def test_raw_markup_is_text_and_hides_nothing(reading, raw):
    text = f"Use {raw} here"
    first = folder("One", link(1, text, text) + link(2, note=f"Ends with {raw}"))
    read = reading(bookmarks(first + folder("Two", link(3, note="-->")) + link(4)))
    assert read.column("classes") == [["One"], ["One"], ["Two"], None]
    assert (read.pages[0]["title"], read.pages[0]["description"]) == (text, text)


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("<blockquote>They <i>hear</i> it.</blockquote>So do I", "They hear it.\nSo do I"),
        ("<p>One<p>Two</DD></DT><HR>", "One\nTwo"),
        (
            'See <a href="http://b.test/?a=1&b=2">this</a> too',
            "See this too\nhttp://b.test/?a=1&b=2",
        ),
        ('<ul><li><a href="http://b.test/">http://b.test/</a><li>Two</ul>', "http://b.test/\nTwo"),
        ("<dl><dt>Term<dd>Sense</dl>", "Term\nSense"),
        ("Theirs[linkding-notes]Mine[/linkding-notes]", "Mine\n\nTheirs"),
    ],
)
def test_a_note_is_read_whole(reading, note, text):
    read = reading(bookmarks(folder("One", link(1, note=note) + link(2))))
    assert (read.column("description"), read.column("classes")) == ([text, None], [["One"]] * 2)


@pytest.mark.parametrize("markup", ["", "<b></b>"])
def test_references_read_the_same_with_and_without_markup(reading, markup):
    text = f"{markup}R&amp;D &#8211; &eacute;&#xE9; &copy=1 &amp;lt;"
    [page] = reading(bookmarks(link(1, text, text, " tags='a&amp;b' PRIVATE"))).pages
    assert page["title"] == page["description"] == "R&D – éé &copy=1 &lt;"
    assert page["tags"] == ["a&b"]


def test_an_address_keeps_its_parameters(reading):
    read = reading(bookmarks(link("?a=1&copy=2&region=eu&amp;b=<3>")))
    assert read.column("url") == ["http://a.test/?a=1&copy=2&region=eu&b=<3>"]


@pytest.mark.parametrize(
    "name",
    [
        "Other bookmarks",
        "Mobile Bookmarks",
        "Other favorites",
        "Weitere Lesezeichen",
        "其他書籤",
        "Imported From Firefox",
    ],
)
def test_a_browsers_own_folder_is_no_class(reading, name):
    read = reading(bookmarks(folder(name, folder("Birds", link(1) + folder(name, link(2))))))
    assert read.column("classes") == [["Birds"], [f"Birds/{name}"]]
    assert name in read.remarks[0]


@pytest.mark.parametrize("name", ["个人收藏", "喜好項目", "Favoriten", "Favoris", "お気に入り"])
def test_safaris_folders_in_any_language(reading, name):
    later = folder("Lukulista", link(3), ' FOLDED id="com.apple.ReadingList"')
    read = reading(
        START + folder(name, link(1), " FOLDED") + folder("Birds", link(2), " FOLDED") + later
    )
    assert read.column("classes") == [None, ["Birds"], None]
    assert reading(bookmarks(folder(name, link(1)))).column("classes") == [[name]]


def test_acirds_own_export_keeps_every_class(directory, load):
    directory.add([{"url": "urn:a", "classes": ["Other bookmarks/Birds"]}])
    load(exported(directory, "bookmarks"))
    assert paths(directory) == ["Other bookmarks", "Other bookmarks/Birds"]


def test_a_services_marks_are_not_tags(reading):
    read = reading(bookmarks(link(1, more=' PRIVATE="1" TAGS="birds,linkding:bookmarks.archived"')))
    assert (read.column("tags"), read.column("classes")) == ([["birds"]], [["birds"]])
    assert read.unread == ["private"]


def test_pockets_html(reading):
    item = '<li><a href="http://a.test/{}" time_added="1709632800" tags="{}">A</a></li>\n'.format
    read = reading(
        f"<!DOCTYPE html><html><title>Pocket Export</title><h1>Unread</h1><ul>{item(1, 'a,b')}</ul>"
        f"<h1>Read Archive</h1><ul>{item(2, '')}</ul></body></html>"
    )
    assert read.column("tags") == read.column("classes") == [["a", "b"], None]
    assert (read.column("saved"), read.column("title")) == (["2024-03-05"] * 2, ["A"] * 2)


def test_instapapers_html(reading):
    sections = (
        f'<h1>{name}</h1><ol><li><a href="urn:{name}">A</a></ol>'
        for name in ("Unread", "Cooking", "Archive")
    )
    read = reading(f"<!DOCTYPE html><html><title>Instapaper: Export</title>{''.join(sections)}")
    assert read.column("classes") == [None, ["Cooking"], None]


@pytest.mark.parametrize(
    ("codec", "declared"), [("big5", "big5"), ("utf-16", "utf-8"), ("utf-8", "")]
)
def test_a_file_reads_the_same_in_any_parts(reading, monkeypatch, codec, declared):
    inside = "".join(folder(f"F{n}", link(n, "貓頭鷹", "一\n二")) for n in range(9))
    content = f"<META charset={declared}>{bookmarks(inside)}<!-- {link(9).strip()} -->"
    content = content.replace("<!--", "\n<!--").encode(codec)
    whole = reading(content)
    monkeypatch.setattr(link_markup, "_CHUNK_CHARACTERS", 150)
    assert reading(content).pages[:9] == whole.pages
    assert whole.pages[8] == {
        "url": "http://a.test/8",
        "title": "貓頭鷹",
        "description": "一\n二",
        "classes": ["F8"],
    }
