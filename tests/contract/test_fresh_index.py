"""A person's change shows in their next search, even if a worker is first to take its job."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from acird.runtime.worker import Worker
from acird.stages.operate.job_control import set_paused
from acird.stages.parse import handlers
from acird.stages.retrieve.search import search_pages
from acird.stages.sources import edits
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog import jobs, leases
from acird.storage.catalog.job_kinds import Kind, QueueName
from tests.support.pages import texts
from tests.support.sources import add

# The change, a query, and how many pages that finds afterwards.
BY_INDEXING = {
    "advice": (lambda d: d.advise(1, "move", "Boats"), "class:Boats", 1),
    "undo": (lambda d: d.undo(), "class:Old", 0),
    "delete": (lambda d: d.delete(1), "regatta", 0),
    "undelete": (lambda d: d.undelete(2), "harbour", 1),
    "merge": (lambda d: d.classes.merge("Sport", "Boats"), "class:Boats", 1),
}


@pytest.fixture
def filed(directory):
    directory.add(texts("regatta", "harbour", classes=["Sport"]))
    directory.classes.create("Boats")
    directory.classes.create("Old")
    directory.delete(2)
    directory.advise(1, "add", "Old")
    return directory


@contextmanager
def rival_of(system, monkeypatch):
    """A worker that takes every job just before a person's own process looks. Yields its batches."""
    due_jobs_of, batches = jobs.due_jobs_of, []

    def after_the_rival(*arguments):
        with system.catalog.read() as db:
            due = jobs.due_jobs(db, QueueName.PARSE, 100)
        while batch := worker.claim(due):
            batches.append(batch)
        return due_jobs_of(*arguments)

    with Worker(system, QueueName.PARSE, {}, keeps_up=False) as worker:
        monkeypatch.setattr(jobs, "due_jobs_of", after_the_rival)
        yield batches


@pytest.mark.parametrize("name", BY_INDEXING)
def test_a_change_shows_although_a_stalled_worker_holds_its_job(filed, system, monkeypatch, name):
    change, query, found = BY_INDEXING[name]
    monkeypatch.setattr(handlers, "_PATIENCE_SECONDS", 0.1)
    assert search_pages(system, query).total != found
    with rival_of(system, monkeypatch) as batches:
        change(filed)
        assert batches
        assert search_pages(system, query).total == found


def while_waiting(monkeypatch, work):
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: work())
    monkeypatch.setattr(handlers, "time", clock)


def test_an_edit_waits_for_the_worker_that_took_its_page(filed, system, monkeypatch):
    with rival_of(system, monkeypatch) as batches:
        while_waiting(monkeypatch, lambda: handlers.parse_pages(system, batches.pop()))
        filed.edit(1, tags=["yachts"])
        assert search_pages(system, "tag:yachts").total == 1


def test_an_edit_is_read_after_the_older_run_that_was_under_way(filed, system, monkeypatch):
    system.catalog.write_shared(jobs.enqueue, Kind.PARSE, [1])
    with Worker(system, QueueName.PARSE, {}, keeps_up=False) as worker:
        with system.catalog.read() as db:
            due = jobs.due_jobs(db, QueueName.PARSE, 1)
        older = worker.claim(due)
        while_waiting(monkeypatch, lambda: system.catalog.write_shared(leases.finish, older))
        filed.edit(1, tags=["yachts"])
        assert search_pages(system, "tag:yachts").total == 1


def test_a_paused_queue_is_neither_waited_for_nor_passed_by(filed, system, monkeypatch):
    set_paused(system.catalog, system.broker, QueueName.PARSE, paused=True)
    while_waiting(monkeypatch, pytest.fail)
    filed.edit(1, tags=["yachts"])
    filed.advise(1, "move", "Boats")
    assert search_pages(system, "class:Boats").total == 0


def test_a_sources_new_rules_and_its_removal_show_with_no_worker(system, tmp_path):
    (folder := tmp_path / "share").mkdir()
    (folder / "race.txt").write_text("The regatta starts at noon.")
    add(system, folder, rules=["race=Sport"])
    edits.edit_source(system, 1, SourceSettings(rules=["race=Boats"]))
    assert [search_pages(system, f"class:{name}").total for name in ("Sport", "Boats")] == [0, 1]
    edits.remove_source(system, 1, with_pages=True)
    assert search_pages(system, "regatta").total == 0
