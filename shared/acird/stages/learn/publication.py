"""Make a finished model the one that serves, all at once."""

import json
from collections.abc import Sequence

from acird.method.knowledge.keywords import Method
from acird.method.search.engine import Index
from acird.runtime.index_sync import index_keywords
from acird.runtime.schedule import request_survey
from acird.runtime.system import System
from acird.storage.catalog import leases, models
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Job
from acird.storage.catalog.model_keywords import get_keywords
from acird.storage.catalog.models import Part
from acird.storage.catalog.reviews import Reason, Review, replace_doubts
from acird.storage.catalog.state import Survey, read_state, set_state


def publish_model(system: System, batch: Sequence[Job]) -> None:
    version = batch[0].payload["model"]
    with system.catalog.read() as db:
        kept = [model.version for model in models.published_models(db)]
        completions = _completions(db, version)
        purged = read_state(db).purged_model
    # Searches name the version that they want, so these keywords stay unseen until the commit.
    system.index.keep_keywords(kept)
    index_keywords(system.catalog, system.index, version)
    with system.catalog.write() as db:
        if leases.still_held(db, batch):
            models.store_part(db, version, Part.COMPLETIONS, json.dumps(completions).encode())
            models.mark_published(db, version)
            set_state(db, learned_from=models.get_model(db, version).fingerprint)
            activate_model(db, version)
            models.forget_old_models(db, purged)
    # The job ends only after this, so that a miner that dies here leaves nothing behind.
    _delete_working_parts(system.catalog, version)
    system.catalog.write_shared(leases.finish, batch)
    if any(each <= purged for each in kept):
        _forget_purged_words(system.catalog, system.index)


def _delete_working_parts(catalog: Catalog, version: int) -> None:
    """They can be large, so they go one at a time and other writers get their turns."""
    with catalog.read() as db:
        names = models.working_parts(db, version)
    for name in names:
        catalog.write_shared(models.delete_part, version, name)


def _forget_purged_words(catalog: Catalog, index: Index) -> None:
    with catalog.read() as db:
        kept = [model.version for model in models.published_models(db)]
    index.keep_keywords(kept)
    catalog.scrub()


def activate_model(db: Connection, version: int) -> None:
    set_state(db, model=version, survey=Survey())
    doubts = {
        each["page_id"]: Review(
            Reason.DOUBTED, each["class_id"], each["confidence"], each["confidence"]
        )
        for each in json.loads(models.get_part(db, version, Part.DOUBTS))
    }
    replace_doubts(db, doubts)
    # The survey ends by asking for the waiting pages to be refiled.
    request_survey(db)


def _completions(db: Connection, version: int) -> dict[str, float]:
    """Every keyword, with its grades summed over the classes."""
    totals: dict[str, float] = {}
    for _, keywords in get_keywords(db, version, Method.DEFAULT):
        for each in keywords:
            totals[each.term] = round(totals.get(each.term, 0) + each.grade, 2)
    return totals
