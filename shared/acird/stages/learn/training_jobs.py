"""The jobs that train the classifier. The last job of each step asks for those of the next.

A directory of one shard needs no steps: one job trains it and mines its keywords.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from acird.method.evaluation.report import ModelSummary
from acird.method.evaluation.summary import summarise
from acird.method.filing import trainer
from acird.method.filing.training.plan import PLAN, taxonomy_in
from acird.method.filing.training.vectors import read_shard
from acird.method.filing.training.workspace import Workspace
from acird.method.knowledge.keywords import Method
from acird.runtime.system import System
from acird.stages.learn import keyword_jobs
from acird.stages.learn.filed_pages import read_corpus
from acird.stages.learn.fingerprint import LEARNING_VERSION
from acird.stages.learn.run_store import (
    WISHES,
    finish_job,
    open_workspace,
    pack_results,
    store_parts,
)
from acird.storage.catalog import jobs
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job, Kind, Payload
from acird.storage.catalog.model_keywords import store_keywords
from acird.storage.catalog.models import Part, store_summary
from acird.storage.classifier_format import CLASSIFIER_FORMAT
from acird.storage.packing import pack

_WHOLE, _READ, _FINISH = "whole", "read", "finish"
_ORDER = [_READ, *trainer.STEPS, _FINISH]


class _Finished(NamedTuple):
    summary: ModelSummary
    parts: dict[str, bytes]

    def store(self, db: Connection, version: int) -> None:
        store_summary(db, version, self.summary)
        store_parts(db, version, self.parts)


def ask_for_training(db: Connection, version: int, shard_count: int) -> None:
    """Ask for the first jobs of a run whose plan is stored."""
    step = _READ if shard_count > 1 else _WHOLE
    payload = Payload(model=version, learning=LEARNING_VERSION, step=step)
    jobs.enqueue(db, Kind.TRAIN, range(shard_count), payload=payload)


def train_classifier(system: System, batch: Sequence[Job]) -> None:
    job = batch[0]
    step = job.payload["step"]
    work = open_workspace(system.catalog, job.payload["model"])
    if step in (_WHOLE, _READ):
        _read(system, work, job.subject)
    if step == _WHOLE:
        _learn_whole(system.catalog, batch, work)
    elif step == _FINISH:
        finished = _finish(work)
        finish_job(system.catalog, batch, lambda db: finished.store(db, job.payload["model"]))
    else:
        if step in trainer.STEPS:
            trainer.STEPS[step].run(work, job.subject)
        _hand_on(system.catalog, batch, work)


def _read(system: System, work: Workspace, shard: int) -> None:
    plan = work.get(PLAN)
    page_ids = plan.page_ids[plan.rows(shard)].tolist()
    with system.catalog.read(snapshot=True) as db:
        corpus = read_corpus(system.embedder, db, system.catalog.current(db), page_ids)
    read_shard(work, shard, corpus)
    keyword_jobs.note_terms(work, shard, corpus)


def _learn_whole(catalog: Catalog, batch: Sequence[Job], work: Workspace) -> None:
    version = batch[0].payload["model"]
    keywords = [keyword_jobs.mine(work, version, method, slice(None)) for method in Method]
    if len(work.get(PLAN).classes):
        trainer.run_steps(work)
    finished = _finish(work)

    def store(db: Connection) -> None:
        finished.store(db, version)
        for packed in keywords:
            store_keywords(db, packed)

    finish_job(catalog, batch, store)


def _finish(work: Workspace) -> _Finished:
    plan, target = work.get(PLAN), work.get(WISHES).target_precision
    trained = trainer.finish(work, target) if len(plan.classes) else None
    # Packing copies the classifier, and needs the room.
    work.made.clear()
    summary, report = summarise(trained, plan.class_ids(), taxonomy_in(work), target)
    parts: dict[str, bytes] = {
        Part.CLASSIFIER: pack(trained.classifier, CLASSIFIER_FORMAT) if trained else b"",
        Part.DOUBTS: json.dumps(trained.doubts if trained else [], default=vars).encode(),
        Part.REPORT: report.model_dump_json().encode() if report else b"",
    }
    return _Finished(summary, parts)


def _hand_on(catalog: Catalog, batch: Sequence[Job], work: Workspace) -> None:
    """Store a job's results, and if it was the last of its step, ask for the next."""
    payload = batch[0].payload
    step, count = _next_step(work, payload["step"])
    # Finishing is one job, so mining keeps the other miners busy meanwhile.
    groups = keyword_jobs.count_groups(work) if step == _FINISH else 0
    results = pack_results(work)

    def store(db: Connection) -> None:
        store_parts(db, payload["model"], results)
        if not jobs.has_jobs(db, [Kind.TRAIN]):
            jobs.enqueue(db, Kind.TRAIN, range(count), payload={**payload, "step": step})
            mining = range(groups * len(Method))
            jobs.enqueue(db, Kind.MINE, mining, payload={**payload, "groups": groups})

    finish_job(catalog, batch, store)


def _next_step(work: Workspace, done: str) -> tuple[str, int]:
    """The next step that has tasks, and how many it has."""
    for step in _ORDER[_ORDER.index(done) + 1 : -1]:
        if count := trainer.STEPS[step].count(work):
            return step, count
    return _FINISH, 1
