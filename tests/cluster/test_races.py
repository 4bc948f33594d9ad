"""Races between the writers of pages and jobs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from acird.runtime.worker import Worker
from acird.stages.curate import advice, class_edits, deletion
from acird.stages.curate.page_edits import tag_pages
from acird.stages.ingest.intake import submit_urls
from acird.stages.learn.run_store import finish_job
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog import jobs, leases, workers
from acird.storage.catalog.embeddings import StoredEmbedding, sketch_blocks_since, store_embeddings
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.lexicon import note_languages
from acird.storage.catalog.pages import get_page, raise_revisions
from acird.storage.catalog.state import read_state, set_state
from acird.storage.catalog.submissions import Scope, add_members, create_submission, get_submission
from tests.support.contents import filed, records
from tests.support.races import OTHER_TEXT, TEXT


def test_two_parsers_make_twins_of_one_new_text(rig):
    rig.race(rig.parsing("urn:a", TEXT), rig.parsing("urn:b", TEXT), "INSERT INTO analyses")
    assert rig.directory.search("tea1").total == 1


def test_a_content_is_not_dropped_while_another_page_takes_it_up(rig):
    rig.add(TEXT)
    taking, leaving = rig.storing("urn:new", text=TEXT), rig.storing("urn:0", text=OTHER_TEXT)
    rig.race(taking, leaving, "INSERT INTO contents")
    assert [each["text"] for each in records(rig.directory)] == [OTHER_TEXT, TEXT]


def test_two_edits_of_one_page_are_both_kept(rig):
    ids = rig.add(TEXT)
    rig.race(*(partial(tag_pages, rig.system, ids, [tag]) for tag in "ab"), "UPDATE pages")
    assert records(rig.directory)[0]["tags"] == ["a", "b"]


def test_two_writers_that_create_one_address_make_one_page(rig):
    rig.race(*(rig.storing("urn:new", tags=[tag]) for tag in "ab"), "INSERT INTO pages")
    assert [each["tags"] for each in records(rig.directory)] == [["a", "b"]]


def test_a_twin_is_shown_with_filings_that_arrive_as_it_takes_over(rig):
    shown, _, last = rig.add(TEXT, TEXT, TEXT)
    class_edits.create_class(rig.system, "Tea")
    advising = partial(advice.advise, rig.system, [last], advice.Action.ADD, ["Tea"])
    rig.race(advising, partial(deletion.delete_pages, rig.system, [shown]), "INSERT INTO advice")
    assert [hit.classes for hit in rig.directory.search("tea1").pages] == [["Tea"]]


def test_a_merge_takes_along_the_page_that_is_being_filed(rig):
    rig.add(TEXT, classes=["Old", "New"])
    old_id = rig.read(rig.catalog.current).taxonomy.resolve("Old")
    merging = partial(class_edits.merge_class, rig.system, old_id, "New")
    assert rig.race(rig.storing("urn:new", classes=["Old"]), merging, "INSERT INTO filings")
    assert filed(rig.directory)["urn:new"] == ["New"]


def test_the_last_two_jobs_of_a_run_ask_for_publication(rig):
    rig.writing(partial(jobs.enqueue, payload={"model": 1}), Kind.MINE, [0, 1])()
    miner = Worker(rig.system, QueueName.LEARN, {})
    batches = [miner.claim([job_id]) for job_id in rig.due(QueueName.LEARN)]
    rig.race(*(partial(finish_job, rig.catalog, each, id) for each in batches), "DELETE FROM jobs")
    assert rig.read(jobs.has_jobs, [Kind.PUBLISH])


def test_two_parsers_of_one_crawl_keep_to_its_limit(rig):
    urls = [f"http://site.test/{name}" for name in "ab"]
    rig.directory.add(
        [
            {"url": url, "html": f'<a href="/both">Both</a> <a href="{url}/own">{url}</a>'}
            for url in urls
        ]
    )
    crawl = submit_urls(rig.system, urls, scope=Scope(depth=1, max_pages=4))
    parser = Worker(rig.system, QueueName.PARSE, PARSE_HANDLERS)
    rig.race(*(partial(parser.work_on, [each]) for each in rig.due()), "INSERT INTO pages")
    submission = rig.read(get_submission, crawl)
    assert (submission.page_count, submission.cut_short) == (4, True)
    assert len(rig.due(QueueName.FETCH)) == 2


def test_counts_lists_and_serials_take_in_both_writers(rig):
    ids, submission_id = rig.add(TEXT, OTHER_TEXT), rig.writing(create_submission, "", Scope())()
    joining = rig.writing(add_members, submission_id, ids, 0)
    rig.race(joining, joining, "UPDATE submissions")
    assert rig.read(get_submission, submission_id).page_count == 2

    rig.race(*(rig.writing(note_languages, {code}) for code in ("fi", "sv")), "INSERT INTO state")
    assert {"fi", "sv"} <= set(rig.read(read_state).languages)

    made = ([StoredEmbedding(each, "toy", b"whole", b"s")] for each in ids)
    rig.race(*(rig.writing(store_embeddings, each) for each in made), "INSERT INTO sketch_blocks")
    assert [(each.serial, each.sketches) for each in rig.read(sketch_blocks_since, 0)] == [
        (2, b"ss")
    ]


def test_nobody_waits_for_a_writer_of_other_pages_or_for_a_claim(rig):
    [page_id] = rig.add(TEXT)
    writing = rig.writing(raise_revisions, [page_id])
    assert not rig.race(writing, rig.parsing("urn:b", OTHER_TEXT), "UPDATE pages")

    rig.writing(jobs.enqueue, Kind.INDEX, [page_id])()
    due, claimed = rig.due(), []

    def claim():
        claimed.append(len(Worker(rig.system, QueueName.PARSE, {}).claim(due)))

    assert not rig.race(claim, claim, "UPDATE jobs")
    assert claimed == [0, 1]


def test_a_job_is_not_taken_from_a_silent_worker_as_it_commits(rig):
    rig.writing(jobs.enqueue, Kind.INDEX, [1])()
    silent = Worker(rig.system, QueueName.PARSE, {})
    batch = silent.claim(rig.due())
    recovering = rig.writing(workers.recover_jobs, [silent.id])
    rig.race(rig.writing(leases.still_held, batch), recovering, "FROM jobs")
    assert rig.read(leases.still_held, batch) == batch


def test_a_deadlock_is_run_again(rig):
    ids, meeting, tries = rig.add(TEXT, OTHER_TEXT), threading.Barrier(2), []
    before = [rig.read(get_page, each).revision for each in ids]

    def cross(db, first, second):
        tries.append(first)
        raise_revisions(db, [first])
        if tries.count(first) == 1:
            meeting.wait()
        raise_revisions(db, [second])

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda order: rig.catalog.write_shared(cross, *order), [ids, ids[::-1]]))
    assert len(tries) >= 3
    assert [rig.read(get_page, each).revision - 2 for each in ids] == before


def test_a_shared_write_that_changes_what_others_rely_on_waits_for_them(rig):
    [page_id] = rig.add(TEXT)
    changing = rig.writing(partial(set_state, analyser_stamp="new"))
    assert rig.race(rig.writing(raise_revisions, [page_id]), changing, "UPDATE pages")
    assert rig.read(read_state).analyser_stamp == "new"
