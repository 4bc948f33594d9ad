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


def delete_one(name):
    return lambda folder: (folder / "index" / name).unlink()


@pytest.mark.parametrize(
    "lose", [delete_all, *map(delete_one, ["owner", "pages/meta.json", "revisions.sqlite"])]
)
def test_index_files_deleted_under_two_users_are_rebuilt(directory, system, lose):
    with Directory(system.settings.data) as other:
        directory.add(texts("common"))
        assert other.search("common").total == 1
        lose(system.settings.data)
        sweep(system)
        other.add([{"url": "urn:new", "text": "common"}])
        assert directory.search("common").total == other.search("common").total == 2


@pytest.mark.parametrize("pattern", ["meta.json", "*.term", "*.idx", "*.fast"])
@pytest.mark.parametrize(
    "content", [b"", b"not an index" * 1_000, None], ids=["empty", "other", "gone"]
)
def test_a_damaged_index_is_rebuilt(tmp_path, pattern, content):
    with Directory(tmp_path) as directory:
        directory.add(texts("common"))
    [path] = (tmp_path / "index" / "pages").glob(pattern)
    path.unlink() if content is None else path.write_bytes(content)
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
        (tmp_path / "catalog.sqlite").chmod(0o644)
        with Directory(tmp_path):
            assert readable_by_others() == []
    finally:
        os.umask(old_mask)
