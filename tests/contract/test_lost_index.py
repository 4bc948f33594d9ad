"""The index is only a copy. When it is lost or is another catalog's, it is made again."""

from types import SimpleNamespace

import pytest

from acird import Directory
from acird.errors import BackendDownError, ConflictError
from acird.runtime.index_pages import from_catalog
from acird.runtime.index_sync import ensure_index, index_stored, rebuild_index
from acird.runtime.upkeep import sweep
from acird.stages.curate.deletion import delete_pages, purge_pages
from acird.stages.operate import backup
from acird.stages.operate.index_status import ask_to_rebuild
from acird.stages.retrieve.search import search_pages
from tests.support.pages import texts


def test_an_index_that_is_dropped_while_in_use_comes_back(learned, system):
    before = learned.search("regatta")
    system.index.drop()
    with pytest.raises(BackendDownError, match="will be rebuilt"):
        learned.search("regatta")
    sweep(system)
    meanwhile = search_pages(system, "regatta")
    assert (meanwhile.total, meanwhile.rebuilding, before.rebuilding) == (0, True, False)
    assert learned.search("regatta") == before


def test_another_catalogs_index_is_replaced_but_never_fought_over(directory, system):
    def lose_to(owner):
        system.index.drop()
        system.index.create(owner)

    directory.add(texts("regatta"))
    lose_to("another")
    sweep(system)
    assert directory.search("regatta").total == 1
    lose_to("another")
    if system.index.is_shared:
        with pytest.raises(ConflictError, match="ACIRD_PREFIX"):
            sweep(system)
    ensure_index(system.catalog, system.index, force=system.index.is_shared)
    assert directory.search("regatta").total == 1


def test_a_restore_cut_off_after_its_commit_never_serves_the_old_index(
    directory, system, tmp_path, monkeypatch
):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    directory.add(texts("saved", "saved too"))
    backup.back_up(system.catalog, tmp_path / "backup")
    directory.add(texts("overwritten", "overwritten too", "overwritten as well"))
    assert directory.search("overwritten").total == 3
    monkeypatch.setattr(backup, "ensure_index", interrupt)
    with pytest.raises(KeyboardInterrupt):
        backup.restore(system, tmp_path / "backup", replace=True)
    assert directory.search("overwritten").total == 0
    with Directory(tmp_path / "data") as reopened:
        assert reopened.search("saved").total == 2


def test_a_write_that_arrives_after_a_delete_and_a_reindex_is_refused(directory, system):
    directory.add(texts("regatta"))
    [late] = from_catalog(system.catalog, [1])
    delete_pages(system, [1])
    rebuild_index(system.catalog, system.index)
    system.index.put(late)
    assert directory.search("regatta").total == 0


@pytest.mark.parametrize("remove", [delete_pages, purge_pages])
def test_a_writer_that_stalls_until_the_index_is_new_takes_its_write_back(
    directory, system, remove
):
    def put_late(pages):
        remove(system, [1])
        ask_to_rebuild(system)
        system.index.put(pages)

    directory.add(texts("regatta"))
    index_stored(system.catalog, SimpleNamespace(put=put_late), [1])
    assert directory.search("regatta").total == 0
