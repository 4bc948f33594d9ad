"""A folder as a source."""

import os
import shutil

import pytest

from acird.errors import ConflictError
from acird.stages.curate.deletion import delete_pages, undelete_pages
from acird.stages.sources import folder_scan
from acird.stages.sources.reports import describe_source
from tests.support.contents import filed
from tests.support.crawling import where
from tests.support.sources import add, article, counts, run, searchable


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "hr" / "a share"
    (root / "hr").mkdir(parents=True)
    for path in ("a", "b", "c", "hr/d"):
        (root / f"{path}.html").write_text(article(path[-1]))
    return root


def test_a_folder_is_kept_current(directory, system, folder):
    (folder / "photo.png").touch()
    (folder / "link.html").symlink_to(folder / "a.html")
    assert counts(add(system, folder, rules=["/hr/*=HR"])) == {"new": 4, "refused": 2}
    assert [url[-6:] for url, paths in filed(directory).items() if paths] == ["d.html"]
    (folder / "a.html").write_text(article("amended"))
    (folder / "b.html").unlink()
    (folder / "e.html").write_text(article("e"))
    (folder / "broken.pdf").write_text("%PDF-")
    expected = {"new": 1, "changed": 1, "unchanged": 2, "gone": 1, "refused": 2, "failed": 1}
    assert counts(run(system)) == expected
    assert (run(system).removed, searchable(directory)) == (1, {"amended", "c", "d", "e"})


def test_a_page_that_is_brought_back_is_its_sources_again(directory, system, folder):
    add(system, folder, rules=["/hr/*=HR"])
    file = folder / "hr/d.html"
    page_id = where(system, file.as_uri()).id
    delete_pages(system, [page_id])
    assert (counts(run(system)), describe_source(system.catalog, 1).pages) == ({"unchanged": 3}, 3)
    directory.sources.edit(1, rules={"/hr/*": "Staff"})
    undelete_pages(system, [page_id, page_id])
    assert describe_source(system.catalog, 1).pages == 4
    assert directory.page(page_id).classes == ["Staff"]
    file.unlink()
    assert (run(system, prune=True).removed, searchable(directory)) == (1, {"a", "b", "c"})


def test_a_file_with_the_same_time_and_size_is_not_read_again(directory, system, folder):
    add(system, folder)
    before = (folder / "a.html").stat()
    (folder / "a.html").write_text(article("z"))
    os.utime(folder / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (counts(run(system)), searchable(directory)) == ({"unchanged": 4}, set("abcd"))


@pytest.mark.parametrize("trouble", ["down", "empty"])
def test_an_unmounted_folder_loses_nothing(directory, system, folder, trouble):
    add(system, folder)
    shutil.rmtree(folder)
    if trouble == "empty":
        folder.mkdir()
    assert [run(system).trouble for _ in range(2)] == [trouble] * 2
    assert searchable(directory) == set("abcd")


def test_a_share_unmounted_from_inside_the_folder_loses_nothing(
    directory, system, folder, monkeypatch
):
    monkeypatch.setattr(folder_scan, "_device_of", lambda p: p.name == "d.html" and p.exists())
    add(system, folder)
    (folder / "hr/d.html").unlink()
    [page] = [run(system) for _ in range(2)][-1].pages
    assert (page.outcome, "not mounted" in page.cause) == ("failed", True)
    assert searchable(directory) == set("abcd")


def test_deleted_files_stay_deleted_and_imported_ones_stay(directory, system, folder):
    directory.import_file(folder / "a.html")
    add(system, folder)
    delete_pages(system, [where(system, (folder / "b.html").as_uri()).id])
    (folder / "a.html").rename(folder.parent / "away")
    for _ in range(2):
        run(system)
    assert searchable(directory) == set("acd")
    assert where(system, (folder / "a.html").as_uri()).link == "dead"
    (folder.parent / "away").rename(folder / "a.html")
    run(system)
    assert where(system, (folder / "a.html").as_uri()).link != "dead"


def test_a_run_that_keeps_crashing_shows_as_trouble_and_goes_on_later(system, folder, monkeypatch):
    add(system, folder)
    with monkeypatch.context() as patch:
        patch.setattr(folder_scan, "files_in", None)
        with pytest.raises(ConflictError, match="TypeError"):
            run(system)
    assert describe_source(system.catalog, 1).state == "trouble"
    assert counts(run(system)) == {"unchanged": 4}


@pytest.mark.parametrize("is_there", [True, False])
def test_a_page_brought_back_during_a_run_is_dead_only_if_its_file_is_gone(
    system, folder, monkeypatch, is_there
):
    add(system, folder)
    file, scan = folder / "a.html", folder_scan.FolderScan.run
    page_id = where(system, file.as_uri()).id
    delete_pages(system, [page_id])
    if not is_there:
        file.unlink()

    def scan_and_bring_back(self):
        scan(self)
        undelete_pages(system, [page_id])

    monkeypatch.setattr(folder_scan.FolderScan, "run", scan_and_bring_back)
    assert run(system).gone == (not is_there)
    assert (where(system, file.as_uri()).link == "dead") == (not is_there)
