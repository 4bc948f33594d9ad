"""Wait for queued work, with a progress bar, whoever is doing it."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rich.progress import Progress

from acird.errors import BackendDownError, ConflictError
from acird.runtime.index_sync import ensure_index
from acird.runtime.system import System
from acird.runtime.upkeep import catch_up, sweep
from acird.stages.ingest.submissions import Submission, follow_submission, pages_left
from acird.stages.learn.versions import Learned, ask_to_learn, learning_outcome
from acird.stages.sources.runs import work_left
from acird.storage.catalog.job_kinds import LEARNING_KINDS, Kind, QueueName
from acird.storage.catalog.jobs import count_awaited_jobs
from acird.storage.catalog.state import read_state
from acird.storage.catalog.workers import live_workers
from acird_services.cli.console import progress_bars, remark
from acird_services.cli.supervisor import Supervisor

# Often enough that a small job seems instant, and that the bar of a huge one still moves.
_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 15
# Counting a long queue takes time, which the workers need more: it gets a sixtieth.
_REST_PER_COUNT = 60
_UPKEEP_SECONDS = 5
_SERVICES = {QueueName.FETCH: "crawler", QueueName.PARSE: "parser", QueueName.LEARN: "miner"}
_AFTERWORK = [Kind.SURVEY, Kind.REFILE, Kind.RESCAN, Kind.EMBED, Kind.INDEX, Kind.KEYWORDS]


class Waiter:
    def __init__(self, system: System, supervisor: Supervisor, bars: Progress) -> None:
        self._system, self._supervisor, self.bars = system, supervisor, bars
        self._told: set[str] = set()

    def expect(self, queue: QueueName) -> None:
        self._supervisor.expect(queue)

    def for_submission(
        self, submission_id: str, description: str, kinds: Sequence[Kind]
    ) -> Submission:
        measure = partial(pages_left, self._system.catalog, submission_id, kinds)
        self._wait(description, measure, {kind.queue for kind in kinds})
        return follow_submission(self._system.catalog, submission_id, kinds)

    def for_runs(self, run_ids: Sequence[int]) -> None:
        measure = partial(work_left, self._system.catalog, self._system.broker, run_ids)
        self._wait("Crawling", measure, [QueueName.FETCH, QueueName.PARSE])
        self._wait_for_jobs("Indexing", [Kind.INDEX])

    def for_stored_pages(self, description: str) -> None:
        """Wait until the work on pages already in the catalog is done."""
        self._wait_for_jobs(description, [*_AFTERWORK, Kind.PARSE])

    def for_refiling(self) -> None:
        """Wait until new pages have been judged among all that wait to be filed."""
        if self._count_jobs([Kind.SURVEY, Kind.REFILE]):
            self._wait_for_jobs("Filing", _AFTERWORK)

    def learn(self) -> Learned:
        served_before = ask_to_learn(self._system.catalog, self._system.broker)
        self._supervisor.queues |= {QueueName.PARSE, QueueName.LEARN}
        self._wait_for_jobs("Learning", [*LEARNING_KINDS, *_AFTERWORK, Kind.SCRUB])
        return learning_outcome(self._system.catalog, served_before)

    def _wait_for_jobs(self, description: str, kinds: list[Kind]) -> None:
        queues = dict.fromkeys(kind.queue for kind in kinds)
        self._wait(description, lambda: (self._count_jobs(kinds), 0), queues)

    def _count_jobs(self, kinds: list[Kind]) -> int:
        with self._system.catalog.read() as db:
            return count_awaited_jobs(db, kinds)

    def _wait(
        self, description: str, measure: Callable[[], tuple[int, int]], queues: Iterable[QueueName]
    ) -> None:
        """Wait until nothing is left. `measure` gives what is left, and the total or 0."""
        task, upkeep_at = self.bars.add_task(description, total=None), time.monotonic() + 1
        # The quicker of two, so that one stall does not bring a long sleep.
        counting = deque([0.0], 2)
        while True:
            started = time.monotonic()
            try:
                left, total = measure()
                counting.append(time.monotonic() - started)
                self.bars.update(task, completed=max(0, total - left), total=total or None)
                if not left:
                    self.bars.update(task, completed=total or 1, total=total or 1)
                    return
                if started > upkeep_at:
                    upkeep_at = started + _UPKEEP_SECONDS
                    self._look_for_trouble(queues)
            except BackendDownError as error:
                self._tell(f"{error}. Waiting.")
            self._supervisor.check()
            time.sleep(_POLL_SECONDS + min(_LONGEST_POLL_SECONDS, _REST_PER_COUNT * min(counting)))

    def _look_for_trouble(self, queues: Iterable[QueueName]) -> None:
        sweep(self._system)
        with self._system.catalog.read() as db:
            paused, live = read_state(db).paused, live_workers(db)
        for queue in queues:
            if queue in paused:
                raise ConflictError(
                    f"the work is queued, but {queue} is paused; run `acird queue resume {queue}`"
                )
            if self._system.settings.is_cluster and not live.get(queue):
                self._tell(f"Waiting for a worker: start `acird worker {_SERVICES[queue]}`.")

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            remark(message)


@contextmanager
def working(system: System, *queues: QueueName) -> Iterator[Waiter]:
    """Have these queues worked on during the block, by new processes or by the cluster."""
    ensure_index(system.catalog, system.index)
    catch_up(system)
    with Supervisor(system, queues) as supervisor, progress_bars() as bars:
        yield Waiter(system, supervisor, bars)


@contextmanager
def crawling(system: System, *, learn: bool = False) -> Iterator[Waiter]:
    """Have pages fetched and parsed during the block, and then wait until they are filed."""
    with system.catalog.read() as db:
        is_served = system.settings.is_cluster or bool(live_workers(db))
    with working(system, QueueName.FETCH, QueueName.PARSE) as wait:
        yield wait
        # With no service running, nothing else would learn from the new pages.
        if learn or not is_served:
            wait.learn()
        else:
            wait.for_refiling()
