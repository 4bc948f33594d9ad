import json

import pytest

from acird import Directory
from acird.errors import InputError
from acird.stages.ingest.intake import submit_urls
from acird.storage.catalog.submissions import Scope
from tests.support.contents import exported, filed, paths, records
from tests.support.read_files import zip_of

BIRDS, BAKING, UNKNOWN = (f"http://v.test/{n}" for n in range(3))
VOCABULARY = f"<{BIRDS}>\tbirds\n<{BAKING}>\tbaking\n"
LINES = [
    {"text": "Owls hunt", "subjects": [{"uri": BIRDS, "label": "linnut"}]},
    {
        "document_id": "2",
        "metadata": {"title": "Loaf"},
        "subjects": [{"label": "baking"}, {"uri": BIRDS}],
    },
]
FOLDER = {
    "a.txt": "Owls hunt",
    "a.tsv": f"<{BIRDS}>\tlinnut\n",
    "b.txt": "Loaf",
    "b.key": "baking\nbirds\n",
}
EXPECTED = [["birds"], ["baking", "birds"]]


@pytest.mark.parametrize(
    "corpus",
    [
        f"text,subject_uris\nOwls hunt,<{BIRDS}>\nLoaf,<{BAKING}> <{BIRDS}>\n",
        f"document_id,text,subject_uris\n1,Owls hunt,{BIRDS}\n2,Loaf,{BAKING} {BIRDS}\n",
        "\n".join(map(json.dumps, LINES)),
        zip_of(FOLDER),
    ],
    ids=["csv", "csv with ids", "json lines", "zipped folder"],
)
def test_a_corpus_gives_filed_pages(directory, load, corpus):
    load(VOCABULARY)
    assert (load(corpus).imported, load(corpus).imported) == (2, 0)
    assert (list(filed(directory).values()), paths(directory)) == (EXPECTED, ["baking", "birds"])


@pytest.mark.parametrize(
    "files", [FOLDER, {f"{n}.json": json.dumps(each) for n, each in enumerate(LINES)}]
)
def test_a_folder_gives_filed_pages(directory, load, tmp_path, files):
    load(VOCABULARY)
    (tmp_path / "corpus").mkdir()
    for name, content in files.items():
        (tmp_path / "corpus" / name).write_text(content)
    assert directory.import_file(tmp_path / "corpus").rows == 2
    assert list(filed(directory).values()) == EXPECTED


def test_other_files_beside_a_text_are_not_its_subjects(directory, tmp_path):
    (folder := tmp_path / "in").mkdir()
    files = {
        "a.txt": "A",
        "a.tsv": "x\ty\n1\t2\n",
        "b.txt": "B",
        "b.key": "-----BEGIN KEY-----\nAb\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    assert (directory.import_file(folder).imported, paths(directory)) == (3, [])


@pytest.mark.parametrize("unknown", [UNKNOWN, f"<{UNKNOWN}>", "urn:v:9"])
def test_an_unknown_uri_never_becomes_a_class(directory, load, unknown):
    load(VOCABULARY)
    pages = [{"url": "urn:a", "classes": [unknown]}, {"url": "urn:b", "classes": [unknown, BIRDS]}]
    report = load(json.dumps(pages))
    assert f"no class has the URI {unknown.strip('<>')}" in report.skips[0].reason
    assert unknown.strip("<>") in report.notes[0]
    with pytest.raises(InputError, match="no class has the URI"):
        submit_urls(directory.system, ["http://a.test/"], [unknown], Scope(), "")
    assert (filed(directory), paths(directory)) == ({"urn:b": ["birds"]}, ["baking", "birds"])


def test_an_exported_corpus_fits_the_exported_vocabulary(directory, load, tmp_path):
    html = "<title>Owls</title><script>code()</script><p>They\thunt</p><p>voles"
    directory.add(
        [
            {"url": "urn:a", "html": html, "classes": ["Nature/Birds", "Night"]},
            {"url": "urn:b", "title": "Loaf", "description": "Slow\nrise", "classes": ["Food"]},
            {"url": "urn:c", "text": "Not filed"},
        ]
    )
    with Directory(tmp_path / "copy") as copy:
        load(exported(directory, "annif-vocabulary"), into=copy)
        load(exported(directory, "annif"), into=copy)
        assert {each["text"]: each["classes"] for each in records(copy)} == {
            "Owls They hunt voles": ["Birds", "Night"],
            "Loaf Slow rise": ["Food"],
        }
