"""Sources and their runs, as people see them."""

from datetime import datetime
from enum import StrEnum

from pydantic import ConfigDict, Field

from acird.errors import NotFoundError
from acird.results import Result, Sentence, moment
from acird.stages.sources.settings import SourceSettings, as_shown
from acird.storage.catalog import runs
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_reports import failed_job_of_run
from acird.storage.catalog.pages import find_pages
from acird.storage.catalog.runs import Outcome, StoredRun, Trouble
from acird.storage.catalog.source_pages import count_pages
from acird.storage.catalog.sources import SourceKind, StoredSource, all_sources, get_source
from acird.storage.catalog.submission_counts import count_pending, held_pages
from acird.storage.catalog.submissions import get_submission
from acird.urls import shown


class SourceState(StrEnum):
    RUNNING = "running"
    TROUBLE = "trouble"
    PAUSED = "paused"
    OK = "ok"


class Run(Result):
    """One run of a source. Once it has ended, its six outcomes add up to `total`."""

    id: int
    source_id: int
    started_at: datetime
    ended_at: datetime | None
    trouble: Trouble | None = Field(description="Why the run removed nothing")
    cause: Sentence
    total: int
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    gone: int = 0
    refused: int = 0
    failed: int = 0
    removed: int = Field(0, description="Those of the gone pages that left search in this run")
    left_out: dict[str, int] = Field(description="Links that are no documents, by suffix")


class RunPage(Result):
    id: int | None = Field(description="None if the directory has no such page")
    url: str
    title: str
    outcome: Outcome
    cause: Sentence
    removed: bool


class RunReport(Run):
    pages: list[RunPage]


class Running(Result):
    id: int
    submission: str
    started_at: datetime
    total: int
    pending: int
    failure: Sentence = Field(description="Why it cannot go on, until it is run again")


class Source(SourceSettings):
    model_config = ConfigDict(extra="ignore")

    id: int
    url: str
    kind: SourceKind
    state: SourceState
    pages: int
    next_run_at: datetime | None
    running: Running | None
    last_run: Run | None = Field(description="The latest run that has ended")
    held: int = Field(description="Pages that wait for a later try")
    held_until: datetime | None
    submission: str | None = Field(description="The latest run's crawl, which lists the held pages")

    @property
    def is_in_trouble(self) -> bool:
        """It stays so while it is paused or runs again, until a run has gone well."""
        return self.state is SourceState.TROUBLE or bool(self.last_run and self.last_run.trouble)


def list_sources(catalog: Catalog) -> list[Source]:
    with catalog.read(snapshot=True) as db:
        return [_source(catalog, db, each) for each in all_sources(db)]


def describe_source(catalog: Catalog, source_id: int) -> Source:
    with catalog.read(snapshot=True) as db:
        return _source(catalog, db, get_source(db, source_id))


def list_runs(catalog: Catalog, source_id: int) -> list[Run]:
    """A source's last ten runs, the latest first."""
    with catalog.read(snapshot=True) as db:
        return list(map(_run, runs.runs_of(db, get_source(db, source_id).id)))


def run_report(
    catalog: Catalog,
    run_id: int,
    outcome: Outcome | None = None,
    limit: int = 100,
    offset: int = 0,
) -> RunReport:
    """A run with its pages of one outcome, or else with all but the unchanged."""
    outcomes = {outcome} if outcome else set(Outcome) - {Outcome.UNCHANGED}
    with catalog.read(snapshot=True) as db:
        run = runs.get_run(db, run_id)
        rows = runs.list_report(db, run_id, outcomes, limit, offset)
        known = find_pages(db, (row.key for row in rows))
    pages = [
        RunPage(
            id=known[row.key].id if row.key in known else None,
            url=row.url,
            title=known[row.key].title if row.key in known else "",
            outcome=Outcome(row.outcome),
            cause=row.cause,
            removed=row.is_removed,
        )
        for row in rows
    ]
    return RunReport(**dict(_run(run)), pages=pages)


def run_id_of(catalog: Catalog, source_id: int, run_id: int | None = None) -> int:
    """Check that a run is this source's, or find its latest that has ended."""
    for run in list_runs(catalog, source_id):
        if run.id == run_id or (run_id is None and run.ended_at):
            return run.id
    if run_id is None:
        raise NotFoundError("source {0} has no run that has ended", source_id)
    raise NotFoundError("source {0} has no run {1}", source_id, run_id)


def _source(catalog: Catalog, db: Connection, source: StoredSource) -> Source:
    own = runs.runs_of(db, source.id)
    running = next((_running(db, run) for run in own if run.ended_at is None), None)
    last_run = next((_run(run) for run in own if run.ended_at is not None), None)
    held, held_until = held_pages(db, own[0].submission_id) if own else (0, None)
    state = SourceState.OK
    if running:
        state = SourceState.TROUBLE if running.failure else SourceState.RUNNING
    elif source.settings.paused:
        state = SourceState.PAUSED
    elif last_run and last_run.trouble:
        state = SourceState.TROUBLE
    return Source(
        **dict(as_shown(db, catalog.current(db).taxonomy, source.settings)),
        id=source.id,
        url=shown(source.url),
        kind=source.kind,
        state=state,
        pages=count_pages(db, source.id),
        next_run_at=moment(source.due_at) if source.due_at else None,
        running=running,
        last_run=last_run,
        held=held,
        held_until=moment(held_until) if held_until else None,
        submission=own[0].submission_id if own else None,
    )


def _running(db: Connection, run: StoredRun) -> Running:
    failed = failed_job_of_run(db, run.id)
    return Running(
        id=run.id,
        submission=run.submission_id,
        started_at=moment(run.started_at),
        total=get_submission(db, run.submission_id).page_count,
        pending=count_pending(db, run.submission_id),
        failure=failed.cause if failed else "",
    )


def _run(run: StoredRun) -> Run:
    return Run(
        id=run.id,
        source_id=run.source_id,
        started_at=moment(run.started_at),
        ended_at=moment(run.ended_at) if run.ended_at else None,
        trouble=Trouble(run.trouble) if run.trouble else None,
        cause=run.cause,
        total=sum(run.counts.get(outcome, 0) for outcome in Outcome),
        left_out=run.left_out,
        **run.counts,
    )
