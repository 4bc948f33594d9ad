"""The survey job: find how many of the waiting pages are strangers, and refile them if it matters."""

from collections.abc import Sequence

from acird.runtime.schedule import manual_classes, request_refiling
from acird.runtime.suggestions import corpus_of, load_classifier, stored_pages
from acird.runtime.system import System
from acird.storage.catalog import leases
from acird.storage.catalog.database import Connection
from acird.storage.catalog.job_kinds import Job
from acird.storage.catalog.models import Part, store_part
from acird.storage.catalog.selections import count_waiting, waiting_sample
from acird.storage.catalog.state import Survey, lock_state, new_stamp, read_state, set_state

# Refiling many pages is slow, so it waits until the share has moved this far. Chosen bounds.
_MANY_PAGES = 3_000
_NOTABLE_CHANGE = 0.02


def survey_waiting_pages(system: System, batch: Sequence[Job]) -> None:
    catalog = system.catalog
    with catalog.read(snapshot=True) as db:
        current = catalog.current(db)
        state, manual = current.state, manual_classes(current.taxonomy)
        waiting = count_waiting(db, manual)
        survey, packed = Survey(stamp=new_stamp(), pages=waiting), b""
        if waiting and (classifier := load_classifier(catalog, state.model)):
            from acird.method.filing.crowd import SURVEYED_PAGES
            from acird.storage.classifier_format import CROWD_FORMAT
            from acird.storage.packing import pack

            sample = stored_pages(system.embedder, db, waiting_sample(db, manual, SURVEYED_PAGES))
            crowd = classifier.survey(corpus_of(system.embedder, current, sample))
            if len(crowd.index):
                survey = survey._replace(stranger_share=crowd.estimate)
                packed = pack(crowd, CROWD_FORMAT)

    def store(db: Connection) -> None:
        latest = read_state(db)
        # If another model serves by now, it has asked for a survey of its own.
        if state.model and latest.model == state.model:
            refiled_at_share = latest.survey.refiled_at_share
            if _calls_for_refiling(latest.survey, survey):
                request_refiling(db, catalog.current(db).taxonomy)
                refiled_at_share = survey.stranger_share
            # Parsers lock the state and then this job, so it is done in that order here too.
            arrived_meanwhile = max(0, lock_state(db).unsurveyed_pages - state.unsurveyed_pages)
            if leases.still_held(db, batch):
                store_part(db, state.model, Part.CROWD, packed)
                ended = survey._replace(refiled_at_share=refiled_at_share)
                set_state(db, survey=ended, unsurveyed_pages=arrived_meanwhile)
        leases.finish(db, batch)

    catalog.write_shared(store)


def _calls_for_refiling(old: Survey, new: Survey) -> bool:
    if not old.stamp or new.pages <= _MANY_PAGES:
        return True
    return abs((new.stranger_share or 0) - (old.refiled_at_share or 0)) >= _NOTABLE_CHANGE
