import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st

from acird import limits
from acird.formats.bookmarks import write_bookmarks
from acird.formats.input_file import InputFile
from acird.formats.items import Exported, PageItem, Remark, Skip
from acird.formats.jsonl import write_json_lines
from acird.formats.page_tables import write_csv
from acird.formats.readers import read_items
from acird.formats.records import Record
from acird.method.knowledge.taxonomy import taxonomy_of
from tests.support.documents import workbook_of

WRITERS = {
    "jsonl": write_json_lines,
    "csv": write_csv,
    "bookmarks": lambda pages: write_bookmarks(pages, taxonomy_of([])),
}
PAGE = Exported("http://a.test/", "", "", None, None, [], [], [])
DAY = datetime(2024, 2, 1, tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    """Read a file that has no row to skip. Gives its pages and its remarks."""

    def read(content):
        (path := tmp_path / "file").write_bytes(
            content if isinstance(content, bytes) else "".join(content).encode()
        )
        items = list(read_items(InputFile(path)))
        assert not [item for item in items if isinstance(item, Skip)]
        pages = [item for item in items if isinstance(item, PageItem)]
        return pages, [item.message for item in items if isinstance(item, Remark)]

    return read


def bookmarks(inside):
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{inside}</DL><p>\n"


def dated_rows(dates):
    return [["url", "Date added"], *([f"urn:test:{n}", date] for n, date in enumerate(dates))]


def csv_of(rows):
    return "".join(",".join(row) + "\n" for row in rows)


def json_lines_of(rows):
    return "".join(json.dumps({"url": url, "saved": date}) + "\n" for url, date in rows[1:])


AWKWARD = st.text(" aA字，'\"<>&=+-@,;|/\\#[]{\t\n\r", max_size=8)
ENTERED = st.fixed_dictionaries(
    {
        "title": AWKWARD,
        "description": AWKWARD,
        "tags": st.lists(AWKWARD, max_size=3),
        "saved": st.none() | st.dates() | st.datetimes(timezones=st.just(UTC)),
    }
)


@pytest.mark.parametrize("form", WRITERS)
@given(entered=ENTERED, classes=st.sampled_from([[], ["A/B"]]))
@example(entered={"description": 'Try\n{"a": 1}\n\n  indented', "tags": ["[]"]}, classes=[])
@example(entered={"tags": ["a, b", "to read", 'say "hi"', "=1+1", "鳥，海"]}, classes=[])
@example(entered={"tags": ["['a", "b']"], "saved": "1970-01-01"}, classes=[])
def test_what_is_written_is_read_back(read, form, entered, classes):
    record = Record.read({"url": PAGE.url, "classes": classes, **entered})
    written = WRITERS[form]([replace(PAGE, **record.model_dump())])
    [page], remarks = read(written)
    page.record.classes += page.references
    assert (page.record, remarks) == (record, [])


@pytest.mark.parametrize(("title", "shown"), [("", "Own"), ("Given", "Given"), ("Own", "Own")])
def test_json_lines_keep_whose_title_it_is_and_where_a_page_came_from(read, title, shown):
    crawled = replace(PAGE, html="<title>Own</title>", page_title="Own", fetched=True, found=True)
    [line] = write_json_lines([replace(crawled, title=title)])
    [page], _ = read(line)
    assert json.loads(line)["title"] == shown
    assert (page.record.title, page.record.fetched, page.record.found) == (title, True, True)


@pytest.mark.parametrize("form", WRITERS)
def test_a_pages_own_title_is_kept_when_its_content_is_not(read, form):
    [page], _ = read(WRITERS[form]([replace(PAGE, page_title="Own")]))
    assert page.record.title == "Own"


def test_exports_are_what_other_programs_expect():
    page = replace(PAGE, saved=DAY, tags=["=a", "b c"])
    assert json.loads(*write_json_lines([PAGE])) == {"url": PAGE.url, "title": "", "classes": []}
    header, row = write_csv([page])
    assert header.endswith('"classes","rejected","model_classes","saved","tags"\r\n')
    assert row.endswith(',"2024-02-01T00:00:00+00:00","\'=a, b c"\r\n')
    link = BeautifulSoup("".join(WRITERS["bookmarks"]([page])), "html.parser").a
    assert link.attrs == {"href": PAGE.url, "add_date": "1706745600", "tags": "=a,b c"}


@pytest.mark.parametrize(
    ("add_date", "saved"),
    [
        ("1706745600", DAY),
        ("1706745600000", DAY),
        ("1706745600000000", DAY),
        ("0", None),
        ("x", None),
    ],
)
def test_a_bookmarks_date_is_in_any_unit(read, add_date, saved):
    [page], remarks = read(bookmarks(f'<DT><A HREF="urn:a" ADD_DATE="{add_date}">A</A>'))
    assert (page.record.saved, remarks) == (saved, [])


@pytest.mark.parametrize(
    ("folder", "classes"), [("", ["owls", "at night"]), ("<DT><H3>Birds</H3><DL><p>", ["Birds"])]
)
def test_a_bookmarks_tags_are_classes_only_where_there_are_no_folders(read, folder, classes):
    link = '<DT><A HREF="urn:a" TAGS="owls, at night,">A</A>\n<DD>One<br>\nDo <b>not</b>\nThree\n'
    [page], _ = read(bookmarks(folder + link))
    assert (page.record.tags, page.record.classes) == (["owls", "at night"], classes)
    assert page.record.description == "One\nDo not\nThree"


@pytest.mark.parametrize(
    "cell", ["owls, at night", "owls|at night", '["owls","at night"]', "['owls', 'at night']"]
)
def test_a_tables_tags_are_classes_only_where_it_has_no_class_column(read, cell):
    [unfiled], _ = read(f"url\ttags\nurn:a\t{cell}\n")
    [filed], _ = read(f"url\ttags\tfolder\nurn:a\t{cell}\tBirds\n")
    assert unfiled.record.tags == filed.record.tags == ["owls", "at night"]
    assert (unfiled.references, filed.references) == (["owls", "at night"], ["Birds"])


def test_a_note_comes_before_an_excerpt(read):
    pages, _ = read("url,excerpt,note\nurn:a,Theirs,Mine\nurn:b,Theirs,\nurn:c,Same,Same\n")
    assert [page.record.description for page in pages] == ["Mine\n\nTheirs", "Theirs", "Same"]


@pytest.mark.parametrize("heading", ["saved", "Date Added", "created_at", "time_added", "日期"])
def test_the_saved_date_has_many_headings(read, heading):
    [page], _ = read(f"url,{heading}\nurn:a,2024/2/1\n")
    assert page.record.saved == DAY


def test_the_date_of_publication_is_not_the_saved_date(read):
    pages, _ = read("url,Date,Date Added\nurn:a,1999-01-01,2024-02-01\nurn:b,1999-01-01,\n")
    assert [page.record.saved for page in pages] == [DAY, None]


def test_a_workbooks_date_cells(read):
    [page], _ = read(workbook_of(dated_rows([DAY.date()])))
    assert page.record.saved == DAY


@pytest.mark.parametrize("file_of", [csv_of, workbook_of, json_lines_of])
@pytest.mark.parametrize(("last", "month"), [("31/01/2024", 2), ("01/31/2024", 1)])
def test_the_last_row_can_show_the_order_of_day_and_month(read, file_of, last, month):
    pages, remarks = read(file_of(dated_rows([*["01/02/2024"] * 300, last])))
    assert ([page.record.saved.month for page in pages], remarks) == ([month] * 300 + [1], [])


def test_a_date_in_doubt_is_left_out_and_named(read):
    pages, remarks = read(csv_of(dated_rows(["01/02/2024", "soon", "2024-02-01"])))
    assert [page.record.saved for page in pages] == [None, None, DAY]
    assert remarks == [
        'line 2: the page is kept without its date: "01/02/2024" could be 2024-02-01 or 2024-01-02; write it as one of those',
        'line 3: the page is kept without its date: "soon" is not a whole date; write it like 2024-01-31',
    ]


def test_a_column_of_bad_dates_does_not_flood_the_report(read):
    pages, remarks = read(csv_of(dated_rows(["soon"] * 80)))
    assert (len(pages), len(remarks), remarks[-1]) == (80, 51, "30 more remarks are not listed")


@pytest.mark.parametrize(
    "bad",
    [
        {"Saved": "soon"},
        {"saved": {"year": 2024}},
        {"tags": ["owls", {"colour": "red"}]},
        {"tags": "x" * (limits.TAG_CHARACTERS + 1)},
        {"fetched": "2024-02-01"},
    ],
)
@pytest.mark.parametrize(("form", "place"), [("{}", "line 1"), ("[{}]", "urn:a")])
def test_a_bad_detail_does_not_lose_a_page_in_json(read, bad, form, place):
    [page], [remark] = read(form.format(json.dumps({"url": "urn:a", "title": "A", **bad})))
    assert page.record == Record(url="urn:a", title="A")
    assert remark.startswith(f"{place}: the page is kept without")
