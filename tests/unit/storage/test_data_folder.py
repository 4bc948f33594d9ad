"""The embedded mode's files: private, and safe to lose but for the catalog."""

import os
import shutil

import pytest

from acird import Directory
from acird.runtime.upkeep import sweep
from tests.support.pages import texts


def delete_all(folder):
    for path in folder.glob("index*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def delete_the_main_file(folder):
    (folder / "index.sqlite").unlink()


@pytest.mark.parametrize("lose", [delete_all, delete_the_main_file])
def test_index_files_deleted_under_two_users_are_rebuilt(directory, system, lose):
    with Directory(system.settings.data) as other:
        directory.add(texts("common"))
        assert other.search("common").total == 1
        lose(system.settings.data)
        sweep(system)
        other.add([{"url": "urn:new", "text": "common"}])
        assert directory.search("common").total == other.search("common").total == 2


def test_a_damaged_index_is_rebuilt(tmp_path):
    with Directory(tmp_path) as directory:
        directory.add(texts("common"))
    (tmp_path / "index.sqlite").write_bytes(b"not an index" * 1_000)
    with Directory(tmp_path) as directory:
        assert directory.search("common").total == 1


def test_files_are_private_even_in_a_folder_that_is_not(tmp_path):
    def readable_by_others():
        return [path.name for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077]

    old_mask = os.umask(0o022)
    try:
        with Directory(tmp_path) as directory:
            directory.add(texts("private"))
            assert readable_by_others() == []
        for name in ("catalog.sqlite", "index.sqlite"):
            (tmp_path / name).chmod(0o644)
        with Directory(tmp_path):
            assert readable_by_others() == []
    finally:
        os.umask(old_mask)
