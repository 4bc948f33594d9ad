"""Documents are crawled. What cannot be read, or is past the cap, is refused alone and by name."""

from itertools import product

import pytest

from acird.errors import BackendDownError, LimitError, NotFoundError
from acird.formats.records import Record
from acird.stages.curate.pages import PageState
from acird.stages.learn.quality import evaluate_on
from acird.stages.parse import parse_job
from acird.storage.catalog.state import set_state
from acird.storage.catalog.tables import contents, pages
from tests.support.crawling import crawl, where
from tests.support.documents import (
    HIDDEN_NESTING,
    SCAN,
    UNCLOSED_FONTS,
    inflating_pdf,
    saved,
)
from tests.support.pages import filed_pages
from tests.support.sites import Answer

PAST_MEMORY = "reading it is past the limit of 500 MB of memory"
OFFICE = "application/vnd.openxmlformats-officedocument"


def typed(content, content_type):
    return Answer(content, headers={"Content-Type": content_type})


def crawl_linked(system, site, routes, unserved=()):
    site.routes |= routes
    site["/"] = "".join(f'<a href="{path}">link</a> ' for path in [*routes, *unserved])
    return crawl(system, site / "", depth=1)


def causes(submission, site):
    return {each.url.removeprefix(site.url): each.cause for each in submission.failures}


def found(directory, site, query):
    return [hit.url.removeprefix(site.url) for hit in directory.search(query).pages]


def test_one_crawl_finds_the_words_of_every_kind_of_document(directory, system, site):
    routes = {
        "/plan.docx": typed(saved("plan.docx"), f"{OFFICE}.wordprocessingml.document"),
        "/prices.ods": typed(saved("prices.ods"), "application/vnd.oasis.opendocument.spreadsheet"),
        "/get?id=3": typed(saved("onboarding.pptx"), "application/zip"),
        "/birds.pdf": typed(saved("hyphenated.pdf"), "application/pdf"),
        "/readme.md": typed("# Printers\nToner is in cupboard four.", "application/octet-stream"),
        "/phones.csv": typed("name,ext\nZebedee,4411", "application/vnd.ms-excel"),
    }
    assert crawl_linked(system, site, routes).failed == 0
    words = ["silt", "起重機", "lanyard", "migration", "toner", "zebedee"]
    assert [found(directory, site, word)[0] for word in words] == list(routes)
    assert where(system, site / "readme.md").title == "Printers"


def test_a_crawl_lists_what_it_cannot_read_and_counts_what_it_leaves_out(directory, system, site):
    routes = {
        "/scan.pdf": typed(SCAN, "application/pdf"),
        "/locked.docx": typed(saved("locked.docx"), f"{OFFICE}.wordprocessingml.document"),
        "/drawing.dwg": typed(b"AC1027", "application/acad"),
        "/empty.txt": typed(b" \n", "text/plain"),
    }
    links = ["/a.jpg", "/a.jpg?utm_source=x", "/b.JPG", "/c.tar.gz", "http://elsewhere.test/d.png"]
    submission = crawl_linked(system, site, routes, links)
    assert causes(submission, site) == {
        "/scan.pdf": "the PDF has no text; if it is a scan, it needs OCR first",
        "/locked.docx": "the file is encrypted; it opens only with a password",
        "/drawing.dwg": "application/acad is not a type of file that ACIRD reads",
        "/empty.txt": "the file is empty",
    }
    for path, cause in causes(submission, site).items():
        page = where(system, site.url + path)
        assert (page.state, cause in page.why) == (PageState.FAILED, True)
    assert found(directory, site, "scan OR locked OR drawing") == []

    assert submission.left_out == {".jpg": 2, ".tar": 1}
    assert set(site.paths()) == {"/", *routes}
    with pytest.raises(NotFoundError, match=r"was left out: \.jpg is not a type of file"):
        where(system, site / "a.jpg")


def test_a_scan_that_was_stored_as_an_empty_text_is_listed_too(directory, system, site):
    site["/scan.pdf"] = typed(saved("plan.pdf"), "application/pdf")
    crawl(system, site / "scan.pdf")
    with system.catalog.write() as db:
        db.execute(contents.update().values(text=""))
        db.execute(pages.update().values(analyser="earlier"))
        set_state(db, analysed_with="earlier")
    assert found(directory, site, "scan") == []
    page = where(system, site / "scan.pdf")
    assert (page.state, "needs OCR" in page.why) == (PageState.FAILED, True)


def test_a_failure_is_listed_though_the_index_was_down(directory, system, site, monkeypatch):
    def put_unless_first(pages, put=system.index.put):
        monkeypatch.setattr(system.index, "put", put)
        raise BackendDownError("the index")

    monkeypatch.setattr(system.index, "put", put_unless_first)
    site["/scan.pdf"] = typed(SCAN, "application/pdf")
    with pytest.raises(BackendDownError):
        crawl(system, site / "scan.pdf")
    directory.add([])
    page = where(system, site / "scan.pdf")
    assert (page.state, "needs OCR" in page.why) == (PageState.FAILED, True)


def test_an_unreadable_files_address_tells_why(directory, system, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (scan := folder / "scan.pdf").write_bytes(SCAN)
    assert directory.import_file(folder).imported == 0
    with pytest.raises(NotFoundError, match="was left out: the PDF has no text"):
        where(system, scan.as_uri())
    scan.write_bytes(saved("plan.pdf"))
    directory.import_file(folder)
    assert where(system, scan.as_uri()).state is PageState.SEARCHABLE


def test_pages_past_the_cap_on_memory_fail_alone(directory, system, site):
    refresh = '<meta http-equiv=refresh content="0; url=/chart">'
    routes = {
        "/fonts": UNCLOSED_FONTS,
        "/inflates.pdf": typed(inflating_pdf(), "application/pdf"),
        # The crawler itself reads a small page that has a refresh.
        "/refresh": refresh + UNCLOSED_FONTS[:49_000],
        "/chart": "<p>Sales chart</p><svg>" + '<circle cx="1" cy="2" r="1"/>' * 10_500 + "</svg>",
    }
    submission = crawl_linked(system, site, routes)
    assert causes(submission, site) == dict.fromkeys(list(routes)[:3], PAST_MEMORY)
    assert found(directory, site, "sales") == ["/chart"]


def test_nesting_that_no_count_of_tags_would_find_is_past_the_cap_on_time(directory, short_cap):
    report = directory.add(
        [
            {"url": "urn:deep", "title": "My own title", "html": HIDDEN_NESTING},
            {"url": "urn:flat", "html": "<p>Puffins"},
        ]
    )
    assert (report.errors, report.notes) == (1, ["urn:deep: reading it is past the limit of 1 s"])
    assert [directory.search(words).total for words in ("puffins", '"my own title"')] == [1, 1]


def test_a_page_that_goes_past_the_cap_keeps_its_former_text(directory, system, site):
    site["/a"] = ["<p>Puffins nest in burrows", UNCLOSED_FONTS]
    crawl(system, site / "a")
    assert causes(crawl(system, site / "a"), site) == {"/a": PAST_MEMORY}
    assert found(directory, site, "burrows") == ["/a"]


@pytest.mark.parametrize(
    ("sentence", "ending", "query"),
    [
        (
            "Die Häuser am Fluss und das {0} sind nicht für uns. ",
            "Zum Schluß Möwen",
            '"Schluß Möwen"',
        ),
        ("主管機關應於期限內公告相關辦法，並通知申請人。", "最後是海鸚築巢", "海鸚"),
        ("ประเทศไทยมีแม่น้ำหลายสายไหลลงสู่อ่าวไทย ", "นกเพนกวินกินปลา", "เพนกวิน"),
    ],
    ids=["de", "zh", "th"],
)
def test_the_largest_page_of_text_is_read_to_its_end(directory, sentence, ending, query):
    words = map("".join, product("bdklmrst", "aeiou", repeat=3))
    text = "".join(map(sentence.format, words)).encode() * 4
    text = text[:9_900_000].decode(errors="ignore")
    assert len(text.encode()) > 9_800_000
    assert directory.add([{"url": "urn:long", "text": f"{text} {ending}"}]).notes == []
    assert directory.search(query).total == 1


def test_a_batch_with_too_much_text_is_done_in_parts(directory, monkeypatch):
    monkeypatch.setattr(parse_job, "_HELD_CHARACTERS", 10)
    directory.add([{"url": f"urn:{n}", "text": f"puffins and auks {n}"} for n in range(3)])
    assert directory.search("puffins").total == 3


def test_classify_and_evaluate_refuse_a_page_by_name(learned, system):
    with pytest.raises(LimitError, match=f"urn:fonts: {PAST_MEMORY}"):
        learned.classify(url="urn:fonts", html=UNCLOSED_FONTS)
    good, refusals = list(filed_pages())[::10], []
    bad = {"url": "urn:fonts", "html": UNCLOSED_FONTS, "classes": good[-1]["classes"]}
    records = list(map(Record.read, [bad, *good]))
    report = evaluate_on(system.catalog, None, records, "", refusals.append)
    assert list(map(str, refusals)) == [f"urn:fonts: {PAST_MEMORY}"]
    assert report == evaluate_on(system.catalog, None, records[1:], "")
