"""Learning by advice: accept, move, add, reject, skip and undo, each with who and when."""

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, func, select, update

from acird.errors import ConflictError, InputError, NotFoundError
from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Result, moment
from acird.runtime.fresh_index import follow_up
from acird.runtime.placement import is_filed_by_people, reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.runtime.suggestions import suggest_for_stored
from acird.runtime.system import System
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, replace_filings
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.pages import get_page
from acird.storage.catalog.reviews import Reason, get_reviews, skip_reviews, store_reviews
from acird.storage.catalog.tables import advice


class Action(StrEnum):
    ACCEPT = "accept"
    MOVE = "move"
    ADD = "add"
    REJECT = "reject"


class Advice(Result):
    id: int
    page_id: int
    action: Action
    classes: list[str]
    who: str
    at: datetime
    undone_by: str | None = None
    undone_at: datetime | None = None


def advise(
    system: System,
    page_ids: Sequence[int],
    action: Action,
    paths: Sequence[str] = (),
    who: str = "",
) -> list[Advice]:
    """Without `paths`, accept and reject mean the page's classes, or else its best suggestion."""
    if not paths and action in (Action.MOVE, Action.ADD):
        raise InputError(f"{action} needs a class")
    with system.catalog.read() as db:
        page_ids = list(dict.fromkeys(_shown_id(db, each) for each in page_ids))
    verdicts = {} if paths else suggest_for_stored(system, page_ids)
    with system.catalog.write() as db:
        taxonomy, stored, decisions = system.current(db).taxonomy, get_filings(db, page_ids), {}
        for page_id in page_ids:
            suggested = [each.class_id for each in verdicts.get(page_id, Verdict()).suggestions]
            chosen = list(map(taxonomy.resolve, paths)) or _meant(
                stored[page_id], suggested, taxonomy
            )
            decisions[get_page(db, page_id).id] = _decisions(
                stored[page_id], action, chosen, taxonomy
            )
        recorded = read_advice(
            db, advice.c.id.in_(record_advice(system, db, decisions, action, who))
        )
    follow_up(system)
    return recorded


def record_advice(
    system: System,
    db: Connection,
    decisions: Mapping[int, Mapping[int, bool]],
    action: Action,
    who: str,
) -> list[int]:
    """For each page, the classes decided on and whether each is rejected. Returns the advice ids."""
    taxonomy, stored, now = system.current(db).taxonomy, get_filings(db, decisions), time.time()
    new, ids = {}, []
    for page_id, decided in decisions.items():
        new[page_id] = [filing for filing in stored[page_id] if filing.class_id not in decided]
        new[page_id] += [Filing(each, FiledBy.EDITOR, no, who, now) for each, no in decided.items()]
        named = taxonomy.paths(
            each for each, no in decided.items() if no == (action is Action.REJECT)
        )
        row = {"page_id": page_id, "action": action, "classes": named, "who": who, "at": now}
        before = list(map(vars, stored[page_id]))
        ids.append(
            db.execute(
                advice.insert().returning(advice.c.id), {**row, "before": before}
            ).scalar_one()
        )
    doubted = [each for each, r in get_reviews(db, decisions).items() if r.reason == Reason.DOUBTED]
    store_reviews(db, dict.fromkeys(doubted))
    _refile(system, db, new)
    return ids


def undo(system: System, advice_id: int | None = None, who: str = "") -> Advice:
    """Take back one piece of advice; by default, this person's latest."""
    with system.catalog.write() as db:
        standing = select(advice).where(advice.c.undone_at.is_(None)).order_by(advice.c.id.desc())
        which = (
            advice.c.who == who if advice_id is None else advice.c.id == min(abs(advice_id), 2**62)
        )
        if not (row := db.execute(standing.where(which).limit(1)).first()):
            raise NotFoundError("there is no such advice to undo")
        if (
            latest := db.execute(standing.filter_by(page_id=row.page_id).limit(1)).one()
        ).id != row.id:
            raise ConflictError(f"the page has later advice; undo advice {latest.id} first")
        taxonomy = system.current(db).taxonomy
        before = {
            each["class_id"]: Filing(**each) for each in row.before if each["class_id"] in taxonomy
        }
        # Filings that an import or a merge has brought since are not the advice's to take away.
        since = (
            f for f in get_filings(db, [row.page_id])[row.page_id] if f.source != FiledBy.MODEL
        )
        own = {
            f.class_id: f for f in since if (f.source, f.at) != (FiledBy.EDITOR, row.at)
        } | before
        db.execute(update(advice).filter_by(id=row.id).values(undone_by=who, undone_at=time.time()))
        _refile(system, db, {row.page_id: list(own.values())})
        [undone] = read_advice(db, advice.c.id == row.id)
    follow_up(system)
    return undone


def skip(system: System, page_id: int) -> None:
    """Send a page to the back of the review queue."""
    with system.catalog.write() as db:
        skip_reviews(db, [_shown_id(db, page_id)])


def latest_advice(system: System, who: str) -> Advice | None:
    """What `undo` would take back."""
    standing = select(func.max(advice.c.id)).where(
        advice.c.who == who, advice.c.undone_at.is_(None)
    )
    with system.catalog.read() as db:
        return next(iter(read_advice(db, advice.c.id == db.scalar(standing))), None)


def read_advice(db: Connection, which: ColumnElement[bool]) -> list[Advice]:
    return [
        Advice(
            id=row.id,
            page_id=row.page_id,
            action=row.action,
            classes=row.classes,
            who=row.who,
            at=moment(row.at),
            undone_by=row.undone_by,
            undone_at=row.undone_at and moment(row.undone_at),
        )
        for row in db.execute(select(advice).where(which).order_by(advice.c.id))
    ]


def _shown_id(db: Connection, page_id: int) -> int:
    page = get_page(db, page_id)
    return int(page.duplicate_of or page.id)


def _meant(own: list[Filing], suggested: list[int], taxonomy: Taxonomy) -> list[int]:
    filed = [f.class_id for f in own if not f.rejected and taxonomy.is_learned(f.class_id)]
    if is_filed_by_people(own, taxonomy) or set(suggested[:1]) <= set(filed):
        chosen = filed
    else:
        chosen = [each for each in suggested[:1] if each in taxonomy]
    if not chosen:
        raise InputError("the page has no class and no suggestion; name a class")
    return chosen


def _decisions(
    own: list[Filing], action: Action, chosen: list[int], taxonomy: Taxonomy
) -> dict[int, bool]:
    """The classes that the advice decides on, each with whether it is rejected."""
    rejected = {}
    # A manual-only class such as "To read" is no subject, so a move between subjects leaves it.
    among_subjects = all(map(taxonomy.is_learned, chosen))
    for filing in own:
        if among_subjects and not taxonomy.is_learned(filing.class_id):
            continue
        is_wider = filing.class_id in taxonomy.covering(chosen)
        if action is Action.MOVE and not filing.rejected and (filing.is_by_people or not is_wider):
            # Left as a rejection, so that importing the old file again does not move it back.
            rejected[filing.class_id] = True
        elif action is Action.ADD and filing.source == FiledBy.MODEL and not is_wider:
            rejected[filing.class_id] = False
    return rejected | dict.fromkeys(chosen, action is Action.REJECT)


def _refile(system: System, db: Connection, new: dict[int, list[Filing]]) -> None:
    replace_filings(db, new)
    reindex_later(db, settle(db, system.current(db).taxonomy, new.keys(), {}), Priority.URGENT)
    request_learning(db, system.settings.learn_delay)
