"""One page: where it is, and why."""

from datetime import datetime
from enum import StrEnum

from acird.errors import NotFoundError
from acird.messages import Message, joined
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.languages import get_language
from acird.method.text.signature import term_weights
from acird.results import ClassPath, ClassPaths, PageLink, Result, Sentence, moment
from acird.runtime.page_links import link_to
from acird.runtime.placement import counted_filings
from acird.stages.curate.advice import Advice, describe_advice
from acird.stages.ingest.link_rot import LinkStatus, link_of
from acird.storage.catalog.advice import page_history
from acird.storage.catalog.analyses import get_runs, get_tag_counts, get_texts
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import FiledBy, Filing
from acird.storage.catalog.job_kinds import JobState, Kind
from acird.storage.catalog.job_reports import JobReport, jobs_of_page
from acird.storage.catalog.page_parts import Content, decode_runs, digest
from acird.storage.catalog.page_values import Origin, StoredPage
from acird.storage.catalog.pages import find_page, find_pages, get_page
from acird.storage.catalog.sources import sources_of_page
from acird.storage.catalog.submission_counts import pages_under_way
from acird.storage.catalog.trash import find_deleted, get_deleted
from acird.storage.catalog.twins import get_duplicates
from acird.storage.catalog.unread import why_unread
from acird.urls import check_identifier, page_key, shown, with_scheme

_SHOWN_TERMS = 40
_SHOWN_TWINS = 100
_EXCERPT_CHARACTERS = 1_000
_JOB_NAMES: dict[str, Message] = {
    Kind.FETCH: Message("fetch"),
    Kind.PARSE: Message("parse"),
    Kind.INDEX: Message("index"),
    Kind.EMBED: Message("embed"),
}


class PageState(StrEnum):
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
    state: PageState
    why: Sentence
    duplicate_of: int | None
    duplicates: list[PageLink]
    given_title: str
    description: str
    tags: list[str]
    saved: datetime
    language: str
    added_at: datetime
    excerpt: str
    classes: ClassPaths
    filings: list[PageFiling]
    history: list[Advice]
    terms: list[WeightedTerm]
    tag_counts: dict[str, int]


class Provenance(Result):
    """Where a page came from, and what is stored of it. The public sees none of this."""

    origin: Origin
    is_supplied: bool
    # The address of each source that has it, by id.
    sources: dict[int, str]
    has_copy: bool
    has_doubted_copy: bool
    is_under_way: bool


def provenance_of(catalog: Catalog, page_id: int) -> Provenance:
    with catalog.read() as db:
        page = get_page(db, page_id)
        return Provenance(
            origin=Origin(page.origin),
            is_supplied=page.supplied,
            sources={source.id: shown(source.url) for source in sources_of_page(db, page_id)},
            has_copy=bool(page.content),
            has_doubted_copy=has_doubted_copy(page),
            is_under_way=bool(pages_under_way(db, [page_id])),
        )


def has_doubted_copy(page: StoredPage) -> bool:
    """Whether a fetch in doubt left any text. That of a `noindex` page is stored empty."""
    return page.doubted_content not in ("", digest(*Content()))


def page_at(catalog: Catalog, url: str) -> PageDetail | None:
    with catalog.read() as db:
        page = find_page(db, url)
    return _detail(catalog, page.id) if page else None


def page_name(catalog: Catalog, page_id: int) -> str:
    """What to call a page in a sentence."""
    with catalog.read() as db:
        return get_page(db, page_id).name


def page_id_of(catalog: Catalog, name: str) -> int:
    """Find a page by its address, or by its id."""
    with catalog.read() as db:
        keys = keys_meant_by(name)
        found = find_pages(db, keys)
        if page := next((found[key] for key in keys if key in found), None):
            return page.id
        if name.isdecimal() and not get_deleted(db, [int(name)]):
            return get_page(db, int(name)).id
        if name.isdecimal() or find_deleted(db, keys):
            raise NotFoundError("{0} was deleted; `acird undelete` brings it back", name[:200])
        if cause := why_unread(db, keys):
            raise NotFoundError("{0} was left out: {1}", name[:200], cause)
    raise NotFoundError("{0} is not in the directory", name[:200])


def keys_meant_by(typed: str) -> list[str]:
    """The keys of what a person may mean: an address without its scheme may be https or http."""
    spellings = [typed]
    if (completed := with_scheme(typed)) != typed.strip():
        spellings += [completed, completed.replace("https", "http", 1)]
    return [page_key(check_identifier(each)) for each in spellings]


def page_detail(catalog: Catalog, page_id: int, *, for_public: bool = False) -> PageDetail:
    """Describe a page. The public sees only searchable ones, and not who did what, or why."""
    detail = _detail(catalog, page_id)
    if not for_public:
        return detail
    if detail.state not in (PageState.SEARCHABLE, PageState.DUPLICATE):
        raise NotFoundError("there is no page with id {0}", page_id)
    filings = [each.model_copy(update={"who": ""}) for each in detail.filings if not each.rejected]
    return detail.model_copy(update={"filings": filings, "history": [], "why": "", "cause": ""})


def page_text(catalog: Catalog, page_id: int) -> str:
    """The text that search reads: the page's note, and then its own words."""
    with catalog.read() as db:
        return get_texts(db, [page_id]).get(page_id, "")


def _detail(catalog: Catalog, page_id: int) -> PageDetail:
    with catalog.read(snapshot=True) as db:
        if get_deleted(db, [page_id]):
            raise NotFoundError("page {0} was deleted; an editor can bring it back", page_id)
        page, taxonomy = get_page(db, page_id), catalog.current(db).taxonomy
        counted = counted_filings(db, page, taxonomy)
        filings = [_described_filing(each, taxonomy) for each in counted]
        state, why = _whereabouts(db, page)
        return PageDetail(
            **dict(link_of(page)),
            state=state,
            why=why,
            duplicate_of=page.duplicate_of,
            duplicates=list(map(link_to, get_duplicates(db, [page_id])[page_id][:_SHOWN_TWINS])),
            given_title=page.given_title,
            description=page.description,
            tags=page.tags,
            saved=moment(page.saved),
            language=page.language,
            added_at=moment(page.added_at),
            excerpt=_excerpt(get_texts(db, [page_id]).get(page_id, ""), page.description),
            classes=sorted(each.path for each in filings if not each.rejected),
            filings=filings,
            history=list(map(describe_advice, page_history(db, page_id))),
            terms=_weighted_terms(get_runs(db, [page_id]).get(page_id)),
            tag_counts=get_tag_counts(db, page_id),
        )


def _excerpt(text: str, note: str) -> str:
    """The start of the page's own text. In the stored text, its note comes first."""
    words, note_words = text[: len(note) + _EXCERPT_CHARACTERS].split(), note.split()
    if words[: len(note_words)] == note_words:
        del words[: len(note_words)]
    return " ".join(words)[:_EXCERPT_CHARACTERS]


def _described_filing(filing: Filing, taxonomy: Taxonomy) -> PageFiling:
    return PageFiling(
        class_id=filing.class_id,
        path=taxonomy.path(filing.class_id),
        source=FiledBy(filing.source),
        rejected=filing.rejected,
        who=filing.who,
        at=moment(filing.at),
        confidence=filing.confidence,
    )


def _whereabouts(db: Connection, page: StoredPage) -> tuple[PageState, str]:
    own = jobs_of_page(db, page.id)
    reasons = [_job_story(job) for job in own]
    if page.cause and not any(page.cause in reason for reason in reasons):
        reasons.append(page.cause)
    if page.duplicate_of:
        twin = get_page(db, page.duplicate_of)
        return PageState.DUPLICATE, Message("it has the same text as {0}", shown(twin.url))
    if page.indexed:
        return PageState.SEARCHABLE, joined("{0}; {1}", [Message("it is indexed"), *reasons])
    why = joined("{0}; {1}", reasons) or Message("it was never fetched")
    if not own:
        return PageState.LEFT_OUT, why
    has_failed = all(job.state == JobState.FAILED for job in own)
    return (PageState.FAILED if has_failed else PageState.QUEUED), why


def _job_story(job: JobReport) -> str:
    name = Message("{0} job {1}", _JOB_NAMES[job.kind], job.id)
    if job.state == JobState.FAILED:
        return Message("{0} failed: {1}", name, job.cause)
    is_running = job.state == JobState.RUNNING
    state = Message("{0} is running", name) if is_running else Message("{0} is waiting", name)
    if not job.cause:
        return state
    retry_at = f"{moment(job.not_before):%H:%M:%S}"
    return Message("{0}, to be tried again at {1} UTC after: {2}", state, retry_at, job.cause)


def _weighted_terms(encoded: str | None) -> list[WeightedTerm]:
    runs = decode_runs(encoded) if encoded else []
    spellings = {
        get_language(run.language).token(word): word
        for run in reversed(runs)
        for word in reversed(run.words)
    }
    heaviest = term_weights(runs).most_common(_SHOWN_TERMS)
    return [
        WeightedTerm(term=spellings[term], support=weight / heaviest[0][1])
        for term, weight in heaviest
    ]
