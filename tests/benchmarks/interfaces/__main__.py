"""Time every feature through every interface, in a directory of each corpus named, or a `large` one."""

import os
import shutil
import time
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

from acird import Directory
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind, QueueName
from deploy.sample.site import serve_site
from tests.benchmarks import deployments
from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row, records
from tests.benchmarks.interfaces.coverage import uncovered
from tests.benchmarks.interfaces.features import FEATURES, ROLLBACK, SMALL_ONLY, WHOLE
from tests.benchmarks.interfaces.steps import COLUMNS, Command, Running
from tests.benchmarks.interfaces.things import Stock, Things
from tests.benchmarks.large_directory import large_directory
from tests.support.commands import eventually

LARGE, SMALL_PAGES = "large", 400
SETTINGS = {
    "ACIRD_ALLOW_HOSTS": "127.0.0.1",
    "ACIRD_HOST_DELAY": "0",
    "ACIRD_GATEWAY_PROCESSES": "1",
}
WORKERS = ("crawler", "parser", "miner")
TRANSFERS = [Command("backup"), Command("restore")]


def milliseconds(work):
    started = time.perf_counter()
    work()
    return round((time.perf_counter() - started) * 1000)


def settle(directory):
    """Wait for the workers, so that no step pays for the one before."""

    def is_idle():
        with directory.system.catalog.read() as db:
            return not jobs.count_awaited_jobs(db, [k for k in Kind if k.queue != QueueName.LEARN])

    eventually(is_idle, 600)


def time_step(step, stock, runs):
    """The quickest run's time, and the first's too if that was much slower."""
    spans = []
    for _ in range(runs):
        work = step.prepare(stock.running, Things(stock))
        settle(stock.running.directory)
        spans.append(milliseconds(work))
    usual = min(spans)
    return f"{usual} (first {spans[0]})" if spans[0] > 2 * usual + 100 else usual


def time_features(features, stock, *, once=False):
    for name, steps in features.items():
        times = {type(step): time_step(step, stock, 1 if once else step.runs) for step in steps}
        cells = (next((times[k] for k in kinds if k in times), "") for kinds in COLUMNS.values())
        print_row(name, *cells)


def time_directory(commands, unseen, is_large, workers=()):
    with served(commands, workers) as running, serve_site() as site:
        stock = Stock(running, unseen, site)
        time_features(FEATURES, stock)
        if is_large:
            time_features({name: steps[:1] for name, steps in WHOLE.items()}, stock, once=True)
        else:
            time_features(ROLLBACK | WHOLE, stock, once=True)
            commands("queue", "resume", "learn")
            time_features(SMALL_ONLY, stock, once=True)


@contextmanager
def served(commands, workers):
    commands.settings |= SETTINGS
    # Learning would follow every edit, and take a core.
    commands("queue", "pause", "learn")
    for worker in workers:
        commands.start("worker", worker)
    with patch.dict(os.environ, commands.settings), Directory() as directory:
        client = commands.serve()
        client.timeout = 600
        yield Running(commands, client, directory)
        # Its children have process groups of their own, and must end before their folder does.
        client.process.terminate()
        client.process.wait()


def fill(commands, options, name):
    """Give an embedded directory its pages, and two models to compare."""
    if name == LARGE:
        with large_directory(options.data, options.keep) as folder:
            shutil.copytree(folder, commands.folder, dirs_exist_ok=True)
        return
    listed = records(options.data / name / "train.jsonl.gz")
    listed = listed[:: max(1, len(listed) // SMALL_PAGES)][:SMALL_PAGES]
    unfiled = [each | {"classes": []} for each in listed[::10]]
    del listed[::10]
    for batch in (listed[::20], listed + unfiled):
        commands("import", commands.file("pages.jsonl", batch))


def time_both(options, name, servers):
    """The cluster starts from a backup of what the embedded directory starts from."""
    corpus = "awesome" if name == LARGE else name
    unseen = [each for each in records(options.data / corpus / "test.jsonl.gz") if each.get("text")]
    with data_folder() as folder:
        with deployments.embedded() as embedded:
            fill(embedded, options, name)
            print_heading(f"{name}, embedded: ms", *COLUMNS)
            time_transfer(embedded, "backup", folder / "backup")
            if not options.cluster:
                time_directory(embedded, unseen, name == LARGE)
        if servers:
            with deployments.cluster(servers) as cluster:
                print_heading(f"{name}, cluster: ms", *COLUMNS)
                time_transfer(cluster, "restore", folder / "backup")
                time_directory(cluster, unseen, name == LARGE, WORKERS)


def time_transfer(commands, command, file):
    spent = milliseconds(lambda: acird(commands.folder, command, file, env=commands.settings))
    print_row(command, spent, *[""] * (len(COLUMNS) - 1))


def main():
    options = arguments(
        __doc__, ["twlaw-zh-hant", LARGE], embedded="only embedded", cluster="only the cluster"
    )
    with nullcontext() if options.embedded else deployments.started_servers() as servers:
        for name in options.names:
            time_both(options, name, servers)
    tables = (FEATURES, ROLLBACK, WHOLE, SMALL_ONLY)
    steps = [step for table in tables for listed in table.values() for step in listed]
    with deployments.embedded() as empty, Directory(empty.folder) as directory:
        print("\nNot timed:", ", ".join(uncovered([*steps, *TRANSFERS], directory.system)))


if __name__ == "__main__":
    main()
