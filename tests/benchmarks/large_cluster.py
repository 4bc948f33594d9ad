"""One large directory on two shards: whether it is right, and what each of its pages costs."""

import time
from contextlib import closing, contextmanager, suppress

import httpx
import numpy as np
import psutil
import psycopg

from tests.benchmarks.common import acird, peak_mb, write_records
from tests.benchmarks.deployments import cluster, started_servers
from tests.benchmarks.pages import SHORT, made_up_pages, made_up_queries
from tests.benchmarks.speed.searching import ask_each, our_path
from tests.support.commands import eventually

SHARDS = 2
# About this many pages get a word that no other page has.
MARKED_PAGES, MARK = 500, "quokkaq"
WARM_UP, MEASURED = 1_000, 1_000
_LONGEST_WAIT_SECONDS = 6 * 3600


def on_the_cluster(options):
    """Print each figure as soon as it is known, since the whole takes long."""
    with started_servers() as servers, cluster(servers) as commands:
        commands.settings |= {"ACIRD_INDEX_SHARDS": str(SHARDS), "ACIRD_GATEWAY_PROCESSES": "1"}
        with closing(Trial(servers, commands, options.pages)) as trial:
            trial.import_pages(options.data)
            trial.check()
            trial.print_sizes()
            trial.time_searches(options.data, "with no model")
            trial.learn()
            trial.check()
            trial.print_sizes()
            trial.time_searches(options.data, "with a model")


class Trial:
    def __init__(self, servers, commands, count):
        self.commands, self.count, self.marked = commands, count, set()
        settings = commands.settings
        commands("status")
        self.processes = {
            "parsers": [commands.start("worker", "parser") for _ in range(2)],
            "miners": [commands.start("worker", "miner") for _ in range(2)],
            "PostgreSQL": [servers.running["postgresql"]],
            "engine": [servers.running["opensearch"]],
        }
        self.gateway = commands.serve()
        self.db = psycopg.connect(settings["ACIRD_DATABASE_URL"], autocommit=True)
        pages_url = f"{settings['ACIRD_OPENSEARCH_URL']}/{settings['ACIRD_PREFIX']}-pages"
        self.engine = httpx.Client(base_url=pages_url, timeout=600, trust_env=False)

    def close(self):
        for each in (self.gateway, self.db, self.engine):
            each.close()

    def import_pages(self, data):
        path = write_records(self.commands.folder / "pages.jsonl", self._pages(data))
        with self._costing("Import"):
            run = acird(
                self.commands.folder,
                *("import", path, "--no-learn", "--json"),
                env=self.commands.settings,
            )
            self._wait_for_jobs()
        report(f"  the importing command: {run.cpu_seconds:,.0f} CPU s, {run.peak_mb:,.0f} MB")
        assert run.json()["imported"] == self.count
        path.unlink()

    def check(self):
        """Every page is on a shard or is the twin of one that is, and a search finds just its pages."""
        asked = {"query": {"exists": {"field": "id"}}}
        on_shards = [
            self.engine.post(f"/_count?preference=_shards:{shard}", json=asked).json()["count"]
            for shard in range(SHARDS)
        ]
        twins = self._ask("SELECT count(*) FROM pages WHERE duplicate_of IS NOT NULL")
        report(f"Pages on each shard: {on_shards}; twins of these: {twins:,}")
        assert min(on_shards) > 0.4 * sum(on_shards)
        assert sum(on_shards) + twins == self.count
        assert self.commands.json("search", "")["total"] == sum(on_shards)
        found = self.commands.json("search", f'"{MARK}"', "--limit", 4 * MARKED_PAGES)
        assert found["total"] == len(self.marked)
        assert sorted(hit["url"] for hit in found["pages"]) == sorted(self.marked)

    def print_sizes(self):
        whole = self._ask("SELECT pg_database_size(current_database())")
        models = self._ask(
            "SELECT pg_total_relation_size('model_parts') + pg_total_relation_size('keywords')"
        )
        self.engine.post("/_flush").raise_for_status()
        index = self.engine.get("/_stats/store").json()["_all"]["primaries"]["store"]
        sizes = {"catalog": whole - models, "its models": models, "index": index["size_in_bytes"]}
        report(
            "Bytes a page:", *(f"{name} {each / self.count:,.0f};" for name, each in sizes.items())
        )

    def time_searches(self, data, name):
        paths = [our_path(query) for query in made_up_queries(data, WARM_UP + MEASURED)]
        seconds, _ = ask_each(self.gateway.base_url.port, paths)
        median, slow = 1000 * np.percentile(seconds[WARM_UP:], (50, 95))
        report(f"Search through HTTP, {name}: p50 {median:.1f} ms, p95 {slow:.1f} ms")

    def learn(self):
        with self._costing("Learning"):
            self.gateway.post("/api/v1/models").raise_for_status()
            is_published = "SELECT count(*) FROM models WHERE published_at IS NOT NULL"
            self._wait_until(is_published)
        with self._costing("Refiling"):
            self._wait_for_jobs()
        learned = self.commands.json("models", "list")[0]["pages"]
        largest = max(map(peak_mb, self.processes["miners"]))
        report(
            f"  {learned:,} pages learned, and the rest refiled; largest miner {largest:,.0f} MB"
        )

    def _pages(self, data):
        for number, page in enumerate(made_up_pages(data, self.count, SHORT)):
            if number % max(1, self.count // MARKED_PAGES) == 0:
                page["html"] += f"<p>{MARK} n{number}</p>"
                self.marked.add(page["url"])
            yield page

    @contextmanager
    def _costing(self, step):
        before, started = self._cpu_seconds(), time.monotonic()
        yield
        seconds, after = time.monotonic() - started, self._cpu_seconds()
        spent = ", ".join(f"{name} {after[name] - before[name]:,.0f}" for name in after)
        rate = f"{self.count / seconds:,.0f} of the directory's pages a second"
        report(f"{step}: {seconds:,.0f} s, or {rate}. CPU s: {spent}")

    def _cpu_seconds(self):
        return {name: sum(map(cpu_seconds, own)) for name, own in self.processes.items()}

    def _wait_for_jobs(self):
        self._wait_until("SELECT NOT EXISTS (SELECT FROM jobs)")

    def _wait_until(self, query):
        def is_true():
            time.sleep(0.5)
            assert not self._ask("SELECT count(*) FROM jobs WHERE state = 'failed'")
            assert all(each.poll() is None for own in self.processes.values() for each in own)
            return self._ask(query)

        eventually(is_true, _LONGEST_WAIT_SECONDS)

    def _ask(self, query):
        return self.db.execute(query).fetchone()[0]


def cpu_seconds(started):
    """Of a process and all that it has started, whether they still run or not."""
    root, total = psutil.Process(started.pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def report(*words):
    print(*words, flush=True)
