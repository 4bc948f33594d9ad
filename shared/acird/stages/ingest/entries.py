"""Put records into the catalog, with the jobs that make them searchable."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from acird.formats.records import Record
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.filing_rules import without_wider_rejections
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.stages.ingest.incoming import Incoming
from acird.storage.catalog import jobs
from acird.storage.catalog.classes import ensure_paths
from acird.storage.catalog.contents import contents_of, drop_unused_contents, store_contents
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.downloads import delete_downloads
from acird.storage.catalog.filings import (
    FiledBy,
    Filing,
    filed_in,
    get_filings,
    rejected_in,
    replace_filings,
)
from acird.storage.catalog.former_paths import classes_formerly_at
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import NewPage, create_pages, find_pages, update_pages
from acird.storage.catalog.submissions import NO_LINKS, add_members, member_depths
from acird.urls import is_web, page_key


@dataclass(frozen=True)
class Intake:
    """How one request's pages are taken in. With no `learn_delay`, no learning is asked for."""

    submission_id: str
    who: str
    learn_delay: float | None
    fetch: bool = False
    priority: Priority = Priority.BULK
    filed_by: FiledBy = FiledBy.IMPORT
    # The saved date of a new page that gives none. A file's pages were saved at some other time.
    saved_at: float | None = None


def store_records(catalog: Catalog, records: Sequence[Record], intake: Intake) -> int:
    """Store one batch of records. Returns how many of the pages are new."""
    incoming: dict[str, Incoming] = {}
    for record in records:
        key = page_key(record.url)
        incoming.setdefault(key, Incoming(record.url)).add(record)

    def store(db: Connection) -> int:
        known = find_pages(db, incoming)
        new = [
            NewPage(key, p.url, p.as_new(intake.saved_at))
            for key, p in incoming.items()
            if key not in known
        ]
        new_ids = create_pages(db, new)
        store_contents(db, (p.content for key in new_ids if (p := incoming[key]).content))
        changed_ids = _update_known(db, known, incoming, intake.submission_id)
        ids = {key: new_ids.get(key) or known[key].id for key in incoming}

        if known and intake.filed_by is FiledBy.IMPORT:
            _follow_class_edits(catalog, db, {known[key].id: incoming[key] for key in known})
        wishes = {ids[key]: (page.classes, page.rejected) for key, page in incoming.items()}
        refiled = file_pages(catalog, db, wishes, intake.filed_by, intake.who)
        unparsed = {*new_ids.values(), *changed_ids}
        jobs.enqueue(
            db,
            Kind.PARSE,
            sorted(unparsed),
            intake.priority,
            payload={"learn": intake.learn_delay is not None},
            sizes={ids[key]: page.size for key, page in incoming.items()},
        )
        follow_filings(catalog, db, refiled - unparsed, intake)
        if intake.fetch:
            wanted = (key for key, page in incoming.items() if _lacks_content(page, known.get(key)))
            jobs.enqueue(db, Kind.FETCH, (ids[key] for key in wanted), intake.priority)
        add_members(db, intake.submission_id, ids.values(), NO_LINKS)
        return len(new_ids)

    create_classes_first(catalog, (p for r in records for p in (*r.classes, *r.rejected)))
    return catalog.write_shared(store)


def create_classes_first(catalog: Catalog, paths: Iterable[str]) -> None:
    """Create new classes in a short exclusive write, so that the long one for their pages can be shared."""
    if catalog.is_sqlite or not (given := dict.fromkeys(paths)):
        return
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        missing = [path for path in given if taxonomy.find(taxonomy.spell_out(path)) is None]
        # Whether an old path comes back depends on the page that names it.
        former = classes_formerly_at(db, missing)
    if new := [path for path in missing if path not in former]:
        with catalog.write() as db:
            taxonomy = catalog.current(db).taxonomy
            ensure_paths(db, taxonomy, map(taxonomy.spell_out, new))


def _update_known(
    db: Connection,
    known: Mapping[str, StoredPage],
    incoming: Mapping[str, Incoming],
    submission_id: str,
) -> list[int]:
    """Apply records to pages that exist. Returns the ids of those that changed."""
    if not known:
        return []
    met_before = member_depths(db, submission_id, (page.id for page in known.values()))
    changes = {
        page.id: incoming[key].changes_to(page, is_repeat=page.id in met_before)
        for key, page in known.items()
    }
    update_pages(db, changes)
    rewritten = [page for page in known.values() if "content" in changes[page.id]]
    store_contents(db, (new for page in rewritten if (new := incoming[page.key].content)))
    drop_unused_contents(db, contents_of(rewritten))
    delete_downloads(db, [page.id for page in rewritten])
    return [page_id for page_id, change in changes.items() if change]


def _follow_class_edits(catalog: Catalog, db: Connection, known: Mapping[int, Incoming]) -> None:
    """Read the old paths in records of known pages as the classes that they have become."""
    paths = {path for page in known.values() for path in (*page.classes, *page.rejected)}
    if not (moved := classes_formerly_at(db, paths)):
        return
    taxonomy, stored = catalog.current(db).taxonomy, get_filings(db, known)

    def is_old(path: str, page_id: int) -> bool:
        if path not in moved:
            return False
        # Where a new class has taken the path, only the page's own filings can tell.
        newer, own = taxonomy.find(path), {filing.class_id for filing in stored[page_id]}
        return newer is None or (moved[path] in own and newer not in own)

    for page_id, page in known.items():
        page.classes = [taxonomy.path(moved[p]) if is_old(p, page_id) else p for p in page.classes]
        # A renamed class has kept its rejections, and a merged one's say nothing of the wider.
        page.rejected = [path for path in page.rejected if not is_old(path, page_id)]


def file_pages(
    catalog: Catalog,
    db: Connection,
    wishes: Mapping[int, tuple[Sequence[str], Sequence[str]]],
    filed_by: FiledBy,
    who: str,
) -> set[int]:
    """Add filings and rejections by path. Returns the pages that gained any."""
    wishes = {page_id: both for page_id, both in wishes.items() if any(both)}
    paths = (path for filed, rejected in wishes.values() for path in (*filed, *rejected))
    taxonomy = catalog.current(db).taxonomy
    spelled = {path: taxonomy.spell_out(path) for path in dict.fromkeys(paths)}
    found = ensure_paths(db, taxonomy, spelled.values())
    class_ids = {path: found[whole] for path, whole in spelled.items()}
    stored, now = get_filings(db, wishes), time.time()
    if filed_by is FiledBy.EDITOR or any(stored.values()):
        # Comparing filings needs the classes that have just been created, which are slow to load.
        taxonomy = catalog.current(db).taxonomy
    changed = {}
    for page_id, (filed, rejected) in wishes.items():
        own = {filing.class_id: filing for filing in stored[page_id]}
        wanted = [Filing(class_ids[path], filed_by, False, who, now) for path in filed]
        wanted += [Filing(class_ids[path], filed_by, True, who, now) for path in rejected]
        for filing in wanted:
            if _may_add(filing, own, taxonomy):
                if filing.source == FiledBy.EDITOR and not filing.rejected:
                    own = without_wider_rejections(own.values(), [filing.class_id], taxonomy)
                own[filing.class_id] = filing
                changed[page_id] = own.values()
    replace_filings(db, changed)
    return set(changed)


def _may_add(new: Filing, own: Mapping[int, Filing], taxonomy: Taxonomy) -> bool:
    """An import never undoes what an editor decided."""
    old = own.get(new.class_id)
    # A filing that names the page takes a rule's place, and so outlasts the rule.
    if old and old.source not in (FiledBy.MODEL, FiledBy.RULE):
        return old.rejected and not new.rejected and new.source == FiledBy.EDITOR
    if new.source == FiledBy.EDITOR:
        return True
    advised = [filing for filing in own.values() if filing.source == FiledBy.EDITOR]
    if not advised:
        return True
    if not new.rejected and taxonomy.lineage(new.class_id).intersection(rejected_in(advised)):
        return False
    # An editor has moved the page further down, so the wider class is neither news nor wrong.
    return new.class_id not in taxonomy.covering(filed_in(advised))


def follow_filings(catalog: Catalog, db: Connection, page_ids: set[int], intake: Intake) -> None:
    """Let the index and the model follow new filings of pages that are already parsed."""
    if page_ids:
        reindex_later(db, settle(db, catalog.current(db).taxonomy, page_ids, {}), intake.priority)
        if intake.learn_delay is not None:
            request_learning(db, intake.learn_delay)


def _lacks_content(page: Incoming, stored: StoredPage | None) -> bool:
    return is_web(page.url) and not page.content and not (stored and stored.content)
