"""What each released version stored still opens, whole. The archives in `saved` never change."""

import json
import tarfile

import pytest

from acird import Directory
from acird.stages.operate.backup import restore
from tests.support.pages import texts
from tests.support.saved_directory import SAVED, contents

ARCHIVES = sorted(path.name for path in SAVED.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES)
def saved(request, tmp_path):
    with tarfile.open(SAVED / request.param) as archive:
        archive.extractall(tmp_path / "saved", filter="data")
    return tmp_path / "saved"


def check_whole_and_working(directory, saved):
    found, expected = contents(directory), json.loads((saved / "contents.json").read_text())
    # A later release may export more of each page, and pages that an earlier one left out.
    pages = {page["url"]: page for page in found.pop("pages")}
    for page in expected.pop("pages"):
        assert page.items() <= pages[page["url"]].items()
    assert {name: found[name] for name in expected} == expected
    directory.add(texts("canoe paddle", "canoe river", classes=["Sport/Canoeing"]))
    assert directory.learn().version == 2
    assert directory.classify(text="canoe").suggestions[0].path == "Sport/Canoeing"


def test_a_saved_data_folder_opens(saved):
    with Directory(saved) as directory:
        check_whole_and_working(directory, saved)


def test_a_saved_backup_restores(directory, saved):
    restore(directory.system, saved / "backup")
    check_whole_and_working(directory, saved)
