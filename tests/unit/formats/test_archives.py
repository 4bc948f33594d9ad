import json

import pytest

from acird import limits
from tests.support.contents import exported, filed, paths, records
from tests.support.documents import pdf_of, workbook_of
from tests.support.read_files import zip_of

OWLS, BREAD = "https://birds.example/owls", "https://cook.example/bread"


def test_an_export_in_several_files(directory, load):
    highlights = [{"url": OWLS, "title": "Owls", "highlights": [{"quote": "A vole"}]}]
    content = zip_of(
        {
            "part_000000.csv": f"title,url,tags,status\nOwls,{OWLS},birds,unread\nNone,,,\n",
            "part_000001.xlsx": workbook_of([["url", "class"], [BREAD, "Baking"]]),
            "annotations/part_000000.json": json.dumps(highlights),
            "index.html": "<html>About this export",
            "History.json": json.dumps({"history": [{"url": "https://seen.example/"}]}),
            "Passwords.csv": "Title,URL,Password\nBank,https://bank.example/,secret\n",
            "__MACOSX/._part_000000.csv": b"\0\5",
        }
    )
    report = load(content, "export.zip")
    assert filed(directory) == {OWLS: ["birds"], BREAD: ["Baking"]}
    assert (records(directory)[0]["description"], report.unread_fields) == ("A vole", ["status"])
    [faulty] = [skip for skip in report.skips if skip.is_error]
    assert (faulty.file.endswith("export.zip/part_000000.csv"), faulty.line) == (True, 3)
    assert report.skipped == 4
    before = exported(directory)
    assert (load(content).imported, exported(directory)) == (0, before)


def test_omnivores_articles_join_their_records(reading):
    listed = [{"slug": "owls", "url": OWLS, "labels": ["birds"]}, {"slug": "none", "url": BREAD}]
    files = {"content/owls.html": "<p>They hunt", "highlights/owls.md": "> hunt"}
    read = reading(zip_of(files | {"metadata_0_to_20.json": json.dumps(listed)}))
    assert (read.column("html"), read.column("description")) == (
        ["<p>They hunt", None],
        ["> hunt", None],
    )
    assert (read.column("classes"), read.skips) == ([["birds"], None], [])


def test_a_zipped_folder_of_documents(directory, load):
    files = {
        "Birds/a.pdf": pdf_of("Puffins"),
        "Birds/b.txt": "Wrens\nTits",
        "鳥/c.html": "<h1>Owls</h1>",
    }
    files |= {"鳥/c_files/frame.html": "<p>Advert", "d.csv": "a,b\n1,2", "e.jpg": b"\xff\0\0\0"}
    content = zip_of({f"Papers/{name}": held for name, held in files.items()})
    report = load(content)
    assert (report.imported, report.skipped, report.errors) == (4, 1, 0)
    assert (paths(directory), load(content).imported) == (["Birds", "鳥"], 0)


def test_a_vocabulary_is_read_before_its_corpus(directory, load):
    load(zip_of({"a.tsv": "Owls hunt\t<urn:v:1>\n", "b.tsv": "<urn:v:1>\tbirds\n"}))
    assert list(filed(directory).values()) == [["birds"]]


def damaged(content):
    return content[:45] + bytes(8) + content[53:]


def encrypted(content):
    at = content.index(b"PK\1\2") + 8
    return content[:at] + b"\1" + content[at + 1 :]


LINKS = zip_of({"a.csv": "url\n" + "".join(f"{OWLS}/{n}\n" for n in range(50))})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINKS[:-30], "cut short"),
        (damaged(LINKS), "cannot be unpacked"),
        (encrypted(LINKS), "encrypted"),
        (zip_of({}), "holds no files"),
        (zip_of({"inner.zip": LINKS}), "inside an archive"),
        (zip_of({"a.csv": f"{OWLS},Owls,Birds\n"}), "add a first row"),
        (zip_of({"a.bin": bytes(100)}), "not in a format"),
    ],
    ids=range(7),
)
def test_an_archive_that_gives_nothing_says_why(reading, content, cause):
    read = reading(content)
    [reason] = [read.refusal] if read.refusal else [s.reason for s in read.skips if s.is_error]
    assert (cause in reason, read.pages) == (True, [])


def test_an_archive_is_held_to_its_limit(reading, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1_000)
    assert "past the limit" in reading(LINKS).refusal
