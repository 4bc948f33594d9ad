import pytest
from filelock import FileLock

from acird.stages.retrieve.search import search_pages
from acird.storage.index import patience
from tests.support.pages import texts


@pytest.mark.parametrize(
    ("change", "query"),
    [
        (lambda directory: directory.advise(1, "move", "Boats"), "class:Boats"),
        (lambda directory: directory.edit(1, tags=["yachts"]), "tag:yachts"),
    ],
)
def test_a_change_outlasts_a_process_that_keeps_the_index_locked(
    directory, system, monkeypatch, change, query
):
    monkeypatch.setattr(patience, "_IMPATIENT_SECONDS", 0.05)
    directory.add(texts("regatta"))
    directory.classes.create("Boats")
    waits, acquire = [], FileLock.acquire

    def noting_the_wait(lock, *arguments, **options):
        waits.append(lock.timeout)
        assert lock.timeout < 1
        return acquire(lock, *arguments, **options)

    with FileLock(system.settings.data / "index.lock"), monkeypatch.context() as patch:
        patch.setattr(FileLock, "acquire", noting_the_wait)
        change(directory)
        assert search_pages(system, query).total == 0
    assert waits == [0.05]
    assert directory.search(query).total == 1
