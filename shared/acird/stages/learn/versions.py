"""Model versions: learn, list, compare, roll back."""

from datetime import datetime
from functools import partial

from acird.errors import AcirdError, ConflictError
from acird.method.evaluation.report import ModelSummary, Report
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import ClassPath, Result, Sentence, moment
from acird.runtime.schedule import learn_now, request_survey
from acird.stages.learn.publication import activate_model
from acird.stages.operate.job_control import failed_jobs
from acird.stages.retrieve.lattice import NamedClass
from acird.storage.catalog import models
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import LEARNING_KINDS, QueueName
from acird.storage.catalog.jobs import count_awaited_jobs
from acird.storage.catalog.model_keywords import get_keyword_terms
from acird.storage.catalog.models import Part, StoredModel
from acird.storage.catalog.state import read_state
from acird.storage.catalog.workers import live_workers
from acird.storage.queues.port import Broker, announce

_LISTED_CLASSES = 50
_LISTED_KEYWORDS = 10


class ModelVersion(ModelSummary):
    version: int
    active: bool
    published_at: datetime
    seconds: float


class KeywordChange(Result):
    path: ClassPath
    gained: list[str]
    lost: list[str]


class Comparison(Result):
    """`keywords` lists the classes whose keywords changed most."""

    before: ModelVersion
    after: ModelVersion
    keywords: list[KeywordChange]


class Learned(Result):
    """`changed` is false when there was nothing new to learn."""

    changed: bool
    model: ModelVersion | None


class LearningState(Result):
    """`is_stalled` is true while a run is wanted, but its queue is paused or has no worker."""

    is_running: bool
    is_stalled: bool
    failure: Sentence


def ask_to_learn(catalog: Catalog, broker: Broker) -> int | None:
    """Ask for a learning run now. Returns the version that serves until it is done."""

    def ask(db: Connection) -> int | None:
        learn_now(db)
        state = read_state(db)
        if state.unsurveyed_pages:
            request_survey(db)
        return state.model

    serving = catalog.write_shared(ask)
    announce(broker, QueueName.LEARN, QueueName.PARSE)
    return serving


def learning_outcome(catalog: Catalog, served_before: int | None) -> Learned:
    if failures := failed_jobs(catalog, QueueName.LEARN, with_exceptions=True):
        raise AcirdError("learning failed, and the old model still serves: {0}", failures[0].cause)
    model = active_model(catalog)
    return Learned(changed=(model and model.version) != served_before, model=model)


def learning_state(catalog: Catalog) -> LearningState:
    with catalog.read() as db:
        is_running = count_awaited_jobs(db, LEARNING_KINDS) > 0
        can_work = QueueName.LEARN in live_workers(db).keys() - read_state(db).paused
    failures = failed_jobs(catalog, QueueName.LEARN, limit=1)
    return LearningState(
        is_running=is_running,
        is_stalled=is_running and not can_work,
        failure=failures[0].cause if failures else "",
    )


def list_models(catalog: Catalog) -> list[ModelVersion]:
    """Newest first."""
    with catalog.read() as db:
        active = read_state(db).model
        return [_version(row, active) for row in models.published_models(db)]


def active_model(catalog: Catalog) -> ModelVersion | None:
    return next((each for each in list_models(catalog) if each.active), None)


def mixed_classes(catalog: Catalog) -> list[NamedClass]:
    """The classes that the serving model suspects of being no subject, and that are still learned."""
    model = active_model(catalog)
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
    ids = [
        each for path in (model.not_topics if model else []) for each in taxonomy.candidates(path)
    ]
    return [
        NamedClass(id=each, path=taxonomy.path(each)) for each in ids if taxonomy.is_subject(each)
    ]


def held_out_report(catalog: Catalog) -> Report | None:
    """The evaluation that the serving model made of itself."""
    with catalog.read() as db:
        stored = models.get_part(db, read_state(db).model or 0, Part.REPORT)
    return Report.model_validate_json(stored) if stored else None


def compare_models(catalog: Catalog, before: int, after: int) -> Comparison:
    with catalog.read() as db:
        current = catalog.current(db)
        versions = [
            _version(models.get_model(db, each), current.state.model) for each in (before, after)
        ]
        compare = partial(_keyword_changes, db, current.taxonomy, before, after)
        # It reads every keyword of both models.
        asked = before, after, current.state.classes_stamp
        keywords = catalog.cache.get("comparison", asked, compare)
    return Comparison(before=versions[0], after=versions[1], keywords=keywords)


def roll_back(catalog: Catalog, broker: Broker, version: int | None = None) -> ModelVersion:
    """Serve an earlier model, by default the one before, until people's filings next change."""
    with catalog.write() as db:
        active = read_state(db).model or 0
        earlier = [row.version for row in models.published_models(db) if row.version < active]
        if version is None and not earlier:
            raise ConflictError("there is no earlier model to go back to")
        row = models.get_model(db, earlier[0] if version is None else version)
        activate_model(db, row.version)
    announce(broker, QueueName.PARSE)
    return _version(row, row.version)


def _keyword_changes(
    db: Connection, taxonomy: Taxonomy, before: int, after: int
) -> list[KeywordChange]:
    old, new = get_keyword_terms(db, before), get_keyword_terms(db, after)
    changes = []
    for class_id in (each for each in old.keys() | new.keys() if each in taxonomy):
        had, has = old.get(class_id, []), new.get(class_id, [])
        gained, lost = _without(has, had), _without(had, has)
        if gained or lost:
            changes.append((len(gained) + len(lost), taxonomy.path(class_id), gained, lost))
    return [
        KeywordChange(path=path, gained=gained[:_LISTED_KEYWORDS], lost=lost[:_LISTED_KEYWORDS])
        for _, path, gained, lost in sorted(changes, reverse=True)[:_LISTED_CLASSES]
    ]


def _without(terms: list[str], others: list[str]) -> list[str]:
    known = set(map(str.casefold, others))
    return [term for term in terms if term.casefold() not in known]


def _version(row: StoredModel, active: int | None) -> ModelVersion:
    return ModelVersion(
        **dict(row.summary),
        version=row.version,
        active=row.version == active,
        published_at=moment(row.published_at),
        seconds=round(row.published_at - row.started_at, 1),
    )
