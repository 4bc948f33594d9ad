"""One page: where it is and why, and deleting it."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, select

from acird.errors import NotFoundError
from acird.method.text.signature import term_weights
from acird.method.text.words import term_of
from acird.results import ClassPath, Result, moment
from acird.runtime.fresh_index import follow_up
from acird.runtime.lexicon import outdate_lexicon
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.stages.curate.advice import Advice, read_advice
from acird.stages.ingest.link_rot import LinkStatus, link_of
from acird.storage.catalog import jobs
from acird.storage.catalog.analyses import decode_runs, get_runs, get_tag_counts, get_texts
from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import FiledBy, get_filings
from acird.storage.catalog.job_kinds import PAGE_KINDS, JobState, Kind, Priority
from acird.storage.catalog.pages import PageRow, delete_pages, find_page, get_page, page_ids
from acird.storage.catalog.tables import advice, pages
from acird.storage.catalog.tables import jobs as job_table
from acird.urls import check_identifier, shown, with_scheme

_SHOWN_TERMS = 40
_EXCERPT_CHARACTERS = 1_000


class Stage(StrEnum):
    QUEUED = "queued"
    SEARCHABLE = "searchable"
    DUPLICATE = "duplicate"
    FAILED = "failed"
    LEFT_OUT = "left-out"


class PageFiling(Result):
    class_id: int
    path: ClassPath
    source: FiledBy
    rejected: bool
    who: str
    at: datetime
    confidence: float


class WeightedTerm(Result):
    term: str
    support: float


class PageDetail(LinkStatus):
    state: Stage
    why: str
    duplicate_of: int | None
    language: str
    added_at: datetime
    excerpt: str
    classes: list[str]
    filings: list[PageFiling]
    history: list[Advice]
    terms: list[WeightedTerm]
    tag_counts: dict[str, int]


def page_id_of(system: System, url: str) -> int:
    """A page by its address, or by its id."""
    with system.catalog.read() as db:
        for spelling in dict.fromkeys(
            (url, with_scheme(url), with_scheme(url).replace("s:", ":", 1))
        ):
            if page := find_page(db, check_identifier(spelling)):
                return int(page.id)
        if url.isdecimal():
            return int(get_page(db, int(url)).id)
    raise NotFoundError(f"{url[:200]} is not in the directory, and was never submitted")


def page_detail(system: System, page_id: int, *, for_public: bool = False) -> PageDetail:
    """The public sees only searchable pages, and not who filed them or what went wrong."""
    detail = _detail(system, page_id)
    if not for_public:
        return detail
    if detail.state is not Stage.SEARCHABLE:
        raise NotFoundError(f"there is no page with id {page_id}")
    filings = [each.model_copy(update={"who": ""}) for each in detail.filings if not each.rejected]
    return detail.model_copy(update={"filings": filings, "history": [], "why": "", "cause": ""})


def _detail(system: System, page_id: int) -> PageDetail:
    with system.catalog.read(snapshot=True) as db:
        page, taxonomy = get_page(db, page_id), system.current(db).taxonomy
        filings = [
            PageFiling(**vars(each) | {"at": moment(each.at)}, path=taxonomy.path(each.class_id))
            for each in get_filings(db, [page_id])[page_id]
        ]
        state, why = _whereabouts(db, page)
        return PageDetail(
            **dict(link_of(page)),
            state=state,
            why=why,
            duplicate_of=page.duplicate_of,
            language=page.language,
            added_at=moment(page.added_at),
            excerpt=get_texts(db, [page_id]).get(page_id, "")[:_EXCERPT_CHARACTERS],
            classes=sorted(each.path for each in filings if not each.rejected),
            filings=filings,
            history=read_advice(db, advice.c.page_id == page_id),
            terms=_weighted_terms(get_runs(db, [page_id]).get(page_id)),
            tag_counts=get_tag_counts(db, page_id),
        )


def remove_pages(system: System, ids: Sequence[int]) -> None:
    """From the catalog and the index now, and from the next model."""
    with system.catalog.write() as db:
        doomed = [get_page(db, each).id for each in ids]
        doomed += page_ids(db, among(pages.c.duplicate_of, doomed))
        jobs.remove_jobs(db, [Kind.FETCH, Kind.PARSE], doomed)
        delete_pages(db, doomed)
        jobs.enqueue(db, Kind.INDEX, doomed, Priority.URGENT)
        outdate_lexicon(db)
        request_learning(db, system.settings.learn_delay)
    follow_up(system)


def _whereabouts(db: Connection, page: PageRow) -> tuple[Stage, str]:
    own = db.execute(
        select(job_table).where(jobs.about(page.id), job_table.c.kind.in_(PAGE_KINDS))
    ).all()
    reasons = [_job_story(job) for job in own]
    if page.cause and not any(page.cause in reason for reason in reasons):
        reasons.append(page.cause)
    if page.duplicate_of:
        return (
            Stage.DUPLICATE,
            f"it is the same page as {shown(get_page(db, page.duplicate_of).url)}",
        )
    if page.indexed:
        return Stage.SEARCHABLE, "; ".join(["it is indexed", *reasons])
    if any(job.state != JobState.FAILED for job in own):
        return Stage.QUEUED, "; ".join(reasons)
    return Stage.FAILED if own else Stage.LEFT_OUT, "; ".join(reasons) or "it was never fetched"


def _job_story(job: PageRow) -> str:
    if job.state == JobState.FAILED:
        return f"{job.kind} job {job.id} failed: {job.cause}"
    retry = f", to be tried again at {moment(job.not_before):%H:%M:%S} UTC after: {job.cause}"
    return f"{job.kind} job {job.id} is {job.state}" + (retry if job.cause else "")


def _weighted_terms(encoded: str | None) -> list[WeightedTerm]:
    runs = decode_runs(encoded) if encoded else []
    spellings = {term_of(word): word for run in reversed(runs) for word in reversed(run.words)}
    heaviest = term_weights(runs).most_common(_SHOWN_TERMS)
    return [
        WeightedTerm(term=spellings[term], support=weight / heaviest[0][1])
        for term, weight in heaviest
    ]
