"""Sources and submissions' counts, on every back end."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from acird.errors import ConflictError
from acird.formats.records import Record
from acird.stages.curate.deletion import delete_pages
from acird.stages.ingest.intake import submit_records, submit_urls
from acird.stages.ingest.submissions import cancel_submission, follow_submission, retry_submission
from acird.stages.operate import backup, job_control
from acird.stages.sources import edits, reports, runs
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog.submission_counts import Standing
from tests.support.crawling import crawl, crawlers, wait_for, where
from tests.support.sites import Answer
from tests.support.sources import LivingSite, add, counts, edit, run, searchable, sitemap


def standings(submission):
    found = {
        each.value: getattr(submission, each) for each in Standing if getattr(submission, each)
    }
    assert sum(found.values()) == submission.total
    return found


def test_a_schedule_fires_once_however_many_ask(system, tmp_path, monkeypatch):
    def runs_after(days):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda now=time.time: now() + days * 86_400)
            with ThreadPoolExecutor(4) as threads:
                for _ in range(4):
                    threads.submit(runs.start_due_runs, system.catalog, system.broker)
        return len(reports.list_runs(system.catalog, 1))

    (tmp_path / "empty").mkdir()
    add(system, tmp_path / "empty", every=2)
    assert runs_after(1) == 1
    edit(system, paused=True)
    assert runs_after(3) == 1
    edit(system, paused=False)
    assert (runs_after(3), runs_after(9)) == (2, 2)


def test_a_source_is_added_once(system, site):
    first, again = (edits.add_source(system, site / "", SourceSettings()) for _ in range(2))
    assert (again.id, again.running.id) == (first.id, first.running.id)
    with pytest.raises(ConflictError, match="already source 1"):
        edits.add_source(system, site / "", SourceSettings(depth=2))


def test_removing_a_source_takes_only_what_it_alone_found(directory, system, site):
    web = LivingSite(site)
    web.publish("a", "b", "c")
    web.pages["map.xml"] = sitemap(web / "b")
    crawl(system, web / "a")
    with crawlers(system):
        add(system, web / "")
        add(system, web / "map.xml", rules=["*=Kept"])
    assert dict(edits.remove_source(system, 1, with_pages=True)) == {"removed": 2, "kept": 2}
    assert dict(edits.remove_source(system, 2)) == {"removed": 0, "kept": 1}
    assert (searchable(directory), where(system, web / "b").classes) == ({"a", "b"}, ["Kept"])
    assert reports.list_sources(system.catalog) == []


def test_a_backup_holds_sources_rules_and_what_they_remember(directory, system, site, tmp_path):
    web = LivingSite(site)
    web.publish("a", "b", "c")
    with crawlers(system):
        add(system, web / "", every=3, rules=["/a=First"], exclude=["/x"])
        delete_pages(system, [where(system, web / "b").id])
        del web.pages["c"]
        run(system)
    before = reports.list_sources(system.catalog)
    backup.back_up(system.catalog, tmp_path / "backup")
    edits.remove_source(system, 1, with_pages=True)
    backup.restore(system, tmp_path / "backup", replace=True)
    assert reports.list_sources(system.catalog) == before
    with crawlers(system):
        assert counts(run(system)) == {"unchanged": 2, "gone": 1, "removed": 1}
    assert searchable(directory) == {"front", "a"}


def test_a_submissions_outcomes_add_up_whatever_befalls_its_pages(system, site):
    site["/ok"], site["/unwanted"] = "good words", "other words"
    site["/wall"] = "<title>Sign in</title><form><input type=password></form>"
    done = crawl(system, *(site / path for path in ("ok", "unwanted", "wall", "404", "404b")))
    assert standings(done) == {"done": 2, "suspect": 1, "failed": 2}
    assert job_control.discard_jobs(system.catalog) == 2
    delete_pages(system, [where(system, site / "unwanted").id])
    later = follow_submission(system.catalog, done.id)
    assert standings(later) == {"done": 1, "suspect": 1, "failed": 2, "deleted": 1}
    assert {each.cause for each in later.failures} == {"HTTP 404 Not Found"}
    assert [each.url for each in later.suspects] == [site / "wall"]


def test_a_stopped_submission_keeps_its_total(directory, system, site):
    directory.add([{"url": site / "given", "text": "given words"}])
    site["/ok"] = "good words"
    crawl(system, site / "ok")
    submission_id = submit_urls(system, [site / path for path in ("given", "ok", "x", "y")])
    for _ in range(2):
        cancel_submission(system.catalog, submission_id)
    assert standings(wait_for(system, submission_id)) == {"done": 1, "stopped": 3}


def test_cancelling_spares_the_fetches_that_an_import_waits_for(system, site):
    def imported(path):
        return submit_records(system, [Record.read({"url": site / path})])

    imported("before")
    cancelled = submit_urls(system, [site / path for path in ("before", "after", "own")])
    imported("after")
    assert standings(cancel_submission(system.catalog, cancelled)) == {"pending": 2, "stopped": 1}


@pytest.mark.parametrize("status", [429, 503])
def test_held_pages_are_all_counted_and_can_be_tried_now(directory, system, site, status):
    site.fallback = Answer(status=status, headers={"Retry-After": "3600"})
    with crawlers(system):
        held = wait_for(system, submit_urls(system, [site / n for n in range(25)]))
        assert standings(held) == {"postponed": 25}
        assert all(each.cause and each.retry_at.timestamp() > time.time() for each in held.failures)
        now = directory.status()
        assert now.queues["fetch"].held == len(job_control.failed_jobs(system.catalog)) == 25
        assert all(each.next_try_at for each in now.failures)
        site.fallback = lambda visit: f"page {visit.path}"
        if status == 429:
            retry_submission(system.catalog, system.broker, held.id)
        else:
            job_control.retry_jobs(system.catalog, system.broker)
        assert standings(wait_for(system, held.id)) == {"done": 25}
