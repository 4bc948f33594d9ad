"""Learning by advice: accept, move, add, reject, skip and undo, each with who and when."""

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from acird.errors import ConflictError, InputError, NotFoundError
from acird.messages import joined
from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import ClassPaths, Result, moment
from acird.runtime.filing_rules import (
    awaiting_successors,
    following_merges,
    is_filed_by_people,
    with_twins,
    without_wider_rejections,
)
from acird.runtime.fresh_index import follow_up
from acird.runtime.placement import counted_filings, reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.runtime.suggestions import suggest_for_stored
from acird.runtime.system import System
from acird.stages.curate.audits import judge_filings, refiling_if_audits_demand, sampled_filings
from acird.storage.catalog.advice import (
    StoredAdvice,
    filings_before,
    get_advice,
    get_one_advice,
    latest_standing_advice,
    lock_advice,
    mark_undone,
    page_history,
    store_advice,
)
from acird.storage.catalog.audits import store_audit
from acird.storage.catalog.classes import get_successors
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, replace_filings
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.pages import get_page, get_pages, mark_added
from acird.storage.catalog.reviews import Reason, get_reviews, skip_reviews, store_reviews


class Action(StrEnum):
    ACCEPT = "accept"
    MOVE = "move"
    ADD = "add"
    REJECT = "reject"


class Advice(Result):
    id: int
    page_id: int
    action: Action
    classes: ClassPaths
    who: str
    at: datetime
    undone_by: str | None = None
    undone_at: datetime | None = None


class Decision(NamedTuple):
    """The classes that advice puts a page in, and those that it takes the page out of."""

    filed: Sequence[int]
    left: Sequence[int]


def advise(
    system: System,
    page_ids: Sequence[int],
    action: Action,
    paths: Sequence[str] = (),
    who: str = "",
) -> list[Advice]:
    """Give the same advice on some pages.

    Without `paths`, accept and reject mean a page's classes, or else its best suggestion.
    """
    return advise_each(system, dict.fromkeys(page_ids, paths), action, who)


def advise_each(
    system: System, paths: Mapping[int, Sequence[str]], action: Action, who: str
) -> list[Advice]:
    """Give each page advice with its own classes: all of the pages, or none."""
    if action is Action.MOVE and not all(paths.values()):
        raise InputError("move needs a class")
    if action is Action.ADD and not all(paths.values()):
        raise InputError("add needs a class")
    page_ids = list(paths)
    with system.catalog.read() as db:
        unnamed = [get_page(db, each).id for each in page_ids if not paths[each]]
    verdicts = suggest_for_stored(system.catalog, system.embedder, unnamed) if unnamed else {}

    def record(db: Connection) -> list[Advice]:
        lock_advice(db)
        lock_pages(db, page_ids)
        taxonomy = system.catalog.current(db).taxonomy
        decisions = {}
        for page_id in page_ids:
            counted = counted_filings(db, get_page(db, page_id), taxonomy)
            named = list(map(taxonomy.resolve, paths[page_id]))
            chosen = named or _meant(counted, verdicts.get(page_id, Verdict()), taxonomy)
            decisions[page_id] = _decision(counted, action, chosen, taxonomy)
        sampled = sampled_filings(db, page_ids)
        advice_ids = record_advice(db, taxonomy, decisions, action, who)
        with refiling_if_audits_demand(db, taxonomy):
            for page_id, advice_id in zip(decisions, advice_ids, strict=True):
                filed, left = decisions[page_id]
                judged = judge_filings(sampled.get(page_id, []), filed, left, taxonomy)
                store_audit(db, advice_id, judged)
        request_learning(db, system.settings.learn_delay)
        return list(map(describe_advice, get_advice(db, advice_ids)))

    recorded = system.catalog.write_shared(record)
    follow_up(system)
    return recorded


def record_advice(
    db: Connection, taxonomy: Taxonomy, decisions: Mapping[int, Decision], action: Action, who: str
) -> list[int]:
    """File pages as decided, and keep what they had before. Returns the ids of the advice."""
    stored, now = get_filings(db, decisions), time.time()
    new, advice_ids = {}, []
    for page_id, decision in decisions.items():
        wider = taxonomy.covering(decision.filed)
        own = without_wider_rejections(stored[page_id], decision.filed, taxonomy)
        for class_id in decision.left:
            own.pop(class_id, None)
            if class_id not in wider:
                # Kept as a rejection, so that importing the old file does not move the page back.
                own[class_id] = Filing(class_id, FiledBy.EDITOR, True, who, now)
        own |= {each: Filing(each, FiledBy.EDITOR, False, who, now) for each in decision.filed}
        new[page_id] = list(own.values())
        named = taxonomy.paths(decision.left if action is Action.REJECT else decision.filed)
        advice_ids.append(store_advice(db, page_id, action, named, who, now, stored[page_id]))
    doubted = [each for each, r in get_reviews(db, decisions).items() if r.reason == Reason.DOUBTED]
    store_reviews(db, dict.fromkeys(doubted))
    mark_added(db, decisions)
    _refile(db, taxonomy, new)
    return advice_ids


def undo(system: System, advice_id: int | None = None, who: str = "") -> Advice:
    """Take back one piece of advice; by default, this person's latest."""
    return undo_all(system, [advice_id], who)[0]


def undo_all(system: System, advice_ids: Sequence[int | None], who: str) -> list[Advice]:
    """Take back advice on several pages: all of it, or none."""

    def take_back(db: Connection) -> list[StoredAdvice]:
        lock_advice(db)
        given = [_undoable(db, each, who) for each in advice_ids]
        taxonomy = system.catalog.current(db).taxonomy
        restored = {advice.page_id: _filings_without(db, taxonomy, advice) for advice in given}
        with refiling_if_audits_demand(db, taxonomy):
            for advice in given:
                mark_undone(db, advice.id, who)
        _refile(db, taxonomy, restored)
        request_learning(db, system.settings.learn_delay)
        return get_advice(db, [advice.id for advice in given])

    undone = system.catalog.write_shared(take_back)
    follow_up(system)
    return list(map(describe_advice, undone))


def skip(catalog: Catalog, page_ids: Sequence[int]) -> list[int]:
    """Send pages to the back of the review queue. Returns them, leaving out the deleted ones."""

    def put_last(db: Connection) -> list[int]:
        found = get_pages(db, page_ids)
        if not found:
            raise NotFoundError("there is no page with id {0}", page_ids[0])
        skip_reviews(db, [page.duplicate_of or page.id for page in found.values()])
        return [each for each in page_ids if each in found]

    return catalog.write_shared(put_last)


def describe_advice(advice: StoredAdvice) -> Advice:
    return Advice(
        id=advice.id,
        page_id=advice.page_id,
        action=Action(advice.action),
        classes=advice.classes,
        who=advice.who,
        at=moment(advice.at),
        undone_by=advice.undone_by,
        undone_at=moment(advice.undone_at) if advice.undone_at else None,
    )


def _undoable(db: Connection, advice_id: int | None, who: str) -> StoredAdvice:
    advice = latest_standing_advice(db, who) if advice_id is None else get_one_advice(db, advice_id)
    if advice is None or advice.undone_at:
        raise NotFoundError("there is no such advice to undo")
    page = get_page(db, advice.page_id)
    latest = [each for each in page_history(db, page.id) if not each.undone_at][-1]
    if latest.id != advice.id:
        raise ConflictError("the page has later advice; undo advice {0} first", latest.id)
    return advice


def _filings_without(db: Connection, taxonomy: Taxonomy, advice: StoredAdvice) -> list[Filing]:
    """What the page's filings would be, had the advice not been given."""
    before = filings_before(db, advice.id)
    gone = [filing.class_id for filing in before if filing.class_id not in taxonomy]
    before = following_merges(before, dict.fromkeys(gone) | get_successors(db, gone))
    # Filings that an import has brought since are not the advice's to take away.
    since = [
        filing
        for filing in get_filings(db, [advice.page_id])[advice.page_id]
        if filing.source != FiledBy.MODEL
        and (filing.source, filing.at) != (FiledBy.EDITOR, advice.at)
    ]
    return with_twins(before, since)


def _meant(own: list[Filing], verdict: Verdict, taxonomy: Taxonomy) -> list[int]:
    """The classes that advice is about when it names none."""
    if split := awaiting_successors(own, taxonomy):
        options = joined("{0} or {1}", taxonomy.paths(taxonomy.successors(split[0])))
        raise InputError(
            "{0} has been split; name a class, such as {1}", taxonomy.path(split[0]), options
        )
    filed = [f.class_id for f in own if not f.rejected and taxonomy.is_subject(f.class_id)]
    best = [each.class_id for each in verdict.suggestions[:1] if each.class_id in taxonomy]
    chosen = filed if is_filed_by_people(own, taxonomy) or set(best) <= set(filed) else best
    if not chosen:
        raise InputError("the page has no class and no suggestion; name a class")
    return chosen


def _decision(own: list[Filing], action: Action, chosen: list[int], taxonomy: Taxonomy) -> Decision:
    if action is Action.REJECT:
        # A page in Food/Tea is in Food too, so rejecting Food takes it out of both.
        filed = (filing.class_id for filing in own if filing.is_by_people)
        below = [each for each in filed if not taxonomy.lineage(each).isdisjoint(chosen)]
        return Decision(filed=[], left=list(dict.fromkeys([*chosen, *below])))
    others = [f for f in own if not f.rejected and f.class_id not in chosen]
    # A manual-only class such as "To read" is no subject, so a move between subjects keeps it.
    if all(map(taxonomy.is_subject, chosen)):
        others = [filing for filing in others if taxonomy.is_subject(filing.class_id)]
    if action is Action.MOVE:
        return Decision(filed=chosen, left=[filing.class_id for filing in others])
    confirmed, wider = [], taxonomy.covering(chosen)
    if action is Action.ADD:
        # "Here too" agrees with where the model put the page.
        by_model = (filing.class_id for filing in others if filing.source == FiledBy.MODEL)
        confirmed = [class_id for class_id in by_model if class_id not in wider]
    # Choosing a successor takes the page out of the class that was split.
    split = [f.class_id for f in others if wider.intersection(taxonomy.successors(f.class_id))]
    return Decision(filed=confirmed + chosen, left=split)


def _refile(db: Connection, taxonomy: Taxonomy, new: dict[int, list[Filing]]) -> None:
    replace_filings(db, new)
    reindex_later(db, settle(db, taxonomy, new.keys(), {}), Priority.URGENT)
