import gzip
import json
import shutil
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acird import Directory, limits
from acird.formats.input_file import InputFile
from acird.formats.readers import read_items
from acird.method.knowledge.paths import clean_name, format_path
from acird.stages.ingest.imports import Importer, ImportOptions
from tests.support.contents import exported, filed, paths, records
from tests.support.documents import pdf_of, warc_of, workbook_of
from tests.support.pages import new_page

TABLE = [
    ["url", "title", "class"],
    ["http://a.test/", "Café, bar", "Food/Drink"],
    ["http://b.test/", "中文的標題在這裡", "Misc"],
]
EXPECTED = [{"url": url, "title": title, "classes": [path]} for url, title, path in TABLE[1:]]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in EXPECTED)


def delimited(separator, rows=TABLE):
    return "".join(
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + "\r\n"
        for row in rows
    )


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        gzip.compress(LINES.encode()),
        ("\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace('"url"', '"URL"').replace('"classes"', '"Class"'),
        json.dumps(EXPECTED, indent=2),
        delimited(","),
        delimited(";").encode("utf-8-sig"),
        delimited("\t").encode("utf-16"),
        "sep=;\nMy links;;\n\n"
        + delimited(";").replace("url;title;class", " Link ;TITLE;Category")
        + ";;\n",
        delimited(",").replace("Food/Drink", "Food > Drink"),
        workbook_of([["My links"], [], *TABLE]),
    ],
    ids=lambda content: str(len(content)),
)
def test_a_file_reads_the_same_however_it_was_saved(directory, load, content):
    assert load(content).imported == 2
    assert records(directory) == EXPECTED


@pytest.mark.parametrize(
    ("title", "codec"),
    [
        ("臺灣的圖書館與博物館一覽", "big5"),
        ("中国的图书馆和博物馆一览", "gbk"),
        ("Crème brûlée à la française", "cp1252"),
    ],
)
def test_a_legacy_encoding_is_recognised_even_late_in_the_file(directory, load, title, codec):
    filler = "".join(f"http://a.test/{n},{'plain ' * 400}\n" for n in range(100))
    load(f"url,title\n{filler}http://b.test/,{title}\n".encode(codec))
    assert records(directory)[-1]["title"] == title


def test_bad_lines_are_reported_while_good_ones_load(load):
    lines = [
        '{"url": "urn:a"}',
        "{oops",
        "[1]",
        '{"title": "x"}',
        '{"url": "urn:b", "classes": 5}',
        '{"url": "http://["}',
    ]
    lines += [
        json.dumps({"url": "urn:c", "text": "x" * (limits.PAGE_BYTES + 1)}),
        '{"url": "urn:\xff"}',
        '{"url": "urn:d"}',
    ]
    report = load("\n".join(lines).encode("latin-1"))
    reasons = [
        "not valid JSON",
        "JSON object",
        '"url" is missing',
        '"classes"',
        "not a valid address",
        "10 MB",
        "not UTF-8",
    ]
    assert [
        (skip.line, reason in skip.reason)
        for skip, reason in zip(report.skips, reasons, strict=True)
    ] == [(n, True) for n in range(2, 9)]
    assert report.imported == 2


def test_a_file_that_breaks_off_keeps_its_first_rows(load):
    packed = gzip.compress(
        "".join(json.dumps(new_page("Money/Banks", n)) + "\n" for n in range(300)).encode()
    )
    report = load(packed[:-500])
    assert (report.imported > 200, "cut short" in report.skips[0].reason) == (True, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("http://a.test/,One,Arts\nhttp://b.test/,Two,Music\n", "add a first row"),
        ("Dear all, this is a letter. It has sentences.\n", "not in a format"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not in a format"),
        ("url,title\nhttp://a.test/,One, two\n", "more cells than the header"),
        ('url,title\nhttp://a.test/,"One\n', "quotation mark"),
        (b"PK\x03\x04 not a workbook", "cut short"),
        ("<setup><channel >One</channel></setup>", "not a type of file"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(directory, load, content, cause):
    assert cause in load(content).skips[0].reason
    assert (records(directory), paths(directory)) == ([], [])


@pytest.mark.parametrize(
    ("first", "second", "classes", "is_left_out"),
    [
        (["Exported from Owlery", "Exported on Monday"], ["url", "http://a.test/"], [], True),
        (
            ["Arts/Film", "Arts/Music"],
            ["url", "http://a.test/"],
            ["Arts", "Arts/Film", "Arts/Music"],
            False,
        ),
        (["Arts", "Birds"], [], ["Arts", "Birds"], False),
    ],
)
def test_a_cover_sheet_makes_no_classes(directory, load, first, second, classes, is_left_out):
    report = load(workbook_of([[line] for line in first], [[line] for line in second]))
    assert paths(directory) == classes
    assert any("left out" in note for note in report.notes) == is_left_out


def test_a_sitemap_that_is_cut_off_keeps_its_first_addresses_and_says_so(load):
    report = load("<urlset><url><loc>http://a.test/</loc></url><url><loc>http://b.te")
    assert (report.imported, "cut off" in report.skips[0].reason) == (1, True)


def test_a_list_of_addresses_is_searchable_at_once(directory, load):
    report = load(
        "Reading list\n# a remark\nhttps://a.test/otter-facts\n\n- www.b.test/x  Badger facts\nnonsense here\n"
    )
    assert (report.imported, report.errors, report.skipped) == (2, 1, 2)
    assert [directory.search(word).pages[0].url for word in ("otter", "badger")] == [
        "https://a.test/otter-facts",
        "https://www.b.test/x",
    ]


def test_a_table_may_name_classes_by_path_name_id_or_uri(directory, load):
    load(
        "id,parent,name,uri\n1,,Arts,\n2,1,Film,http://v.test/film\n3,,Media,\n4,3,News,\n5,1,News,\n"
    )
    cells = ["arts/film", "Film", "2", "<http://v.test/film>", "News", "http://v.test/none", "9"]
    report = load(
        "url\tclass\n" + "".join(f"urn:test:{n}\t{cell}\n" for n, cell in enumerate(cells))
    )
    assert list(filed(directory).values()) == [["Arts/Film"]] * 4
    assert "could be Arts/News or Media/News" in report.skips[0].reason
    assert report.skipped == 3


def test_bookmarks_give_the_exact_tree(directory, load):
    def folder(name, inside, marks=""):
        return f"<DT><H3{marks}>{name}</H3>\n<DL><p>\n{inside}</DL><p>\n"

    def link(url):
        return f'<DT><A HREF="{url}" ADD_DATE="1">A link</A>\n'

    deep = link("http://twice.test/")
    for level in "FEDCBA":
        deep = folder(level, deep)
    big = folder("Big", "".join(link(f"http://a.test/{n}") for n in range(3_000)))
    after = folder(
        "CI/CD", link("http://twice.test/") + "<DD>Described\n" + link("javascript:void(0)")
    )
    bar = folder(
        "Bookmarks bar", big + after + link("http://loose.test/"), ' PERSONAL_TOOLBAR_FOLDER="true"'
    )
    content = f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{bar}{deep}{folder('Empty', '')}</DL>"
    report = load(content)
    assert (report.rows, report.imported, report.merged, report.errors) == (3_004, 3_002, 1, 0)
    assert "javascript: link" in report.skips[0].reason
    found = filed(directory)
    assert (found["http://a.test/2999"], found["http://loose.test/"]) == (["Big"], [])
    assert found["http://twice.test/"] == ["A/B/C/D/E/F", r"CI\/CD"]
    assert (len(paths(directory)), directory.search("described").total) == (9, 1)
    before = exported(directory)
    assert (load(content).imported, exported(directory)) == (0, before)


def test_safaris_containers_are_not_classes(directory, load):
    inner = '<DT><H3 FOLDED>Birds</H3><DL><p><DT><A HREF="http://a.test/">A</A></DL><p>'
    load(
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1><HTML><H1>Bookmarks</H1><DT><H3 FOLDED>Favorites</H3><DL><p>{inner}</DL><p></HTML>"
    )
    assert filed(directory) == {"http://a.test/": ["Birds"]}


def test_opml_as_it_is_published(directory, load):
    load(
        '<?xml version="1.0"?><opml><body><outline text="R&amp;D">'
        '<outline text="Fish & "chips"" description="See <a href="x">this</a>" xmlUrl="http://a.test/?a=1&copy=2" />'
        "</outline><outline text='Loose' xmlUrl='http://b.test/'></outline></body></opml>"
    )
    first, second = records(directory)
    assert first == {
        "url": "http://a.test/?a=1&copy=2",
        "title": 'Fish & "chips"',
        "description": "See this",
        "classes": ["R&D"],
    }
    assert (second["title"], second["classes"]) == ("Loose", [])


def test_a_warc_gives_its_pages(directory, load):
    responses = [
        (
            "http://a.test/",
            "200 OK",
            "text/html; charset=big5",
            "<title>首頁</title>".encode("big5"),
        ),
        ("http://a.test/gone", "404 Not Found", "text/html", b"no"),
        ("http://a.test/i.png", "200 OK", "image/png", b"\x89PNG"),
    ]
    report = load(warc_of(responses))
    assert (report.skipped, report.errors, records(directory)[0]["title"]) == (2, 0, "首頁")


def test_a_folders_subfolders_are_classes(directory, tmp_path):
    files = {
        "Birds/Sea/a.pdf": pdf_of("Puffins"),
        "Birds/b.md": b"# Wrens\ntiny",
        "c.html": b"<title>Owls</title>",
        "d.txt": b"Larks",
        "e.jpg": b"x",
        ".git/f.txt": b"x",
    }
    for name, content in files.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tmp_path / "outside.txt").write_text("secret")
    (tmp_path / "in/link.txt").symlink_to(tmp_path / "outside.txt")
    assert directory.import_file(tmp_path / "in").skipped == 2
    assert {r["title"]: r["classes"] for r in records(directory)} == {
        "Puffins": ["Birds/Sea"],
        "Wrens": ["Birds"],
        "Owls": [],
        "Larks": [],
    }


def test_a_link_does_not_wipe_the_text_of_its_page(directory, load):
    directory.add([{"url": "http://a.test/", "title": "Kept", "text": "kept words"}])
    load('{"url": "HTTP://A.test:80", "classes": ["New"]}\n{"url": "http://a.test/", "text": ""}')
    assert records(directory) == [
        {"url": "http://a.test/", "title": "Kept", "text": "kept words", "classes": ["New"]}
    ]


def test_a_dry_run_counts_and_changes_nothing(directory, load, tmp_path):
    directory.add(EXPECTED[:1])
    (path := tmp_path / "links").write_text(delimited(","))
    importer = Importer(directory.system, ImportOptions(dry_run=True))
    importer.read("links", read_items(InputFile(path)))
    assert (importer.report.imported, importer.report.merged, len(importer.report.preview)) == (
        1,
        1,
        2,
    )
    assert (records(directory), paths(directory)) == (EXPECTED[:1], ["Food", "Food/Drink"])


@pytest.mark.parametrize("form", ["jsonl", "csv", "bookmarks"])
def test_the_models_filings_do_not_come_back_as_peoples(learned, load, tmp_path, form):
    learned.add([page := new_page("Money/Banks")])
    assert records(learned)[-1]["model_classes"] == ["Money/Banks"]
    with Directory(tmp_path / "copy") as copy:
        load(exported(learned, form), into=copy)
        assert (filed(copy), filed(copy)[page["url"]]) == (filed(learned), [])


def test_titles_stay_text(directory):
    directory.add([{"url": "http://a.test/", "title": "=1+1", "classes": ["<script>"]}])
    assert '"\'=1+1"' in exported(directory, "csv")
    assert "<script>" not in exported(directory, "bookmarks")


AWKWARD = st.text(" ab字é'\"<>&=+-@,;|/\\#\t", max_size=6)
NAMES = AWKWARD.map(clean_name).filter(bool)
PAGES = st.lists(
    st.fixed_dictionaries(
        {
            "title": AWKWARD,
            "description": AWKWARD,
            "classes": st.lists(
                st.lists(NAMES, min_size=1, max_size=3).map(format_path), max_size=2
            ),
        },
        optional={"text": AWKWARD, "html": AWKWARD},
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("form", ["jsonl", "csv", "bookmarks", "skos"])
@settings(max_examples=20)
@given(pages=PAGES)
def test_export_then_import_gives_the_same_directory(form, load, empty_folder, pages):
    def held(directory):
        keys = ["url", "title", "description", "classes", *["text", "html"] * (form == "jsonl")]
        return paths(directory), [
            [record.get(key) for key in keys]
            for record in sorted(records(directory), key=lambda r: r["url"])
            if form != "skos"
        ]

    with (
        tempfile.TemporaryDirectory() as folder,
        Directory(shutil.copytree(empty_folder, f"{folder}/a")) as first,
        Directory(shutil.copytree(empty_folder, f"{folder}/b")) as second,
    ):
        first.add({"url": f"http://a.test/{n}?x=1&amp=2", **page} for n, page in enumerate(pages))
        before, content = (held(first), exported(first)), exported(first, form)
        load(content, into=second)
        load(content, into=first)
        assert (held(second), exported(first)) == before


def test_a_quotation_mark_in_tsv_is_the_cells_own(directory, load):
    load('url\ttitle\nhttp://a.test/\t"Heroes\nhttp://b.test/\t"Low" in print\nhttp://c.test/\tC\n')
    assert [each["title"] for each in records(directory)] == ['"Heroes', '"Low" in print', "C"]


def test_a_street_address_beside_a_website_is_not_the_url(directory, load):
    load("Name,Address,Website\nBakery,1 High St,a.test\n")
    assert [each["url"] for each in records(directory)] == ["https://a.test"]


@pytest.mark.parametrize("name", ["Topics", "Links", "U.S."])
def test_no_name_in_a_class_list_hides_the_others(directory, load, name):
    load(f"Arts\nBusiness\n{name}\nScience\n")
    assert set(paths(directory)) == {"Arts", "Business", name, "Science"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("faq.html", "<!doctype html><dl><dt><h3>How do I pay?</h3><dd><a href=/pay>By card</a>"),
        ("logo.html", "<html><svg><metadata><rdf:RDF></rdf:RDF></metadata></svg><p>By card"),
        ("notes.md", '# By card\n\n{"a": 1}\n'),
    ],
)
def test_a_document_is_not_mistaken_for_a_list(directory, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    importer = Importer(directory.system, ImportOptions())
    importer.read(name, read_items(InputFile(tmp_path / name)))
    assert (importer.report.rows, importer.report.imported, paths(directory)) == (1, 1, [])


def test_uploads_with_one_name_are_different_pages(directory, tmp_path):
    importer = Importer(directory.system, ImportOptions())
    for text in ("first", "second", "second"):
        (tmp_path / "upload").write_text(f"<p>{text}")
        importer.read("index.html", read_items(InputFile(tmp_path / "upload", "index.html")))
    assert (importer.report.imported, importer.report.merged) == (2, 1)
