"""Documents of every type are read as their reader sees them, or refused with the cause."""

import gzip

import pytest

from acird.errors import InputError
from acird.formats.documents import read_document
from acird.formats.input_file import InputFile
from acird.formats.readers import read_pages
from acird.formats.titles import first_line
from acird.method.text.analyser import Analyser
from tests.support.contents import records
from tests.support.documents import (
    SCAN,
    inflating_pdf,
    pdf_of,
    saved,
    warc_of,
    with_part,
    workbook_of,
)
from tests.support.read_files import zip_of

PLAN = "Harbour dredging plan"


def seen(content, name="", content_type=""):
    """The title and the text, as analysis has them."""
    document = read_document(content, content_type, f"http://a.test/{name}")
    text = document.text or ""
    analysis = Analyser().analyse(first_line(text), text, document.html or "")
    return analysis.title, " ".join(analysis.text.split())


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("kind", ["doc", "docx", "odt", "rtf", "epub", "pdf"])
def test_a_text_document_is_known_by_its_content(kind):
    title, text = seen(saved(f"plan.{kind}"), "download.php", "application/octet-stream")
    assert "The silt is removed each spring, see tides. 港口疏浚計畫" in text
    assert all(words in text for words in ("barge hire", "Crane", "4200"))
    # LibreOffice marks no headings in these two, and calls the book "Unknown Title".
    assert title == ("ACME internal" if kind in ("rtf", "epub") else PLAN)


@pytest.mark.parametrize("kind", ["ods", "xls", "xlsx"])
def test_a_spreadsheet_is_read_by_rows_and_named_for_its_file(kind):
    title, text = seen(saved(f"prices.{kind}"), f"crane%20hire_2026.{kind}")
    assert title == "crane hire 2026"
    assert "Crane | 4200 | 2026-03-01 起重機 | 12.5" in text


@pytest.mark.parametrize("kind", ["odp", "pptx"])
def test_slides_are_read(kind):
    expected = ("Onboarding", "Onboarding Collect your lanyard at reception.")
    assert seen(saved(f"onboarding.{kind}")) == expected


def test_headings_and_bold_words_weigh_more_than_plain_ones():
    runs = Analyser().analyse(html=read_document(saved("plan.docx")).html).runs
    weights = {word: run.weight for run in runs for word in run.words}
    assert weights["Costs"] > weights["barge"] < weights["silt"]


def test_markup_in_a_documents_text_is_only_text():
    _, text = seen(workbook_of([["<script>", "a <b> c"]]))
    assert text == "<script> | a <b> c"


@pytest.mark.parametrize(
    ("stated", "is_real"),
    [
        ("Dredging in 2027", True),
        ("Untitled spirits of the bay", True),
        ("Node.js", True),
        ("", False),
        ("(Untitled 2)", False),
        ("Microsoft Word - draft 3.doc", False),
        ("Microsoft Word - Document1", False),
        ("final report v2.docx", False),
        ("PowerPoint Presentation", False),
        ("Slide 1", False),
    ],
)
def test_the_stated_title_is_taken_only_if_it_is_real(stated, is_real):
    title = f"<dc:title>{stated}</dc:title>".encode()
    docx = with_part(
        saved("plan.docx"),
        "docProps/core.xml",
        lambda xml: xml.replace(b"<dc:title></dc:title>", title),
    )
    for content in (docx, pdf_of(PLAN, "The silt", title=stated)):
        assert seen(content)[0] == (stated if is_real else PLAN)


def test_pdfs_with_no_real_title_take_their_first_line():
    assert seen(saved("untitled.pdf"))[0] == "Baking with Wild Yeast"
    assert seen(saved("hyphenated.pdf")) == (
        "Guide to Coastal Birds",
        "Guide to Coastal Birds The yearly migration of the sandpiper starts in May.",
    )


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["an inter-", "nation-", "al body"], "an international body"),
        (["the anti-", "Nazi league"], "the anti-Nazi league"),
        (["a well-known and well-", "known case"], "a well-known and well-known case"),
        (["INTER-", "NATIONAL law"], "INTERNATIONAL law"),
        (["wait -", "then go"], "wait - then go"),
    ],
)
def test_a_word_broken_at_a_lines_end_is_joined_but_a_compound_is_not(lines, text):
    assert seen(pdf_of(*lines))[1] == text


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("Draft\n\n## The *Printer* guide\n", "The Printer guide"),
        ('---\nlayout: post\ntitle: "Printers"\n---\n# Guide\n', "Printers"),
        ("--- \ntitle: Printers \n--- \n# Guide\n", "Printers"),
        ("---\rtitle: Printers\r---\r# Guide\r", "Printers"),
        ("```\n# no heading\n```\nPrinters\n===\n", "Printers"),
    ],
)
def test_markdown_is_read_as_it_is_shown(source, title):
    content = f"{source}\n**Toner** is in [cupboard four](http://a.test/hidden).".encode()
    for found, text in (seen(content, "a.md", "text/plain"), seen(content, "", "text/markdown")):
        assert found == title
        assert text.endswith("Toner is in cupboard four.")


def test_a_table_is_named_for_its_file():
    content = "name,ext\nZoë <p>,4411\n".encode("cp1252")
    expected = ("phones", "phones name,ext Zoë <p>,4411")
    assert seen(content, "phones.csv", "text/csv; charset=windows-1252") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SCAN, "no text; if it is a scan"),
        (workbook_of([]), "no text"),
        (saved("locked.pdf"), "encrypted"),
        (saved("locked.docx"), "encrypted"),
        *((saved(f"plan.{kind}")[:3_000], "cut short") for kind in ("docx", "doc", "odt", "rtf")),
        (with_part(saved("plan.docx"), "word/document.xml", lambda xml: xml[:300]), "is damaged"),
        (zip_of({"a.txt": "Owls"}), "a zip archive"),
        (saved("plan.doc")[:512] + bytes(1_024), "finds no text"),
        (saved("plan.pdf")[:300], "PDF cannot be read"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a type of file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        read_document(content)


def test_damaged_properties_cost_only_the_stated_title():
    docx = bytearray(saved("plan.docx"))
    inside = docx.index(b"docProps/core.xml") + 20
    docx[inside : inside + 20] = b"\xff" * 20
    assert seen(bytes(docx))[0] == PLAN


@pytest.mark.parametrize(("kind", "name"), [("xls", "prices"), ("xlsx", "prices.xlsb")])
def test_a_binary_workbook_by_itself_is_refused_with_advice(reading, kind, name):
    assert "save it as .xlsx" in reading(saved(f"prices.{kind}"), name).refusal


def test_an_empty_document_is_reported(reading):
    assert [skip.reason for skip in reading(b"", "plan.docx").skips] == ["the file is empty"]


def test_a_folder_gives_its_documents_and_lists_the_rest(directory, tmp_path):
    files = {
        "Port/plan.odt": saved("plan.odt"),
        "Port/~$plan.docx": b"a lock",
        "Port/inflates.pdf": inflating_pdf(),
        "prices.xlsx": saved("prices.xlsx"),
        "phones.csv": b"name,ext\nZebedee,4411\n",
        "slides.pptx.gz": gzip.compress(saved("onboarding.pptx")),
        "scan.pdf": SCAN,
        "locked.docx": saved("locked.docx"),
        "photo.jpg": b"x",
    }
    report = directory.import_file(write(tmp_path / "in", files))
    assert [skip.reason for skip in report.skips] == [
        "locked.docx: the file is encrypted; it opens only with a password",
        "photo.jpg: .jpg is not a type of file that ACIRD reads",
        "scan.pdf: the PDF has no text; if it is a scan, it needs OCR first",
        "Port/inflates.pdf: reading it is past the limit of 500 MB of memory",
    ]
    assert {each["title"]: each["classes"] for each in records(directory)} == {
        PLAN: ["Port"],
        "prices": [],
        "phones": [],
        "Onboarding": [],
    }
    for word, title in {"silt": PLAN, "起重機": "prices", "zebedee": "phones"}.items():
        assert directory.search(word).pages[0].title == title


def test_a_warc_gives_its_documents_and_lists_the_rest(directory, load):
    responses = [
        ("http://a.test/big.pdf", "200 OK", "application/pdf", inflating_pdf()),
        ("http://a.test/plan", "200 OK", "application/msword", saved("plan.doc")),
    ]
    [skip] = load(warc_of(responses)).skips
    assert skip.reason == "http://a.test/big.pdf: reading it is past the limit of 500 MB of memory"
    assert [each["title"] for each in records(directory)] == [PLAN]


@pytest.mark.parametrize("name", ["plan.doc", "plan.docx", "plan.rtf", "plan.epub", "prices.ods"])
def test_a_document_by_itself_is_one_page(directory, load, name):
    assert (load(saved(name)).imported, directory.search("crane").total) == (1, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plan.docx", saved("plan.docx")),
        ("prices.xls", saved("prices.xls")),
        ("prices.xlsx", saved("prices.xlsx")),
        ("prices.csv", b"Item,Price\nCrane,4200\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_or_a_table_that_lists_no_pages_is_itself_classified(tmp_path, name, content):
    [page] = read_pages(InputFile(write(tmp_path, {name: content}) / name))
    assert "Crane" in (page.html or page.text)


def test_a_tiny_workbook_that_unpacks_huge_is_refused_by_name(directory, load):
    strings = (b"<si><t>" + b"a" * 10_000 + b"</t></si>") * 48_000 + b"</sst>"
    book = with_part(
        saved("prices.xlsx"), "xl/sharedStrings.xml", lambda xml: xml.replace(b"</sst>", strings)
    )
    [skip] = load(book, "huge.xlsx").skips
    assert str(skip).endswith("huge.xlsx: reading it is past the limit of 500 MB of memory")


def test_a_line_past_the_cap_costs_only_itself(directory, load):
    lists = "[]," * 8_000_000
    report = load(f'{{"url": "urn:1"}}\n{{"url": "urn:2", "x": [{lists}0]}}\n{{"url": "urn:3"}}')
    assert (report.imported, [skip.line for skip in report.skips]) == (2, [2])
    assert "limit on memory" in report.skips[0].reason


def test_a_tiny_file_cannot_fill_the_importer_with_classes(directory, load):
    rows = "".join(f"{n},,Class {n},{'long ' * 200_000}\n" for n in range(120))
    [skip] = load(gzip.compress(f"id,parent,name,description\n{rows}".encode())).skips
    assert skip.reason == "its classes are past the limit of 100 MB"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.epub"])
def test_an_empty_file_is_refused_with_its_cause(name):
    with pytest.raises(InputError, match="the file is empty"):
        read_document(b"", url=f"http://a.test/{name}")
