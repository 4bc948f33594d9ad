"""Put records into the catalog, with the jobs that make them searchable."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from acird.formats.records import Record
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.storage.catalog import jobs
from acird.storage.catalog.classes import ensure_paths
from acird.storage.catalog.downloads import delete_downloads
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, replace_filings
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.pages import (
    PageRow,
    body_digest,
    create_pages,
    find_pages,
    new_page,
    pack_body,
    store_bodies,
    update_pages,
)
from acird.storage.catalog.submissions import NO_LINKS, add_members
from acird.urls import is_web, page_key

# A handful of pages is somebody waiting, and goes before bulk work.
URGENT_PAGES = 10


@dataclass(frozen=True)
class Intake:
    submission_id: str
    who: str
    fetch: bool = False
    learn: bool = True
    priority: Priority = Priority.BULK
    source: FiledBy = FiledBy.IMPORT


@dataclass
class _Incoming:
    """All of a batch's records of one page. Later text wins; classes add up."""

    url: str
    fields: dict[str, Any] = field(default_factory=dict)
    body: dict[str, bytes | None] | None = None
    size: int = 0
    classes: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)

    def add(self, record: Record) -> None:
        given = {"given_title": record.title, "description": record.description, "listed": True}
        self.fields |= {name: value for name, value in given.items() if value}
        # An empty text says "do not fetch"; it does not wipe text that came before.
        if record.has_content and (record.text or record.html or not self.body):
            self.fields |= {"supplied": True, "body_digest": body_digest(record.text, record.html)}
            self.body, self.size = pack_body(record.text, record.html), record.content_size
        self.classes += record.classes
        self.rejected += record.rejected

    def changes_to(self, row: PageRow) -> dict[str, Any]:
        wanted = dict(self.fields)
        if (
            self.body
            and row.body_digest
            and (not self.size or wanted["body_digest"] == row.body_digest)
        ):
            del wanted["supplied"], wanted["body_digest"]
        if wanted.get("given_title") == row.title:
            del wanted["given_title"]
        return {name: value for name, value in wanted.items() if getattr(row, name) != value}


def store_records(system: System, records: Sequence[Record], intake: Intake) -> int:
    """Returns how many of the pages are new."""
    incoming: dict[str, _Incoming] = {}
    for record in records:
        incoming.setdefault(page_key(record.url), _Incoming(record.url)).add(record)
    with system.catalog.write() as db:
        known = find_pages(db, incoming)
        rows = [
            new_page(key, p.url, **(_NOTHING | p.fields))
            for key, p in incoming.items()
            if key not in known
        ]
        new_ids = create_pages(db, rows)
        ids = {key: new_ids.get(key) or known[key].id for key in incoming}
        changes = {
            row.id: change
            for key, row in known.items()
            if (change := incoming[key].changes_to(row))
        }
        update_pages(db, changes)
        rewritten = {
            *new_ids.values(),
            *(each for each, c in changes.items() if "body_digest" in c),
        }
        bodies = {
            ids[key]: p.body for key, p in incoming.items() if p.body and ids[key] in rewritten
        }
        store_bodies(db, bodies)
        delete_downloads(db, bodies.keys() & changes.keys())

        wishes = {ids[key]: (p.classes, p.rejected) for key, p in incoming.items()}
        refiled = file_pages(system, db, wishes, intake.source, intake.who)
        unparsed = {*new_ids.values(), *changes}
        unparsed |= {row.id for row in known.values() if row.duplicate_of and row.id in refiled}
        sizes = {ids[key]: page.size for key, page in incoming.items()}
        payload = {"learn": intake.learn}
        jobs.enqueue(
            db, Kind.PARSE, sorted(unparsed), intake.priority, payload=payload, sizes=sizes
        )
        follow_filings(system, db, refiled - unparsed, intake)
        if intake.fetch:
            wanted = (key for key, page in incoming.items() if _lacks_content(page, known.get(key)))
            jobs.enqueue(db, Kind.FETCH, (ids[key] for key in wanted), intake.priority)
        add_members(db, intake.submission_id, ids.values(), NO_LINKS)
    return len(new_ids)


def file_pages(
    system: System,
    db: Connection,
    wishes: Mapping[int, tuple[Sequence[str], Sequence[str]]],
    source: FiledBy,
    who: str,
) -> set[int]:
    """Add filings and rejections by path. An import never undoes what an editor decided."""
    wishes = {page_id: both for page_id, both in wishes.items() if any(both)}
    paths = (path for both in wishes.values() for listed in both for path in listed)
    class_ids = ensure_paths(db, system.current(db).taxonomy, paths)
    stored, changed, now = get_filings(db, wishes), {}, time.time()
    for page_id, both in wishes.items():
        own = {filing.class_id: filing for filing in stored[page_id]}
        for rejected, listed in zip((False, True), both, strict=True):
            for class_id in map(class_ids.__getitem__, listed):
                old = own.get(class_id)
                if (
                    not old
                    or old.source == FiledBy.MODEL
                    or (old.rejected and source is FiledBy.EDITOR)
                ):
                    own[class_id] = Filing(class_id, source, rejected, who, now)
                    changed[page_id] = own.values()
    replace_filings(db, changed)
    return set(changed)


def follow_filings(system: System, db: Connection, page_ids: set[int], intake: Intake) -> None:
    """Let the index and the model follow new filings of pages that are already parsed."""
    if page_ids:
        reindex_later(db, settle(db, system.current(db).taxonomy, page_ids, {}), intake.priority)
        if intake.learn:
            request_learning(db, system.settings.learn_delay)


_NOTHING = {"given_title": "", "description": "", "supplied": False, "body_digest": ""}


def _lacks_content(page: _Incoming, row: PageRow | None) -> bool:
    return is_web(page.url) and not page.body and not (row and row.body_digest)
