"""Delete pages, bring them back, or purge them for good."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from acird.errors import ConflictError, NotFoundError
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import PageLink, moment
from acird.runtime.fresh_index import follow_up, index_now
from acird.runtime.lexicon import refresh_lexicon
from acird.runtime.page_links import link_to
from acird.runtime.placement import reindex_later, settle
from acird.runtime.removal import hide_pages
from acird.runtime.schedule import learn_now, request_learning
from acird.runtime.system import System
from acird.stages.curate.pages import keys_meant_by, page_id_of
from acird.stages.parse.handlers import parse_now
from acird.storage.catalog import jobs, trash
from acird.storage.catalog.actions import forget_ended_actions
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.lexicon import outdate_lexicon
from acird.storage.catalog.models import lock_learning, newest_version
from acird.storage.catalog.page_values import LinkState, Origin, StoredPage
from acird.storage.catalog.pages import find_page, get_page, get_pages, update_pages
from acird.storage.catalog.proposals import delete_proposals_with, lock_proposals
from acird.storage.catalog.runs import drop_from_reports
from acird.storage.catalog.state import set_state
from acird.storage.catalog.submissions import forget_reports
from acird.storage.catalog.twins import get_duplicates, lock_twins
from acird.storage.queues.port import announce
from acird.urls import is_web, page_key, place_of, shown


class DeletedPage(PageLink):
    deleted_at: datetime
    kept_until: datetime


def delete_pages(system: System, page_ids: Sequence[int]) -> None:
    """Take pages out of search, exports and the next model. They can be brought back for a while."""

    def hide(db: Connection) -> None:
        lock_twins(db, page_ids)
        _hide(db, system.catalog.current(db).taxonomy, [get_page(db, each).id for each in page_ids])
        trash.erase_expired(db)
        request_learning(db, system.settings.learn_delay)

    system.catalog.write_shared(hide)
    follow_up(system)


def purge_pages(system: System, page_ids: Sequence[int]) -> None:
    """Remove pages, deleted or not, and every trace of their text.

    Workers then replace the model and the embedded index, which may hold their words.
    """

    def purge(db: Connection) -> list[int]:
        lock_proposals(db)
        # Else a run could begin unseen, and learn the pages before they are gone.
        lock_learning(db)
        lock_twins(db, page_ids)
        deleted = trash.get_deleted(db, page_ids)
        kept = [get_page(db, each).id for each in page_ids if each not in deleted]
        _hide(db, system.catalog.current(db).taxonomy, kept)
        doomed = trash.with_deleted_twins(db, page_ids)
        delete_proposals_with(db, doomed)
        drop_from_reports(db, (page_key(page.url) for page in doomed.values()))
        trash.erase_pages(db, doomed.values())
        outdate_lexicon(db)
        forget_ended_actions(db)
        forget_reports(db)
        # Their words may be keywords, so the models that could have learned them must go.
        set_state(db, purged_model=newest_version(db), learned_from="")
        learn_now(db)
        # The embedded engine only marks a removed page. A server erases it in its own time.
        if not system.index.is_shared:
            jobs.enqueue(db, Kind.SCRUB, [0])
        return sorted(doomed)

    purged = system.catalog.write_shared(purge)
    follow_up(system)
    announce(system.broker, QueueName.LEARN)
    refresh_lexicon(system.catalog)
    system.catalog.scrub()
    index_now(system, purged)


def undelete_pages(system: System, page_ids: Sequence[int]) -> None:
    """Bring deleted pages back, with their filings, history and sources."""

    def bring_back(db: Connection) -> list[int]:
        deleted = trash.get_deleted(db, page_ids)
        twins = trash.with_deleted_twins(db, page_ids).values()
        for page_id in dict.fromkeys(page_ids):
            if page_id not in deleted:
                raise NotFoundError("there is no deleted page with id {0}", page_id)
            if newer := find_page(db, deleted[page_id].url):
                raise ConflictError(
                    "{0} has been added again as page {1}; delete that first",
                    shown(newer.url),
                    newer.id,
                )
            trash.take_from_trash(db, page_id)
        for twin in twins:
            if not find_page(db, twin.url):
                deleted[twin.id] = twin
                trash.take_from_trash(db, twin.id)
        trash.lift_bars(db, (page_key(page.url) for page in deleted.values()))
        # Each shows at once as it was stored. The parser then looks for its twins.
        update_pages(db, {p.id: {"visible": bool(p.words_digest)} for p in deleted.values()})
        settle(db, system.catalog.current(db).taxonomy, deleted, {})
        reindex_later(db, deleted, Priority.URGENT)
        jobs.enqueue(db, Kind.PARSE, deleted, Priority.URGENT)
        jobs.enqueue(db, Kind.FETCH, (page.id for page in deleted.values() if _is_unfetched(page)))
        request_learning(db, system.settings.learn_delay)
        return list(deleted)

    parse_now(system, system.catalog.write_shared(bring_back))
    announce(system.broker, QueueName.FETCH)


def list_deleted(catalog: Catalog, limit: int = 100, offset: int = 0) -> list[DeletedPage]:
    """The pages that can be brought back, the last one deleted first."""
    with catalog.read() as db:
        return list(map(_described, trash.list_deleted(db, limit, offset)))


def count_deleted(catalog: Catalog) -> int:
    with catalog.read() as db:
        return trash.count_deleted(db)


def deleted_page(catalog: Catalog, page_id: int) -> DeletedPage:
    with catalog.read() as db:
        if found := trash.get_deleted(db, [page_id]):
            return _described(found[page_id])
    raise NotFoundError("there is no deleted page with id {0}", page_id)


def deleted_ids_of(catalog: Catalog, name: str) -> list[int]:
    """Find the deleted pages with this id or address, the last one deleted first."""
    with catalog.read() as db:
        found = [page.id for page in trash.find_deleted(db, keys_meant_by(name))]
        if not found and name.isdecimal():
            return list(trash.get_deleted(db, [int(name)]))
    return found


def all_ids_of(catalog: Catalog, name: str) -> list[int]:
    """Find every page with this id or address, deleted or not."""
    ids = deleted_ids_of(catalog, name)
    try:
        return [page_id_of(catalog, name), *ids]
    except NotFoundError:
        if not ids:
            raise
        return ids


def _hide(db: Connection, taxonomy: Taxonomy, page_ids: Collection[int]) -> None:
    """A page's other addresses go too, or one of them would take its place in search."""
    doomed, duplicates = set(page_ids), get_duplicates(db, page_ids)
    for page in get_pages(db, duplicates).values():
        doomed.update(twin.id for twin in duplicates[page.id] if _is_alias(twin, page))
    trash.bar_from_crawls(db, doomed)
    hide_pages(db, taxonomy, doomed, Priority.URGENT)


def _is_alias(twin: StoredPage, page: StoredPage) -> bool:
    """Whether a crawl found a redirect to the page, or another view of it. A mere copy stays."""
    is_same_place = place_of(twin.final_url or twin.url) == place_of(page.final_url or page.url)
    return twin.origin == Origin.FOUND and (is_same_place or twin.canonical_key == page.key)


def _is_unfetched(page: StoredPage) -> bool:
    return page.origin != Origin.LISTED and page.link == LinkState.UNCHECKED and is_web(page.url)


def _described(page: StoredPage) -> DeletedPage:
    deleted_at = moment(page.deleted_at or 0)
    return DeletedPage(
        **dict(link_to(page)),
        deleted_at=deleted_at,
        kept_until=deleted_at + timedelta(trash.KEPT_DAYS),
    )
