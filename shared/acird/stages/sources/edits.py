"""Add, edit and remove sources."""

from pathlib import Path

from pydantic import Field

from acird.errors import ConflictError, InputError
from acird.method.text.links import is_route
from acird.results import Result
from acird.runtime.fresh_index import index_now
from acird.runtime.removal import forget_pages
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.stages.sources.reports import Source, describe_source
from acird.stages.sources.rules import refile_by_rules
from acird.stages.sources.runs import begin_run
from acird.stages.sources.settings import SourceSettings, as_shown, as_stored
from acird.stages.sources.settlement import release_pages
from acird.storage.catalog import jobs, runs, sources
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.cancellation import stop_crawling
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.source_pages import page_ids_of
from acird.storage.catalog.sources import SourceKind, StoredSettings
from acird.storage.catalog.trash import lift_bars
from acird.storage.catalog.twins import lock_twins
from acird.storage.queues.port import announce
from acird.urls import check_identifier, check_web_address, page_key, shown

_SCOPE_FIELDS = ("depth", "max_pages", "include", "exclude")
# More changed pages than this would hold up a request for seconds, and are left to the workers.
_SHOWN_AT_ONCE = 2_000


class Removal(Result):
    """What became of a removed source's pages."""

    removed: int
    kept: int = Field(description="Always those that a person entered, or that another source has")


def add_source(
    system: System, place: str | Path, settings: SourceSettings, who: str = ""
) -> Source:
    """Store a source and, unless it is paused, begin its first run.

    Text is only ever a web address, so that no request can name a folder of the server's.
    """
    url, kind = _address_of(place)
    catalog = system.catalog

    def add(db: Connection) -> int:
        stored = as_stored(db, catalog.current(db).taxonomy, settings)
        known = sources.find_source(db, url)
        source = sources.lock_source(db, known.id) if known else None
        if source and source.settings != stored:
            raise ConflictError(
                "{0} is already source {1}; edit that instead", shown(url), source.id
            )
        if source is None:
            source = sources.create_source(db, url, kind, who, stored)
            lift_bars(db, [page_key(url)])
        if not settings.paused:
            begin_run(db, source)
        return source.id

    source_id = catalog.write_shared(add)
    announce(system.broker, QueueName.FETCH, QueueName.PARSE)
    return describe_source(catalog, source_id)


def edit_source(
    system: System, source_id: int, edit: SourceSettings, *, is_remote: bool = False
) -> Source:
    """Change the settings that `edit` gives. Rules apply at once, and a scope from the next run.

    A remote caller may not change which of the server's files are read.
    """
    catalog = system.catalog

    def store(db: Connection) -> bool:
        source, taxonomy = sources.lock_source(db, source_id), catalog.current(db).taxonomy
        old = as_shown(db, taxonomy, source.settings)
        new = old.model_copy(update={name: getattr(edit, name) for name in edit.model_fields_set})
        is_rescoped = any(getattr(old, name) != getattr(new, name) for name in _SCOPE_FIELDS)
        if is_remote and is_rescoped and source.kind is SourceKind.FOLDER:
            raise InputError("a folder's scope can be changed only from the command line")
        sources.store_settings(db, source_id, as_stored(db, taxonomy, new))
        return new.rules != old.rules

    def refile(db: Connection, page_ids: list[int]) -> list[int]:
        if refiled := refile_by_rules(db, catalog.current(db).taxonomy, page_ids):
            request_learning(db, system.settings.learn_delay)
        return refiled

    has_new_rules = catalog.write_shared(store)
    changed: set[int] = set()
    # Should this be cut short, the next run files the rest.
    for page_ids in _pages_of(catalog, source_id) if has_new_rules else ():
        changed.update(catalog.write_shared(refile, page_ids))
    _show_in_search(system, changed)
    return describe_source(catalog, source_id)


def stored_settings(catalog: Catalog, source_id: int) -> StoredSettings:
    with catalog.read() as db:
        return sources.get_source(db, source_id).settings


def restore_settings(system: System, source_id: int, earlier: StoredSettings) -> None:
    """Go back to what `stored_settings` gave. Its rules follow their classes."""
    with system.catalog.read() as db:
        settings = as_shown(db, system.catalog.current(db).taxonomy, earlier)
    edit_source(system, source_id, settings)


def remove_source(system: System, source_id: int, *, with_pages: bool = False) -> Removal:
    """Remove a source. Its pages stay, unless `with_pages` takes those that only it found."""
    catalog, total = system.catalog, Removal(removed=0, kept=0)

    def release(db: Connection, page_ids: list[int]) -> tuple[Removal, set[int]]:
        lock_twins(db, page_ids)
        pages = get_pages(db, page_ids)
        unowned = release_pages(db, source_id, pages.values())
        # Its sitemaps and broken links are of no use without it.
        doomed = {each for each in unowned if with_pages or pages[each].is_blank}
        hidden = forget_pages(db, catalog.current(db).taxonomy, doomed)
        with_text = {page.id for page in pages.values() if not page.is_blank}
        return Removal(removed=len(with_text & doomed), kept=len(with_text - doomed)), hidden

    def delete(db: Connection) -> None:
        sources.lock_source(db, source_id)
        runs.forget_submissions(db, source_id)
        sources.delete_source(db, source_id)
        if total.removed:
            request_learning(db, system.settings.learn_delay)

    # It is deleted last, so that a removal that is cut short can be asked for again.
    catalog.write_shared(_halt, source_id)
    changed: set[int] = set()
    for page_ids in _pages_of(catalog, source_id):
        released, hidden = catalog.write_shared(release, page_ids)
        changed |= hidden
        total.removed += released.removed
        total.kept += released.kept
    catalog.write_shared(delete)
    _show_in_search(system, changed)
    return total


def _show_in_search(system: System, changed: set[int]) -> None:
    if len(changed) <= _SHOWN_AT_ONCE:
        index_now(system, changed)
    announce(system.broker, QueueName.PARSE)


def _halt(db: Connection, source_id: int) -> None:
    """Pause a source, and end its latest run."""
    source = sources.lock_source(db, source_id)
    sources.store_settings(db, source_id, source.settings.model_copy(update={"paused": True}))
    for run in runs.runs_of(db, source_id)[:1]:
        stop_crawling(db, run.submission_id)
        jobs.remove_jobs(db, [Kind.RUN], [run.id])
        runs.end_run(db, run, run.left_out)


def _pages_of(catalog: Catalog, source_id: int) -> list[list[int]]:
    """The ids of a source's pages, in parts that each suit one write."""
    with catalog.read() as db:
        return list(batches(page_ids_of(db, source_id)))


def _address_of(place: str | Path) -> tuple[str, SourceKind]:
    if isinstance(place, str):
        if place.strip().startswith(("/", "file:")):
            raise InputError("a folder can be added only from the command line")
        url = check_web_address(place)
        # An address copied from a browser may name a place in the page, which is the same site.
        return url if is_route(url) else url.partition("#")[0], SourceKind.SITE
    if not place.is_dir():
        raise InputError("{0}: no such folder", place)
    return check_identifier(place.resolve().as_uri()), SourceKind.FOLDER
