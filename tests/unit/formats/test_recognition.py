"""What a file with no sure sign is taken for, and when it is refused."""

import io

import openpyxl
import pytest

from tests.support.contents import paths

OWLS, BREAD = "https://birds.example/owls", "https://cook.example/bread"
UNKNOWN = {
    "ris": "TY  - ELEC\nTI  - Owls\nUR  - https://birds.example/owls\nER  - \n",
    "medline": "PMID- 1\nTI  - Owls\nAU  - Roe A\n",
    "bibtex": "@article{a,\n  title = {Owls}\n}\n",
    "vcard": "BEGIN:VCARD\nVERSION:3.0\nFN:Ann\nEND:VCARD\n",
    "ini": "[server]\nport=80\nhost=a\n",
    "yaml": "birds:\n  - owls\n  - gulls\n",
    "code": "import os\nprint(os.name)\nx = 1\n",
    "log": "2024-01-01 10:00 INFO start\n2024-01-01 10:01 WARN slow\n",
    "numbers": "1\n2\n3.5\n",
    "dates": "2024/01/02\n2024/01/03\n",
    "files": "src/main.py\nsrc/util.py\nREADME.md\n",
    "system paths": "/usr/bin\n/usr/lib\n",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,000\nHello there\n",
    "mail": "Hello\n> did you see the owls\n> last night\nYes I did\n",
    "verse": "the owl sits in the barn\nand waits for night to fall\nthen flies across the field\n",
    "chinese prose": "今天天氣很好，我們去看鳥\n晚上回家，大家都很累\n",
    "shopping": "milk\neggs\nbread\n",
    "tagged lines": "PT J\nAU Roe\nTI Owls\nER\n",
    "one word": "hello\n",
    "people": "id,name,email\n1,Ann,ann@a.example\n2,Bo,bo@a.example\n",
    "goods": "name,category\nHammer,Tools\nSaw,Tools\n",
    "texts with no header": "How owls hunt in the dark\tNature > Birds\nA slow loaf\tFood > Baking\n",
    "settings": '{\n "name": "app",\n "version": 1\n}',
    "other records": '[{"a": 1}, {"a": 2}]',
    "xml": '<?xml version="1.0"?><project><name>app</name></project>',
}


@pytest.mark.parametrize("kind", UNKNOWN)
def test_an_unknown_file_is_refused(reading, kind):
    read = reading(UNKNOWN[kind], "file.txt")
    assert (read.classes, read.pages, bool(read.refusal)) == ([], [], True)


def test_short_lines_are_classes_only_in_a_file_that_may_list_them(reading):
    assert reading("Birds\nBaking\n", "file.txt").classes == ["birds", "baking"]
    assert "add a first line that says: class" in reading("Birds\nBaking\n", "file.log").refusal
    assert reading("class\nWhat is it?\n", "file.log").classes == ["what is it?"]


@pytest.mark.parametrize(
    "content",
    [
        "Nature\n  Birds\n    Owls\n  Trees\nFood\n",
        "Nature\n\tBirds\n\t\tOwls\n\tTrees\nFood\n",
        "id,parent,name\n1,,Nature\n2,1.0,Birds\n3,2.0,Owls\n4,1.0,Trees\n5,0.0,Food\n",
        "id;parent;name\n01;;Nature\n٢;１;Birds\n3,0;2;Owls\n4;1,0;Trees\n5;NaN;Food\n",
        "id,parent,name,Tier 1,Tier 2\n1,,Nature,Nature,\n2,1,Birds,Nature,Birds\n3,2,Owls,,\n"
        "4,1,Trees,Nature,Trees\n5,,Food,,\n",
    ],
    ids=range(5),
)
def test_a_tree_is_not_flattened(directory, load, content):
    report = load(content)
    assert (report.skips, report.notes) == ([], [])
    assert paths(directory) == [
        "Food",
        "Nature",
        "Nature/Birds",
        "Nature/Birds/Owls",
        "Nature/Trees",
    ]


def test_ids_that_differ_only_as_text_stay_apart(directory, load):
    load("id,parent,name\n1,,A\n1.0,,B\n2,1.0,C\n3,1,D\n")
    assert paths(directory) == ["A", "A/D", "B", "B/C"]


def test_a_schemes_links_do_not_make_it_pages(reading):
    read = reading(f"id,parent,name,see also\n1,,Birds,{OWLS}\n")
    assert (read.classes, read.pages, read.unread) == (["1"], [], ["see also"])


@pytest.mark.parametrize(
    "header",
    ["text,class", "text,label", "Review,Category", "title,topic", "內容,分類", "body,tags"],
)
def test_texts_and_classes_with_no_addresses_are_filed_pages(reading, header):
    texts = ["How owls hunt voles in the dark of night", "A slow loaf that rises on its wild yeast"]
    read = reading(f"id,{header}\n1,{texts[0]},Birds\n2,{texts[1]},Food/Baking\n")
    assert (read.column("title"), read.classes) == (texts, [])
    assert read.column("classes") == [["Birds"], ["Food/Baking"]]
    assert len(set(read.column("url"))) == 2


def test_texts_from_one_site_stay_apart(reading):
    read = reading(f"text,source,class\nOne,{OWLS},A\nTwo,{OWLS},B\n")
    assert (len(set(read.column("url"))), read.unread) == (2, ["source"])


def test_a_picture_is_not_a_rows_address(reading):
    read = reading(f"logo,home,name\nhttps://a.example/1.png,{OWLS},Owls\n")
    assert read.pages == [{"url": OWLS, "title": "Owls"}]


@pytest.mark.parametrize("between", [" ", " | ", " - "])
def test_a_listed_title_may_hold_separators(reading, between):
    read = reading(f"{OWLS}{between}Owls, gulls; more\n\n{BREAD}{between}Bread | Kitchen\n")
    assert read.column("title") == ["Owls, gulls; more", "Bread | Kitchen"]


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16-le"])
def test_a_stray_nul_is_a_space(reading, codec):
    read = reading(f"url,title\n{OWLS},Crème\0brûlée à la française\n".encode(codec))
    assert read.column("title") == ["Crème brûlée à la française"]


@pytest.mark.parametrize(
    "start", ["_:n1 <urn:p> _:n2 .", '# A list\n_:n1 <urn:p> "a" .', "[] a <urn:c> ."]
)
def test_triples_may_start_with_a_blank_node(reading, start):
    skos = "http://www.w3.org/2004/02/skos/core#"
    label = f'<urn:a> a <{skos}Concept>; <{skos}prefLabel> "Birds" .'
    assert reading(f"{start}\n{label}\n").classes == ["urn:a"]


def linked_workbook(rows, links):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    for cell, target in links.items():
        workbook.active[cell].hyperlink = target
    workbook.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("rows", "links"),
    [
        (
            [["Title", "Link"], ["Owls", "birds.example"], ["Bread", "Open"]],
            {"B2": OWLS, "B3": BREAD},
        ),
        ([["Name", "Size"], ["Owls", 1], ["Bread", 2]], {"A2": OWLS, "A3": BREAD}),
        ([["Name"], ["Owls"], ["Bread"]], {"A2": OWLS, "A3": BREAD}),
        ([["Owls"], ["Bread"]], {"A1": OWLS, "A2": BREAD}),
        ([["Title", "Link"], ["Owls", f'=HYPERLINK("{OWLS}","Open")'], ["Bread", BREAD]], {}),
    ],
    ids=range(5),
)
def test_a_workbooks_link_gives_its_target(reading, rows, links):
    read = reading(linked_workbook(rows, links))
    assert read.pages == [{"url": OWLS, "title": "Owls"}, {"url": BREAD, "title": "Bread"}]


def test_a_browsers_own_page_is_not_a_header(reading):
    read = reading(f"chrome://settings/ | Settings\n{OWLS} | Owls\n")
    assert (read.pages, len(read.skips)) == ([{"url": OWLS, "title": "Owls"}], 1)


def test_paths_may_have_odd_names(reading):
    assert "web/node.js" in reading("Code/C++\nCode/C#\nWeb/Node.js\n").classes
