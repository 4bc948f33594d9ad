import pytest

from acird.stages.operate import job_control, monitor
from acird.storage.catalog import jobs, leases, workers
from acird.storage.catalog.job_kinds import Cause, Kind, Priority, QueueName


@pytest.fixture
def db(system):
    with system.catalog.write() as connection:
        yield connection


def claim(db, worker="one", queue=QueueName.PARSE):
    workers.beat(db, worker, queue)
    return leases.claim(db, worker, queue, jobs.due_jobs(db, queue, 100))


def test_a_job_asked_for_while_it_runs_runs_once_more(db):
    jobs.enqueue(db, Kind.PARSE, [1, 1])
    first = claim(db)
    jobs.enqueue(db, Kind.PARSE, [1])
    assert claim(db) == []
    leases.finish(db, first)
    leases.finish(db, second := claim(db))
    assert (len(first), len(second), claim(db)) == (1, 1, [])


def test_an_urgent_job_that_is_put_back_stays_urgent(db):
    """Otherwise `acird learn` would stop waiting for a run that had only stood aside."""
    jobs.enqueue(db, Kind.PARSE, [1], Priority.URGENT)
    first = claim(db)
    jobs.enqueue(db, Kind.PARSE, [1], Priority.BULK)
    leases.release(db, first)
    assert [job.priority for job in claim(db)] == [Priority.URGENT]


def test_a_worker_given_up_for_dead_cannot_finish_its_successors_job(db):
    jobs.enqueue(db, Kind.PARSE, [1])
    stale = claim(db)
    workers.recover_jobs(db, ["one"])
    fresh = claim(db, "two")
    leases.finish(db, stale)
    assert leases.still_held(db, stale + fresh) == fresh != []


@pytest.mark.parametrize(("kind", "tries"), [(Kind.PARSE, 5), (Kind.FETCH, 8)])
def test_only_the_jobs_that_keep_killing_their_workers_fail(system, kind, tries):
    done = []
    with system.catalog.write() as db:
        jobs.enqueue(db, kind, [1, 2, 3, 4])
        while batch := claim(db, queue=kind.queue):
            if any(job.subject in (2, 4) for job in batch):
                workers.recover_jobs(db, ["one"])
            else:
                done += [job.subject for job in batch]
                leases.finish(db, batch)
    failed = [(job.code, job.attempts) for job in job_control.failed_jobs(system.catalog)]
    assert (done, failed) == ([1, 3], [("worker-died", tries)] * 2)


@pytest.mark.parametrize("kind", [Kind.PARSE, Kind.FETCH, Kind.TRAIN])
def test_no_job_fails_while_other_workers_are_killed_too(db, kind):
    jobs.enqueue(db, kind, [1])
    for number in range(40):
        assert claim(db, queue=kind.queue)
        workers.recover_jobs(db, ["one"])
        if number % 2:
            workers.beat(db, "another", QueueName.LEARN)
            workers.recover_jobs(db, ["another"])
    for _ in range(3):
        assert claim(db, queue=kind.queue)
        workers.recover_jobs(db, ["one"])
    assert not jobs.has_open_jobs(db, [kind])


def test_failed_jobs_are_counted_retried_and_discarded(system):
    with system.catalog.write() as db:
        jobs.enqueue(db, Kind.PARSE, [1, 2, 3])
        for job, code in zip(claim(db), "aab", strict=True):
            leases.fail(db, job, Cause(code, "it broke"))
    assert [(f.cause, f.failed) for f in monitor.queues(system.catalog).failures] == [
        ("a", 2),
        ("b", 1),
    ]
    assert (
        job_control.retry_jobs(system.catalog, system.broker, cause="a"),
        job_control.discard_jobs(system.catalog),
    ) == (2, 1)
    parse = monitor.queues(system.catalog).queues[QueueName.PARSE]
    assert (parse.waiting, parse.failed) == (2, 0)


def test_jobs_that_crashed_run_in_small_batches_and_then_alone(db):
    jobs.enqueue(db, Kind.PARSE, range(1, 51))
    sizes = []
    for _ in range(3):
        sizes.append(len(batch := claim(db)))
        leases.record_batch_crash(db, batch, Cause("crash", "killed"))
    assert sizes == [50, 20, 1]
