"""Races of cancelling, purging, sources, proposals and settings with each other and the workers."""

from contextlib import suppress
from functools import partial

import pytest

from acird.errors import ConflictError, NotFoundError
from acird.runtime.schedule import learn_now, request_learning
from acird.runtime.worker import Worker
from acird.stages.curate import class_edits, deletion, proposals
from acird.stages.curate.keywords import KeywordAction, advise_keyword
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.link_rot import check_links
from acird.stages.ingest.submissions import cancel_submission, follow_submission
from acird.stages.learn.handlers import LEARN_HANDLERS
from acird.stages.learn.run_store import finish_job
from acird.stages.learn.versions import ask_to_learn
from acird.stages.operate import job_control, preferences
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.sources.edits import add_source, edit_source, remove_source
from acird.stages.sources.runs import start_due_runs, start_runs, stop_run
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog import jobs, leases, runs, tokens
from acird.storage.catalog.job_kinds import Cause, Kind, QueueName
from acird.storage.catalog.models import newest_version
from acird.storage.catalog.pages import find_page, raise_revisions
from acird.storage.catalog.proposals import store_proposal
from acird.storage.catalog.sign_ons import claim_name
from acird.storage.catalog.sources import get_source
from acird.storage.catalog.state import read_state
from acird.storage.catalog.submissions import Scope
from tests.support.contents import filed
from tests.support.fetches import serve
from tests.support.races import OTHER_TEXT, TEXT

FRONT, LINKED = "http://site.test/", "http://site.test/linked"
LINKING = f'<p>{TEXT} <a href="{LINKED}">more</a>'


def parsing_all(rig):
    return partial(Worker(rig.system, QueueName.PARSE, PARSE_HANDLERS).work_on, rig.due())


def crawl_from_front(rig):
    """Start a crawl whose next parse finds the linked page. Returns its submission."""
    rig.directory.add([{"url": FRONT, "html": LINKING}])
    return submit_urls(rig.system, [FRONT], scope=Scope(depth=1))


@pytest.mark.parametrize("is_cancel_first", [True, False])
def test_a_cancelled_crawl_gains_no_page(rig, is_cancel_first):
    cancelling = partial(cancel_submission, rig.catalog, crawl_from_front(rig))
    if is_cancel_first:
        rig.race(cancelling, parsing_all(rig), "UPDATE submissions")
    else:
        rig.race(parsing_all(rig), cancelling, "INSERT INTO pages")
    assert (rig.read(find_page, LINKED), rig.due(QueueName.FETCH)) == (None, set())


def test_a_cancel_spares_the_page_that_another_crawl_is_taking_up(rig):
    cancelling = partial(cancel_submission, rig.catalog, submit_urls(rig.system, [LINKED]))
    crawl_from_front(rig)
    rig.race(parsing_all(rig), cancelling, "INSERT INTO submission_pages")
    assert rig.read(find_page, LINKED)
    assert len(rig.due(QueueName.FETCH)) == 1


def test_a_check_of_all_links_leaves_out_the_page_that_is_being_deleted(rig):
    rig.directory.add([{"url": FRONT}])
    deleting = partial(deletion.delete_pages, rig.system, [rig.read(find_page, FRONT).id])
    rig.race(deleting, partial(check_links, rig.catalog, rig.system.broker), "UPDATE pages")
    assert rig.due(QueueName.FETCH) == set()


def test_a_run_of_learning_that_begins_during_a_purge_counts_as_tainted(rig):
    page_id, _ = rig.add(TEXT, OTHER_TEXT, classes=["Tea"])
    rig.writing(learn_now)()
    miner = Worker(rig.system, QueueName.LEARN, LEARN_HANDLERS)
    beginning = partial(miner.work_on, rig.due(QueueName.LEARN))
    rig.race(beginning, partial(deletion.purge_pages, rig.system, [page_id]), "INSERT INTO models")
    assert rig.read(read_state).purged_model == rig.read(newest_version) > 0


def test_no_job_of_a_discarded_run_is_left(rig):
    rig.writing(jobs.enqueue, Kind.TRAIN, [0, 1])()
    miner = Worker(rig.system, QueueName.LEARN, {})
    [failing], sound = (miner.claim([job_id]) for job_id in rig.due(QueueName.LEARN))
    rig.writing(leases.fail, failing, Cause("broken", "it broke"))()
    ending = partial(finish_job, rig.catalog, sound, lambda db: jobs.enqueue(db, Kind.MINE, [0]))
    rig.race(ending, partial(job_control.discard_jobs, rig.catalog), "DELETE FROM jobs")
    assert not rig.read(jobs.has_jobs, [Kind.TRAIN, Kind.MINE])


def test_a_job_that_is_being_retried_is_not_counted_as_discarded(rig):
    submission_id = submit_urls(rig.system, [FRONT])
    [job] = Worker(rig.system, QueueName.FETCH, {}).claim(rig.due(QueueName.FETCH))
    rig.writing(leases.fail, job, Cause("broken", "it broke"))()
    retrying = partial(job_control.retry_jobs, rig.catalog, rig.system.broker)
    rig.race(retrying, partial(job_control.discard_jobs, rig.catalog), "UPDATE jobs")
    serve(rig.system, {FRONT: TEXT})
    assert follow_submission(rig.catalog, submission_id).done == 1


def test_an_edit_does_not_put_off_the_learning_that_is_being_asked_for(rig):
    asking = partial(ask_to_learn, rig.catalog, rig.system.broker)
    rig.race(asking, rig.writing(request_learning, 600), "INSERT INTO jobs")
    assert rig.due(QueueName.LEARN)


def test_two_queues_are_paused_at_once(rig):
    pause = partial(job_control.set_paused, rig.catalog, rig.system.broker, paused=True)
    rig.race(partial(pause, QueueName.FETCH), partial(pause, QueueName.LEARN), "INSERT INTO state")
    assert rig.read(read_state).paused == ["fetch", "learn"]


def test_each_editor_of_a_keyword_is_told_what_they_replaced(rig):
    class_id, replaced = class_edits.create_class(rig.system, "Tea").id, set()

    def advising(action):
        replaced.add(advise_keyword(rig.catalog, rig.system.settings, class_id, "leaf", action))

    pinning, banning = (partial(advising, each) for each in (KeywordAction.PIN, KeywordAction.BAN))
    rig.race(pinning, banning, "INSERT INTO keyword_advice")
    assert replaced == {KeywordAction.RESET, KeywordAction.PIN}


def test_a_proposal_that_is_being_dismissed_is_not_accepted(rig):
    class_edits.create_class(rig.system, "Tea")
    rig.writing(store_proposal, None, "Tea", ["tea"], rig.add(TEXT))()
    [proposal] = proposals.list_proposals(rig.catalog)

    def accepting():
        with suppress(NotFoundError):
            proposals.accept_proposal(rig.system, proposal.id)

    dismissing = partial(proposals.dismiss_proposal, rig.catalog, proposal.id)
    rig.race(dismissing, accepting, "UPDATE proposals")
    assert not filed(rig.directory).get("urn:0")


def test_a_token_does_not_take_the_name_of_a_person_who_is_signing_in(rig):
    def creating():
        with suppress(ConflictError):
            rig.writing(tokens.create_token, "desk", tokens.Role.READER)()

    rig.race(rig.writing(claim_name, "one", "desk", ""), creating, "INSERT INTO person_names")
    assert rig.read(tokens.list_tokens) == []


def test_two_crawlers_do_not_book_one_turn(rig):
    turns = []

    def booking():
        turns.extend(rig.system.broker.take_turns([("site.test", 600)]))

    rig.race(booking, booking, "INSERT INTO host_turns")
    assert sorted(turn.is_taken for turn in turns) == [False, True]


def test_two_edits_of_one_source_are_both_kept(rig):
    source_id = add_source(rig.system, FRONT, SourceSettings(paused=True)).id
    edits = (SourceSettings(depth=3), SourceSettings(every=5))
    rig.race(*(partial(edit_source, rig.system, source_id, e) for e in edits), "UPDATE sources")
    settings = rig.read(get_source, source_id).settings
    assert (settings.depth, settings.every) == (3, 5)


@pytest.mark.parametrize("start", [start_runs, start_due_runs])
def test_a_source_that_two_start_runs_once(rig, start):
    source_id = add_source(rig.system, FRONT, SourceSettings(paused=True)).id
    edit_source(rig.system, source_id, SourceSettings(paused=False))
    rig.directory.add([{"url": FRONT}])
    starting = partial(start, rig.catalog, rig.system.broker)
    rig.race(starting, starting, "INSERT INTO runs")
    assert len(rig.read(runs.runs_of, source_id)) == 1


def test_a_removed_source_leaves_the_page_that_another_is_taking_up(rig):
    source_id = add_source(rig.system, LINKED, SourceSettings()).id
    serve(rig.system, {LINKED: OTHER_TEXT})
    rig.directory.add([{"url": FRONT, "html": LINKING}])
    add_source(rig.system, FRONT, SourceSettings())
    removing = partial(remove_source, rig.system, source_id, with_pages=True)
    rig.race(parsing_all(rig), removing, "INSERT INTO source_pages")
    assert rig.read(find_page, LINKED)


def test_a_parser_outlives_the_source_that_is_being_removed(rig):
    rig.directory.add([{"url": FRONT, "html": LINKING}])
    source_id = add_source(rig.system, FRONT, SourceSettings()).id
    forgetting = rig.writing(runs.forget_submissions, source_id)
    rig.race(forgetting, parsing_all(rig), "DELETE FROM submissions")
    assert rig.read(find_page, LINKED) is None


def test_none_of_these_waits_for_a_writer_of_another_page(rig):
    busy, other = rig.add(TEXT, OTHER_TEXT, classes=["Tea"])
    system, catalog, broker = rig.system, rig.catalog, rig.system.broker
    class_id = rig.read(catalog.current).taxonomy.resolve("Tea")

    def operating():
        source_id = add_source(system, FRONT, SourceSettings()).id
        edit_source(system, source_id, SourceSettings(rules=["*=Tea"]))
        start_runs(catalog, broker)
        stop_run(catalog, broker, source_id)
        remove_source(system, source_id)
        cancel_submission(catalog, check_links(catalog, broker))
        job_control.retry_jobs(catalog, broker)
        job_control.discard_jobs(catalog)
        job_control.set_paused(catalog, broker, QueueName.FETCH, paused=True)
        advise_keyword(catalog, system.settings, class_id, "leaf", KeywordAction.PIN)
        preferences.set_target_precision(catalog, system.settings, 0.8)
        proposals.propose(catalog, None)
        ask_to_learn(catalog, broker)
        deletion.purge_pages(system, [other])

    assert not rig.race(rig.writing(raise_revisions, [busy]), operating, "UPDATE pages")
